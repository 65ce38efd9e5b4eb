"""The `survey` tool: the files that a topic touches, best first, and the likeliest code."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic import Field

from sdd.agents.reader import NEAR_LINES, Reader, SourceFile, excerpt_size
from sdd.agents.reports import Report
from sdd.agents.tools.hits import open_outlined
from sdd.agents.tools.limits import MAX_OUTPUT
from sdd.agents.tools.outlines import short_name
from sdd.agents.tools.ranges import fit_to_thoughts, show_thoughts
from sdd.agents.tools.traced import describe_frames
from sdd.codebase.line_ranking import Spot
from sdd.codebase.ranking import Hit, Ranking, rank, unindexed_notice
from sdd.codebase.syntax.definition import FUNCTIONS
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.topic import MAX_CHARACTERS
from sdd.documents.span import Span, join_spans
from sdd.project.related import Related, related

FILES = 8
TESTS = 3
DOCS = 2
ROOM_FOR_EXCERPTS = 3000
MAX_UNSHOWN = 3  # How many more places are named in a file.
MAX_LINES_NAMED_WHOLE = 100  # In a longer definition, only the likely lines are named.

_LEAST_ROOM = 800  # With less than this left, only unlikely scraps would fit.
_TELLING_REASONS = ("in the traceback", "named in the topic", "defines ")


class SurveyArguments(Report):
    topic: str = Field(max_length=MAX_CHARACTERS)


class TopicSurvey(NamedTuple):
    ranking: Ranking
    relatives: Related


def survey_topic(reader: Reader, topic: str) -> str:
    return describe_survey(reader, take_survey(reader, topic))


def take_survey(reader: Reader, topic: str, material: str = "") -> TopicSurvey:
    project = reader.project
    ranking = rank(project.codebase, topic, FILES, reader.progress, material)
    return TopicSurvey(ranking, related(project, topic, [hit.path for hit in ranking.files]))


def describe_survey(reader: Reader, survey: TopicSurvey) -> str:
    ranking, relatives = survey
    shown_before = len(reader.excerpts)
    text = reader.project.templates.render(
        "prompts/survey.md",
        **_describe_files(reader, ranking),
        tests=_visible(reader, ranking.tests)[:TESTS],
        docs=_visible(reader, ranking.docs)[:DOCS],
        specs=relatives.specs,
        changes=[change for change in relatives.changes if not reader.withheld(change.path)],
    )
    excerpted = [lines[0].path for lines in reader.excerpts[shown_before:] if lines]
    frames = describe_frames(reader, ranking.places, excerpted)
    return frames + text + unindexed_notice(ranking.unindexed)  # No override can drop these.


def _visible(reader: Reader, hits: Iterable[Hit]) -> list[Hit]:
    return [hit for hit in hits if not reader.withheld(hit.path)]


def _describe_files(reader: Reader, ranking: Ranking) -> dict[str, object]:
    """The template's `files`, each with its excerpt, and by path what is worth saying of each."""
    hits = _visible(reader, ranking.files)
    outlined = {hit.path: file for hit in hits if (file := open_outlined(reader, hit.path))}
    shown = _spans_that_fit(outlined, ranking.spots)
    files = []
    reasons = {}
    unshown = {}
    for hit in hits:
        excerpt = ""
        unshown[hit.path] = [f"lines {span}" for span in hit.lines]
        if file := outlined.get(hit.path):
            spans = shown.get(hit.path, [])
            excerpt = show_thoughts(reader, file, spans, MAX_OUTPUT)
            chosen = [spot.span for spot in ranking.spots if spot.path == hit.path]
            unshown[hit.path] = _name_unshown(file, chosen or hit.lines, spans)
        reasons[hit.path] = [each for each in hit.reasons if each.startswith(_TELLING_REASONS)]
        files.append((hit, excerpt))
    return {"files": files, "reasons": reasons, "unshown": unshown}


def _spans_that_fit(
    files: Mapping[str, OutlinedFile], spots: Iterable[Spot]
) -> dict[str, list[Span]]:
    """By path: the likeliest spots that there is room to show whole."""
    shown: dict[str, list[Span]] = {}
    room = ROOM_FOR_EXCERPTS
    for path, span in spots:
        file = files.get(path)
        if not file or span.start > len(file.lines):
            continue
        source = SourceFile(path, file.lines)
        before = shown.get(path, [])
        after = [*before, fit_to_thoughts(file, span)]
        cost = excerpt_size(source, after) - excerpt_size(source, before)
        if cost <= room:
            shown[path] = after
            room -= cost
        elif room < _LEAST_ROOM:
            break
    return shown


def _name_unshown(file: OutlinedFile, spans: Iterable[Span], shown: list[Span]) -> list[str]:
    """The best of the spans that no excerpt has, each as `Loan.renew 10-24`."""
    excerpts = join_spans(shown, NEAR_LINES)
    labels = []
    for span in spans:
        holder = file.holding(span.start)
        # An excerpt that ends inside a function says where the rest is.
        start = holder.span.start if holder and holder.kind in FUNCTIONS else span.end
        is_told = any(each.start <= span.start and start <= each.end for each in excerpts)
        if not is_told:
            labels.append(_label(file, span))
    return list(dict.fromkeys(labels))[:MAX_UNSHOWN]


def _label(file: OutlinedFile, span: Span) -> str:
    holder = file.holding((span.start + span.end) // 2)
    if not holder:
        return f"lines {span}"
    while holder.parent and span.start <= holder.parent.line <= holder.parent.span.end <= span.end:
        holder = holder.parent
    if holder.length == 1:
        return f"lines {span}"
    if holder.length <= MAX_LINES_NAMED_WHOLE:
        span = holder.span
    return f"{short_name(holder)} {span}"
