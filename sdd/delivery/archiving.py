"""Archiving a delivered change, and finding out beforehand that it can be done."""

from sdd.delivery.job import DeliveryJob, Rejected
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import ARCHIVE_TRAILER, ScratchWorktree
from sdd.delivery.spec_links.link_pinning import settle_links
from sdd.delivery.spec_links.link_work import LinkWork
from sdd.delivery.terms import same_terms
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import SPECS, Project
from sdd.specs.transaction import archive_change


def require_archivable(job: DeliveryJob) -> None:
    """Refuse deltas that can't be merged. If the work itself is to blame, the agent may mend it."""
    change = job.worktree.change()
    if not change.document("proposal"):
        return
    try:
        rehearse_archive(job.base, change.project, job.name)
    except SddError:
        if not _has_edited_specs(job, change):
            raise


def rehearse_archive(base: Base, project: Project, name: str) -> None:
    try:
        archive_change(project, name, dry_run=True, allow_incomplete=True)
    except SddError as error:
        error.fix += _where_to_mend(base)
        raise


def commit_archive(
    job: DeliveryJob, scratch: ScratchWorktree, links: LinkWork, closes: str = ""
) -> str:
    """Whether open tasks may stay was decided before, so the archive isn't asked again."""
    change = scratch.change()
    locks = settle_links(change.project, links, job.base.now.commit)
    try:
        archive = archive_change(change.project, job.name, allow_incomplete=True)
    except SddError as error:
        if _has_edited_specs(job, change):
            message = f"With the work's edits to the specs, the change can't be archived: {error}"
            raise Rejected("work-rejected", message, "") from None
        error.fix += _where_to_mend(job.base)
        raise
    for path in (archive.folder, *archive.files, *locks):
        if change.project.path(path).exists():
            scratch.add_even_if_ignored(path)
    return scratch.commit(f"Archive {job.name}\n\n{closes}{ARCHIVE_TRAILER}: {job.name}")


def _where_to_mend(base: Base) -> str:
    """Not in the worktree, since the work may not edit its own terms."""
    if base.clone.remote:
        return f" For a delivery, pull {base.branch}, do that there, commit it and push it."
    return f" For a delivery, do that on {base.branch}, and commit it."


def _has_edited_specs(job: DeliveryJob, change: Change) -> bool:
    """Whether the work altered the change's delta specs or any main spec."""
    if not same_terms(change, Change(job.base.now, job.name)):
        return True
    project = change.project
    return bool(job.clone.changed(project, job.base.now.commit, project.prefix + SPECS))
