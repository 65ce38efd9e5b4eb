"""`list` and `show`. The gate reads no spec, so a step that needs the deltas is tried here."""

import os
from dataclasses import replace
from pathlib import Path

from sdd.backlog import manage
from sdd.backlog.board import Board, Row, read_archive, read_board
from sdd.backlog.drift import CurrentCode
from sdd.backlog.ended_on_base import with_endings
from sdd.backlog.manage import Shown
from sdd.checking.trial_merges import try_merges, unmergeable
from sdd.errors import UsageError
from sdd.project.project import Project
from sdd.wording import shell_name

MAX_READY_MERGED = 50
_ARCHIVE, _READY = "sdd archive ", "sdd ready "


def list_offline(
    *,
    directory: str | os.PathLike[str] = ".",
    ready: bool = False,
    archived: bool = False,
    branches: bool = False,
) -> Board:
    """`sdd.list_changes`, going by the last fetch."""
    if branches and (ready or archived):
        message = "--branches adds to the open changes, so it doesn't go with that flag."
        raise UsageError("usage", message, "Run `sdd list --branches`.")
    project = Project.find_plans(directory)
    if archived:
        board = read_archive(project, project.archive_folders())
    else:
        board = with_endings(project, read_board(CurrentCode(project)))
    if ready:
        board = replace(board, changes=[row for row in board.changes if row.state == "ready"])
    board = _with_merges_tried(board)
    if branches:
        from sdd.backlog.branch_board import with_other_branches

        return with_other_branches(project, board)
    return board


def _with_merges_tried(board: Board) -> Board:
    root = Path(board.root)
    doubtful = [row for row in board.changes if _is_doubtful(root, row)]
    # Merging them all would take as long as `sdd check`. The rest are left to `sdd show`.
    finished = [row for row in doubtful if row.next.startswith(_ARCHIVE)]
    marked_ready = [row for row in doubtful if row.state == "ready"]
    tried = {row.name for row in finished + marked_ready[:MAX_READY_MERGED]}
    failing = unmergeable(root, {name: board.backlog.tickets.get(name) for name in sorted(tried)})

    rows = {row.path: row for row in board.changes}
    for row in doubtful:
        if row.name in failing:
            rows[row.path] = as_unmergeable(row)
        elif row.name not in tried:
            rows[row.path] = replace(row, next=f"sdd show {shell_name(row.name)}")
    return replace(board, changes=list(rows.values()))


def show(
    name: str, *, store: str = "", drift: bool = False, directory: str | os.PathLike[str] = "."
) -> Shown:
    """An open change, else an archived one, else a spec. `specs/NAME` always means the spec.

    `drift` adds the diff of each drifted citation of an open change.
    """
    shown = manage.show(name, store=store, directory=directory)
    if drift:
        shown = manage.with_drift_diffs(Project.find_plans(directory), shown)
    row = shown.change
    if not row or not _needs_merge(row):
        return shown
    if not try_merges(Project.find_plans(directory).root, [row.name]):
        return shown
    return replace(shown, change=as_unmergeable(row))


def as_unmergeable(row: Row) -> Row:
    """The row, with `sdd check` in place of a next step that a failing merge would stop."""
    if not _needs_merge(row):
        return row
    reason = "It is marked ready." if row.state == "ready" else row.reason
    if row.state != "blocked":  # That reason is a person's own words.
        reason += " Its specs can't be merged as they stand."
    return replace(row, reason=reason, next=f"sdd check {shell_name(row.name)}")


def _needs_merge(row: Row) -> bool:
    if row.next.startswith(_READY):  # What it waits for may add what is missing.
        return not row.blocked_by
    return row.state == "ready" or row.next.startswith(_ARCHIVE)


def _is_doubtful(root: Path, row: Row) -> bool:
    """Whether only a merge can tell that the row's next step works."""
    if not _needs_merge(row):
        return False
    return row.next.startswith(_ARCHIVE) or os.path.isdir(f"{root}/{row.path}/specs")
