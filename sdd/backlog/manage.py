"""Seeing the changes, and setting a ticket's status."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sdd.backlog.board import Row, read_archive, read_board
from sdd.backlog.drift import CurrentCode, Drift, pinned, repin, trace
from sdd.backlog.ended_on_base import with_endings
from sdd.backlog.gate import obstacles, read_backlog
from sdd.backlog.mentions import Mention, mentions
from sdd.backlog.next_step import no_ticket
from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins, without_pins
from sdd.documents.ticket import with_status
from sdd.errors import SddError, UsageError
from sdd.project.change import Change
from sdd.project.names import spelled_as_known, undated
from sdd.project.project import ARCHIVE, SPECS, Project, blaming
from sdd.wording import did_you_mean, shell_name

if TYPE_CHECKING:
    from sdd.backlog.drift_diffs import DriftDiff

Directory = str | os.PathLike[str]
MAX_DRIFTS_SHOWN = 1000  # Git runs for each cited file.


@dataclass(frozen=True)
class Shown:
    """A change or a spec: each document's text by its path. Only files give a `change` row."""

    name: str
    documents: dict[str, str]
    change: Row | None = None
    drift: list[Drift] = field(default_factory=list)
    citations: list[Mention] = field(default_factory=list)
    diffs: list["DriftDiff"] = field(default_factory=list)  # One for each drift, if asked for.

    def to_json(self) -> dict[str, Any]:
        heading: dict[str, Any] = {"name": self.name}
        kind = "change"
        if self.change:
            heading = asdict(self.change)
        elif all(path.startswith(SPECS) for path in self.documents):
            kind = "spec"
        return {
            **heading,
            "kind": kind,
            "documents": [{"path": path, "text": text} for path, text in self.documents.items()],
            "drifted": [each.to_json() for each in self.diffs or self.drift],
            "citations": [asdict(mention) for mention in self.citations],
        }


@dataclass(frozen=True)
class Marked:
    """A change once its status is set. `drift` is what could not be pinned again."""

    change: Row
    repinned: list[Drift]
    drift: list[Drift]
    reminder: str = ""  # What it takes for other clones to see a block, or that it is lifted.
    confirmed: list[str] = field(default_factory=list)  # The plans that were stale until now.
    compared: list[str] = field(default_factory=list)  # A record's requirements.
    notes: list[str] = field(default_factory=list)  # What is best mended before the work.
    pinned: list[str] = field(default_factory=list)  # The places that had no pin until now.

    def to_json(self) -> dict[str, Any]:
        return {
            **asdict(self.change),
            "pinned": self.pinned,
            "repinned": _drifts_json(self.repinned),
            "drifted": _drifts_json(self.drift),
            "reminder": self.reminder,
            "confirmed": self.confirmed,
            "compared": self.compared,
            "notes": self.notes,
        }


def _drifts_json(drifts: list[Drift]) -> list[dict[str, object]]:
    return [drift.to_json() for drift in drifts]


# Listing


def list_specs(*, directory: Directory = ".") -> dict[str, Any]:
    """The main specs, each with its number of requirements; None if it can't be read."""
    from sdd.documents.specs import read_spec

    project = Project.find_plans(directory)
    specs = []
    for name, path in project.specs().items():
        try:
            count = len(read_spec(project.read(path) or "").requirements)
        except SddError:
            count = None
        specs.append({"name": name, "path": path, "requirements": count})
    return {"root": str(project.root), "specs": specs}


# Showing


