"""All that the summary says of one change."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sdd.backlog.board import Row, TaskCount, count_tasks
from sdd.checking.summary.fork import Fork
from sdd.checking.summary.pairing import Event, MovedFolders, Pair, is_archived
from sdd.checking.summary.requirement_diffs import RequirementDiff, SpecComparison
from sdd.documents import gist
from sdd.documents.drop_note import DROP_NOTE
from sdd.documents.gist import LabelledPassage, NamedFile
from sdd.documents.markdown import Document
from sdd.documents.prose_diff import code_diff, prose_diff
from sdd.documents.ticket import Ticket, read_ticket
from sdd.documents.ticket_terms import read_table, read_terms
from sdd.documents.verify_outcome import judged_digest, verification_outcome
from sdd.documents.verify_review import WorkReview, work_review
from sdd.errors import SddError
from sdd.evidence.work_digest import work_digest
from sdd.project.change import Change
from sdd.project.schemas import RECORD

# The record's entries that hold sdd's copies and hashes, with all that is set in under them.
_BOOKKEEPING = re.compile(r"^sdd(?:_planned|_recorded)?:.*(?:\n(?:[ \t\r].*|$))*", re.MULTILINE)


@dataclass(frozen=True)
class TermEdit:
    """A key of the ticket's front matter, or `tasks`, that has another value."""

    key: str
    before: str
    after: str


@dataclass(frozen=True)
class FileEdit:
    """`event` is added, edited or deleted. Only an edited document has a `diff`."""

    name: str
    event: str
    diff: list[str]


@dataclass(frozen=True)
class ChangeAccount:
    """`reversible` and `blast_radius` are None where the ticket doesn't state them."""

    name: str
    title: str
    path: str
    event: Event
    was: str  # Its earlier name, if that differs.
    is_history: bool  # It was in the archive before, and only its edits matter.
    is_record: bool  # It only records what exists.
    state: str
    reason: str
    blocked_by: list[str]
    tasks: TaskCount
    verification: str
    work_review: WorkReview
    documents: list[str]
    has_ticket: bool
    is_ticket_legible: bool
    has_deltas: bool
    passages: list[LabelledPassage]
    design_decisions: list[str]
    files: list[NamedFile]  # Of the code, by its ticket and its design.
    criteria: list[str]
    reversible: bool | None
    blast_radius: str | None
    term_edits: list[TermEdit]
    file_edits: list[FileEdit]
    requirements: list[RequirementDiff]

    @property
    def needs_reading(self) -> bool:
        """Not if it is given up, or only its name, its blockers or its formatting changed."""
        if self.event not in ("edited", "renamed"):
            return self.event not in ("dropped", "deleted")
        keys = {edit.key for edit in self.term_edits if edit.after != "blocked"}
        return bool(self.file_edits or keys - {"reason", "blocked_by"})


def account_of(
    pair: Pair, row: Row | None, fork: Fork, specs: SpecComparison, moves: MovedFolders
) -> ChangeAccount:
    """`row` is the change's on the board, if it is open."""
    change = pair.change
    proposal = readable(change, "proposal") or Document("")
    ticket = read_ticket(proposal)  # Its own criteria, without the scenarios of its specs.
    stated = {}
    with suppress(SddError):
        stated = read_terms(proposal)
    is_history = pair.was_archived and is_archived(change)
    state, reason = _standing(pair, row)
    alters_specs = state not in ("", "dropped") and not is_history
    design = readable(change, "design") or Document("")
    verification, review = _verification(pair, fork)
    return ChangeAccount(
        name=change.name,
        title=ticket.title or change.name,
        path=change.folder,
        event=pair.event,
        was=pair.old.name if pair.old and pair.old.name != change.name else "",
        is_history=is_history,
        is_record=change.is_record,
        state=state,
        reason=reason,
        blocked_by=list(ticket.blocked_by),
        tasks=count_tasks(change),
        verification=verification,
        work_review=review,
        documents=_documents(change, fork) if pair.new else [],
        has_ticket=bool(change.ticket),
        is_ticket_legible=bool(readable(change, "proposal")) and not ticket.faults,
        has_deltas=_has_deltas(change),
        passages=_passages(change, fork),
        design_decisions=gist.design_decisions(design),
        files=gist.named_files(proposal, design),
        criteria=[gist.plain_citations(criterion) for criterion in ticket.criteria],
        reversible=stated.get("reversible"),
        blast_radius=stated.get("blast_radius"),
        term_edits=list(_term_edits(pair)),
        file_edits=list(_file_edits(pair, fork, moves)),
        requirements=specs.asked_by(change) if alters_specs else [],
    )


def readable(change: Change, kind: str) -> Document | None:
    """A document that can't be read is a finding of the check."""
    try:
        return change.document(kind)
    except SddError:
        return None


def _standing(pair: Pair, row: Row | None) -> tuple[str, str]:
    """Its state, and the reason if that says more. One that is deleted has neither."""
    if row and (row.is_plain or row.state == "ready"):  # Its reason is advice to the author.
        return row.state, ""
    if row:
        return row.state, row.reason
    if not pair.new:
        return "", ""
    if not pair.new.drop:
        return "done", ""
    return "dropped", pair.new.drop.reason


