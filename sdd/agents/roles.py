"""A role is data: a prompt, a report, and the tool that takes the report."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sdd.agents.reports import Challenge, Exploration, Report, Tickets
from sdd.project.project import Project

R = TypeVar("R", bound=Report)


@dataclass(frozen=True)
class Role(Generic[R]):
    """Its prompt is `prompts/<name>.md`. `rules` and `model` are keys in the configuration."""

    name: str
    tool: str
    report: type[R]
    rules: tuple[str, ...] = ()
    model: str = ""

    def prompt(self, project: Project) -> str:
        """The role's instructions, with the project's rules for the document that it writes."""
        rules = [rule for key in self.rules for rule in project.config.rules.get(key, [])]
        return project.templates.render(
            "prompts/role.md", role=self.name, rules=rules, language=project.config.sdd.language
        )


EXPLORER = Role("explorer", "submit_exploration", Exploration, ("explore", "exploration"))
PROPOSER = Role("proposer", "submit_tickets", Tickets, ("proposal",))
CHALLENGER = Role("challenger", "submit_challenge", Challenge)
