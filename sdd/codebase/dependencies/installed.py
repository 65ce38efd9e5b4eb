"""The files of the dependencies, by paths such as `dep:requests/models.py`."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sdd.codebase.dependencies.bounds import real
from sdd.codebase.dependencies.catalogue import Catalogue, InstalledPath, split_version
from sdd.codebase.search import Matches, search
from sdd.codebase.view import Codebase, read_lines
from sdd.documents.pins import DEPENDENCY
from sdd.errors import SddError
from sdd.wording import did_you_mean, join_names

MAX_FILES = 100_000
_MAX_SUGGESTED = 5
# These hold other packages, or nothing that is written by hand.
_SKIPPED_FOLDERS = {"node_modules", "site-packages", "dist-packages", "__pycache__"}
_LIST_ALL = f"`list` with path {DEPENDENCY} shows what is installed."


class Dependencies:
    """No link inside a package is followed, and what the project hides stays hidden."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.catalogue = Catalogue(codebase)
        self._files: dict[str, InstalledPath] = {}

    def file(self, path: str) -> InstalledPath:
        """The file that a path names, or a refusal."""
        if path not in self._files:
            found = self.locate(path)
            if not os.path.isfile(found.location):
                message = f"{found.path} is a folder."
                raise SddError("no-such-file", message, "`list` shows its files.")
            self._files[path] = found
        return self._files[path]

    def lines(self, path: str) -> list[str]:
        found = self.file(path)
        return read_lines(found.location, found.path)

    def locate(self, path: str) -> InstalledPath:
        """The file or folder that a path names. A module may be spelt as it is imported."""
        plain = _plain(path)
        as_folders = plain.replace(".", "/")
        for spelling in (plain, f"{plain}.py", f"{plain}.rb", as_folders, f"{as_folders}.py"):
            for found in self.catalogue.readings(spelling):
                if self._is_visible(found):
                    return found
        raise self._absent(plain)

    def holds(self, path: str) -> bool:
        with suppress(SddError):
            return bool(self.locate(path))
        return False

    def withholds(self, found: InstalledPath) -> bool:
        """Whether a place is hidden, or is there and can't be shown."""
        if self._hides(found, real(found.package.location)):
            return True
        return os.path.lexists(found.location) and not self._is_visible(found)

    def files_for(self, path: str, is_pattern: Callable[[str], bool]) -> tuple[str, list[str]]:
        """The path as sdd spells it, and the files among which it chooses."""
        plain = _plain(path)
        if self.holds(path):
            found = self.locate(path)
            return found.path, self._walk([found])
        for found in self.catalogue.readings(plain):
            if is_pattern(found.inner):
                return found.path, self._walk([found._replace(inner="")])

        start = f"{plain}/".lstrip("/")  # It may be a scope, such as `@types`.
        if is_pattern(plain):
            start = re.split(r"[*?\[{]", plain)[0]
        names = [name for name in self.catalogue.names if name.startswith(start)]
        packages = [found for name in names for found in self.catalogue.named(name)]
        if not packages:
            raise self._absent(plain)
        return DEPENDENCY + plain, self._walk(packages)

    def search(
        self, pattern: str, paths: Collection[str], files: int, order: Callable[[str], Any]
    ) -> Matches:
        """As in the project. Git searches them from a folder that holds them all."""
        by_drive: dict[str, dict[Path, str]] = {}
        for path in paths:
            location = self.file(path).location
            by_drive.setdefault(location.anchor, {})[location] = path
        total = Matches({}, {}, "perl-regexp", {})
        for located in by_drive.values():
            found = _search_together(located, pattern, files, order)
            counts, lines = total.counts | found.counts, total.lines | found.lines
            total = Matches(counts, lines, found.syntax, total.skipped | found.skipped)
        return total

    def _walk(self, starts: list[InstalledPath]) -> list[str]:
        paths = []
        for start in starts:
            for found in self._files_in(start):
                self._files[found.path] = found
                paths.append(found.path)
                if len(paths) > MAX_FILES:
                    message = f"That is more than {MAX_FILES:,} files."
                    raise SddError("too-many-files", message, f"Name one package. {_LIST_ALL}")
        return paths

    def _files_in(self, start: InstalledPath) -> Iterator[InstalledPath]:
        if os.path.isfile(start.location):
            yield start
        home = real(start.package.location)
        waiting = [start.inner]
        while waiting:
            folder = waiting.pop()
            with suppress(OSError), os.scandir(home / folder) as entries:
                for entry in entries:
                    found = start._replace(inner=posixpath.join(folder, entry.name))
                    if entry.is_dir(follow_symlinks=False):
                        is_real = real(Path(entry.path)) == Path(entry.path)  # And no junction.
                        if is_real and entry.name not in _SKIPPED_FOLDERS:
                            waiting.append(found.inner)
                    elif entry.is_file(follow_symlinks=False) and not self._hides(found, home):
                        yield found

    def _is_visible(self, found: InstalledPath) -> bool:
        home = real(found.package.location)
        if not os.path.exists(found.location) or real(found.location) != home / found.inner:
            return False
        if _SKIPPED_FOLDERS.intersection(found.inner.lower().split("/")):
            return False
        return not self._hides(found, home)

    def _hides(self, found: InstalledPath, home: Path) -> bool:
        """`home` is the package's folder, with its links resolved."""
        unversioned = found._replace(name=found.package.name).path
        if self._codebase.hidden(unversioned):
            return True
        spellings = {found.location, home / found.inner}
        return any(map(self.catalogue.bounds.hides_as_written, spellings))

    def _absent(self, plain: str) -> SddError:
        path = DEPENDENCY + plain
        for found in self.catalogue.readings(plain):
            message = f"{path} is not a file that sdd may show: it is absent, a link or excluded."
            return SddError(
                "no-such-file", message, f"{self._suggest_file(found)}`list` shows its files."
            )
        if copy := self.catalogue.tracked_copy(plain):
            message = f"{path} is committed, and so is part of the project."
            return SddError("no-such-dependency", message, f"Its path is {copy}.")
        message = (
            f"{path} is in no package that is installed here. The project's own packages, "
            "linked checkouts and excluded ones don't count."
        )
        if plain.startswith("node:"):
            message = "Node's own modules are built into its program, so they can't be read."
            return SddError("no-such-dependency", message, "Go on without them.")
        return SddError("no-such-dependency", message, self._suggest_package(plain) + _LIST_ALL)

    def _suggest_file(self, found: InstalledPath) -> str:
        paths = self._walk([found._replace(inner="")])
        ending = f"/{posixpath.basename(found.inner)}"
        if namesakes := sorted(path for path in paths if path.endswith(ending)):
            return f"Did you mean {' or '.join(namesakes[:_MAX_SUGGESTED])}? "
        folder = posixpath.dirname(found.path)
        return did_you_mean(
            found.path, [path for path in paths if posixpath.dirname(path) == folder]
        )

    def _suggest_package(self, plain: str) -> str:
        """It may be in another version, or under another name, as PyYAML is under `yaml`."""
        asked = re.sub(r"(?<=.)@[^/]*", "", plain)
        first, _ = split_version(plain.partition("/")[0])
        packages = [found for name in self.catalogue.names for found in self.catalogue.named(name)]
        meant = []
        for found in packages:
            is_namesake = f"{asked}/".startswith(f"{found.package.name}/")
            if is_namesake or _folded(found.release.name) == _folded(first):
                meant.append(f"{found.path} ({found.release})")
        if meant:
            return f"There is {join_names(meant)}. "
        return did_you_mean(first, [found.name for found in packages])


def _plain(path: str) -> str:
    """What follows `dep:`, which can't lead out of its package."""
    written = path.strip()[len(DEPENDENCY) :].strip().replace("\\", "/")
    parts = [part for part in written.split("/") if part not in ("", ".")]
    if written.startswith(("/", "~")) or ".." in parts or re.search(r"\0|(?:^|/)\w:", written):
        fix = f"Give a package's name and a path in it, such as {DEPENDENCY}requests/models.py."
        raise SddError("outside-root", f"{path} is outside every package.", fix)
    return "/".join(parts)


def _folded(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())


def _search_together(
    located: dict[Path, str], pattern: str, files: int, order: Callable[[str], Any]
) -> Matches:
    top = Path(os.path.commonpath({location.parent for location in located}))
    paths = {location.relative_to(top).as_posix(): path for location, path in located.items()}
    found = search(Codebase(top), pattern, paths, files, lambda name: order(paths[name]))
    return Matches(
        counts={paths[name]: count for name, count in found.counts.items()},
        lines={paths[name]: lines for name, lines in found.lines.items()},
        syntax=found.syntax,
        skipped={paths[name]: why for name, why in found.skipped.items()},
    )
