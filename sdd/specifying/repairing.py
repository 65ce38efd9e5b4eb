"""The links of a spec that exists: where each stands, and which of them a record keeps."""

from collections.abc import Collection

from sdd.agents.reader import Reader
from sdd.documents.links import Link
from sdd.documents.specs import Requirement
from sdd.evidence.governing import linked_requirements
from sdd.evidence.standing import LinkStanding, read_evidence
from sdd.planning.capabilities import RequirementChange
from sdd.planning.linking import ChosenLinks, Linker
from sdd.project.project import Project


def doubtful_links(project: Project, capability: str) -> list[LinkStanding]:
    """All of its links that aren't confirmed. If its lock can't be used, that is raised."""
    linked = list(linked_requirements(project))
    own = [each for each in linked if each.capability == capability]
    if not own:
        return []
    evidence = read_evidence(project, project.codebase, linked)
    standings = [each for each in evidence.standings if each.capability == capability]
    if not standings:
        raise evidence.faults[0]
    return [standing for standing in standings if standing.state != "confirmed"]


class RepairingLinker(Linker):
    """The archive will pin every link, so one may go unread only if its pin holds already."""

    def __init__(self, reader: Reader, doubtful: list[LinkStanding]) -> None:
        super().__init__(reader)
        self._states = {(each.requirement.name, each.link): each.state for each in doubtful}

    def choose(
        self, change: RequirementChange, existing: Requirement | None, in_spec: Collection[Link]
    ) -> ChosenLinks:
        """A link that has drifted gives way to those of its kind that the model names."""
        given = self.given(change)
        named_kinds = {link.kind for link in given}
        states = {}
        if existing:
            states = {link: self._states.get((existing.name, link)) for link in existing.links}
        kept = []
        for link, state in states.items():
            is_replaced = state == "changed" and link.kind in named_kinds and link not in given
            if state != "gone" and not is_replaced:
                kept.append(link)
        confirmed = []
        if not change.statement and not change.scenarios:
            confirmed = [link for link, state in states.items() if not state]
        chosen = self.checked(kept, given, trusted=confirmed)
        if not any(link.kind == "code" for link in [*kept, *given]):
            chosen.problems.append(f'"{change.name}" needs `code`: the definitions that do it.')
        return chosen
