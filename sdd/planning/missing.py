"""Which plans a change has, and which it still lacks."""

from dataclasses import replace

from sdd.backlog.gate import read_backlog
from sdd.backlog.handover import COMMIT_FIRST, held_up
from sdd.backlog.next_step import advise, no_ticket, outlook_of
from sdd.documents.schema import SPEC_DRIVEN
from sdd.envelope import Envelope
from sdd.errors import UsageError
from sdd.project.change import Change
from sdd.project.project import Project, blaming
from sdd.project.record import read_record
from sdd.wording import shell_name


def kinds_to_plan(
    project: Project, name: str, only: str | None = None, overwrite: bool = False
) -> list[str]:
    """The kinds of document still to write, in order."""
    change = Change(project, project.require_open(name))
    _require_sound_ticket(change)
    kinds = writable_kinds(change)
    if only and only not in kinds:
        message = f"sdd writes no document {only!r} under the schema {change.schema.name}."
        fix = f"Use {', '.join(kinds)}." if kinds else "Write its documents with OpenSpec."
        raise UsageError("usage", message, fix)

    present = {kind for kind in kinds if existing_texts(change, kind)}
    if read_record(change).skip_specs:
        present.add("specs")
    if only:
        kinds = [only]
    return [kind for kind in kinds if overwrite or kind not in present]


def writable_kinds(change: Change) -> list[str]:
    """The plans that the schema asks for and that sdd has a planner for."""
    kinds = []
    for id in change.schema.plans:
        is_usual_shape = id == "specs" or change.schema.kind(id).is_one_file
        if id in SPEC_DRIVEN.plans and is_usual_shape:
            kinds.append(id)
    return kinds


def kinds_left(change: Change) -> list[str]:
    """The plans that the schema asks for, that sdd can't write, and that nobody else has."""
    writable = writable_kinds(change)
    files = change.project.files_under(change.folder)
    present = [path.removeprefix(f"{change.folder}/") for path in files]
    left = []
    for id in change.schema.plans:
        if id not in writable and not any(map(change.schema.kind(id).matches, present)):
            left.append(id)
    return left


def existing_texts(change: Change, kind: str) -> dict[str, str]:
    """The change's files of one kind, by path. A blank file counts as missing."""
    texts = {}
    for path in change.paths(kind):
        text = change.project.read(path) or ""
        if text.strip("\ufeff \t\r\n"):
            texts[path] = text
    return texts


def next_command(project: Project, name: str, doubtful: bool) -> str:
    """What follows planning. A plan is `doubtful` if it was saved in spite of its problems."""
    if doubtful:
        return f"sdd check {shell_name(name)}"
    if kinds_to_plan(project, name):
        return f"sdd plan {shell_name(name)}"
    outlook = outlook_of(Change(project, name))
    return advise(project, name, outlook, read_backlog(project)).next


def with_commit_reminder(envelope: Envelope, change: Change) -> Envelope:
    """`sdd deliver` refuses a plan that isn't on the base branch."""
    if not change.ticket or envelope.next_recommended != f"sdd deliver {shell_name(change.name)}":
        return envelope
    if not held_up(change.project, {change.name: change.ticket}):
        return envelope
    return replace(envelope, executive_summary=envelope.executive_summary + COMMIT_FIRST)


def _require_sound_ticket(change: Change) -> None:
    if not change.ticket:
        raise no_ticket(change, f"{change.name} has no ticket to plan from.")
    if change.ticket.faults:
        with blaming(change.path("proposal")):
            raise change.ticket.faults[0]
