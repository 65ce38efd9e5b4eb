"""The tasks planner: the steps of the work, each with a way to verify it."""

from pydantic import Field

from sdd.agents.citing import citation_problems
from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.role import Submission
from sdd.planning.planner import Plan, Planner, planner_spec
from sdd.wording import counted


class Task(Report):
    do: str
    verify: str = Field(min_length=1)


class TaskGroup(Report):
    title: str
    tasks: list[Task] = Field(min_length=1)


class Tasks(Plan):
    groups: list[TaskGroup] = Field(min_length=1)


class TasksPlanner(Planner[Tasks]):
    kind = "tasks"
    template = "documents/tasks.md"
    spec = planner_spec(kind, Tasks)

    def problems(self, reader: Reader, report: Tasks) -> list[str]:
        return citation_problems(reader, areas=[], report=report)

    def render(self, reader: Reader, submission: Submission[Tasks]) -> dict[str, str]:
        text = reader.project.templates.render(
            self.template,
            **dict(submission.report),
            areas=[],
            unverified=list(submission.problems),
        )
        return {self.change(reader).path(self.kind): text}

    def summary(self, report: Tasks) -> str:
        count = sum(len(group.tasks) for group in report.groups)
        return f"Wrote {counted(count, 'task')}."
