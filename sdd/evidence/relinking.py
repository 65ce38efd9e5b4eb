"""Pointing the links that are gone at their successors, in the specs and in the locks."""

from collections.abc import Sequence
from dataclasses import replace

from sdd.backlog.drift import CurrentCode
from sdd.documents.link_edits import moving_links
from sdd.documents.specs import read_spec, rewritten
from sdd.evidence.following import Follower, Successor
from sdd.evidence.locks import SpecLock
from sdd.evidence.pinned_past import PinnedPast
from sdd.evidence.standing import LinkEvidence, LinkStanding
from sdd.project.project import Project


def follow_gone_links(current: CurrentCode, evidence: LinkEvidence) -> list[str]:
    gone = [standing for standing in evidence.standings if standing.state == "gone"]
    follower = Follower(current, evidence.code, PinnedPast(evidence.code.view))
    fixed = []
    for spec_path in dict.fromkeys(standing.path for standing in gone):
        if read_spec(current.project.read(spec_path) or "").document.fault():
            continue
        moves = []
        for standing in gone:
            if standing.path == spec_path and (successor := follower.successor(standing)):
                moves.append((standing, successor))
                where = f"{spec_path}:{standing.line}"
                fixed.append(f"{where}: {standing.link} is now {successor.link}.")
        if moves:
            _move_links(current.project, evidence, moves)
    return fixed


def _move_links(
    project: Project, evidence: LinkEvidence, moves: Sequence[tuple[LinkStanding, Successor]]
) -> None:
    """Rewrite the links of one spec, and carry their pins along."""
    spec_path = moves[0][0].path
    spec = read_spec(project.read(spec_path) or "")
    edited = {requirement.line: requirement for requirement in spec.requirements}
    for standing, successor in moves:
        requirement = edited[standing.requirement.line]
        step = {standing.link: successor.link}
        parts = tuple((title, moving_links(text, step)) for title, text in requirement.parts)
        edited[requirement.line] = replace(requirement, parts=parts)

    lock = SpecLock(project, spec_path, list(edited.values()))
    found = evidence.code.fingerprints(successor.link for _, successor in moves)
    for standing, (link, is_same) in moves:
        pin, code = standing.pin, found[link]
        lock.set_pins(standing.requirement, standing.link, [])  # No other link may inherit them.
        if not pin or not code or lock.pins_of(standing.requirement, link):
            continue
        if is_same and code.hash != pin.hash:  # Its new name is part of it.
            pin = pin._replace(hash=code.hash, was="")
        else:
            pin = pin._replace(was=pin.was or pin.link)
        lock.set_pins(standing.requirement, link, [pin._replace(link=str(link))])
    lock.save()
    project.write(spec_path, rewritten(spec, edited, []))
