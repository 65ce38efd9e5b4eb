"""The links of a spec that exists: where each stands, and which of them a record keeps."""

from collections.abc import Collection, Mapping

from sdd.agents.reader import Reader
from sdd.backlog.drift import CurrentCode
from sdd.documents.links import Link
from sdd.documents.specs import Requirement
from sdd.evidence.following import Follower
from sdd.evidence.governing import linked_requirements
from sdd.evidence.pinned_past import PinnedPast
from sdd.evidence.standing import LinkStanding, read_link_evidence
from sdd.evidence.versions import CodeVersion
from sdd.planning.capabilities import RequirementChange
from sdd.planning.linking import ChosenLinks, Linker
from sdd.project.project import Project


def doubtful_links(project: Project, capability: str) -> list[LinkStanding]:
    """All of its links that aren't confirmed. If its lock can't be used, that is raised."""
    linked = list(linked_requirements(project))
    own = [each for each in linked if each.capability == capability]
    if not own:
        return []
    evidence = read_link_evidence(project, project.codebase, linked)
    standings = [each for each in evidence.standings if each.capability == capability]
    if not standings:
        raise evidence.faults[0]
    return [standing for standing in standings if standing.state != "confirmed"]


def successors(project: Project, doubtful: list[LinkStanding]) -> dict[Link, Link]:
    """Where the code of the links that are gone is now, as `sdd check --fix` would find it."""
    code = CodeVersion(project.codebase)
    follower = Follower(CurrentCode(project), code, PinnedPast(code.view))
    gone = {standing.link: standing for standing in doubtful if standing.state == "gone"}
    moves = {}
    for link, standing in gone.items():
        if successor := follower.successor(standing):
            moves[link] = successor.link
    return moves


class RepairingLinker(Linker):
    """The archive will pin every link, so one may go unread only if its pin holds already."""

    def __init__(
        self, reader: Reader, doubtful: list[LinkStanding], moves: Mapping[Link, Link]
    ) -> None:
        super().__init__(reader)
        self._states = {(each.requirement.name, each.link): each.state for each in doubtful}
        self._moves = moves
        self.removals: list[str] = []  # A sentence for each link that is taken out.

    def choose(
        self, change: RequirementChange, existing: Requirement | None, in_spec: Collection[Link]
    ) -> ChosenLinks:
        """The model's links are added. One whose code exists goes only if `unlink` names it."""
        given = self.given(change)
        states = {}
        if existing:
            states = {link: self._states.get((existing.name, link)) for link in existing.links}
        unwanted = {str(Link.parse("code", text.strip("`"))) for text in change.unlink}
        kept = []
        for link, state in states.items():
            now = self._moves.get(link) if state == "gone" else link
            if not now:
                self._note_removal(change, link, "sdd can't find it")
            elif unwanted & {str(link), str(now)} and now not in given:
                self._note_removal(change, link, "the code exists, but the model took it out")
            else:
                kept.append(now)
        confirmed = []
        if not change.statement and not change.scenarios:
            confirmed = [link for link, state in states.items() if not state]
        chosen = self.checked(kept, given, trusted=confirmed)
        known = {str(each) for link in states for each in (link, self._moves.get(link, link))}
        for stray in sorted(unwanted - known):
            chosen.problems.append(f'"{change.name}" has no link {stray} to unlink.')
        if not any(link.kind == "code" for link in [*kept, *given]):
            chosen.problems.append(f'"{change.name}" needs `code`: the definitions that do it.')
        return chosen

    def _note_removal(self, change: RequirementChange, link: Link, reason: str) -> None:
        self.removals.append(f'"{change.name}" loses its link to {link}: {reason}.')
