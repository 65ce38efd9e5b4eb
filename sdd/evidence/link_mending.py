"""What `sdd check --fix` does for links: it follows code that moved, and prunes the locks."""

from collections.abc import Collection
from contextlib import suppress

from sdd.backlog.drift import CurrentCode
from sdd.documents.evidence_lock import LOCK_NAME
from sdd.documents.specs import read_spec
from sdd.errors import SddError
from sdd.evidence.governing import linked_requirements
from sdd.evidence.locks import SpecLock, lock_path
from sdd.evidence.standing import read_link_evidence
from sdd.project.project import SPECS, Project


def mend_links(current: CurrentCode, only: Collection[str]) -> list[str]:
    """In the specs at these paths, or else in all. Says what was done.

    Nothing is confirmed here: code that changed keeps its old hash.
    """
    project = current.project
    fixed = []
    linked = [each for each in linked_requirements(project) if not only or each.path in only]
    if linked and current.view:
        from sdd.evidence.relinking import follow_gone_links  # It loads the outlines.

        fixed += follow_gone_links(current, read_link_evidence(project, current.view, linked))
    spec_paths = {lock_path(path): path for path in project.specs().values()}
    for path in list(map(lock_path, only)) or project.files_under(SPECS):
        if path.endswith(f"/{LOCK_NAME}"):
            with suppress(SddError):  # The review reports a file that can't be read.
                fixed += _prune(project, spec_paths.get(path, path.replace(LOCK_NAME, "spec.md")))
    return fixed


def _prune(project: Project, spec_path: str) -> list[str]:
    spec = read_spec(project.read(spec_path) or "")
    if spec.document.fault():  # It may hide requirements whose pins are still wanted.
        return []
    lock = SpecLock(project, spec_path, spec.requirements)
    if not lock.save():
        return []
    if lock.fault:
        return [f"{lock.path}: wrote it again from the lines that could be read."]
    return [f"{lock.path}: brought it into line with the spec's requirements and links."]
