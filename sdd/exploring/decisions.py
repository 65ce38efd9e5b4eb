"""What earlier changes on a subject decided, and which were dropped, for explorer and person."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from sdd.codebase.words import terms
from sdd.documents.drop_note import NO_REASON
from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.ticket import read_ticket, statements
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.leftovers import drop_note_in
from sdd.project.project import ARCHIVE, CHANGES, Project, undated
from sdd.project.related import MAX_DROPPED
from sdd.wording import as_sentence, shortened

MAX_DECIDED = 3
MAX_BUGS = 3  # Of one record.
TEXT_BUDGET = 600  # In characters, for each of a change's texts.

_SHOWN_REASON = 200  # Characters.
_NOTHING_SAID = ("None stated.", "None yet.", "None.")  # As sdd's own templates put it.
_BUGS_INTRO = "The model saw these"


class PastDecision(NamedTuple):
    name: str
    folder: str
    title: str
    state: Literal["dropped", "done", "open"]
    reason: str  # Why it was dropped, or is blocked.
    decided: str
    rejected: str
    is_record: bool = False  # It decides nothing.
    bugs: Sequence[str] = ()


def decisions_brief(project: Project, folders: Sequence[str], explored: str, topic: str) -> str:
    """`folders` are those of the changes that match, best first. Empty if there is nothing to tell.

    A dropped change that had the name of the `explored` one is told of, whatever the topic.
    """
    dropped = _dropped_among(project, folders, explored)
    others = [folder for folder in folders if folder not in {*dropped, f"{CHANGES}/{explored}"}]
    if namesake := _dropped_namesake(project, explored):
        folders = [namesake, *folders]
    chosen = dropped[:MAX_DROPPED] + others[:MAX_DECIDED]

    decisions = []
    for folder in sorted(chosen, key=folders.index):
        decision = _decision_in(project, folder, topic)
        if decision and (decision.reason or decision.decided or decision.rejected or decision.bugs):
            decisions.append(decision)
    if not decisions:
        return ""
    return project.templates.render("prompts/decisions.md", decisions=decisions) + "\n"


def has_dropped_changes(project: Project) -> bool:
    with suppress(SddError, OSError):
        return any(_is_dropped(project, f"{ARCHIVE}/{name}") for name in project.archive_folders())
    return False


def dropped_notice(project: Project, folders: Sequence[str], explored: str) -> str:
    """What the person is told of the dropped changes that the explorer is told of, or ""."""
    sentences = []
    for folder in _dropped_among(project, folders, explored)[:MAX_DROPPED]:
        if decision := _decision_in(project, folder, topic=""):
            reason = as_sentence(shortened(decision.reason, _SHOWN_REASON))
            sentences.append(f"A related change, {decision.name}, was dropped: {reason}")
    return " ".join(sentences)


def _dropped_among(project: Project, folders: Sequence[str], explored: str) -> list[str]:
    dropped = [folder for folder in folders if _is_dropped(project, folder)]
    if namesake := _dropped_namesake(project, explored):
        return list(dict.fromkeys([namesake, *dropped]))
    return dropped


def _dropped_namesake(project: Project, explored: str) -> str:
    with suppress(SddError):
        if drop := project.archived().drop_of(explored):
            return drop.folder
    return ""


def _is_dropped(project: Project, folder: str) -> bool:
    return folder.startswith(f"{ARCHIVE}/") and bool(drop_note_in(project, folder))


def _decision_in(project: Project, folder: str, topic: str) -> PastDecision | None:
    """None if the change is hidden, or can't be read."""
    name = posixpath.basename(folder)
    is_archived = folder.startswith(f"{ARCHIVE}/")
    change = Change(project, undated(name) if is_archived else name, folder)
    try:
        proposal = _visible(change, "proposal")
        exploration = _visible(change, "exploration")
        drop = change.drop
    except SddError:
        return None

    ticket = read_ticket(proposal)
    state: Literal["dropped", "done", "open"] = "done" if is_archived else "open"
    reason = ticket.reason if ticket.status == "blocked" and not is_archived else ""
    if drop:
        state = "dropped"
        is_hidden = project.codebase.hidden(drop.note)
        if is_hidden and not proposal.text and not exploration.text:
            return None
        reason = NO_REASON if is_hidden else drop.reason

    decided, rejected = _split_at("Rejected:", _stated(proposal, "conclusion"))
    _, ruled_out = _split_at("Ruled out:", _stated(exploration, "approaches", "enfoques"))
    decided = (
        decided
        or _stated(proposal, "approach", "enfoque")
        or _stated(proposal, "what changes", "que cambia")
        or _stated(exploration, "recommendation", "recomendacion")
    )
    return PastDecision(
        name=_as_text([change.name]),
        folder=_as_text([folder]),
        title=_as_text([ticket.title]),
        state=state,
        reason=_as_text([reason]),
        decided="" if ticket.records_only else _as_text(decided),
        rejected=_as_text(rejected or ruled_out, separator=" | "),
        is_record=ticket.records_only,
        bugs=_nearest_bugs(proposal, topic),
    )


def _nearest_bugs(proposal: Document, topic: str) -> list[str]:
    """Those that share most words with the topic come first."""
    topic_terms = set(terms(topic))
    bugs = [text for text in _stated(proposal, "possible bugs") if not text.startswith(_BUGS_INTRO)]
    bugs.sort(key=lambda bug: len(topic_terms.intersection(terms(bug))), reverse=True)
    return [_as_text([bug]) for bug in bugs[:MAX_BUGS]]


def _visible(change: Change, kind: str) -> Document:
    """Empty if it is absent, excluded or unreadable."""
    with suppress(SddError):
        if not change.project.codebase.hidden(change.path(kind)):
            return change.document(kind) or Document("")
    return Document("")


def _stated(document: Document, *keys: str) -> list[str]:
    """The statements under the first of these headings, if it says anything."""
    for heading in document.sections(*keys):
        texts = statements(document, heading)
        return [text for text in texts if not text.startswith(_NOTHING_SAID)]
    return []


def _split_at(label: str, texts: list[str]) -> tuple[list[str], list[str]]:
    if label not in texts:
        return texts, []
    position = texts.index(label)
    return texts[:position], texts[position + 1 :]


def _as_text(parts: list[str], separator: str = " ") -> str:
    """One line within the budget, which can't close the brief's tags."""
    line = " ".join(printable(separator.join(parts)).split())
    return shortened(line, TEXT_BUDGET).replace("</", "<\\/")
