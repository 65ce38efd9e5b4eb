"""Where one change stands, and its next step, in words."""

from typing import TYPE_CHECKING

from sdd.cli import screen
from sdd.cli.output import say, split_off_step
from sdd.wording import shell_name

if TYPE_CHECKING:
    from sdd.backlog.board import Board, Row


def standing_of(change: "Row") -> tuple[str, str]:
    """A headline and the next step. A pipe gets a command; a person, what they must do first."""
    from sdd.backlog.gate import describe

    if not screen.is_terminal():
        return f"{change.name}: {change.state}. {change.reason}", change.next
    reason, step = split_off_step(change.reason, change.next, change.path)
    return describe(change.name, change.state, reason).strip(), step


def offer_apply(change: "Row", err: bool = True) -> None:
    """Where delivery is advised. To look for an agent would slow every board down."""
    if change.state == "ready" and "sdd deliver " in f"{change.next} {change.reason}":
        command = f"sdd apply {shell_name(change.name)}"
        say(f"With no coding agent, use `{command}` in place of `sdd deliver`.", err)


def remind_of_unmerged(board: "Board", directory: str, err: bool = True) -> None:
    """An applied change leaves the board when it is archived, which is before its merge."""
    archived = board.backlog.claims.keys() - board.backlog.tickets.keys()
    if not archived:
        return
    from sdd.backlog.stint import unmerged_branch
    from sdd.project.project import Project

    project = Project.find_plans(directory)
    for name in sorted(archived):
        if branch := unmerged_branch(project, name):
            say(f"{name} is archived on this branch, {branch}. It is done once that merges.", err)
