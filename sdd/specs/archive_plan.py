"""What archiving a change would write, and every reason to refuse it. Nothing is written here."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import NamedTuple

from sdd.backlog.gate import read_backlog
from sdd.errors import SddError
from sdd.project.change import Change, open_changes
from sdd.project.leftovers import drop_note_in
from sdd.project.project import ARCHIVE, Project, undated
from sdd.specs.archive_pins import plan_pins
from sdd.specs.as_recorded import reworded_since
from sdd.specs.brought_links import unresolved_links
from sdd.specs.causes import STACKING_CODES, Foundations, stacked_error, without_repeats
from sdd.specs.delta_files import touched_by
from sdd.specs.merge import Merge, merge, merged_text
from sdd.specs.omissions import NO_PURPOSE
from sdd.specs.readiness import objections, refuse_if_being_delivered, shows_work
from sdd.specs.uncounted import uncounted_boxes
from sdd.wording import shell_name


class SpecTexts(NamedTuple):
    """A spec before and after the archive; None where there is no file."""

    old: str | None
    new: str | None


@dataclass(frozen=True)
class ArchivePlan:
    name: str
    folder: str  # Where the change goes.
    files: dict[str, SpecTexts]  # The specs and the locks that change, by path.
    counts: dict[str, dict[str, int]]  # How many edits, by capability and operation.
    notes: list[str]

    def diff(self) -> str:
        return spec_diff(self.files)


def spec_diff(files: dict[str, SpecTexts]) -> str:
    lines: list[str] = []
    for path, texts in files.items():
        old = (texts.old or "").splitlines()
        new = (texts.new or "").splitlines()
        lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "".join(f"{line}\n" for line in lines)


def merged_diff(project: Project, merged: Merge) -> str:
    files = {}
    for path, (editor, delta) in merged.drafts.items():
        files[path] = SpecTexts(project.read(path), merged_text(project, editor, delta))
    return spec_diff(files)


def plan_archive(
    project: Project, name: str, *, allow_incomplete: bool, accept: Collection[str] | None
) -> ArchivePlan:
    # A project of its own, so that nothing read before the lock was taken is trusted.
    change = Change(Project(project.root), project.require_open(name))
    if change.stray_drop_note:  # In the archive it would pass for dropped, with its specs merged.
        raise change.stray_drop_note
    if not allow_incomplete:
        refuse_if_being_delivered(change)
    merged = merge(change, accept=accept)
    if merged.errors:
        raise _as_one_error(_one_for_each_cause(change, merged))

    files = {}
    locks: dict[str, SpecTexts] = {}
    counts = {}
    notes = _omission_notes(change, merged) + reworded_since(change)
    for path, (editor, delta) in merged.drafts.items():
        old = project.read(path)
        new = merged_text(project, editor, delta)
        notes += editor.losses + editor.notes
        if old != new:
            files[path] = SpecTexts(old, new)
            counts[editor.capability] = dict(editor.counts)
        pins = plan_pins(project, path, editor, new)
        notes += pins.notes
        if pins.reconfirmed:
            counts.setdefault(editor.capability, {})["reconfirmed"] = pins.reconfirmed
        locks |= {lock: SpecTexts(project.read(lock), text) for lock, text in pins.edits.items()}
        if new and not old and not delta.spec.purpose:
            notes.append(f"The new spec has no Purpose: write one in {path}.")

    unfinished = list(objections(change, alters_specs=bool(files)))
    unfinished += unresolved_links(change, merged=merged)
    if unfinished and not allow_incomplete:
        raise _as_one_error([_with_override(objection, change.name) for objection in unfinished])
    noted = change.open_tasks_elsewhere  # Each of these has a note already, with its line.
    doubts = [objection.message for objection in unfinished if objection.path not in noted]
    if not doubts and not shows_work(change):
        doubts.append("No ticked task and no verification shows that this change was built.")

    folder = _archive_folder(change)
    if _lists_possible_bugs(change):
        notes.append(f"Its possible bugs are in no spec. Read them in {folder}/proposal.md.")
    return ArchivePlan(
        change.name, folder, files=files | locks, counts=counts, notes=doubts + notes
    )


def _lists_possible_bugs(change: Change) -> bool:
    if not change.ticket or not change.ticket.records_only:
        return False
    proposal = change.document("proposal")
    return bool(proposal and proposal.sections("possible bugs"))


def _as_one_error(errors: list[SddError]) -> SddError:
    """The first error, with the others listed after its fix."""
    first, *others = errors
    for error in others:
        first.fix += f"\nalso: {error}\n  fix: {error.fix}"
    return first


def _one_for_each_cause(change: Change, merged: Merge) -> list[SddError]:
    if not any(error.code in STACKING_CODES for error in merged.errors):
        return without_repeats(merged.errors)
    touched = {name: touched_by(other) for name, other in open_changes(change.project).items()}
    foundations = Foundations(touched)
    awaited = read_backlog(change.project).ahead_of(change.name)
    by_foundation = defaultdict(list)
    for error in merged.errors:
        by_foundation[foundations.find(error, change.name, awaited)].append(error)
    errors = without_repeats(by_foundation.pop("", []))
    for foundation, stacked in by_foundation.items():
        errors.append(stacked_error(foundation, {change.name: stacked}, foundation in awaited))
    return errors


def _with_override(objection: SddError, name: str) -> SddError:
    objection.fix += f", or run `sdd archive {shell_name(name)} --allow-incomplete`."
    return objection


def _omission_notes(change: Change, merged: Merge) -> list[str]:
    # By now a Purpose is written in the spec itself, and another note says so.
    omissions = [each for each in merged.omissions if each.error.code != NO_PURPOSE]
    if tasks := change.document("tasks"):
        omissions += uncounted_boxes(tasks, change.path("tasks"))
    return [str(omission.error) for omission in omissions]


def place_in_archive(change: Change, is_in_the_way: Callable[[str], object]) -> str:
    """A name that starts with a date keeps it, as in OpenSpec: it may be all that sets it apart.

    Where a namesake is in the way, today's date goes in front once more.
    """
    name = change.name
    if undated(name) == name:
        name = f"{date.today()}-{name}"
    while change.project.path(f"{ARCHIVE}/{name}").exists() and is_in_the_way(f"{ARCHIVE}/{name}"):
        name = f"{date.today()}-{name}"
    return f"{ARCHIVE}/{name}"


def _archive_folder(change: Change) -> str:
    folder = place_in_archive(change, partial(drop_note_in, change.project))
    if change.project.path(folder).exists():
        message = "The archive has a change of this name and date already."
        raise SddError("archive-exists", message, f"Rename {change.folder}.", path=folder)
    return folder