def show(name: str, *, store: str = "", directory: Directory = ".") -> Shown:
    """An open change, else an archived one, else a spec. `specs/NAME` always means the spec."""
    project = Project.find(directory) if store == "engram" else Project.find_plans(directory)
    specs = project.specs()
    path = name.replace("\\", "/").rstrip("/")
    _, _, path = path.removeprefix("./").rpartition("openspec/")

    bare_name = path.removeprefix("specs/").removesuffix("/spec.md")
    bare_name = spelled_as_known(bare_name, specs)
    if path.startswith("specs/") and bare_name in specs:
        return _show_spec(project, bare_name, specs[bare_name])

    change_name = project.change_meant(name)
    if change_name in project.changes():
        return _show_open(project, change_name)
    folder = project.archive_folder(change_name)
    if folder:
        return _show_archived(project, folder)
    if bare_name in specs:
        return _show_spec(project, bare_name, specs[bare_name])

    remembered = _engram_texts(project, store, change_name)
    if remembered:
        return Shown(name=change_name, documents=remembered)

    from sdd.backlog.branch_board import only_elsewhere  # Only this refusal needs it.

    if refusal := only_elsewhere(project, change_name):
        raise refusal
    known = [*project.changes(), *map(undated, project.archive_folders()), *specs]
    hint = did_you_mean(bare_name if path.startswith("specs/") else change_name, known)
    fix = (
        f"{hint}`sdd list` shows the names, with `--archived` or `--specs` for the rest. "
        "For a change on someone else's branch, run `git fetch` first."
    )
    raise SddError("no-such-change", f"There is no change or spec named {name}.", fix)


def with_drift_diffs(project: Project, shown: Shown) -> Shown:
    """All the drift, even what the board passes over once the work has begun."""
    from sdd.backlog.drift_diffs import drift_diffs

    if not shown.change or shown.change.path.startswith(f"{ARCHIVE}/"):
        message = f"Only an open change's citations are traced, and {shown.name} is not one."
        raise UsageError("usage", message, "Leave out --drift.")
    code = CurrentCode(project)
    if project.followed:
        message = "A store holds no code, so its citations can't be traced."
        raise SddError("plans-in-store", message, "Leave out --drift.")
    project.codebase.hidden("openspec")  # A broken configuration must not read as "no drift".
    change = Change(project, shown.name)
    for kind in change.schema.pinned:  # Nor must pins that can't be read.
        with blaming(change.path(kind)):
            read_pins(change.document(kind) or Document(""))
    drifts = trace(code, pinned(change))
    if len(drifts) > MAX_DRIFTS_SHOWN:
        message = f"Over {MAX_DRIFTS_SHOWN:,} citations have drifted: too many to show their diffs."
        raise SddError("too-large", message, "Leave out --drift to have them listed.")
    return replace(shown, drift=drifts, diffs=drift_diffs(code, drifts))


def _show_open(project: Project, name: str) -> Shown:
    code = CurrentCode(project)
    change = Change(project, name)
    board = with_endings(project, read_board(code, [name]))
    return Shown(
        name=name,
        documents=_file_texts(change),
        change=board.changes[0],
        drift=board.drifts,
        citations=[mention for mention in mentions(code, change) if mention.paths],
    )


def _show_archived(project: Project, folder: str) -> Shown:
    (row,) = read_archive(project, [folder]).changes
    change = Change(project, row.name, row.path)
    return Shown(name=row.name, documents=_file_texts(change), change=row)


def _show_spec(project: Project, name: str, path: str) -> Shown:
    document = Document(project.read(path) or "")
    return Shown(name=name, documents={path: without_pins(document)})


def _file_texts(change: Change) -> dict[str, str]:
    """Every Markdown file of a change, in the order of reading. A bad one hides no other."""
    paths = []
    for kind in change.schema.kinds:
        paths += change.paths(kind.id)
    paths += change.project.markdown_under(change.folder)
    texts = {}
    for path in dict.fromkeys(paths):
        try:
            text = change.project.read(path)
        except SddError as error:
            texts[path] = f"({error.message} {error.fix})\n"
            continue
        if text:
            texts[path] = without_pins(Document(text))
    return texts


def _engram_texts(project: Project, store: str, name: str) -> dict[str, str]:
    """Empty unless the store, given or configured, uses Engram."""
    from sdd.project.stores import Store

    if not store:
        with suppress(SddError):  # `sdd check` reports a broken configuration.
            store = project.config.sdd.store
    texts = Store(project, store or "openspec").remembered(name)
    return {key: without_pins(Document(text)) for key, text in texts.items()}


