"""Moving a change's folder, all or none: the files are patched, and then one rename ends it.

A failure undoes the patches. After a kill the same command finishes the job, and until then the
gate is shut for what was patched.
"""

import os
import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Any

from sdd import disk, git
from sdd.backlog.board import Row
from sdd.backlog.folder_paths import carried_records, documents_of
from sdd.documents.folder_move import FolderMove, relinked
from sdd.documents.markdown import Document
from sdd.documents.ticket_terms import read_blockers
from sdd.errors import SddError
from sdd.exploring.saved_runs import reassign_runs
from sdd.project import journal
from sdd.project.change import Change
from sdd.project.project import CHANGES, Project, blaming
from sdd.project.record import record_path
from sdd.project.stores import Store
from sdd.revising.revision_file import reassign_revision
from sdd.specs.history import History
from sdd.specs.recording import record_bases
from sdd.specs.transaction import archive_lock

COMMIT_REMINDER = f"Commit {CHANGES} and bring it to the base branch, where delivery reads tickets."

MAX_OPEN_CHANGES = 10_000


@dataclass(frozen=True)
class Moved:
    """A change in its new place. `edited` are the files that were patched, where they are now."""

    change: Row
    previous: str  # The name that it had.
    dependants: list[str]
    edited: list[str]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        moved = asdict(self)
        row = moved.pop("change")
        return {**row, **moved}


@contextmanager
def held_still(project: Project, given: str, backend: str) -> Iterator[tuple[Store, Change]]:
    """An open change, while no archive runs and no role saves. Their killed runs are settled."""
    project.require_open(given)  # A slip is refused before Engram is asked, or anything is locked.
    if len(project.changes()) > MAX_OPEN_CHANGES:
        message = f"There are over {MAX_OPEN_CHANGES:,} open changes, and each would be searched."
        raise SddError("too-large", message, "Archive some, or move this one's folder by hand.")
    store = Store(project, backend)
    project.require_files(store.backend)
    with archive_lock(project), store.lock():
        store.recover()
        change = Change(project, project.require_open(given))
        project.path(change.folder)  # It refuses a link.
        yield store, change


def waiting_for(change: Change) -> list[tuple[Change, Document]]:
    """The open changes that wait for it, by `blocked_by` or a like key, with their tickets."""
    with change.project.keeping_names():
        return list(_waiting_for(change))


def _waiting_for(change: Change) -> Iterator[tuple[Change, Document]]:
    for name in change.project.changes():
        other = Change(change.project, name)
        try:
            ticket = other.document("proposal")
        except SddError:  # The gate is shut for it, and `sdd check` says why.
            continue
        if not ticket:
            continue
        try:
            with blaming(other.path("proposal")):
                blockers = read_blockers(ticket)
        except SddError as error:
            if name == change.name or change.name not in ticket.text:
                continue
            error.message += f" So sdd can't tell whether {name} waits for {change.name}."
            error.fix += " Then run this again."
            raise
        if change.name in (*blockers, *other.ticket_in(ticket).blocked_by):
            yield other, ticket


def open_documents(project: Project) -> Iterator[tuple[str, str]]:
    """The path and the text of each Markdown file of the open changes that can be read."""
    for name in project.changes():
        yield from documents_of(project, name)


def move_change(
    store: Store, change: Change, folder: str, patches: dict[str, str], *, stays_open: bool
) -> tuple[list[str], list[str]]:
    """Returns the files that were edited, and notes on what could not follow."""
    project = change.project
    move = FolderMove(change.folder, folder, project.prefix)
    new_name = folder.removeprefix(f"{CHANGES}/")
    patches = patches | _relinked_documents(project, move, patches)
    before = {path: project.read(path) for path in patches}
    edited = [path for path in patches if patches[path] != before[path]]

    with ExitStack() as undoing:
        store.copy_remembered(change.name, new_name)
        undoing.callback(_undo, store, change, new_name, before)
        if stays_open:
            edited += _record_bases(change, before)
        records = carried_records(project, patches)
        for path in records.keys() - before.keys():
            before[path] = project.read(path)
        edited += [path for path in records if path not in edited]
        journal.write_all(project, patches | records, store.lock())
        project.path(folder).parent.mkdir(exist_ok=True)
        disk.rename(project.path(change.folder), project.path(folder))
        undoing.pop_all()

    notes = []
    try:
        reassign_runs(project.root, change.name, new_name)
        reassign_revision(project, change.name, new_name if stays_open else "")
        store.retire_remembered(change.name, new_name)
    except (SddError, OSError) as error:
        notes.append(f"A saved run or a copy in Engram may still be named {change.name}: {error}")
    return [move.follow(path) for path in edited], notes


def commit_reminder(change: Change) -> list[str]:
    """Delivery reads the base branch, where a committed ticket goes on as it was."""
    project = change.project
    if not project.top:
        return []
    if not git.attempt(project.root, "ls-tree", "HEAD", "--", change.folder).stdout:
        return []
    return [COMMIT_REMINDER]


def _relinked_documents(
    project: Project, move: FolderMove, patches: dict[str, str]
) -> dict[str, str]:
    name = posixpath.basename(move.source)

    def exists(path: str) -> bool:
        return os.path.lexists((project.top or project.root) / path)

    texts = {}
    for path, saved in open_documents(project):
        text = patches.get(path, saved)
        if name in text or "%" in text or move.follow(path) != path:
            new_text = relinked(Document(text), path, move, exists)
            if new_text != text:
                texts[path] = new_text
    return texts


def _record_bases(change: Change, before: dict[str, str | None]) -> list[str]:
    """Git tells a delta's base from the history of its path, which is about to end."""
    path = record_path(change)
    with suppress(SddError):  # A record that can't be read is left as it is.
        before[path] = change.project.read(path)
    written = record_bases(change, History(change.project), proven_only=True)
    return [written] if written else []


def _undo(store: Store, change: Change, new_name: str, before: dict[str, str | None]) -> None:
    project = change.project
    if change.name not in project.changes():  # It was interrupted just after the rename.
        return
    for path, text in before.items():
        if project.read(path) == text:
            continue
        if text is None:
            project.path(path).unlink()
        else:
            project.write(path, text)
    store.retire_remembered(new_name, change.name)
