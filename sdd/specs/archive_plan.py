"""What archiving a change would write, and every reason to refuse it. Nothing is written here."""

import difflib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, NamedTuple

from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, Project, undated
from sdd.specs.merge import merge, merged_text
from sdd.wording import shell_name


class SpecTexts(NamedTuple):
    """A spec before and after the archive; None where there is no file."""

    old: str | None
    new: str | None


@dataclass(frozen=True)
class ArchivePlan:
    name: str
    folder: str  # Where the change goes.
    files: dict[str, SpecTexts]  # The specs that change, by path.
    counts: dict[str, dict[str, int]]  # How many edits, by capability and operation.
    notes: list[str]

    def diff(self) -> str:
        lines: list[str] = []
        for path, texts in self.files.items():
            old = (texts.old or "").splitlines()
            new = (texts.new or "").splitlines()
            lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
        return "".join(f"{line}\n" for line in lines)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ArchivePlan":
        files = {path: SpecTexts(*texts) for path, texts in saved["files"].items()}
        return cls(**{**saved, "files": files})


def plan_archive(
    project: Project, name: str, *, allow_incomplete: bool, accept: Collection[str]
) -> ArchivePlan:
    # A project of its own, so that nothing read before the lock was taken is trusted.
    change = Change(Project(project.root), project.require_open(name))
    merged = merge(change, accept=accept)
    if merged.errors:
        raise _as_one_error(merged.errors)
    if not allow_incomplete:
        _refuse_unsound_ticket(change)
        _refuse_unfinished_tasks(change)

    notes = []
    if not all(task.done for task in change.tasks):
        notes.append(_unfinished_sentence(change))
    files = {}
    counts = {}
    for path, (editor, delta) in merged.drafts.items():
        old = project.read(path)
        new = merged_text(project, editor, delta)
        notes += editor.notes
        if old != new:
            files[path] = SpecTexts(old, new)
            counts[editor.capability] = dict(editor.counts)
        if new and not old and not delta.spec.purpose:
            notes.append(f"The new spec has no Purpose: write one in {path}.")

    folder = f"{ARCHIVE}/{date.today()}-{undated(change.name)}"
    if project.path(folder).exists():
        message = "A change of this name was archived today."
        raise SddError("archive-exists", message, f"Rename {change.folder}.", path=folder)
    return ArchivePlan(name=change.name, folder=folder, files=files, counts=counts, notes=notes)


def _as_one_error(errors: list[SddError]) -> SddError:
    """The first error, with the others listed after its fix."""
    first, *others = errors
    for error in others:
        first.fix += f"\nalso: {error}\n  fix: {error.fix}"
    return first


def _refuse_unsound_ticket(change: Change) -> None:
    """Archived means done, and frees the dependants: a hollow or ambiguous ticket is neither."""
    ticket = change.ticket
    if not ticket:
        return
    hollow = ticket.status == "ready" and ticket.lacks
    if ticket.faults or hollow:
        name = shell_name(change.name)
        message = "The ticket is ambiguous, or says ready and is incomplete."
        fix = f"See `sdd check {name}`, or run `sdd archive {name} --allow-incomplete`."
        raise SddError("ticket-incomplete", message, fix, path=change.path("proposal"))


def _refuse_unfinished_tasks(change: Change) -> None:
    document = change.document("tasks")
    if not document:
        return
    path = change.path("tasks")
    document.require_sound(path)  # A broken document may hide unfinished tasks.
    unfinished = [task for task in change.tasks if not task.done]
    if unfinished:
        message = _unfinished_sentence(change)
        fix = f"Tick them, or run `sdd archive {shell_name(change.name)} --allow-incomplete`."
        raise SddError("tasks-unfinished", message, fix, path=path, line=unfinished[0].line)


def _unfinished_sentence(change: Change) -> str:
    unfinished = sum(not task.done for task in change.tasks)
    return f"{unfinished} of {len(change.tasks)} tasks are unfinished."
