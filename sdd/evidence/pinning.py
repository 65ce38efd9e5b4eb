"""Pinning requirements to their code as it is now, for `confirm` and the archive."""

from collections.abc import Sequence

from sdd import git
from sdd.documents.links import Link
from sdd.documents.specs import Requirement
from sdd.evidence.locks import SpecLock
from sdd.evidence.versions import CodeVersion
from sdd.project.project import Project


def pin_requirements(
    project: Project, lock: SpecLock, requirements: Sequence[Requirement]
) -> tuple[list[str], list[tuple[Requirement, Link]]]:
    """Pin in memory. Returns the names of those whose pins changed, and the links that are gone."""
    links = [link for requirement in requirements for link in requirement.links]
    if not links:
        return [], []
    found = CodeVersion(project.codebase).fingerprints(links)
    commit = git.commit_id(project.root) if project.top else ""
    pinned = []
    gone = []
    for requirement in requirements:
        for link in requirement.links:
            code = found[link]
            if not code:
                gone.append((requirement, link))
            elif lock.pin(requirement, link, code, commit):
                pinned.append(requirement.name)
    return list(dict.fromkeys(pinned)), gone
