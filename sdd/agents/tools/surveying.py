"""The `survey` tool: the files that a topic touches, best first, with excerpts."""

from collections.abc import Iterable
from typing import NamedTuple

from pydantic import Field

from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.tools.hits import open_outlined
from sdd.agents.tools.ranges import show_thoughts
from sdd.agents.tools.traced import describe_frames
from sdd.codebase.ranking import Hit, Ranking, rank, unindexed_notice
from sdd.codebase.topic import MAX_CHARACTERS
from sdd.project.related import Related, related

FILES = 10
FILES_WITH_EXCERPTS = 6
ROOM_FOR_ALL_EXCERPTS = 12_000
ROOM_FOR_ONE_EXCERPT = 3000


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
    text = reader.project.templates.render(
        "prompts/survey.md",
        files=_with_excerpts(reader, _visible(reader, ranking.files)),
        tests=_visible(reader, ranking.tests),
        docs=_visible(reader, ranking.docs),
        specs=relatives.specs,
        changes=[change for change in relatives.changes if not reader.withheld(change.path)],
    )
    excerpted = [hit.path for hit in ranking.files[:FILES_WITH_EXCERPTS]]
    frames = describe_frames(reader, ranking.places, excerpted)
    return frames + text + unindexed_notice(ranking.unindexed)  # No override can drop these.


def _visible(reader: Reader, hits: Iterable[Hit]) -> list[Hit]:
    return [hit for hit in hits if not reader.withheld(hit.path)]


def _with_excerpts(reader: Reader, hits: list[Hit]) -> list[tuple[Hit, str]]:
    pairs = []
    room = ROOM_FOR_ALL_EXCERPTS
    for place, hit in enumerate(hits):
        excerpt = ""
        if place < FILES_WITH_EXCERPTS and (file := open_outlined(reader, hit.path)):
            excerpt = show_thoughts(reader, file, hit.lines, min(room, ROOM_FOR_ONE_EXCERPT))
        pairs.append((hit, excerpt))
        room -= len(excerpt)
    return pairs
