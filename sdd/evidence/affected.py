"""The requirements whose code some work changes, as a report or a reviewer is told of them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sdd.backlog.drift import CurrentCode
from sdd.documents.links import Link
from sdd.evidence.governing import requirements_changed
from sdd.evidence.versions import CodeVersion
from sdd.project.project import Project


@dataclass(frozen=True)
class Affected:
    capability: str
    name: str
    path: str  # Of the spec.
    line: int
    last: int
    statement: str
    text: str  # With its scenarios. Neither has the link lines.
    changed: list[str]  # Links.
    gone: list[str]


class MovedLink(NamedTuple):
    was: Link
    is_same: bool  # Whether the code differs only in its name and place.


def moved_links(
    project: Project, commit: str, paths: Collection[str], links: Iterable[Link]
) -> dict[Link, MovedLink]:
    """Those of these links whose code the commit had under another name, or in another file."""
    wanted = {link for link in links if link.path in paths}
    if not wanted:
        return {}
    from sdd.evidence.following import Follower  # It loads the outlines.
    from sdd.evidence.pinned_past import PinnedPast

    view = project.codebase
    follower = Follower(CurrentCode(project), CodeVersion(view, commit), PinnedPast(view))
    now = CodeVersion(view)
    moves = {}
    for link in sorted(wanted):
        if found := follower.predecessor(link, now, paths):
            moves[link] = MovedLink(*found)
    return moves


def affected_requirements(
    project: Project,
    commit: str,
    paths: Collection[str],
    besides: Collection[tuple[str, str]] = (),
) -> list[Affected]:
    """`paths` differ from the commit. `besides` are links to pass over, each with its requirement.

    A commit has none of a submodule's files, so all links into one count if it has moved at all.
    """
    folders = tuple(f"{path}/" for path in paths)
    code = CodeVersion(project.codebase)
    affected = []
    changed = requirements_changed(project, commit)
    moves = moved_links(project, commit, paths, [link for each in changed for link in each.links])
    for capability, path, requirement, differing in changed:
        links = []
        for link in differing:
            is_touched = link.path in paths or link.path.startswith(folders)
            only_moved = link in moves and moves[link].is_same
            if is_touched and not only_moved and (requirement.name, str(link)) not in besides:
                links.append(link)
        if not links:
            continue
        said = requirement.without_links()
        affected.append(
            Affected(
                capability=capability,
                name=requirement.name,
                path=path,
                line=requirement.line,
                last=requirement.last,
                statement=" ".join(said.statement.split()),
                text=said.text,
                changed=[str(link) for link in links if code.excerpt(link)],
                gone=[str(link) for link in links if not code.excerpt(link)],
            )
        )
    return affected
