"""Whether changes' deltas would merge. The answers are cached, since `list` must be quick."""

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from sdd import git
from sdd.cache import read_cache, write_cache
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, SPECS
from sdd.project.still import StillProject

_CACHE = "merges.json"
# Besides its own folder and git's history, a change's merge depends on these.
_SHARED_FOLDERS = (SPECS, "openspec/schemas")
_SHARED_ENTRIES = ("openspec/config.yaml", "openspec/config.yml", ARCHIVE)


def unmergeable(root: Path, names: Collection[str]) -> set[str]:
    """An answer is used again only while all that it was worked out from is untouched."""
    if not names:
        return set()
    known = read_cache(root, _CACHE)
    shared = _shared_stamp(root)
    stamps = {name: _stamp(shared, _files_under(root / CHANGES / name)) for name in names}
    unknown = [name for name in names if stamps[name] not in known]
    if unknown:
        failing = try_merges(root, unknown)
        known |= {stamps[name]: name in failing for name in unknown}
        write_cache(root, _CACHE, {stamp: known[stamp] for stamp in stamps.values()})
    return {name for name in names if known[stamps[name]]}


def try_merges(root: Path, names: Collection[str]) -> set[str]:
    """Those that fail."""
    if not names:
        return set()
    from sdd.specs.history import History  # These are slow to import, and seldom needed.
    from sdd.specs.merge import merge

    project = StillProject(root)
    history = History(project)
    failing = set()
    for name in names:
        change = Change(project, name)
        if merge(change, history=history, only_errors=True).errors or _is_untrue_record(change):
            failing.add(name)
    return failing


def _is_untrue_record(change: Change) -> bool:
    if not change.ticket or not change.ticket.records_only:
        return False
    from sdd.specs.as_recorded import record_faults  # It reads the code.

    return bool(list(record_faults(change)))


def _shared_stamp(root: Path) -> str:
    paths = [__file__]  # It is new whenever sdd is installed.
    paths += [f"{root}/{entry}" for entry in _SHARED_ENTRIES]
    for folder in _SHARED_FOLDERS:
        paths += _files_under(root / folder)
    return _stamp(git.commit_id(root), paths)


def _files_under(folder: Path) -> list[str]:
    """With the folders themselves, whose times tell of a new or a deleted entry."""
    paths = []
    for parent, _, names in os.walk(folder):
        paths += [parent, *(f"{parent}/{name}" for name in names)]
    return paths


def _stamp(start: str, paths: list[str]) -> str:
    facts: list[object] = [start]
    for path in sorted(paths):
        with suppress(OSError):
            status = os.stat(path)
            facts.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
