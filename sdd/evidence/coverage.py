"""`sdd list --specs`: how much of each spec is tied to the code, and how much has drifted."""

import os
from typing import Any

from sdd.backlog import manage
from sdd.backlog.drift import CurrentCode
from sdd.evidence.governing import Governing, linked_requirements
from sdd.project.project import Project


def list_specs(*, directory: str | os.PathLike[str] = ".") -> dict[str, Any]:
    """The main specs, each with its counts of requirements. A count that isn't known is None."""
    listing = manage.list_specs(directory=directory)
    project = Project.find_plans(directory)
    linked = list(linked_requirements(project))
    drifted = _count_drifted(project, linked) if linked else {}
    for spec in listing["specs"]:
        own = [each for each in linked if each.path == spec["path"]]
        tested = [each for each in own if any(link.kind == "tests" for link in each.links)]
        counts = {
            "linked": len(own),
            "tested": len(tested),
            "drifted": drifted.get(spec["path"]) if own else 0,
        }
        spec.update(dict.fromkeys(counts) if spec["requirements"] is None else counts)
    return listing


def _count_drifted(project: Project, linked: list[Governing]) -> dict[str, int]:
    """By the spec's path, for those whose code and lock can be read."""
    from sdd.evidence.locks import lock_path  # Specs without links need none of these.
    from sdd.evidence.standing import DRIFTED, read_evidence

    view = CurrentCode(project).view
    if not view:
        return {}
    evidence = read_evidence(project, view, linked)
    unsound = {fault.path for fault in evidence.faults}
    lines: dict[str, set[int]] = {each.path: set() for each in linked}
    for standing in evidence.standings:
        if standing.state in DRIFTED:
            lines[standing.path].add(standing.requirement.line)
    return {path: len(own) for path, own in lines.items() if lock_path(path) not in unsound}
