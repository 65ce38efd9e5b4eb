"""The requirements whose code some work changes, as a report or a reviewer is told of them."""

from collections.abc import Collection
from dataclasses import dataclass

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
    for capability, path, requirement, differing in requirements_changed(project, commit):
        links = []
        for link in differing:
            is_touched = link.path in paths or link.path.startswith(folders)
            if is_touched and (requirement.name, str(link)) not in besides:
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
