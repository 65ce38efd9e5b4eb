"""A project's root, and all reading and writing under its `openspec/` folder."""

import os
import re
import stat
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from sdd import git
from sdd.errors import SddError, UsageError
from sdd.wording import did_you_mean

# Imported where they are used: `sdd list` seldom needs them, and is mostly start-up time.
if TYPE_CHECKING:
    from sdd.codebase.view import Codebase
    from sdd.project.config import Config
    from sdd.render import Templates

CHANGES = "openspec/changes"
ARCHIVE = "openspec/changes/archive"
SPECS = "openspec/specs"
MAX_DOCUMENT_BYTES = 2_000_000
MAX_NAME = 100

_HYPHENATED_WORDS = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
# The archive's own folder, and the device names that Windows allows no folder to have.
_RESERVED_NAME = re.compile(r"archive|con|prn|aux|nul|com\d|lpt\d")
_LEADING_DATES = re.compile(r"^(?:\d{4}-\d\d-\d\d[-_])+")  # `2025-01-31-`, once or more.
_CAMEL_CASE_BOUNDARY = "([a-z])([A-Z][a-z])"  # The `wLo` of `renewLoans`.


class Project:
    """Paths are POSIX paths from the root. A link is never followed, to read or to write."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.top = git.top_level(self.root)
        self._linkless_folders: set[str] = {""}

    @classmethod
    def find(cls, directory: str | os.PathLike[str] = ".") -> "Project":
        """The nearest folder upward with an `openspec/`, within the repository if there is one."""
        start = Path(directory).resolve()
        if not start.is_dir():
            raise UsageError("no-such-folder", f"{directory} is not a folder.", "Check -C.")
        top = git.top_level(start)
        for folder in (start, *start.parents):
            if (folder / "openspec").is_dir() or folder == top:
                return cls(folder)
        return cls(start)

    @property
    def prefix(self) -> str:
        """The way from the git top level to the root, ending in a slash; or nothing."""
        if self.top is None or self.top == self.root:
            return ""
        return f"{self.root.relative_to(self.top).as_posix()}/"

    @property
    def config_path(self) -> str:
        return self.first_file("openspec", "config.yaml", "config.yml")

    @cached_property
    def config(self) -> "Config":
        from sdd.project.config_files import load_config

        return load_config(self)

    @cached_property
    def codebase(self) -> "Codebase":
        from sdd.codebase.view import Codebase

        return Codebase(self.root, self.config.sdd.exclude)

    @cached_property
    def templates(self) -> "Templates":
        from sdd.render import Templates

        return Templates(self.read)

    # Files and folders

    def path(self, path: str) -> Path:
        """Where a path is on disk, provided that no step on the way is a link."""
        return Path(self._location(path))

    def _location(self, path: str) -> str:
        """The same as text: making a `Path` takes longer than reading a small file."""
        folder, _, _ = path.rpartition("/")
        if folder not in self._linkless_folders:
            self._location(folder)  # It refuses a link further up.
            self._linkless_folders.add(folder)
        location = f"{self.root}/{path}"
        steps = path.replace("\\", "/").split("/")
        if os.path.islink(location) or ".." in steps:
            fix = "Put the file or folder itself in its place."
            raise SddError("link-refused", "sdd doesn't follow links here.", fix, path=path)
        return location

    def read(self, path: str) -> str | None:
        """A document exactly as saved, BOM and line ends included; None if there is none."""
        location = self._location(path)
        try:
            status = os.stat(location)
            if not stat.S_ISREG(status.st_mode):
                return None
            if status.st_size > MAX_DOCUMENT_BYTES:
                raise _too_large(path)
            with open(location, "rb", buffering=0) as file:
                return file.read().decode()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except UnicodeDecodeError as error:
            raise _not_utf8(path, error) from None
        except OSError as error:
            raise _unreadable(path, error) from None

    def write(self, path: str, text: str) -> None:
        from sdd import disk

        disk.write_text(self.path(path), text)

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """What a folder holds, by name, less the hidden entries."""
        try:
            with os.scandir(self._location(folder)) as listing:
                visible = [entry for entry in listing if not entry.name.startswith(".")]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise _unreadable(folder, error) from None
        return sorted(visible, key=attrgetter("name"))

    def first_file(self, folder: str, *names: str) -> str:
        """The path of the first of these files that exists, in any case; else of the first."""
        return f"{folder}/{first_present(self.entries(folder), names)}"

    def markdown_under(self, folder: str) -> list[str]:
        """Every Markdown file below a folder."""
        paths = []
        unvisited = deque([folder])
        while unvisited:
            parent = unvisited.popleft()
            for entry in self.entries(parent):
                if entry.is_dir(follow_symlinks=False):
                    unvisited.append(f"{parent}/{entry.name}")
                elif entry.name.lower().endswith(".md"):
                    paths.append(f"{parent}/{entry.name}")
        return sorted(paths, key=lambda path: path.split("/"))

    # Changes and specs

    def changes(self) -> list[str]:
        """The names of the open changes."""
        names = []
        for entry in self.entries(CHANGES):
            if entry.is_dir() and entry.name != "archive":
                names.append(entry.name)
        return names

    def archived(self) -> dict[str, str]:
        """Each archived change's name, without its date, and its newest folder."""
        return {undated(folder): f"{ARCHIVE}/{folder}" for folder in self.archive_folders()}

    def archive_folders(self) -> list[str]:
        return [entry.name for entry in self.entries(ARCHIVE) if entry.is_dir()]

    def specs(self) -> dict[str, str]:
        """Each main spec's capability, and its file."""
        files = {}
        for path in self.markdown_under(SPECS):
            capability, _, file_name = path.removeprefix(f"{SPECS}/").rpartition("/")
            if file_name.lower() == "spec.md":
                files[capability or "spec"] = path
        return files

    def require_open(self, name: str) -> str:
        """The name of an open change, given as a name or a path; or a refusal that suggests one."""
        path = name.replace("\\", "/").rstrip("/")
        _, _, name = path.rpartition("changes/")
        open_names = self.changes()
        if name in open_names:
            return name
        if name in self.archived():
            fix = f"Read it with `sdd show {name}`."
            raise SddError("already-archived", f"{name} is done and archived.", fix)
        self.require_files()
        fix = f"{did_you_mean(name, open_names)}`sdd list` shows the open changes."
        raise SddError("no-such-change", f"There is no change named {name}.", fix)

    def require_files(self, store: str = "") -> None:
        """Refuse a store that keeps no files: this one, or else the configured one."""
        if not store:
            with suppress(SddError):  # Whoever needs the configuration reports that it is broken.
                store = self.config.sdd.store
        if store in ("engram", "none"):
            message = f"The gate, planning and delivery need files, and the {store} store has none."
            raise SddError("needs-files", message, "Set `sdd.store` to openspec or hybrid.")

    def require_usable(self, name: str) -> str:
        """The name of an open change or a good name for a new one, else a refusal."""
        if name in self.changes():
            return name
        good_name = slug(name)
        if name == good_name and _HYPHENATED_WORDS.fullmatch(name):
            return name
        raise UsageError(
            "bad-name",
            f"{name[:MAX_NAME]!r} can't name a change: use lower-case words joined by hyphens.",
            f"Try {good_name or 'a name such as renew-loans'}.",
        )


