"""Archiving a change, all or nothing: the specs are written, and then one rename ends it.

A journal holds the plan meanwhile, so that the next run can undo an archive that was cut off.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sdd import disk
from sdd.errors import SddError
from sdd.project.project import ARCHIVE, CHANGES, Project
from sdd.specs.archive_journal import read_journal, write_journal
from sdd.specs.archive_plan import ArchivePlan, plan_archive

LOCK_SECONDS = 60


def archive_change(
    project: Project,
    name: str,
    *,
    dry_run: bool = False,
    allow_incomplete: bool = False,
    accept: Collection[str] | None = None,
) -> ArchivePlan:
    """Merge the deltas and move the folder, or raise and leave every file as it was."""
    if dry_run:
        return plan_archive(project, name, allow_incomplete=allow_incomplete, accept=accept)
    with archive_lock(project) as finished:
        if finished and finished.name == name and name not in project.changes():
            return finished
        plan = plan_archive(project, name, allow_incomplete=allow_incomplete, accept=accept)
        _carry_out(project, plan, _journal_path(project))
        return plan


@contextmanager
def archive_lock(project: Project) -> Iterator[ArchivePlan | None]:
    """Keep archives out. One that was cut off is first undone, or given if it had got through."""
    journal = _journal_path(project)
    try:
        with FileLock(journal.with_suffix(".lock"), timeout=LOCK_SECONDS):
            yield _recover(project, journal)
    except Timeout:
        message = "Another archive is still running in this project."
        raise SddError("archive-busy", message, "Run this again when it has ended.") from None


def _journal_path(project: Project) -> Path:
    return disk.state_folder(project.root) / "archive.json"


def _carry_out(project: Project, plan: ArchivePlan, journal: Path) -> None:
    write_journal(journal, plan)
    try:
        for path, texts in plan.files.items():
            _write_or_delete(project, path, texts.new)
        project.path(ARCHIVE).mkdir(exist_ok=True)
        disk.rename(project.path(f"{CHANGES}/{plan.name}"), project.path(plan.folder))
    finally:
        with suppress(OSError):  # The journal then stays, and the next run recovers.
            _recover(project, journal)


def _recover(project: Project, journal: Path) -> ArchivePlan | None:
    """Undo an archive that stopped before its rename, or return one that got past it."""
    if not journal.exists():
        return None
    plan = read_journal(journal)
    if project.path(plan.folder).is_dir():
        journal.unlink()
        return plan
    if plan.name in project.changes():
        _restore_specs(project, plan)
    journal.unlink()
    return None


def _restore_specs(project: Project, plan: ArchivePlan) -> None:
    for path, texts in plan.files.items():
        file = project.path(path)
        for half_written in file.parent.glob(f".{file.name}.*.tmp"):
            half_written.unlink()
        current = project.read(path)
        was_written = current == texts.new
        never_created = current is None and texts.old is None  # Its folder may have been.
        # Anything else is as it was, or is someone's later edit.
        if was_written or never_created:
            _write_or_delete(project, path, texts.old)


def _write_or_delete(project: Project, path: str, text: str | None) -> None:
    if text is not None:
        project.write(path, text)
        return
    project.path(path).unlink(missing_ok=True)
    with suppress(OSError):  # The folder stays if it holds anything else.
        project.path(path).parent.rmdir()
