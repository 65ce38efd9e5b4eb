"""What the reviser is told: the documents, the feedback, and what has drifted or gone stale."""

from sdd.agents.brief import CITED_BUDGET, cited_code, orientation
from sdd.agents.reader import Reader
from sdd.backlog.drift import CurrentCode, Drift, drifted, pinned
from sdd.backlog.drift_diffs import drift_diffs
from sdd.backlog.earlier_tickets import ticket_edits
from sdd.documents.exploration_edits import personal_edits
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin, link, read_pins, without_pins
from sdd.documents.span import Span
from sdd.documents.ticket import Ticket
from sdd.planning.schema_guidance import rule_keys
from sdd.project.change import Change
from sdd.revising.feedback import Feedback
from sdd.revising.originals import Originals
from sdd.revising.redraft import faults_of


def write_brief(reader: Reader, originals: Originals, feedback: Feedback) -> str:
    project = reader.project
    change = originals.change(project)
    ticket = change.ticket or Ticket()
    drifts = drifted(change)
    adrift = {drift.pin for drift in drifts}
    in_place = [each.pin for each in pinned(change) if each.pin not in adrift]
    topic_to_survey = ""
    if not in_place and not drifts:  # Cited code is a better start than a survey.
        topic_to_survey = ticket.title or originals.name.replace("-", " ")

    documents = {}
    for path, text in originals.texts.items():
        documents[originals.short(path)] = without_pins(Document(text))
    return project.templates.render(
        "prompts/reviser-brief.md",
        name=originals.name,
        orientation=orientation(reader, topic_to_survey),
        documents=documents,
        rules=_rules(reader, originals),
        by_hand=_written_by_hand(change),
        cited=cited_code(reader, in_place).strip(),
        example=link(project.prefix, "src/app.py", Span(10, 24)),
        drifts=_drift_notes(reader, originals, drifts),
        stale=ticket.stale_plans,
        ticket_diff=_ticket_diff(change),
        findings=faults_of(change),
        words=feedback.words,
        points=feedback.points,
    )


def _rules(reader: Reader, originals: Originals) -> dict[str, list[str]]:
    """The project's rules for each kind of document that the change has, or can be given."""
    schema = originals.change(reader.project).schema
    keys: set[str] = set()
    for kind in {*originals.kinds.values(), "specs"}:
        keys.update(rule_keys(schema.kind(kind)))
    if "exploration" in keys:
        keys.add("explore")
    return {key: rules for key, rules in reader.project.config.rules.items() if key in keys}


def _ticket_diff(change: Change) -> str:
    """What made the plan stale, if git can show it."""
    if not change.ticket or not change.ticket.stale_plans:
        return ""
    edit = ticket_edits(change.project, [change]).get(change.name)
    return edit.diff if edit else ""


def _written_by_hand(change: Change) -> list[str]:
    """Nothing for an exploration that sdd had no part in, or all of it would be repeated."""
    document = change.document("exploration")
    if not document or not read_pins(document).written:
        return []
    return [block.text for block in personal_edits(document)]


def _drift_notes(reader: Reader, originals: Originals, drifts: list[Drift]) -> list[str]:
    """One for each piece of code, however many documents cite it."""
    by_pin: dict[Pin, list[Drift]] = {}
    for drift in drifts:
        by_pin.setdefault(drift.pin, []).append(drift)
    notes = []
    room = CITED_BUDGET
    diffs = drift_diffs(CurrentCode(reader.project), [alike[0] for alike in by_pin.values()])
    for alike, explained in zip(by_pin.values(), diffs, strict=True):
        documents = dict.fromkeys(originals.short(drift.document) for drift in alike)
        shown = _show_drift(reader, alike[0], room)
        if len(shown) + len(explained.diff) <= room:
            shown = explained.diff + shown
        room -= len(shown)
        notes.append(f"{alike[0]} (cited in {', '.join(documents)}).\n{shown}".strip())
    return notes


def _show_drift(reader: Reader, drift: Drift, room: int) -> str:
    """The cited lines as they are now. They must enter the ledger, to be pinned again."""
    if not drift.now:
        return ""
    return reader.show_excerpt(drift.now.path, [drift.now.span], room)
