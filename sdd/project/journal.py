"""Writing several files all or none."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from sdd import disk
from sdd.errors import SddError
from sdd.project.project import CHANGES, Project


class _Rewrite(NamedTuple):
    """A file's two texts. `before` is None for a new file, and `after` for one that is deleted."""

    before: str | None
    after: str | None


def write_all(project: Project, files: Mapping[str, str | None], lock: FileLock) -> None:
    """A failure undoes the writes, and a kill leaves a journal for `finish_writes`."""
    journal = _journal_path(project)
    needs_journal = len(files) > 1  # The write of one file is all or none by itself.
    with lock:
        rewrites = {path: _Rewrite(project.read(path), text) for path, text in files.items()}
        new_folders = _missing_folders(project, list(files))
        try:
            if needs_journal:
                disk.write_text(journal, json.dumps(rewrites))
            for path, text in files.items():
                put(project, path, text)
        except (OSError, KeyboardInterrupt) as error:
            _undo(project, rewrites, new_folders)
            journal.unlink(missing_ok=True)
            if isinstance(error, KeyboardInterrupt):
                raise
            message = f"{', '.join(files)} could not be written: {error.strerror or error}."
            fix = "Check the permissions and the free space."
            raise SddError("write-failed", message, fix) from None
        if needs_journal:
            journal.unlink()


def finish_writes(project: Project) -> None:
    """Finish a killed run's writes, leaving later edits alone. The caller holds the lock."""
    journal = _journal_path(project)
    if not journal.exists():
        return
    rewrites = _read_journal(journal)
    if not rewrites:
        journal.unlink()
        message = "An earlier run was stopped as it saved, and its journal is damaged."
        fix = "It is deleted now. See `sdd list` for half-saved changes, then run this again."
        raise SddError("journal-damaged", message, fix, path=str(journal))
    for path, rewrite in rewrites.items():
        with suppress(SddError):  # A file that can no longer be read has been edited since.
            if project.read(path) == rewrite.before:
                put(project, path, rewrite.after)
    journal.unlink()


def put(project: Project, path: str, text: str | None) -> None:
    if text is None:
        project.path(path).unlink(missing_ok=True)
    else:
        project.write(path, text)


def _read_journal(journal: Path) -> dict[str, _Rewrite]:
    """Empty if any of it is damaged: half a save is worse than none, and later runs must go on."""
    try:
        saved = json.loads(journal.read_bytes())
    except (ValueError, RecursionError):
        return {}
    if not isinstance(saved, dict):
        return {}
    rewrites = {}
    for path, texts in saved.items():
        match texts:
            case [str() | None as before, str() | None as after] if _is_in_a_change(path):
                rewrites[path] = _Rewrite(before, after)
            case _:
                return {}
    return rewrites


def _is_in_a_change(path: str) -> bool:
    return path.startswith(f"{CHANGES}/") and path.isprintable()


def _undo(project: Project, rewrites: dict[str, _Rewrite], new_folders: set[Path]) -> None:
    for path, rewrite in rewrites.items():
        if project.read(path) == rewrite.after:
            put(project, path, rewrite.before)
    for folder in sorted(new_folders, reverse=True):  # Each before its parent.
        with suppress(OSError):
            folder.rmdir()


def _missing_folders(project: Project, paths: list[str]) -> set[Path]:
    """The folders that writing these files will create."""
    missing = set()
    for path in paths:
        for folder in project.path(path).parents:
            if not folder.exists():
                missing.add(folder)
    return missing


def _journal_path(project: Project) -> Path:
    return disk.state_folder(project.root) / "pending.json"
