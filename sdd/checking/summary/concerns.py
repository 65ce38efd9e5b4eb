"""What a reviewer should weigh, though it is no fault. A new one is a function in `_CONCERNS`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from sdd.checking.summary.change_account import ChangeAccount, readable
from sdd.checking.summary.pairing import Pair
from sdd.checking.summary.requirement_diffs import RequirementDiff
from sdd.documents import gist
from sdd.documents.markdown import Document
from sdd.documents.prose_diff import prose_diff
from sdd.documents.ticket import read_ticket
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.project.record import read_record
from sdd.specs.delta_files import deltas
from sdd.wording import as_sentence, counted, join_names

_DECIDING = ("Decision", "Approach", "What changes")
_BREAKING = re.compile(r"(?<![-\w])(?<!NON )(?<!NOT )BREAKING\b")
_ENDINGS = {
    "deleted": "It is deleted, and no record of why is kept.",
    "dropped": "It is dropped, and none of it reaches the specs.",
}
_VERIFICATIONS = {
    "failed": "**Its last verification failed.**",
    "outdated": (
        "**The code differs from what its verification report judged.** "
        "No check, review or second check in that report counts for this diff."
    ),
    "unconfirmed": "Nothing shows that its verification report is about the code as it is now.",
}
_DOUBTS = {"**Unverified:**": "unverified claim", "**Unresolved objection:**": "open objection"}

_Found = Iterator[tuple[str, str]]  # Each a code and a message.


@dataclass(frozen=True)
class Concern:
    subject: str  # A change's name, or a path.
    code: str
    message: str


def concerns_about(pair: Pair, account: ChangeAccount, base: Project) -> list[Concern]:
    """`base` is the project as the base branch has it now, which may be after the work left it."""
    if account.is_history:
        found = _rewritten_history(account)
    elif account.event in _ENDINGS:
        found = iter([(account.event, _ENDINGS[account.event])])
    else:
        others = (each for concern in _CONCERNS for each in concern(pair, account))
        found = chain(_standing_block(pair, base), others)
    return [Concern(account.name, code, message) for code, message in found]


def losses(requirements: Sequence[RequirementDiff]) -> _Found:
    removed = [f'"{each.name}"' for each in requirements if each.operation == "removed"]
    if removed:
        count = counted(len(removed), "requirement")
        yield "requirement-removed", f"It removes {count}: {_few(removed)}."
    lost = [f'"{title}"' for each in requirements for title in each.lost_scenarios]
    if lost:
        yield (
            "scenario-removed",
            f"It removes or replaces {counted(len(lost), 'scenario')}: {_few(lost)}.",
        )


def _rewritten_history(account: ChangeAccount) -> _Found:
    if account.event == "deleted":
        yield "deleted", "It is deleted from the archive."
    elif account.file_edits or account.term_edits:
        yield "archive-edited", "It was archived before, and its record is edited."


def _standing_block(pair: Pair, base: Project) -> _Found:
    """One that the work itself sets or lifts is a matter for `_gate`."""
    if not pair.old or not pair.old.ticket:
        return
    if pair.old.ticket.status == "blocked":
        ticket, place = pair.change.ticket, ""
    else:
        ticket, place = Change(base, pair.old.name).ticket, " on the base branch"
    if ticket and ticket.status == "blocked":
        reason = as_sentence(ticket.reason or "no reason is given")
        yield "blocked", f"**Its ticket is blocked{place}:** {reason}"


def _risk(pair: Pair, account: ChangeAccount) -> _Found:
    edits = {edit.key: edit.after for edit in account.term_edits}
    lowered = []
    if edits.get("reversible") == "true":
        lowered.append("irreversible")
    if edits.get("blast_radius") == "low":
        lowered.append("wide")
    if lowered:
        yield "risk-lowered", f"**Its risk is lowered:** it is no longer {' or '.join(lowered)}."
    if account.reversible is False:
        yield "irreversible", "**It can't be undone.**"
    if account.blast_radius == "wide":
        yield "wide", "**Its blast radius is wide.**"
    if any(_BREAKING.search(passage.text) for passage in account.passages):
        yield "breaking", "It says that it is BREAKING."


def _gate(pair: Pair, account: ChangeAccount) -> _Found:
    old = pair.old.ticket if pair.old else None
    was_ready = old and old.status == "ready" and not old.faults and pair.event != "reopened"
    if account.state in ("ready", "waiting") and not was_ready:
        yield "made-ready", "It becomes ready: once this is merged, delivery may take it."
    new = pair.change.ticket
    if new and new.records_only and not (old and old.records_only):
        yield "records-only", "It only records what the code does, so nothing is built for it."
    if any(edit.key == "status" and edit.after == "blocked" for edit in account.term_edits):
        yield "made-blocked", "It becomes blocked."
    # A blocker that was renamed or archived is no longer open under its old name.
    unlisted = [name for name in old.blocked_by if name not in account.blocked_by] if old else []
    freed = [name for name in unlisted if name in pair.change.project.changes()]
    if freed:
        yield "unblocked", f"It no longer waits for {join_names(freed)}."


def _altered_terms(pair: Pair, account: ChangeAccount) -> _Found:
    old = readable(pair.old, "proposal") if pair.old else None
    new = readable(pair.change, "proposal")
    if not old:
        return
    if not new:
        yield "ticket-lost", "Its ticket is deleted, or can't be read."
        return
    edited_paths = {f"{account.path}/{edit.name}" for edit in account.file_edits}
    if pair.change.path("proposal") not in edited_paths:
        if _was_stale(pair) and _is_plan_renewed(pair):
            yield from _unedited_plan(pair.change, account)
        return
    is_decided_anew = bool(prose_diff(_decision(old), _decision(new)))
    if is_decided_anew:
        yield "decision-changed", "**Its decision is edited.**"
    if is_decided_anew or _is_plan_renewed(pair):
        yield from _unedited_plan(pair.change, account)
    old_criteria, new_criteria = _criteria(old), _criteria(new)
    if any(line.startswith("-") for line in prose_diff(old_criteria, new_criteria)):
        yield "criteria-changed", "Criteria that it had are reworded or removed."


def _unedited_plan(change: Change, account: ChangeAccount) -> _Found:
    edited = {edit.name for edit in account.file_edits}
    paths = [path for kind in change.schema.plans for path in change.paths(kind)]
    names = [path.removeprefix(f"{change.folder}/") for path in paths if path in account.documents]
    unedited = [name for name in names if name not in edited]
    if names and unedited == names:
        yield "plan-unedited", f"Its plan is as it was: {_few(names)}."
    elif unedited:
        message = f"Part of its plan is as it was for the earlier ticket: {join_names(unedited)}."
        yield "plan-unedited", message


def _was_stale(pair: Pair) -> bool:
    return bool(pair.old and pair.old.ticket and pair.old.ticket.stale_plans)


def _is_plan_renewed(pair: Pair) -> bool:
    """Whether the record says that a plan it had is now for another ticket."""
    with suppress(SddError):  # A damaged record is a finding.
        old = pair.old.planned_for if pair.old else {}
        new = pair.change.planned_for
        return any(old[kind] != new[kind] for kind in old.keys() & new.keys())
    return False


def _unfinished_work(pair: Pair, account: ChangeAccount) -> _Found:
    if account.verification in _VERIFICATIONS:
        yield f"verification-{account.verification}", _VERIFICATIONS[account.verification]
    if account.work_review.needed_second_check and not account.work_review.approver:
        yield "second-check-missing", "**No second check is recorded for this diff.** It needs one."
    if account.event != "archived":
        return
    if account.verification == "untested":
        yield "untested", "It is archived, and no check was run on the work."
    unfinished = account.tasks.total - account.tasks.done
    if unfinished:
        yield "tasks-unfinished", f"It is archived with {counted(unfinished, 'task')} unticked."
    mismatched = [f'"{each.name}"' for each in account.requirements if each.mismatch]
    if mismatched:
        yield "spec-mismatch", f"The main specs differ from its deltas in {_few(mismatched)}."


def _lost_text(pair: Pair, account: ChangeAccount) -> _Found:
    yield from losses(account.requirements)
    accepted = _accepted(pair.new) - _accepted(pair.old)
    if accepted:
        names = sorted(f'"{token.rpartition("@")[0] or token}"' for token in accepted)
        yield "loss-accepted", f"It accepts that archiving may lose text of {_few(names)}."


def _doubts(pair: Pair, account: ChangeAccount) -> _Found:
    documents = [readable(pair.change, kind) for kind in pair.change.schema.pinned]
    for mark, noun in _DOUBTS.items():
        count = max((document.text.count(mark) for document in documents if document), default=0)
        if count and account.event != "archived":
            yield "unverified", f"It has {counted(count, noun)}."


def _unread_deltas(pair: Pair, account: ChangeAccount) -> _Found:
    """`sdd check` doesn't look into the archive, and so wouldn't say."""
    if account.event != "archived":
        return
    try:
        faults = [fault for file in deltas(pair.change) for fault in file.delta.faults]
    except SddError as error:
        faults = [error]
    if faults:
        yield "delta-unread", f"Its deltas can't all be read. {faults[0].message}"


def _decision(ticket: Document) -> str:
    passages = gist.ticket_passages(Document(gist.wording(ticket)))
    return "\n\n".join(passage.text for passage in passages if passage.label in _DECIDING)


def _criteria(ticket: Document) -> str:
    return "\n\n".join(read_ticket(Document(gist.wording(ticket))).criteria)


def _accepted(change: Change | None) -> set[str]:
    with suppress(SddError):
        if change:
            return set(read_record(change).accept)
    return set()


def _few(names: Sequence[str]) -> str:
    """All of them are further down the page."""
    most = 3
    if len(names) > most + 1:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    return ", ".join(names)


_CONCERNS: tuple[Callable[[Pair, ChangeAccount], _Found], ...] = (
    _risk,
    _altered_terms,
    _gate,
    _unfinished_work,
    _unread_deltas,
    _lost_text,
    _doubts,
)
