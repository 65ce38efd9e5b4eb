"""`list` and `show`. The gate reads no spec, so a step that needs the deltas is tried here."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sdd.backlog import manage
from sdd.backlog.board import Board, Row
from sdd.backlog.manage import Shown
from sdd.errors import SddError, UsageError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.project.still import StillProject
from sdd.wording import shell_name

MAX_READY_MERGED = 50
_ARCHIVE, _READY = "sdd archive ", "sdd ready "


def list_changes(
    *,
    directory: str | os.PathLike[str] = ".",
    ready: bool = False,
    archived: bool = False,
    branches: bool = False,
) -> Board:
    """The open changes; or only those that delivery may take; or the archived ones.

    `branches` adds the open changes that only other branches and worktrees have.
    """
    if branches and (ready or archived):
        message = "--branches adds to the open changes, so it doesn't go with that flag."
        raise UsageError("usage", message, "Run `sdd list --branches`.")
    board = manage.list_changes(directory=directory, ready=ready, archived=archived)
    board = _with_merges_tried(board)
    if branches:
        from sdd.backlog.branch_board import with_other_branches

        return with_other_branches(Project.find_plans(directory), board)
    return board


def _with_merges_tried(board: Board) -> Board:
    root = Path(board.root)
    doubtful = [row for row in board.changes if _is_doubtful(root, row)]
    # Merging them all would take as long as `sdd check`. The rest are left to `sdd show`.
    finished = [row for row in doubtful if row.next.startswith(_ARCHIVE)]
    marked_ready = [row for row in doubtful if row.state == "ready"]
    errors = _merge_errors(root, finished + marked_ready[:MAX_READY_MERGED])

    rows = {row.path: row for row in board.changes}
    for row in doubtful:
        if row.name in errors:
            rows[row.path] = with_merge_errors(row, errors[row.name])
        else:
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
    errors = _merge_errors(Project.find_plans(directory).root, [row])
    return replace(shown, change=with_merge_errors(row, errors.get(row.name, [])))


def with_merge_errors(row: Row, errors: Sequence[SddError]) -> Row:
    """The row, with `sdd check` in place of a next step that these errors would stop."""
    if not errors or not _needs_merge(row):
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


def _merge_errors(root: Path, rows: Sequence[Row]) -> dict[str, list[SddError]]:
    if not rows:
        return {}
    from sdd.specs.history import History  # These are slow to import, and seldom needed.
    from sdd.specs.merge import merge

    project = StillProject(root)
    history = History(project)
    errors = {}
    for row in rows:
        merged = merge(Change(project, row.name), history=history, only_errors=True)
        errors[row.name] = merged.errors
    return errors
