"""Which file a mention of lines means: one of the project's, an invented one, or none of ours."""

import posixpath
import re
from collections import defaultdict
from urllib.parse import unquote

from sdd.agents.line_mentions import LineMention, plainly_spelt
from sdd.documents.pins import is_dependency
from sdd.errors import SddError
from sdd.project.project import Project

_COMMON_SUFFIXES = """
    c cc cfg cjs clj conf cpp cs css csv dart erb erl ex exs go gradle graphql h hpp hs html ini
    java js json jsx kt kts lua md mjs ml php pl proto ps1 py pyi rb rs rst scala scss sh sql
    svelte swift tf toml ts tsx txt vb vue xml yaml yml zig
"""
# Libraries that are written like a file, as in `chart.js:4`. A project's package.json adds its own.
_LIBRARIES = """
    alpine angular backbone chart d3 day ember express highlight moment nest next node nuxt p5 pdf
    react three video vue
"""
_COMMON_NAME = re.compile(
    r"(?:Docker|Container|Make|Gem|Rake|Jenkins|Proc|Just|Vagrant)file|\.(?:env|\w+ignore|\w+rc)"
)
_OUTSIDE = re.compile(
    r"\w+:|[~$%]|\.\.+/"  # An address, a drive, a home folder or a folder above.
    r"|[\w.-]+\.(?:com|org|net|io|dev|in)(?:/|$)"  # A host, or a package that is named for one.
    r"|(?:.*/)?(?:site-packages|dist-packages|node_modules)/"
    r"|path/to/|file(?:name)?\.\w+$"  # An example of the form, as in "errors read file.py:12".
)
# Some suffixes are countries too, as in `docs.rs:443`.
_HOST_IN_COUNTRY = re.compile(r"[a-z\d.-]+\.(?:cc|md|ml|pl|rs|sh|tf)")
_WEB_PORTS = {"443", "3000", "8000", "8080", "8443"}


class MentionedFiles:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._folders: set[str] = set()
        self._suffixes = {f".{suffix}" for suffix in _COMMON_SUFFIXES.split()}
        self._paths_by_last_word: dict[str, list[str]] = defaultdict(list)
        for path in project.codebase.files():
            self._folders.add(path.partition("/")[0] + "/")
            self._suffixes.add(posixpath.splitext(path)[1].lower())
            self._paths_by_last_word[_last_word(path)].append(path)

    def meant_by(self, mention: LineMention) -> list[str]:
        """The file with that path or, failing it, each file whose path ends so."""
        path = self._from_root(mention)
        namesakes = self._paths_by_last_word.get(_last_word(path), [])
        if mention.is_loose and (mention.is_quoted or "." not in path):
            return []
        if path in namesakes:
            return [path]
        # A library's `utils.py` is not ours, nor is the image `node:20` our `bin/node`.
        may_be_tag = mention.may_be_port and path.islower() and "." not in path
        if not path or mention.is_quoted or may_be_tag or mention.path.startswith("/"):
            return []
        return [known for known in namesakes if _ends_with(known, path)]

    def claims_a_file(self, mention: LineMention) -> bool:
        """For one that means no file: whether it is written as a file of this project would be."""
        if is_dependency(mention.path):
            return not mention.is_quoted
        path = self._from_root(mention)
        if not path or mention.is_quoted or _OUTSIDE.match(path) or _is_host(mention):
            return False
        if self._is_library(mention) or (mention.is_loose and not self._is_in_a_folder(path)):
            return False
        name = posixpath.basename(path)
        suffix = posixpath.splitext(name)[1].lower()
        if suffix[1:2].isalpha():
            return suffix in self._suffixes or "/" in path
        if _COMMON_NAME.fullmatch(name):
            return True
        return self._is_in_a_folder(path) and not (mention.may_be_port or mention.is_loose)

    def _is_library(self, mention: LineMention) -> bool:
        name = mention.path.lower()
        if not name.endswith(".js") or not mention.may_be_port:
            return False
        if name.removesuffix(".js") in _LIBRARIES.split():
            return True
        try:
            return f'"{name}":' in (self._project.read("package.json") or "")
        except SddError:
            return False

    def _from_root(self, mention: LineMention) -> str:
        """Nothing for an absolute path that leads elsewhere. A forge's `/src/a.py` doesn't."""
        project = self._project
        path = unquote(mention.path).removeprefix("file://")
        if "://" in path:
            return ""
        path = posixpath.normpath(path)
        for start in (f"{project.root.as_posix()}/", f"/{project.prefix}", project.prefix):
            if start not in ("", "/") and path.startswith(start):
                return path.removeprefix(start)
        if not path.startswith("/"):
            return path
        path = path.removeprefix("/")
        is_ours = self._is_in_a_folder(path) or "/" not in path
        if mention.is_quoted or not is_ours:
            return ""
        return path

    def _is_in_a_folder(self, path: str) -> bool:
        first, slash, _ = path.partition("/")
        return first + slash in self._folders


def _is_host(mention: LineMention) -> bool:
    if not mention.may_be_port or not _HOST_IN_COUNTRY.fullmatch(mention.path):
        return False
    has_subdomain = mention.path.count(".") > 1
    return has_subdomain or mention.ranges[0] in _WEB_PORTS


def _ends_with(known: str, path: str) -> bool:
    return f"/{plainly_spelt(known)}".endswith((f"/{path}", f" {path}"))


def _last_word(path: str) -> str:
    """The file's name, or its end if it has a space: a mention in prose starts after that."""
    name = plainly_spelt(path).rpartition("/")[2]
    return name.rpartition(" ")[2]