def _documents(change: Change, fork: Fork) -> list[str]:
    """In the schema's order of reading, and then any others."""
    with suppress(SddError):
        present = set(change.project.files_under(change.folder)) - fork.ignored
        ordered = [path for kind in change.schema.kinds for path in change.paths(kind.id)]
        return [path for path in dict.fromkeys([*ordered, *sorted(present)]) if path in present]
    return []


def _passages(change: Change, fork: Fork) -> list[LabelledPassage]:
    """The ticket's. Without one, those of the first document that there is."""
    if proposal := readable(change, "proposal"):
        return gist.ticket_passages(proposal)
    for path in _documents(change, fork):
        if path in change.spec_paths or path == change.path("proposal"):
            continue
        with suppress(SddError):
            document = change.document_at(path) if path.lower().endswith(".md") else None
            if document and path == change.path("exploration"):
                return gist.exploration_passages(document)
            if document:
                return gist.ticket_passages(document)
    return []


def _has_deltas(change: Change) -> bool:
    try:
        return bool(change.spec_paths)
    except SddError:
        return True


def _verification(pair: Pair, fork: Fork) -> tuple[str, WorkReview]:
    """A report's pass and its approval count only for the diff that it judged."""
    report = _verify_report(pair.change)
    outcome, review = verification_outcome(report), work_review(report)
    if not outcome and not review.approver:
        return outcome, review
    judged = judged_digest(report)
    is_inherited = pair.old and judged == judged_digest(_verify_report(pair.old))
    if not judged or not pair.new or (is_inherited and pair.was_archived):
        doubt = "unconfirmed"
    elif judged == work_digest(pair.new.project.root, fork.commit):
        return outcome, review
    else:  # The work of a report that the base has too may be merged already.
        doubt = "unconfirmed" if is_inherited else "outdated"
    if outcome not in ("failed", "untested"):
        outcome = doubt
    return outcome, WorkReview(needed_second_check=review.needed_second_check)


def _verify_report(change: Change) -> str:
    try:
        return change.project.read(change.verification_path) or ""
    except SddError:
        return ""


def _term_edits(pair: Pair) -> Iterator[TermEdit]:
    if not pair.old or not pair.new:
        return
    old, new = _terms(pair.old), _terms(pair.new)
    if old and new:
        for key in old | new:
            if old.get(key) != new.get(key):
                yield TermEdit(key, old.get(key, ""), new.get(key, ""))
    old_tasks, new_tasks = count_tasks(pair.old), count_tasks(pair.new)
    if old_tasks.total and old_tasks != new_tasks:
        yield TermEdit("tasks", str(old_tasks), str(new_tasks))


def _terms(change: Change) -> dict[str, str]:
    """The front matter, with sdd's own keys as the gate takes them; nothing if it is faulty."""
    proposal = readable(change, "proposal")
    if not proposal:
        return {}
    try:
        ticket = Ticket(**read_terms(proposal))
    except SddError:
        return {}
    terms = {key: str(value) for key, value in read_table(proposal).items()}
    return terms | {
        "status": ticket.status,
        "reason": ticket.reason,
        "blocked_by": ", ".join(sorted(ticket.blocked_by)),
        "reversible": str(ticket.reversible).lower(),
        "blast_radius": ticket.blast_radius,
    }


def _file_edits(pair: Pair, fork: Fork, moves: MovedFolders) -> Iterator[FileEdit]:
    old, new = pair.old, pair.new
    if not old or not new:
        return
    old_names = [path.removeprefix(f"{old.folder}/") for path in _documents(old, fork)]
    new_names = [path.removeprefix(f"{new.folder}/") for path in _documents(new, fork)]
    for name in dict.fromkeys([*new_names, *old_names, RECORD]):
        old_path, new_path = f"{old.folder}/{name}", f"{new.folder}/{name}"
        if old_path not in fork.paths and new_path not in fork.paths:
            continue
        if name == RECORD or (name in old_names and name in new_names):
            yield from _edit_to(name, old, new, moves)
        elif name in old_names:
            yield FileEdit(name, "deleted", [])
        elif name != DROP_NOTE or pair.event != "dropped":
            yield FileEdit(name, "added", [])


def _edit_to(name: str, old: Change, new: Change, moves: MovedFolders) -> Iterator[FileEdit]:
    """Nothing if it says what it did."""
    try:
        before = old.project.read(f"{old.folder}/{name}") or ""
        after = new.project.read(f"{new.folder}/{name}") or ""
    except SddError:
        if old.folder == new.folder:  # Or else it may only have been moved.
            yield FileEdit(name, "edited", [])
        return
    if name.lower().endswith(".md"):
        before, after = gist.wording(Document(before)), gist.wording(Document(after))
        diff = [] if moves.explain(before, after) else prose_diff(before, after)
    elif name == RECORD:
        diff = code_diff(_choices(before, old), _choices(after, old))
    else:
        diff = code_diff(before, after)
    if diff:
        yield FileEdit(name, "edited", diff)


def _choices(record: str, old: Change) -> str:
    """What people have set. sdd also writes down the schema that the change had anyway."""
    lines = Document(_BOOKKEEPING.sub("", record)).lines
    return "".join(line for line in lines if line.strip() != f"schema: {old.schema.name}")
