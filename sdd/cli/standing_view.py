"""Where one change stands, and its next step, in words."""

from dataclasses import replace
from typing import TYPE_CHECKING

from sdd.cli import screen
from sdd.cli.output import say, split_off_step
from sdd.errors import SddError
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


def with_steps_at_hand(changes: list["Row"], directory: str, err: bool = False) -> list["Row"]:
    """A person with no coding agent is sent to `sdd apply`. A pipe is spared the look for one."""
    if not screen.is_terminal(err):
        return changes
    changes = [_with_drift_first(change) for change in changes]
    names = [change.name for change in changes if _advises_delivery(change)]
    if not names or not _lacks_agent(directory):
        return changes
    from sdd.delivery.in_editor.without_agent import open_to_apply

    by_hand = open_to_apply(directory, names)
    return [_with_apply(change) if change.name in by_hand else change for change in changes]


def _with_drift_first(change: "Row") -> "Row":
    """Drift closes no gate, but a person should read it before they rely on the ticket."""
    has_drifted = change.drift.get("changed") or change.drift.get("gone")
    if has_drifted and change.next.startswith(("sdd deliver ", "sdd ready ")):
        return replace(change, next=f"sdd show {shell_name(change.name)} --drift")
    return change


def _advises_delivery(change: "Row") -> bool:
    return change.state == "ready" and "sdd deliver " in f"{change.next} {change.reason}"


def _lacks_agent(directory: str) -> bool:
    from sdd.delivery.coder.presets import agent_command
    from sdd.project.project import Project

    try:
        project = Project.find(directory)
        agent_command(project.config.sdd.delivery, project.root)
    except SddError as error:
        return error.code == "agent-missing"
    return False


def _with_apply(change: "Row") -> "Row":
    swap = ("sdd deliver ", "sdd apply ")
    return replace(change, next=change.next.replace(*swap), reason=change.reason.replace(*swap))


def offer_apply(change: "Row", err: bool = True) -> None:
    """What a pipe gets in place of `with_steps_at_hand`, which looks only for a terminal."""
    if _advises_delivery(change) and not screen.is_terminal(err):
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
