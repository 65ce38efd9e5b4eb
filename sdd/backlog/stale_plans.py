"""Recording which ticket a change's plans were written for. `Change` finds those that are stale."""

from collections.abc import Iterable

from sdd.documents.markdown import Document
from sdd.documents.planned_for import planned_entry, ticket_hash
from sdd.project.change import Change
from sdd.project.record import patch_record


def current_ticket(change: Change) -> str:
    """The hash of what the change's ticket says now."""
    return ticket_hash(change.document("proposal") or Document(""), change.project.prefix)


def unrecorded_plans(change: Change) -> list[str]:
    """The kinds of plan that a person or another tool has written since the last record."""
    return [kind for kind in change.plan_paths() if kind not in change.planned_for]


def record_plans(change: Change, kinds: Iterable[str], ticket: str) -> list[str]:
    """Say that these kinds of plan are for that ticket. Returns the paths written."""
    written = change.plan_paths()
    hashes = change.planned_for | {kind: ticket for kind in kinds if kind in written}
    if hashes == change.planned_for:
        return []
    return [patch_record(change, planned_entry(hashes))]


def confirm_plans(change: Change) -> list[str]:
    """Say that all the plans hold for today's ticket. A change with no record is given none."""
    if not change.planned_for:
        return []
    return record_plans(change, change.plan_paths(), current_ticket(change))
