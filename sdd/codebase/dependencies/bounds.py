"""What may pass for a dependency. A repository chooses where its links and its settings point."""

import os
from functools import cached_property
from pathlib import Path

from sdd import git
from sdd.codebase.secret_names import is_secret
from sdd.codebase.view import Codebase


class Bounds:
    """Each path is judged as it is written, and again with its links resolved."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._top = codebase.top or codebase.root

    def admits(self, path: Path) -> bool:
        """Whether it exists, and is neither hidden nor the project's own."""
        return os.path.exists(path) and not self.is_own(path) and not self.hides(path)

    def admits_store(self, folder: Path) -> bool:
        """The same for a folder of packages, in which some file may well be tracked."""
        if not os.path.isdir(folder) or self._holds_too_much(folder) or self.hides(folder):
            return False
        return not any(map(self._is_tracked, (folder, real(folder))))

    def is_own(self, path: Path) -> bool:
        """Whether it is, or holds, a tracked file, the project or the home folder."""
        if self._holds_too_much(path):
            return True
        for spelling in (path, real(path)):
            if self._is_tracked(spelling) or self._from_top(spelling) in self._tracked_folders:
                return True
        return False

    def hides(self, path: Path) -> bool:
        ending = "/" if os.path.isdir(path) else ""
        return any(self.hides_as_written(each, ending) for each in {path, real(path)})

    def hides_as_written(self, path: Path, ending: str = "") -> bool:
        """It looks at no disk. A folder's `ending` is a slash."""
        written = path.as_posix()
        for base, start in ((self._codebase.root, ""), (self._top, "/")):
            inside = written.removeprefix(f"{base.as_posix()}/")
            if inside != written:
                return self._codebase.hidden(start + inside + ending)
        return is_secret(written + ending)

    def _holds_too_much(self, path: Path) -> bool:
        return os.path.isdir(path) and _identity(path) in self._precious

    def _is_tracked(self, path: Path) -> bool:
        """It may also lie behind a tracked link, or in a submodule."""
        parts = self._from_top(path).split("/")
        return any("/".join(parts[:end]) in self._tracked for end in range(1, len(parts) + 1))

    @cached_property
    def _precious(self) -> set[tuple[int, int]]:
        home = real(Path(os.path.expanduser("~")))
        folders = (self._codebase.root, *self._codebase.root.parents, home, *home.parents)
        return set(map(_identity, filter(os.path.exists, folders)))

    def _from_top(self, path: Path) -> str:
        return path.as_posix().casefold().removeprefix(f"{self._top.as_posix().casefold()}/")

    @cached_property
    def _tracked(self) -> set[str]:
        if not self._codebase.top:
            return set()
        listing = git.git(self._top, "ls-files", "-z", "--cached")
        return set(listing.casefold().split("\0")[:-1])

    @cached_property
    def _tracked_folders(self) -> set[str]:
        folders = set()
        for path in self._tracked:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders


def real(path: Path) -> Path:
    """With its links resolved. A loop of them is no error."""
    return Path(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int]:
    """A disk that ignores letter case has many names for one folder."""
    status = os.stat(path)
    return status.st_dev, status.st_ino
