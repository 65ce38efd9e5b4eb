"""Which plans a change has, and which it still lacks."""

from dataclasses import replace

from sdd.backlog.gate import read_backlog
from sdd.backlog.handover import COMMIT_FIRST, held_up
from sdd.backlog.next_step import advise, no_ticket, outlook_of, refuse_record
from sdd.documents.schema import SPEC_DRIVEN, DocumentKind, Timing
from sdd.envelope import Envelope
from sdd.errors import SddError, UsageError
from sdd.planning.document_paths import has_a_place
from sdd.project.change import Change
from sdd.project.project import Project, blaming
from sdd.project.record import read_record
from sdd.wording import join_names, shell_name

MAX_GENERATED = 100  # Each may be a conversation that someone pays for.


def kinds_to_plan(
    project: Project, name: str, only: str | None = None, overwrite: bool = False
) -> list[str]:
    """The kinds of document still to write, in order."""
    change = Change(project, project.require_open(name))
    _require_sound_ticket(change)
    _require_modest_schema(change)
    kinds = writable_kinds(change)
    if only:
        kinds = [kind_meant(change, only)]
    return [kind for kind in kinds if overwrite or not _is_written(change, kind)]


def kind_meant(change: Change, name: str) -> str:
    """The kind that someone asks for by name, which may be one that isn't written unasked."""
    kinds = [kind for kind in change.schema.kinds if _can_write(change, kind)]
    exact = [kind for kind in kinds if kind.id == name]
    alike = [kind for kind in kinds if name.lower() in map(str.lower, kind.names)]
    for kind in exact + alike:
        return kind.id
    message = f"sdd writes no document {name!r} under the schema {change.schema.name}."
    fix = "Write its documents with OpenSpec."
    if kinds:
        fix = f"Use {join_names([kind.id for kind in kinds])}."
    raise UsageError("usage", message, fix)


def writable_kinds(change: Change) -> list[str]:
    """The plans that the schema asks for before the work, and that sdd has a planner for."""
    due = [kind for kind in change.schema.kinds if kind.timing == "before-work"]
    return [kind.id for kind in due if _can_write(change, kind)]


def kinds_left(change: Change) -> dict[Timing, list[str]]:
    """What the schema asks for, sdd doesn't write unasked, and nobody else has; by its time."""
    writable = writable_kinds(change)
    left: dict[Timing, list[str]] = {}
    for kind in change.schema.kinds:
        if not kind.artifacts or kind.id in writable:
            continue
        if not _is_written(change, kind.id) and not any(
            map(change.document_at, change.paths(kind.id))
        ):
            timing: Timing = "before-ticket" if kind.id == "exploration" else kind.timing
            left.setdefault(timing, []).append(kind.artifacts[0].id)
    return left


def existing_texts(change: Change, kind: str) -> dict[str, str]:
    """The change's files of one kind, by path. A blank file counts as missing."""
    texts = {}
    for path in change.paths(kind):
        text = change.project.read(path) or ""
        if text.strip("\ufeff \t\r\n") and _is_its_own(change, kind, path):
            texts[path] = text
    return texts


def _is_its_own(change: Change, kind: str, path: str) -> bool:
    """A schema's glob may take in the files of other kinds."""
    if kind in ("proposal", "specs"):
        return True
    return not change.schema.is_anothers(path.removeprefix(f"{change.folder}/"), kind)


def _is_written(change: Change, id: str) -> bool:
    if existing_texts(change, id):
        return True
    if id == "specs":
        return read_record(change).skip_specs
    kind = change.schema.kind(id)
    if kind.is_one_file:
        return False
    files = set(change.project.files_under(change.folder))
    pictures = [path.removeprefix(f"{change.folder}/") for path in files - set(change.paths(id))]
    return any(map(kind.matches, pictures))


def _can_write(change: Change, kind: DocumentKind) -> bool:
    if kind.id == "specs":
        return kind.is_plan
    if kind.in_delivery != "guidance" or kind.timing == "after-work":
        return False
    has_usual_planner = kind.id in SPEC_DRIVEN.plans and kind.is_plan and kind.is_one_file
    return (kind.has_own_form or has_usual_planner) and has_a_place(change.schema, kind)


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


def _require_modest_schema(change: Change) -> None:
    generated = [each.files for kind in change.schema.kinds for each in kind.artifacts]
    if sum(map(len, generated)) > MAX_GENERATED:
        message = f"The schema generates more than {MAX_GENERATED} paths and globs."
        fix = "Shorten it, or write its documents with OpenSpec."
        raise SddError("too-large", message, fix, path=change.schema.file)


def _require_sound_ticket(change: Change) -> None:
    if not change.ticket:
        raise no_ticket(change, f"{change.name} has no ticket to plan from.")
    if change.ticket.faults:
        with blaming(change.path("proposal")):
            raise change.ticket.faults[0]
    refuse_record(change, "plan")
