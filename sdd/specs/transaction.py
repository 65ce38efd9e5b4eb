"""Archiving a change, all or nothing: the specs are written, and then one rename ends it."""

import difflib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout

from sdd import disk
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, Project, undated
from sdd.specs.merge import merge, merged_text
from sdd.wording import shell_name

LOCK_SECONDS = 60


@dataclass(frozen=True)
class Archived:
    """`files` has each changed spec's text before and after, None where there is no file."""

    name: str
    folder: str
    files: dict[str, tuple[str | None, str | None]]
    counts: dict[str, dict[str, int]]
    notes: list[str]

    def diff(self) -> str:
        lines: list[str] = []
        for path, texts in self.files.items():
            old, new = ((text or "").splitlines() for text in texts)
            lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
        return "".join(f"{line}\n" for line in lines)


def archive_change(
    project: Project,
    name: str,
    *,
    dry_run: bool = False,
    allow_incomplete: bool = False,
    accept: Collection[str] = (),
) -> Archived:
    """Merge the deltas and move the folder, or raise and leave every file as it was."""
    if dry_run:
        return _prepare(project, name, allow_incomplete, accept)
    journal = disk.state_folder(project.root) / "archive.json"
    try:
        with FileLock(journal.with_suffix(".lock"), timeout=LOCK_SECONDS):
            finished = _recover(project, journal)
            if finished and finished.name == name and name not in project.changes():
                return finished
            archived = _prepare(project, name, allow_incomplete, accept)
            _carry_out(project, archived, journal)
            return archived
    except Timeout:
        message = "Another archive is still running in this project."
        raise SddError("archive-busy", message, "Run this again when it has ended.") from None


def _prepare(
    project: Project, name: str, allow_incomplete: bool, accept: Collection[str]
) -> Archived:
    # A project of its own, so that nothing read before the lock was taken is trusted.
    change = Change(Project(project.root), project.existing(name))
    result = merge(change, accept=accept)
    if result.errors:
        first, *others = result.errors
        first.fix += "".join(f"\nalso: {error}\n  fix: {error.fix}" for error in others)
        raise first
    notes = []
    if not allow_incomplete:
        _refuse_unsound_ticket(change)
    if not allow_incomplete and (tasks := change.document("tasks")):
        tasks.require_sound(change.path("tasks"))  # It may hide unfinished ones.
    if unfinished := [task for task in change.tasks if not task.done]:
        notes.append(f"{len(unfinished)} of {len(change.tasks)} tasks are unfinished.")
        if not allow_incomplete:
            fix = f"Tick them, or run `sdd archive {shell_name(change.name)} --allow-incomplete`."
            path, line = change.path("tasks"), unfinished[0].line
            raise SddError("tasks-unfinished", notes[0], fix, path=path, line=line)
    files, counts = {}, {}
    for path, (draft, delta) in result.drafts.items():
        old, new = project.read(path), merged_text(project, draft, delta)
        notes += draft.notes
        if old != new:
            files[path], counts[draft.capability] = (old, new), dict(draft.done)
        if new and not old and not delta.spec.purpose:
            notes.append(f"The new spec has no Purpose: write one in {path}.")
    folder = f"{ARCHIVE}/{date.today()}-{undated(change.name)}"
    if project.path(folder).exists():
        message = "A change of this name was archived today."
        raise SddError("archive-exists", message, f"Rename {change.folder}.", path=folder)
    return Archived(change.name, folder, files, counts, notes)


def _refuse_unsound_ticket(change: Change) -> None:
    """Archived means done, and frees the dependants: a hollow or ambiguous ticket is neither."""
    ticket, word = change.ticket, shell_name(change.name)
    if ticket and (ticket.faults or (ticket.status == "ready" and ticket.lacks)):
        message = "The ticket is ambiguous, or says ready and is incomplete."
        fix = f"See `sdd check {word}`, or run `sdd archive {word} --allow-incomplete`."
        raise SddError("ticket-incomplete", message, fix, path=change.path("proposal"))


def _carry_out(project: Project, archived: Archived, journal: Path) -> None:
    disk.write_text(journal, json.dumps({"version": 1, "archived": asdict(archived)}))
    try:
        for path, (_, new) in archived.files.items():
            _put(project, path, new)
        project.path(ARCHIVE).mkdir(exist_ok=True)
        project.path(f"{CHANGES}/{archived.name}").rename(project.path(archived.folder))
    finally:
        with suppress(OSError):  # The journal then stays, and the next run recovers.
            _recover(project, journal)


def _recover(project: Project, journal: Path) -> Archived | None:
    """Undo an archive that stopped before its rename, or return one that got past it."""
    if not journal.exists():
        return None
    archived = Archived(**json.loads(journal.read_bytes())["archived"])
    finished = project.path(archived.folder).is_dir()
    if not finished and archived.name in project.changes():
        for path, (old, new) in archived.files.items():
            for stray in project.path(path).parent.glob(f".{Path(path).name}.*.tmp"):
                stray.unlink()
            now = project.read(path)
            if now == new or now is old is None:  # Anything else is as it was, or someone's edit.
                _put(project, path, old)
    journal.unlink()
    return archived if finished else None


def _put(project: Project, path: str, text: str | None) -> None:
    if text is not None:
        project.write(path, text)
        return
    project.path(path).unlink(missing_ok=True)
    with suppress(OSError):  # The folder stays if it holds anything else.
        project.path(path).parent.rmdir()
