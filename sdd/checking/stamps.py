"""Stamps of all that a trial merge is worked out from, taken without reading any of it."""

import hashlib
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from sdd import git
from sdd.project import openspec_home
from sdd.project.project import ARCHIVE, CHANGES, SPECS
from sdd.project.schemas import SCHEMAS

# A file this new may change again within one tick of its disk's clock, which is 2 seconds at worst.
SETTLING_SECONDS = 2.0
_CONFIGURATION = ("openspec", "openspec/config.yaml", "openspec/config.yml")
_MERGING_PACKAGES = ("", "documents", "project", "specs", "checking")  # Of sdd itself.
_PARSERS = ("pyromark", "yaml")
# A commit's history changes when a shallow clone is deepened, or a commit is replaced.
_HISTORY = ("--git-path", "shallow", "--git-path", "info/grafts", "--glob=refs/replace", "HEAD")


class Stamps:
    """Make it before any file is read. A stamp is None if its files are too new to vouch for."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._settled_before = time.time() - SETTLING_SECONDS

    def of_change(self, name: str, waits: bool) -> str | None:
        """One that `waits` may build on the deltas of any other."""
        if waits:
            return self._open_changes
        return self._stamp(self.shared, _files_under(f"{self._root}/{CHANGES}/{name}"))

    @cached_property
    def shared(self) -> str | None:
        """Of sdd, the configuration, the schemas, the main specs and git's history."""
        history = git.attempt(self._root, "rev-parse", *_HISTORY).stdout
        paths = [str(self._root / path) for path in (*_CONFIGURATION, *history.splitlines()[:2])]
        paths += _files_under(f"{self._root}/{SPECS}")
        paths += _files_under(f"{self._root}/{SCHEMAS}")
        paths += map(str, openspec_home.data_folder().glob("schemas/*/schema.yaml"))
        return self._stamp(_program() + history, paths)

    @cached_property
    def archive(self) -> str | None:
        return self._stamp("", _files_under(f"{self._root}/{ARCHIVE}"))

    @cached_property
    def _open_changes(self) -> str | None:
        return self._stamp(self.shared, _files_under(f"{self._root}/{CHANGES}"))

    def _stamp(self, start: str | None, paths: Iterable[str]) -> str | None:
        if start is None:
            return None
        statuses = _statuses(paths)
        for status in statuses.values():
            if max(status.st_mtime, status.st_ctime) > self._settled_before:
                return None
        return _digest(start, statuses)


def _statuses(paths: Iterable[str]) -> dict[str, os.stat_result]:
    statuses = {}
    for path in sorted(paths):
        with suppress(OSError):
            statuses[path] = os.stat(path)
    return statuses


def _digest(start: str, statuses: dict[str, os.stat_result]) -> str:
    facts: list[object] = [start]
    for path, status in statuses.items():
        facts.append((path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _files_under(folder: str) -> list[str]:
    """With the folders themselves, whose times tell of a new or a deleted entry."""
    paths = [folder]
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                paths += _files_under(entry.path)
            else:
                paths.append(entry.path)
    return paths


@cache  # A process keeps its code when sdd is upgraded under it.
def _program() -> str:
    """By its files, since a version number stays the same from commit to commit."""
    paths = [spec.origin for spec in map(find_spec, _PARSERS) if spec and spec.origin]
    for package in _MERGING_PACKAGES:
        folder = Path(__file__).parent.parent / package
        paths += [f"{folder}/{name}" for name in os.listdir(folder) if name.endswith(".py")]
    return _digest(sys.version, _statuses(paths))
