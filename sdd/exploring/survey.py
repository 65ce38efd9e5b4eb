"""The survey phase: the code, tests, docs, specs and changes that a topic touches."""

import os
from dataclasses import asdict, dataclass

from sdd.codebase.index import Progress
from sdd.codebase.ranking import Hit, rank
from sdd.codebase.topic import require_topic
from sdd.errors import UsageError
from sdd.project.project import Project
from sdd.project.related import Relative, related

MAX_LIMIT = 1000


@dataclass(frozen=True)
class SurveyResult:
    files: tuple[Hit, ...]
    tests: tuple[Hit, ...]
    docs: tuple[Hit, ...]
    specs: tuple[Relative, ...]
    changes: tuple[Relative, ...]
    unindexed: tuple[str, ...] = ()  # As in a `Ranking`.

    def to_json(self) -> dict[str, list[dict[str, object]]]:
        return {
            "files": list(map(_hit_json, self.files)),
            "tests": list(map(_hit_json, self.tests)),
            "docs": list(map(_hit_json, self.docs)),
            "specs": list(map(asdict, self.specs)),
            "changes": list(map(asdict, self.changes)),
        }


def survey(
    topic: str,
    *,
    directory: str | os.PathLike[str] = ".",
    limit: int = 10,
    progress: Progress | None = None,
) -> SurveyResult:
    """Rank what the topic touches. It calls no model and writes nothing in the project."""
    topic = require_topic(topic)
    if not 1 <= limit <= MAX_LIMIT:
        message = f"The limit must be from 1 to {MAX_LIMIT}, not {limit}."
        raise UsageError("usage", message, "Try --limit 20.")
    project = Project.find(directory)
    ranking = rank(project.codebase, topic, limit, progress)
    relatives = related(project, topic, [hit.path for hit in ranking.files])
    return SurveyResult(
        ranking.files,
        ranking.tests,
        ranking.docs,
        relatives.specs,
        relatives.changes,
        ranking.unindexed,
    )


def _hit_json(hit: Hit) -> dict[str, object]:
    return asdict(hit) | {"lines": [str(span) for span in hit.lines]}