def first_present(entries: Iterable[os.DirEntry[str]], names: Sequence[str]) -> str:
    """The first of these lower-case names that an entry has, as spelled there; else the first."""
    spellings = {entry.name.lower(): entry.name for entry in entries}
    for name in names:
        if name in spellings:
            return spellings[name]
    return names[0]


def slug(text: str, limit: int = MAX_NAME) -> str:
    """A good name for a change, made from any text; "" if the text has nothing to go on."""
    decomposed = unicodedata.normalize("NFKD", text)
    unaccented = "".join(char for char in decomposed if not unicodedata.combining(char))
    spaced = re.sub(_CAMEL_CASE_BOUNDARY, r"\1 \2", unaccented)
    words = re.findall("[a-z0-9]+", spaced.lower())
    name = "-".join(words)
    if len(name) > limit:
        whole_words, _, _ = name[: limit + 1].rpartition("-")
        name = whole_words or name[:limit]
    if _RESERVED_NAME.fullmatch(name):
        return f"{name}-change"
    return name


def undated(folder: str) -> str:
    return _LEADING_DATES.sub("", folder)


@contextmanager
def blaming(path: str, line: int = 0) -> Iterator[None]:
    """Name the file in errors from the parsers, which see only its text."""
    try:
        yield
    except SddError as error:
        error.path = error.path or path
        error.line = error.line or line
        raise


def _too_large(path: str) -> SddError:
    message = f"The file is larger than {MAX_DOCUMENT_BYTES // 1_000_000} MB."
    return SddError("too-large", message, "Split or shorten it.", path=path)


def _not_utf8(path: str, error: UnicodeDecodeError) -> SddError:
    line = error.object.count(b"\n", 0, error.start) + 1
    message = "The file is not UTF-8 text."
    return SddError("not-utf8", message, "Save it as UTF-8.", path=path, line=line)


def _unreadable(path: str, error: OSError) -> SddError:
    message = f"This can't be read: {error.strerror}."
    return SddError("unreadable", message, "Check its permissions.", path=path)
