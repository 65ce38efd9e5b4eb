"""The three planning roles and their reports. The prompts say what each field is for."""

# ruff: noqa: RUF012  (pydantic copies defaults)
from typing import Annotated, Any, Literal

from pydantic import Field

from sdd.agents.reports import LOWER, Area, Report, Texts
from sdd.agents.roles import Role

_Operation = Literal["added", "modified", "removed", "renamed"]


class Scenario(Report):
    title: str
    given: Texts = []
    when: Texts = Field(min_length=1)
    then: Texts = Field(min_length=1)


class Rule(Report):
    """One operation on one requirement."""

    operation: Annotated[_Operation, LOWER]
    name: str
    new_name: str = ""
    statement: str = ""
    scenarios: list[Scenario] = []
    reason: str = ""


class Capability(Report):
    name: str
    purpose: str = ""
    requirements: list[Rule] = Field(min_length=1)
    retire: bool = False


class Plan(Report):
    risks: Texts = []
    change: str = ""


class Specs(Plan):
    capabilities: list[Capability] = []
    skip_specs: bool = False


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


class Task(Report):
    do: str
    verify: str = Field(min_length=1)


class Group(Report):
    title: str
    tasks: list[Task] = Field(min_length=1)


class Tasks(Plan):
    groups: list[Group] = Field(min_length=1)


PLANNERS: dict[str, Role[Any]] = {
    kind: Role(f"{kind}-planner", f"submit_{kind}", report, (kind,), "planner")
    for kind, report in (("specs", Specs), ("design", Design), ("tasks", Tasks))
}
