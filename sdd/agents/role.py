"""A role is one job for a model: it is briefed, it reads, and it hands in one report.

The command line and the MCP server drive the same roles, so a rule is written once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from sdd.agents.reader import Reader, withholds_nothing
from sdd.agents.reports import Report
from sdd.project.project import Project

R = TypeVar("R", bound=Report)
Result_co = TypeVar("Result_co", covariant=True)

READ_TOOLS = ("survey", "search", "read", "references", "list", "history")


@dataclass(frozen=True)
class RoleSpec(Generic[R]):
    """What is known of a role before it has a job. Its prompt is `prompts/<name>.md`."""

    name: str
    submit_tool: str
    report: type[R]
    model_key: str  # Its key under `sdd.models` in the configuration.
    rules: tuple[str, ...] = ()  # The keys under `rules` in the configuration that bind it.
    tools: tuple[str, ...] = READ_TOOLS
    withheld: Callable[[str], bool] = withholds_nothing  # Whether a path is kept from it.
    may_experiment: bool = False  # Whether it gets `run`, when experiments are on.
    makes_edits: bool = False  # Whether its report is a list of edits, made all or none.

    def prompt(self, project: Project) -> str:
        """The role's instructions, with the project's rules for the document that it writes."""
        rules = []
        for key in self.rules:
            rules += project.config.rules.get(key, [])
        language = project.config.sdd.language
        return project.templates.render(
            "prompts/role.md", role=self.name, rules=rules, language=language
        )


class Advice(str):
    """A problem that may be none. A report goes back for it once, and is never held by it."""


@dataclass(frozen=True)
class Submission(Generic[R]):
    """A report, and the problems that its repairs didn't mend."""

    report: R
    problems: tuple[str, ...] = ()


class Role(Protocol[R, Result_co]):
    """One job. Each method is given the reader, since MCP reads the project afresh at each call."""

    @property
    def spec(self) -> RoleSpec[R]: ...

    def brief(self, reader: Reader) -> str:
        """The first message to the model."""

    def problems(self, reader: Reader, report: R) -> list[str]:
        """What the model must mend before the report is accepted."""

    def finish(self, reader: Reader, submission: Submission[R]) -> Result_co:
        """Act on the last report, which may still have problems."""
