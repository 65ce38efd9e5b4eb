"""The folder that git leaves behind for one ignored file, when it moves all the rest."""

import os
import posixpath
from typing import Protocol

from sdd.documents.drop_note import DROP_NOTE
from sdd.documents.schema import EXPLORATION
from sdd.errors import SddError
from sdd.project.names import may_be_archived_as
from sdd.project.schemas import RECORD, Schemas


class Files(Protocol):
    """As much of a Project as is needed here."""

    @property
    def schemas(self) -> Schemas: ...
    def read(self, path: str) -> str | None: ...
    def entries(self, folder: str) -> list[os.DirEntry[str]]: ...
    def files_under(self, folder: str) -> list[str]: ...


def drop_note_in(project: Files, folder: str) -> str:
    """The path of the note that marks a change as dropped, in any letter case; or nothing."""
    try:
        names = [entry.name for entry in project.entries(folder)]
    except SddError:  # It can't be read, so nothing shows that it is done.
        names = [DROP_NOTE]
    for name in names:
        if name.lower() == DROP_NOTE:
            return f"{folder}/{name}"
    return ""


def is_left_over(project: Files, folder: str, archived_folder: str) -> bool:
    """Whether a folder is what remains of the archived change, and no new work under its name."""
    if not may_be_archived_as(posixpath.basename(folder), posixpath.basename(archived_folder)):
        return False
    try:
        if project.read(f"{folder}/{RECORD}") is not None:
            return False
        kinds = _kinds_in(project, folder)
        # An exploration needn't be committed. It is a new one if the archive has its own.
        # So it is if that change was dropped, for then the name is free again.
        if kinds == {EXPLORATION.id} and not drop_note_in(project, archived_folder):
            return EXPLORATION.id not in _kinds_in(project, archived_folder)
    except SddError:  # It can't be read, and so may hold anything.
        return False
    return not kinds


def _kinds_in(project: Files, folder: str) -> set[str]:
    files = [path.removeprefix(f"{folder}/") for path in project.files_under(folder)]
    kinds = project.schemas.default.schema.kinds
    return {kind.id for kind in kinds if any(map(kind.matches, files))}
