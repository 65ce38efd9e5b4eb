"""How a model says what happens to requirements, and the flaws that it is sent back to mend."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from sdd.agents.reports import ANY_CASE, Report, Texts
from sdd.documents.binding import ENGLISH_VERB
from sdd.documents.links import Link, links_in, read_entries
from sdd.documents.markdown import Document
from sdd.documents.specs import Requirement, clean_name, is_placeholder, read_spec

MIN_PURPOSE = 50  # OpenSpec's strict validation fails a shorter one.


class Scenario(Report):
    title: str
    given: Texts = []
    when: Texts = Field(min_length=1)
    then: Texts = Field(min_length=1)


class RequirementChange(Report):
    operation: Annotated[Literal["added", "modified", "removed", "renamed"], ANY_CASE]
    name: str
    new_name: str = ""
    statement: str = ""
    scenarios: list[Scenario] = []
    reason: str = ""
    code: Texts = []
    tests: Texts = []
    unlink: Texts = []  # Only the specifier may take a link out.

    @property
    def renames(self) -> bool:
        return self.new_name not in ("", self.name)

    @property
    def restates(self) -> bool:
        return bool(self.statement or self.scenarios or self.links or self.unlink)

    @property
    def links(self) -> list[Link]:
        """A model may also copy link lines into the statement."""
        links = [Link.parse("code", text.strip("`")) for text in self.code]
        links += [Link.parse("tests", text.strip("`")) for text in self.tests]
        return [*links, *links_in(read_entries(self.statement))]


class Capability(Report):
    name: str
    purpose: str = ""
    requirements: list[RequirementChange] = Field(min_length=1)
    retire: bool = False


def capability_flaws(capability: Capability, main_spec: str) -> Iterator[str]:
    """`main_spec` is the capability's text today, and empty for a new one."""
    if not main_spec:
        yield from purpose_flaws(capability.purpose)

    repeated = _repeated_name(capability)
    if repeated:
        yield f'"{repeated}" is in two entries. Say all that happens to it in one.'

    existing = read_spec(main_spec).by_name
    for change in capability.requirements:
        yield from _requirement_flaws(change, existing.get(clean_name(change.name)))


def purpose_flaws(purpose: str) -> Iterator[str]:
    """For a capability that has no spec yet."""
    purpose = " ".join(purpose.split())
    if len(purpose) < MIN_PURPOSE or is_placeholder(purpose):
        yield f"it is new, so it needs a real purpose: plain prose, at least {MIN_PURPOSE} letters."


def _repeated_name(capability: Capability) -> str:
    entries_by_name: Counter[str] = Counter()
    for change in capability.requirements:
        entries_by_name[change.name] += 1
        if change.renames:
            entries_by_name[change.new_name] += 1
    for name, entries in entries_by_name.items():
        if entries > 1:
            return name
    return ""


def _requirement_flaws(change: RequirementChange, existing: Requirement | None) -> Iterator[str]:
    name = f'"{change.name}"'
    is_added = change.operation == "added"
    sentences = "\n".join(Document(change.statement).unfenced)  # OpenSpec skips code blocks.
    if (is_added or change.statement) and not ENGLISH_VERB.search(sentences):
        yield f"the statement of {name} needs SHALL or MUST, in English capitals, outside any code."
    if change.operation == "removed" and not existing:
        yield f"there is no {name} to remove."

    restates_untested = change.statement and existing and not existing.has_scenarios
    if (is_added or restates_untested) and not change.scenarios:
        yield f"{name} needs at least one scenario."
    titles = {scenario.title.casefold() for scenario in change.scenarios}
    if len(titles) < len(change.scenarios):
        yield f"{name} has two scenarios with one title."

    if change.operation == "modified" and not (change.restates or change.new_name):
        yield f"{name} is modified, but has no new statement or scenario, and no link."
    if change.operation == "renamed" and not change.renames:
        yield f"{name} is renamed, but has no new_name."
