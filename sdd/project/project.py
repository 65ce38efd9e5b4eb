"""A project's root, and all reading and writing under its `openspec/` folder."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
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

_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_RESERVED = re.compile(r"archive|con|prn|aux|nul|com\d|lpt\d")  # The last six, by Windows.
_DATE = re.compile(r"^(?:\d{4}-\d\d-\d\d[-_])+")


class Project:
    """Paths are POSIX paths from the root. A link is never followed, to read or to write."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.top = git.top_level(self.root)
        self._direct: set[str] = {""}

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
        return "".join(f"{part}/" for part in self.root.relative_to(self.top or self.root).parts)

    @property
    def config_path(self) -> str:
        return self.first_file("openspec", "config.yaml", "config.yml")

    @cached_property
    def config(self) -> "Config":
        from sdd.project.config import read_config

        with blaming(path := self.config_path):
            return read_config(self.read(path) or "")

    @cached_property
    def codebase(self) -> "Codebase":
        from sdd.codebase.view import Codebase

        return Codebase(self.root, self.config.sdd.exclude)

    @cached_property
    def templates(self) -> "Templates":
        from sdd.render import Templates

        return Templates(self.read)

    def path(self, path: str) -> Path:
        """Where a path is on disk, provided that no step on the way is a link."""
        return Path(self._located(path))

    def _located(self, path: str) -> str:
        """The same as text: making a `Path` takes longer than reading a small file."""
        folder, location = path.rpartition("/")[0], f"{self.root}/{path}"
        if folder not in self._direct:
            self._located(folder)
            self._direct.add(folder)
        if os.path.islink(location) or ".." in path.replace("\\", "/").split("/"):
            fix = "Put the file or folder itself in its place."
            raise SddError("link-refused", "sdd doesn't follow links here.", fix, path=path)
        return location

    def read(self, path: str) -> str | None:
        """A document exactly as saved, BOM and line ends included; None if there is none."""
        location = self._located(path)
        try:
            status = os.stat(location)
            if not stat.S_ISREG(status.st_mode):
                return None
            if status.st_size > MAX_DOCUMENT_BYTES:
                message = f"The file is larger than {MAX_DOCUMENT_BYTES // 10**6} MB."
                raise SddError("too-large", message, "Split or shorten it.", path=path)
            with open(location, "rb", buffering=0) as file:
                return file.read().decode()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            message = "The file is not UTF-8 text."
            raise SddError("not-utf8", message, "Save it as UTF-8.", path=path, line=line) from None
        except OSError as error:
            raise _unreadable(path, error) from None

    def write(self, path: str, text: str) -> None:
        from sdd import disk

        disk.write_text(self.path(path), text)

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """What a folder holds, by name, less the hidden entries."""
        try:
            with os.scandir(self._located(folder)) as found:
                return sorted((e for e in found if e.name[0] != "."), key=lambda e: e.name)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise _unreadable(folder, error) from None

    def first_file(self, folder: str, *names: str) -> str:
        """The path of the first of these files that exists, in any case; else of the first."""
        return f"{folder}/{first_present(self.entries(folder), names)}"

    def markdown_under(self, folder: str) -> list[str]:
        """Every Markdown file below a folder."""
        found, folders = [], [folder]
        for parent in folders:
            for entry in self.entries(parent):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{parent}/{entry.name}")
                elif entry.name.lower().endswith(".md"):
                    found.append(f"{parent}/{entry.name}")
        return sorted(found, key=lambda path: path.split("/"))

    def changes(self) -> list[str]:
        """The names of the open changes."""
        return [e.name for e in self.entries(CHANGES) if e.is_dir() and e.name != "archive"]

    def archived(self) -> dict[str, str]:
        """Each archived change's name, without its date, and its newest folder."""
        return {undated(name): f"{ARCHIVE}/{name}" for name in self.archive_folders()}

    def archive_folders(self) -> list[str]:
        return [entry.name for entry in self.entries(ARCHIVE) if entry.is_dir()]

    def specs(self) -> dict[str, str]:
        """Each main spec's capability, and its file."""
        files = (path for path in self.markdown_under(SPECS) if path.lower().endswith("/spec.md"))
        return {path[len(SPECS) + 1 :].rpartition("/")[0] or "spec": path for path in files}

    def existing(self, name: str) -> str:
        """The name of an open change, or a refusal that suggests one."""
        name = name.replace("\\", "/").rstrip("/").rpartition("changes/")[2]
        if name in (names := self.changes()):
            return name
        if name in self.archived():
            fix = f"Read it with `sdd show {name}`."
            raise SddError("already-archived", f"{name} is done and archived.", fix)
        self.require_files()
        fix = f"{did_you_mean(name, names)}`sdd list` shows the open changes."
        raise SddError("no-such-change", f"There is no change named {name}.", fix)

    def require_files(self, store: str = "") -> None:
        with suppress(SddError):  # Whoever needs the configuration reports that it is broken.
            store = store or self.config.sdd.store
        if store in ("engram", "none"):
            message = f"The gate, planning and delivery need files, and the {store} store has none."
            raise SddError("needs-files", message, "Set `sdd.store` to openspec or hybrid.")

    def require_usable(self, name: str) -> str:
        """The name of an open change or a good name for a new one, else a refusal."""
        if name in self.changes() or (name == slug(name) and _NAME.fullmatch(name)):
            return name
        raise UsageError(
            "bad-name",
            f"{name[:MAX_NAME]!r} can't name a change: use lower-case words joined by hyphens.",
            f"Try {slug(name) or 'a name such as renew-loans'}.",
        )


def first_present(entries: Iterable[os.DirEntry[str]], names: Sequence[str]) -> str:
    present = {entry.name.lower(): entry.name for entry in entries}
    return next((present[name] for name in names if name in present), names[0])


def slug(text: str, limit: int = MAX_NAME) -> str:
    """A good name for a change, made from any text; "" if the text has nothing to go on."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    name = "-".join(re.findall("[a-z0-9]+", re.sub("([a-z])([A-Z][a-z])", r"\1 \2", plain).lower()))
    name = name if len(name) <= limit else name[: limit + 1].rpartition("-")[0] or name[:limit]
    return f"{name}-change" if _RESERVED.fullmatch(name) else name


def undated(folder: str) -> str:
    return _DATE.sub("", folder)


def _unreadable(path: str, error: OSError) -> SddError:
    message = f"This can't be read: {error.strerror}."
    return SddError("unreadable", message, "Check its permissions.", path=path)


@contextmanager
def blaming(path: str, line: int = 0) -> Iterator[None]:
    """Name the file in errors from the parsers, which see only its text."""
    try:
        yield
    except SddError as error:
        error.path, error.line = error.path or path, error.line or line
        raise
