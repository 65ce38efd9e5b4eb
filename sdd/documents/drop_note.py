"""The note whose presence marks an archived change as dropped, and which says why."""

from contextlib import suppress

from sdd.documents.markdown import Document
from sdd.errors import SddError

DROP_NOTE = "sdd-dropped.md"
VERSION = 1
NO_REASON = "No reason can be read."


def drop_note(reason: str) -> str:
    """The reason is in the front matter, where it stays text and reads back as it was given."""
    from sdd.documents import yamltext

    return (
        f"---\nversion: {VERSION}\nreason: {yamltext.scalar(reason)}\n---\n"
        "This change was dropped. None of it was merged into the specs.\n"
    )


def reason_in(note: str) -> str:
    """A note that was written by hand may be nothing but the reason."""
    from sdd.documents import yamltext

    document = Document(note)
    reason = "".join(document.lines)
    if document.front_matter:
        reason = ""
        with suppress(SddError):
            reason = str(yamltext.load(document.front_matter.yaml).folded().get("reason") or "")
    return " ".join(reason.split()) or NO_REASON
