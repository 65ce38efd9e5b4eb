"""What a person is told of a revision: the answers, the diff, and what is left to do."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sdd.backlog.board import read_board
from sdd.backlog.drift import CurrentCode
from sdd.documents.markdown import Document
from sdd.documents.pins import without_pins
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.project.schemas import RECORD
from sdd.revising.originals import Originals
from sdd.revising.revision import Revision
from sdd.specs.as_recorded import OUTDATED, record_faults
from sdd.wording import join_names, shell_name


class WhatIsLeft(NamedTuple):
    """What still needs a person after a revision. `standing` explains the next command."""

    notes: list[str]
    standing: str
    next_command: str


def render_report(
    project: Project,
    originals: Originals,
    revision: Revision,
    files: Mapping[str, str | None],
    notes: list[str],
) -> str:
    return _render(project, revision, _diff(originals, files), notes)


def render_attempt(project: Project, revision: Revision) -> str:
    """For edits that can't be made, so that a person can still take what is good in them."""
    lines = []
    for edit in revision.edits:
        lines.append(f"@@ {edit.document} @@")
        lines += [f"-{line}" for line in edit.old.splitlines()]
        lines += [f"+{line}" for line in edit.new.splitlines()]
    return _render(project, revision, "\n".join(lines), notes=[])


def what_is_left(change: Change, edited: Collection[str]) -> WhatIsLeft:
    board = read_board(CurrentCode(change.project), [change.name])
    (row,) = board.changes
    notes = [f"Still adrift: {drift}." for drift in board.drifts]
    next_command = row.next
    stale = change.ticket.stale_plans if change.ticket else ()
    if stale:
        unedited = [name for name in stale if f"{change.folder}/{name}" not in edited]
        notes.append(_stale_note(shell_name(change.name), unedited, has_edits=bool(edited)))
        if not edited and next_command.startswith("sdd revise"):
            next_command = f"sdd ready {shell_name(change.name)}"
    standing = "" if row.is_plain else f"It is {row.state}. {row.reason}"
    if next_command.startswith("sdd archive") and (faults := record_faults(change)):
        standing = f"It can't be archived yet: {faults[0].message} {faults[0].fix}"
        command = "ready" if all(fault.code == OUTDATED for fault in faults) else "check"
        next_command = f"sdd {command} {shell_name(change.name)}"
    return WhatIsLeft(list(dict.fromkeys(notes)), standing, next_command)


def _stale_note(argument: str, unedited: Sequence[str], has_edits: bool) -> str:
    ready = f"If it holds for the ticket as it now is, say so with `sdd ready {argument}`."
    if not has_edits:
        names = join_names(unedited)
        return f"The plan is stale ({names}), and the reviser left it as it is. {ready}"
    note = "The plan is stale in spite of these edits"
    if unedited:
        note += f", which leave {join_names(unedited)} unedited"
    return f"{note}. `sdd revise {argument}` updates it. {ready}"


def _render(project: Project, revision: Revision, diff: str, notes: list[str]) -> str:
    report = project.templates.render(
        "documents/revision.md", diff=diff, answers=revision.answers, notes=notes
    )
    return report.lstrip("\n")


def _diff(originals: Originals, files: Mapping[str, str | None]) -> str:
    """Without sdd's own data: the pins and the record."""
    lines: list[str] = []
    for path, text in files.items():
        if originals.short(path) == RECORD:
            continue
        earlier = originals.texts.get(path)
        old_name = "/dev/null" if earlier is None else f"a/{path}"
        new_name = "/dev/null" if text is None else f"b/{path}"
        lines += difflib.unified_diff(
            _readable_lines(earlier), _readable_lines(text), old_name, new_name, n=2, lineterm=""
        )
    return "\n".join(lines)


def _readable_lines(text: str | None) -> list[str]:
    if text is None:
        return []
    return without_pins(Document(text)).removesuffix("\n").split("\n")
