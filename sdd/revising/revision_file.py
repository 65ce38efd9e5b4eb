"""Where a change's kept revision is. Offline commands move it, so this loads no report."""

from pathlib import Path

from sdd import disk
from sdd.backlog.claims import ref_key
from sdd.project.project import Project


def forget_revision(project: Project, name: str) -> None:
    revision_path(project, name).unlink(missing_ok=True)


def reassign_revision(project: Project, name: str, new_name: str) -> None:
    """With no new name it is forgotten, so that a later change of that name doesn't inherit it."""
    path = revision_path(project, name)
    if new_name and path.exists():
        path.replace(revision_path(project, new_name))
    else:
        forget_revision(project, name)


def revision_path(project: Project, name: str) -> Path:
    return disk.state_folder(project.root) / "revisions" / f"{ref_key(project, name)}.json"
