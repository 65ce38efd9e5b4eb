"""The open changes that only record what exists, and what each will do for the main specs."""

from contextlib import suppress
from typing import NamedTuple

from sdd.documents.deltas import Edit
from sdd.documents.records_only import KEY
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES, Project
from sdd.project.schemas import RECORD
from sdd.specs.delta_files import deltas


class OpenRecord(NamedTuple):
    change: Change
    capability: str
    edits: list[Edit]

    def settles(self, requirement: str) -> bool:
        """Whether its archive pins or removes that requirement. A rename alone does neither."""
        names = {requirement, *(edit.to for edit in self.edits if edit.name == requirement)}
        return any(edit.name in names and edit.kind != "renamed" for edit in self.edits)


def open_records(project: Project) -> dict[str, OpenRecord]:
    """By capability. Only the tickets of changes that `sdd specify` wrote are read."""
    records: dict[str, OpenRecord] = {}
    for name in project.changes():
        with suppress(SddError):  # That change's own review reports it.
            if KEY not in (project.read(f"{CHANGES}/{name}/{RECORD}") or ""):
                continue
            change = Change(project, name)
            for _, capability, delta in deltas(change) if change.is_record else ():
                records.setdefault(capability, OpenRecord(change, capability, list(delta.edits)))
    return records
