"""Reading, writing and listing the files under a project's root."""

import os
import stat
from collections import deque
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from sdd.errors import SddError

MAX_DOCUMENT_BYTES = 2_000_000


class FolderEntry(NamedTuple):
    """As much of os.DirEntry as a project uses, for what is in a commit or only in memory."""

    name: str
    is_folder: bool
    id: str = ""  # Git's, where it is wanted.

    def is_dir(self, follow_symlinks: bool = True) -> bool:
        return self.is_folder


class ProjectFiles:
    """Paths are POSIX paths from the root. A link is never followed, to read or to write."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._linkless_folders: set[str] = {""}

    def path(self, path: str) -> Path:
        """Where a path is on disk, provided that no step on the way is a link."""
        return Path(self._location(path))

    def _location(self, path: str) -> str:
        """The same as text: making a `Path` takes longer than reading a small file."""
        location = self._way_to(path)
        if os.path.islink(location):
            raise _link_refused(path)
        return location

    def _way_to(self, path: str) -> str:
        """The location, where the caller is still to see that the last step is no link."""
        folder, _, _ = path.rpartition("/")
        if folder not in self._linkless_folders:
            self._location(folder)  # It refuses a link further up.
            self._linkless_folders.add(folder)
        if ".." in path and ".." in path.replace("\\", "/").split("/"):
            raise _link_refused(path)
        return f"{self.root}/{path}"

    def read(self, path: str) -> str | None:
        """A document exactly as saved, BOM and line ends included; None if there is none."""
        location = self._way_to(path)
        try:
            status = os.lstat(location)
            if stat.S_ISLNK(status.st_mode):
                raise _link_refused(path)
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
        return [path for path in self.files_under(folder) if path.lower().endswith(".md")]

    def files_under(self, folder: str) -> list[str]:
        paths = []
        unvisited = deque([folder])
        while unvisited:
            parent = unvisited.popleft()
            for entry in self.entries(parent):
                if entry.is_dir(follow_symlinks=False):
                    unvisited.append(f"{parent}/{entry.name}")
                else:
                    paths.append(f"{parent}/{entry.name}")
        return sorted(paths, key=lambda path: path.split("/"))


def first_present(entries: Iterable[os.DirEntry[str]], names: Sequence[str]) -> str:
    """The first of these lower-case names that an entry has, as spelled there; else the first."""
    spellings = {entry.name.lower(): entry.name for entry in entries}
    for name in names:
        if name in spellings:
            return spellings[name]
    return names[0]


def _link_refused(path: str) -> SddError:
    fix = "Put the file or folder itself in its place."
    return SddError("link-refused", "sdd doesn't follow links here.", fix, path=path)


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
