"""The parts that briefs share. Each has a budget, in characters."""

from collections.abc import Iterable
from typing import Any

from sdd.agents.reader import Reader, SourceFile
from sdd.agents.role import RoleSpec
from sdd.agents.tools.listing import map_of_project
from sdd.agents.tools.surveying import TopicSurvey, describe_survey, take_survey
from sdd.documents.pins import Pin
from sdd.documents.span import Span

GUIDE_BUDGET = 6000
MAP_BUDGET = 1000
CITED_BUDGET = 12_000

_GUIDES = ("agents.md", "claude.md")


def orientation(reader: Reader, topic: str = "", survey: TopicSurvey | None = None) -> str:
    """The project's context, its guide for agents, a short map and, for a topic, the survey."""
    file_map = map_of_project(reader, MAP_BUDGET)
    if topic:
        survey = take_survey(reader, topic)
    surveyed = describe_survey(reader, survey).strip() if survey else ""
    return _render_orientation(reader, _guide(reader), file_map, surveyed)


def how_to_experiment(reader: Reader, spec: RoleSpec[Any]) -> str:
    """To add to a role's prompt. It is a template of its own, so no older override lacks it."""
    if not (spec.may_experiment and reader.lab.sandbox):
        return ""
    return "\n" + reader.project.templates.render("prompts/experiments.md")


def cited_code(reader: Reader, pins: Iterable[Pin]) -> str:
    """The code that a document cites, where it stands today, so that it needn't be read again."""
    spans_by_path: dict[str, list[Span]] = {}
    stale = []
    for pin in pins:
        span = _span_today(reader, pin)
        if not span:
            stale.append(f"{pin.path}:{pin.span}")
            span = pin.span
        spans_by_path.setdefault(pin.path, []).append(span)
    excerpts = reader.show_excerpts(spans_by_path, CITED_BUDGET)
    return reader.project.templates.render("prompts/cited.md", excerpts=excerpts, stale=stale)


def unread_pins(reader: Reader, pins: Iterable[Pin]) -> list[Pin]:
    """Those whose lines the model hasn't been shown, or that have moved or changed."""
    unread = []
    for pin in pins:
        file = reader.try_open(pin.path)
        is_in_place = file and pin.find(file.lines) == pin.span
        if not file or not is_in_place or reader.ledger.unseen(file.path, pin.span, file.lines):
            unread.append(pin)
    return unread


def project_context(reader: Reader) -> str:
    """The orientation for a model that has been reading the project already."""
    return _render_orientation(reader, SourceFile("", []), file_map="", survey="")


def _render_orientation(reader: Reader, guide: SourceFile, file_map: str, survey: str) -> str:
    guide_text = "\n".join(guide.lines)
    return reader.project.templates.render(
        "prompts/orientation.md",
        context=reader.project.config.context,
        guide=guide.path,
        guide_text=guide_text[:GUIDE_BUDGET].strip(),
        guide_cut=len(guide_text) > GUIDE_BUDGET,
        map=file_map,
        survey=survey,
    )


def _span_today(reader: Reader, pin: Pin) -> Span | None:
    file = reader.try_open(pin.path)
    if not file:
        return None
    return pin.find(file.lines)


def _guide(reader: Reader) -> SourceFile:
    """The project's guide for agents, in any letter case; or an empty one with no name."""
    present = {entry.name.lower(): entry.name for entry in reader.project.root.iterdir()}
    for name in _GUIDES:
        if name not in present:
            continue
        guide = reader.try_open(present[name])
        if guide:
            return guide
    return SourceFile("", [])
