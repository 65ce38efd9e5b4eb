"""What sdd tells an editor beside a role's own words. `editors/notices.md` has the text."""

from collections.abc import Sequence
from typing import NamedTuple

from sdd.backlog.board import Row
from sdd.backlog.first_step import take_first_step
from sdd.backlog.handover import COMMIT_FIRST
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.render import Templates

_MAX_OPENING = 2000  # Characters.


class _Standing(NamedTuple):
    """What is so, what a person must do before delivery, and then the command."""

    text: str
    first: str
    command: str


def _standing(text: str, command: str) -> _Standing:
    """A terminal is given `sdd show` for a ticket that awaits a commit. An editor gets one step."""
    rest, step = take_first_step(text, command, verbs=("Commit ", "Push ", "Merge "))
    if step:
        return _Standing(rest, step.action[0].lower() + step.action[1:], step.command)
    if COMMIT_FIRST in text and command.startswith("sdd deliver "):
        first = "review it, and commit it to the base branch"
        return _Standing(text.replace(COMMIT_FIRST, ""), first, command)
    return _Standing(text, "", command)


def board_notice(project: Project, rows: Sequence[Row]) -> str:
    standings = {row.name: _standing(row.reason, row.next) for row in rows}
    return notice(project.templates, "changes", changes=rows, standings=standings)


def saved_notice(project: Project, envelope: Envelope, next_tool: str) -> str:
    """The report is saved by now, so a broken override mustn't make it look refused.

    `next_tool` hands in the report of a role that was briefed ahead, if one was.
    """
    values = {
        "next_tool": next_tool,
        "envelope": envelope,
        "keeps_nothing": project.config.sdd.store == "none",
        "standing": _standing(envelope.executive_summary, envelope.next_recommended),
    }
    try:
        text = notice(project.templates, "saved", **values)
    except SddError as error:
        text = f"{notice(Templates(), 'saved', **values)}\n\n{error} {error.fix}"
    if not envelope.risks:
        return text
    # Some are in no file, so no override may drop them.
    return _after_opening(text, notice(Templates(), "risks", risks=envelope.risks))


def with_project_named(text: str, project: Project) -> str:
    """No override can drop it."""
    return _after_opening(text, notice(Templates(), "project", root=project.root))


def with_dropped_edits_told(brief: str) -> str:
    """No override can drop it."""
    return f"{notice(Templates(), 'dropped')}\n\n{brief}"


def _after_opening(text: str, addition: str) -> str:
    """At the end of the first paragraph, which is on the first page."""
    opening, gap, rest = text.partition("\n\n")
    if len(opening) > _MAX_OPENING:
        return f"{addition}\n{text}"
    return f"{opening.rstrip()}\n{addition}{gap}{rest}"


def notice(templates: Templates, name: str, **values: object) -> str:
    return templates.entry("editors/notices.md", "notice", name, **values)
