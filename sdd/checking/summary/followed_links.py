"""Links that only follow their code, as `sdd check --fix` moves them. They edit no requirement."""

from dataclasses import dataclass, replace

from sdd.checking.summary.fork import Fork
from sdd.checking.summary.requirement_diffs import RequirementDiff, SpecDiff
from sdd.documents.link_edits import moving_links
from sdd.documents.links import Link, links_in, read_entries
from sdd.documents.prose_diff import prose_diff
from sdd.evidence.affected import moved_links
from sdd.project.project import Project


@dataclass(frozen=True)
class FollowedLink:
    was: str
    now: str
    is_same: bool  # Whether the code differs only in its name and place.


def without_followed_links(
    project: Project, fork: Fork, specs: list[SpecDiff]
) -> tuple[list[SpecDiff], list[FollowedLink]]:
    """The direct edits that are more than that, and the links that the others move."""
    gained = [link for spec in specs for each in spec.requirements for link in _gained(each)]
    moves = moved_links(project, fork.commit, fork.paths, gained)
    followed = []
    remaining = []
    for spec in specs:
        edits = []
        for edit in spec.requirements:
            steps = {moves[link].was: link for link in _gained(edit) if link in moves}
            if not steps or prose_diff(moving_links(edit.before or "", steps), edit.after or ""):
                edits.append(edit)
                continue
            for was, now in steps.items():
                followed.append(FollowedLink(str(was), str(now), moves[now].is_same))
        if edits or spec.other_text:
            remaining.append(replace(spec, requirements=edits))
    return remaining, list(dict.fromkeys(followed))


def _gained(edit: RequirementDiff) -> list[Link]:
    if edit.operation != "modified":
        return []
    before = links_in(read_entries(edit.before or ""))
    return [link for link in links_in(read_entries(edit.after or "")) if link not in before]
