"""A change that only records what exists: what `sdd specify` saw, and when the mark is false."""

from typing import Any, NamedTuple

from sdd.documents.markdown import Box
from sdd.documents.ticket import Ticket
from sdd.errors import SddError

KEY = "sdd_recorded"  # In the change's `.openspec.yaml`.
VERSION = 1
UNMARK = "If it asks for work, delete `records_only` from its front matter."


class SeenHashes(NamedTuple):
    """Hashes, from when the deltas were last compared with the code."""

    code: dict[str, str]  # By link.
    edits: dict[str, str]  # Of the words, by operation, capability and requirement.

    def entry(self) -> dict[str, Any]:
        return {KEY: {"version": VERSION, **self._asdict()}}


def read_seen_hashes(record: str) -> SeenHashes:
    from sdd.documents import yamltext  # Slow to import, and the board seldom needs it.

    entry = yamltext.load(record.removeprefix("\ufeff")).folded().get(KEY)
    try:
        if entry and int(entry["version"]) == VERSION:
            return SeenHashes(dict(entry["code"] or {}), dict(entry["edits"] or {}))
    except (KeyError, TypeError, ValueError):
        pass
    message = f"The `{KEY}` entry is damaged, or from a later sdd."
    raise SddError("record-unreadable", message, "Restore it from git, or upgrade sdd.")


def refuse_false_mark(ticket: Ticket, record: str, tasks: list[Box]) -> None:
    """The mark spares a change any sign of work, so work must not be able to wear it."""
    if KEY not in record:
        reason = "`sdd specify` didn't write it"
    elif tasks:
        reason = "it has tasks"
    elif not ticket.reversible or ticket.blast_radius == "wide":
        reason = "it is irreversible or wide"
    else:
        return
    message = f"The ticket says that it only records what exists, but {reason}."
    raise SddError("not-a-record", message, UNMARK, line=1)
