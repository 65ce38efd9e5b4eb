"""The pins that an archive writes: a finished change says that what it touched holds."""

from collections.abc import Mapping
from typing import NamedTuple

from sdd.documents.specs import read_spec
from sdd.errors import SddError
from sdd.evidence.locks import SpecLock, lock_path
from sdd.evidence.pinning import pin_requirements
from sdd.project.project import Project
from sdd.specs.editor import SpecEditor


class ArchivePins(NamedTuple):
    edits: Mapping[str, str | None]  # By path; None for a file to delete.
    notes: list[str]
    reconfirmed: int = 0  # The requirements that stay as they are, with new pins.


def plan_pins(
    project: Project, spec_path: str, editor: SpecEditor, text: str | None
) -> ArchivePins:
    """For a spec that is about to have this text. Nothing here stops the archive."""
    requirements = read_spec(text or "").requirements
    has_links = any(requirement.links for requirement in requirements)
    try:
        if not has_links and not project.path(lock_path(spec_path)).exists():
            return ArchivePins({}, [])
        project.read(lock_path(spec_path))  # The journal must be able to put it back.
        lock = SpecLock(project, spec_path, requirements)
        lock.follow_names(editor.new_names())
        touched = [each for each in requirements if each.name in editor.restated]
        pinned, gone = pin_requirements(project, lock, touched)
        edits = lock.edits()
    except SddError as error:
        return ArchivePins({}, [f"No link of {editor.capability} was pinned. {error} {error.fix}"])

    notes = []
    if lock.fault:
        notes.append(f"{lock.path} was written again from the lines that could be read.")
    for requirement, link in gone:
        notes.append(f'"{requirement.name}" links to {link}, which sdd can\'t find to pin.')
    as_they_were = [name for name in pinned if editor.is_untouched(name)]
    return ArchivePins(edits, notes, len(as_they_were))
