"""`sdd list --specs`: how much of each spec is tied to the code, and how much has drifted."""

import os
from collections import defaultdict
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
    faults = _count_faults(project, linked) if linked else {}
    for spec in listing["specs"]:
        own = [each for each in linked if each.path == spec["path"]]
        tested = [each for each in own if any(link.kind == "tests" for link in each.links)]
        drifted, unresolved = faults.get(spec["path"], (None, None)) if own else (0, 0)
        counts = {
            "linked": len(own),
            "tested": len(tested),
            "drifted": drifted,
            "unresolved": unresolved,
        }
        spec.update(dict.fromkeys(counts) if spec["requirements"] is None else counts)
    return listing


def _count_faults(project: Project, linked: list[Governing]) -> dict[str, tuple[int, int]]:
    """The drifted and the unresolved, by the path of each spec whose code and lock can be read."""
    from sdd.evidence.locks import lock_path  # Specs without links need none of these.
    from sdd.evidence.standing import read_link_evidence

    view = CurrentCode(project).view
    if not view:
        return {}
    evidence = read_link_evidence(project, view, linked)
    unsound = {fault.path for fault in evidence.faults}
    drifted = defaultdict(set)
    unresolved = defaultdict(set)
    for standing in evidence.standings:
        if standing.has_drifted:
            drifted[standing.path].add(standing.requirement.line)
        elif standing.state == "gone":
            unresolved[standing.path].add(standing.requirement.line)
    paths = {each.path for each in linked if lock_path(each.path) not in unsound}
    return {path: (len(drifted[path]), len(unresolved[path])) for path in paths}
