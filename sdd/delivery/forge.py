"""The GitHub repository behind a git remote: its name for `gh`, and links into it."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from sdd import git
from sdd.delivery import programs
from sdd.delivery.repository.clone import Clone
from sdd.documents.markdown import Document
from sdd.documents.pins import Citation, citations, is_dependency
from sdd.process import find

SSH_SECONDS = 10

_PATH = r"(?:.*/)?(?P<owner>[\w.-]+)/(?P<name>[\w.-]+?)(?:\.git)?/*"
_URL = re.compile(
    r"(?P<scheme>https?|git|ssh|git\+ssh|ssh\+git)://(?:[^/]*@)?"
    rf"(?P<host>\w[\w.-]*)(?P<port>:\d*)?/{_PATH}",
    re.IGNORECASE,
)
# A host of one letter would be a Windows drive.
_SCP_LIKE = re.compile(rf"(?:[^/@]*@)?(?P<host>\w[\w.-]+):(?!//){_PATH}")
_GITHUB_PREFIX = re.compile(r"^(?:ssh|www)\.(?=github\.com$)")
# GitHub shows these as pages, which have no line numbers.
_RENDERED = re.compile(
    r"\.(?:md|markdown|mdown|mkdn?|mdx|rmd|qmd|rst|adoc|asciidoc|asc|org|textile|rdoc|pod|creole"
    r"|(?:media)?wiki|ipynb|csv|tsv|svg|geojson)",
    re.IGNORECASE,
)


class ForgeRepository(NamedTuple):
    host: str
    owner: str
    name: str
    scheme: str = "https"

    def __str__(self) -> str:
        """As `gh --repo` takes it."""
        return f"{self.host}/{self.owner}/{self.name}"

    @property
    def address(self) -> str:
        return f"{self.scheme}://{self}"


def remote_repository(clone: Clone) -> ForgeRepository | None:
    """None if the remote's address names none, as a local path doesn't."""
    remote = clone.remote or "origin"  # Where the user is likely to push a local merge.
    written = clone.ask("config", "--get-all", f"remote.{remote}.url").partition("\n")[0]
    rewritten = clone.ask("remote", "get-url", "--", remote)
    # `insteadOf` may lead from the forge to a mirror, or from a short name to the forge.
    repository = _repository_at(written, clone)
    if repository and "." in repository.host:
        return repository
    return _repository_at(rewritten, clone)


def with_absolute_links(text: str, address: str, commit: str) -> str:
    """Each citation leads into the repository at this address, as that commit has it."""
    document = Document(text)
    lines = list(document.lines)
    # Last first, so that no edit moves the columns of those still to come.
    for citation in reversed(citations(document, prefix="")):
        if is_dependency(citation.path):
            continue
        line = lines[citation.line - 1]
        start, end = citation.columns
        label = line[start:end].partition("](")[0]
        target = f"{address}/blob/{quote(commit)}/{_place(citation)}"
        lines[citation.line - 1] = f"{line[:start]}{label}]({target}){line[end:]}"
    return "".join(lines)


def _place(citation: Citation) -> str:
    place = quote(citation.path)
    if _RENDERED.fullmatch(PurePosixPath(citation.path).suffix):
        place += "?plain=1"
    return f"{place}#L{str(citation.span).replace('-', '-L')}"


def _repository_at(url: str, clone: Clone) -> ForgeRepository | None:
    match = _URL.fullmatch(url) or _SCP_LIKE.fullmatch(url)
    if not match:
        return None
    scheme = match.groupdict().get("scheme", "ssh").lower()
    host = match["host"]
    if "ssh" in scheme:
        host = _host_behind(host, clone)
    host = _GITHUB_PREFIX.sub("", host.lower())
    if not scheme.startswith("http"):
        return ForgeRepository(host, match["owner"], match["name"])
    if match["port"] not in (None, ":", ":80", ":443"):
        host += match["port"]
    return ForgeRepository(host, match["owner"], match["name"], scheme)


def _host_behind(alias: str, clone: Clone) -> str:
    """What the user's ssh configuration makes of a name. `-G` connects to nothing."""
    if alias == "github.com" or not find("ssh"):
        return alias
    settings = bytearray()

    def keep(chunk: bytes) -> bool:
        settings.extend(chunk)
        return True

    programs.run(["ssh", "-G", alias], clone.top, SSH_SECONDS, git.environment(), listener=keep)
    hostname = re.search(rb"^hostname ([\w.-]+)", settings, re.MULTILINE)
    return hostname[1].decode() if hostname else alias
