"""A revision may raise a ticket's risk or hold it back. Only a person does the opposite."""

from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.ticket import read_ticket, with_terms
from sdd.revising.revision import Revision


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
    awaited = dict.fromkeys([*ticket.blocked_by, *map(_one_line, revision.blocked_by)])
    if len(awaited) > len(ticket.blocked_by):
        entries["blocked_by"] = list(awaited)

    reason = _one_line(revision.blocked_reason)
    standing = ticket.reason if ticket.status == "blocked" else ""
    if reason not in standing:
        entries["status"] = "blocked"
        entries["reason"] = f"{standing} Also: {reason}" if standing else reason
    return with_terms(document, entries)


def refused_lowerings(document: Document, revision: Revision) -> list[str]:
    """A sentence for each risk that the model asked in so many words to lower."""
    ticket = read_ticket(document)
    notes = []
    for key in ("reversible", "blast_radius"):
        asked = getattr(revision, key)
        is_lower = asked == Revision.model_fields[key].default != getattr(ticket, key)
        if is_lower and key in revision.model_fields_set:
            notes.append(
                f"The reviser would set `{key}: {str(asked).lower()}`. "
                "Only a person lowers a risk, so the ticket keeps its own."
            )
    return notes


def _one_line(text: str) -> str:
    return " ".join(printable(" ".join(text.splitlines())).split())