# Setting the status


def proposal_made_ready(name: str, directory: Directory) -> tuple[Change, Document]:
    """The ticket as it would be saved, if the gate would then open."""
    change, proposal = _require_proposal(name, directory)
    if not proposal.conflict_line:  # Left as it is, a conflict is refused as an obstacle.
        with blaming(change.path("proposal")):
            # A record stays a draft, or an older sdd would deliver it.
            proposal = Document(with_status(proposal, "draft" if change.is_record else "ready"))
    _refuse_obstacles(change, proposal)
    return change, proposal


def open_gate(change: Change, proposal: Document) -> Marked:
    """Save the ready ticket, pin its new and drifted citations, and say that its plans hold."""
    from sdd.backlog.hand_citations import pin_new_links, unwatched_notes
    from sdd.backlog.lost_names import lost_name_notes
    from sdd.backlog.reach import unblocked_reminder
    from sdd.backlog.stale_plans import confirm_plans  # It imports YAML, which `list` may not need.

    project = change.project
    code = CurrentCode(project)
    drifts = trace(code, pinned(change))
    stale = list(change.ticket_in(proposal).stale_plans)
    notes = lost_name_notes(code, drifts)
    was_blocked = change.ticket and change.ticket.status == "blocked"
    _save_proposal(change, proposal.text)
    saved_change = Change(project, change.name)  # `change` still holds the earlier text.
    repinned = repin(code, saved_change, drifts, "moved", "changed")
    places = pin_new_links(code, Change(project, change.name))
    notes += unwatched_notes(code, Change(project, change.name))
    confirm_plans(Change(project, change.name))

    board = read_board(code, [change.name])
    reminder = ""
    if was_blocked and change.name in board.backlog.claims:
        reminder = unblocked_reminder(change)
    (row,) = board.changes
    return Marked(row, repinned, board.drifts, reminder, stale, notes=notes, pinned=places)


def block(name: str, reason: str, *, directory: Directory = ".") -> Marked:
    """Close the gate, and say why. It fails, though saved, if another clone holds the change."""
    from sdd.backlog.reach import confirm_block

    if not printable(reason).strip():
        fix = f'Run `sdd block {shell_name(name)} "what it waits for"`.'
        raise UsageError("usage", "A blocked ticket needs a reason.", fix)
    change, proposal = _require_proposal(name, directory)
    with blaming(change.path("proposal")):
        _save_proposal(change, with_status(proposal, "blocked", reason))
    board = read_board(CurrentCode(change.project), [change.name])
    reminder = confirm_block(change, board.backlog.claims.get(change.name))
    return Marked(change=board.changes[0], repinned=[], drift=[], reminder=reminder)


def _require_proposal(name: str, directory: Directory) -> tuple[Change, Document]:
    project = Project.find_plans(directory)
    change = Change(project, project.require_open(name))
    proposal = change.document("proposal")
    if not proposal:
        raise no_ticket(change, f"{change.name} has no ticket yet.")
    return change, proposal


def _refuse_obstacles(change: Change, proposal: Document) -> None:
    """Ask the gate about the backlog as it would be with this proposal saved."""
    backlog = read_backlog(change.project)
    tickets = {**backlog.tickets, change.name: change.ticket_in(proposal)}
    errors = obstacles(change.name, replace(backlog, tickets=tickets))
    if not errors:
        return
    first = errors[0]
    reasons = " ".join(error.message for error in errors)
    raise SddError(
        first.code,
        f"{change.name} can't be ready. {reasons}",
        f"{first.fix} Then run `sdd ready {shell_name(change.name)}` again.",
        path=first.path or change.path("proposal"),
        line=first.line,
    )


def _save_proposal(change: Change, text: str) -> None:
    path = change.path("proposal")
    if text != change.project.read(path):
        change.project.write(path, text)
