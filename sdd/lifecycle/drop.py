"""`sdd drop`: giving a change up. It goes to the archive with its reason, and is never done."""

import os
import posixpath

from sdd.backlog.board import read_archive
from sdd.backlog.gate import dropped_dependency
from sdd.backlog.reach import delivery_branches, require_unheld
from sdd.backlog.stint import forget_stint
from sdd.documents.drop_note import DROP_NOTE, drop_note
from sdd.documents.escape import printable_line
from sdd.documents.markdown import Document
from sdd.documents.ticket import with_status
from sdd.documents.ticket_terms import read_table
from sdd.errors import UsageError
from sdd.lifecycle import moving
from sdd.lifecycle.moving import Moved
from sdd.project.change import Change
from sdd.project.project import Project, blaming
from sdd.specs.archive_plan import place_in_archive
from sdd.wording import as_sentence, join_names, shell_name

MAX_REASON = 10_000


def drop(
    name: str, reason: str, *, store: str = "", directory: str | os.PathLike[str] = "."
) -> Moved:
    """Archive a change with no spec merged, and block what waited for it."""
    reason = _require_reason(name, reason)
    project = Project.find_plans(directory)
    with moving.held_still(project, name, store) as (documents, change):
        notes = require_unheld(project, change.name)
        notes += _work_left_behind(change)
        notes += moving.commit_reminder(change)

        # The note is written first, since it shuts the gate.
        patches = {project.first_file(change.folder, DROP_NOTE): drop_note(reason)}
        dependants = []
        for dependant, ticket in moving.waiting_for(change):
            if dependant.name != change.name:
                path = dependant.path("proposal")
                with blaming(path):
                    patches[path] = _blocked(ticket, dropped_dependency(change.name, reason))
                dependants.append(dependant.name)

        folder = place_in_archive(change, is_in_the_way=bool)
        edited, leftovers = moving.move_change(documents, change, folder, patches, stays_open=False)
    if project.top:
        forget_stint(project, change.name)  # Or a later change of that name would inherit it.
    (row,) = read_archive(project, [posixpath.basename(folder)]).changes
    return Moved(row, change.name, dependants, edited, leftovers + notes)


def _require_reason(name: str, reason: str) -> str:
    one_line = printable_line(reason)
    fix = f'Run `sdd drop {shell_name(name)} "why it is given up"`.'
    if not one_line:
        raise UsageError("usage", "A dropped change needs a reason.", fix)
    if len(one_line) > MAX_REASON:
        raise UsageError("usage", f"The reason is longer than {MAX_REASON:,} characters.", fix)
    return one_line


def _blocked(ticket: Document, reason: str) -> str:
    """A ticket that is blocked already keeps its own reason too."""
    table = read_table(ticket)
    earlier = " ".join(str(table.get("reason") or "").split())
    if reason in earlier:
        reason = earlier
    elif earlier:
        reason = f"{as_sentence(earlier)} {reason}"
    return with_status(ticket, "blocked", reason)


def _work_left_behind(change: Change) -> list[str]:
    refs = delivery_branches(change.project, change.name)
    branches = [ref.split("/", 2)[2] for ref in refs]
    if not branches:
        return []
    return [f"Its delivery's work stays on {join_names(branches)}. Close any pull request for it."]
