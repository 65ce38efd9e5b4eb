"""Which archived changes are done, and which dropped. A folder is opened only if asked about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sdd.documents.drop_note import NO_REASON, reason_in
from sdd.errors import SddError
from sdd.project.leftovers import Files, drop_note_in
from sdd.project.names import dates_of, is_archived_as, undated

ARCHIVE = "openspec/changes/archive"


class Drop(NamedTuple):
    folder: str
    note: str  # The path of the file that gives the reason.
    reason: str


def drop_in(project: Files, folder: str) -> Drop | None:
    """None if the archive's folder holds a change that is done. A damaged note still counts."""
    note = drop_note_in(project, folder)
    if not note:
        return None
    try:
        return Drop(folder, note, reason_in(project.read(note) or ""))
    except SddError:
        return Drop(folder, note, NO_REASON)


class ArchiveIndex(Mapping[str, str]):
    """Each done change's name, without its date, and its newest folder. None that was dropped."""

    def __init__(self, folders: Sequence[str], project: Files) -> None:
        self._project = project
        self._drops: dict[str, Drop | None] = {}
        self._folders: dict[str, list[str]] = defaultdict(list)
        for folder in folders:
            self._folders[undated(folder)].append(folder)

    def __getitem__(self, name: str) -> str:
        for folder in self._newest_first(name):
            if not self._drop(folder):
                return f"{ARCHIVE}/{folder}"
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._folders if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def newest(self, name: str) -> str:
        """The last folder with this name and any date, be it done or dropped; or nothing."""
        for folder in self._newest_first(undated(name)):
            return f"{ARCHIVE}/{folder}"
        return ""

    def drop_of(self, name: str) -> Drop | None:
        """None unless the last change that went into the archive under this name was dropped."""
        for folder in self._newest_first(undated(name)):
            if is_archived_as(name, folder):
                return self._drop(folder)
        return None

    def _newest_first(self, name: str) -> list[str]:
        return sorted(self._folders.get(name, ()), key=dates_of, reverse=True)

    def _drop(self, folder: str) -> Drop | None:
        if folder not in self._drops:
            self._drops[folder] = drop_in(self._project, f"{ARCHIVE}/{folder}")
        return self._drops[folder]
