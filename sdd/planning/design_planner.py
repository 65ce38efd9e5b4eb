"""The design planner: how the work is to be done, and where."""

from pydantic import Field

from sdd.agents.citing import citation_problems, cite, pins_of, unmarked
from sdd.agents.reader import Reader
from sdd.agents.reports import Area, Report, Texts
from sdd.agents.role import Submission
from sdd.planning.planner import Plan, Planner, planner_spec


class Decision(Report):
    title: str
    choice: str
    alternatives: Texts = Field(min_length=1)


class Design(Plan):
    context: str
    decisions: list[Decision] = []
    areas: list[Area] = Field(min_length=1)
    testing: Texts = Field(min_length=1)
    migration: str = ""


class DesignPlanner(Planner[Design]):
    kind = "design"
    template = "documents/design.md"
    spec = planner_spec(kind, Design)

    def problems(self, reader: Reader, report: Design) -> list[str]:
        return citation_problems(reader, report.areas, report)

    def render(self, reader: Reader, submission: Submission[Design]) -> dict[str, str]:
        areas = cite(reader, submission.report.areas)
        text = reader.project.templates.render(
            self.template,
            **dict(submission.report, areas=areas),
            unverified=unmarked(submission.problems, areas),
        )
        pins = pins_of(reader.project, areas)
        return {self.change(reader).path(self.kind): f"{text}\n{pins.comment()}\n"}

    def summary(self, report: Design) -> str:
        return "Wrote the design."
