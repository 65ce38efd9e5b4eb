"""A revision may raise a ticket's risk or hold it back. Only a person does the opposite."""

from typing import NamedTuple

from sdd.agents.role import Advice
from sdd.documents.escape import printable_line
from sdd.documents.markdown import Document
from sdd.documents.ticket import read_ticket, with_terms
from sdd.project.change import Change
from sdd.revising.revision import Revision
from sdd.wording import join_names


class Lowering(NamedTuple):
    """What the model asked for and only a person may do, such as "set `reversible: true`"."""

    step: str
    path: str  # The ticket's.

    @property
    def advice(self) -> Advice:
        return Advice(
            f"Only a person can {self.step}, by hand in the ticket's front matter, so sdd won't. "
            "If the feedback asks for it, say that in the answer, and don't say that it is done. "
            "If not, leave the field as the ticket has it."
        )

    @property
    def note(self) -> str:
        return (
            f"Not done, whatever an answer says: only a person can {self.step}. "
            f"To do it, edit the front matter of {self.path}."
        )


def raises_terms(revision: Revision) -> bool:
    is_riskier = not revision.reversible or revision.blast_radius == "wide"
    return is_riskier or bool(revision.blocked_by or revision.blocked_reason)


def with_raised_terms(document: Document, revision: Revision) -> str:
    """What the ticket waits for already stays, and so does a person's reason for a block."""
    ticket = read_ticket(document)
    entries: dict[str, str | list[str]] = {}
    if ticket.reversible and not revision.reversible:
        entries["reversible"] = "false"
    if ticket.blast_radius != "wide" and revision.blast_radius == "wide":
        entries["blast_radius"] = "wide"
    awaited = dict.fromkeys([*ticket.blocked_by, *map(printable_line, revision.blocked_by)])
    if len(awaited) > len(ticket.blocked_by):
        entries["blocked_by"] = list(awaited)

    reason = printable_line(revision.blocked_reason)
    standing = ticket.reason if ticket.status == "blocked" else ""
    if reason not in standing:
        entries["status"] = "blocked"
        entries["reason"] = f"{standing} Also: {reason}" if standing else reason
    return with_terms(document, entries)


def refused_lowerings(change: Change, document: Document, revision: Revision) -> list[Lowering]:
    """Those that the model asked for in so many words."""
    ticket = read_ticket(document)
    given = revision.model_fields_set
    steps = []
    for key in ("reversible", "blast_radius"):
        asked = getattr(revision, key)
        is_lower = asked == Revision.model_fields[key].default != getattr(ticket, key)
        if is_lower and key in given:
            steps.append(f"set `{key}: {str(asked).lower()}`")
    listed = set(map(printable_line, revision.blocked_by))
    left_out = [name for name in ticket.blocked_by if name not in listed]
    if left_out and "blocked_by" in given:
        steps.append(f"remove {join_names(left_out)} from `blocked_by`")
    return [Lowering(step, change.path("proposal")) for step in steps]
