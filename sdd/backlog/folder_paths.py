"""Keeping the open changes' links and paths true when a change's folder moves."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from sdd.backlog.claims import read_claims
from sdd.documents.folder_move import FolderMove, relinked
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES, Project, undated

# From the root, or from another change. `relinked` then decides whether it leads to a change.
_NAME_IN_PATH = re.compile(r"(?:changes/|\.\./)(?!\.)(?=([\w-]+(?:\.[\w-]+)*))")


class OutdatedPaths(NamedTuple):
    """A document that leads to where changes were before they went into the archive."""

    path: str
    line: int  # The first that does.
    moves: list[FolderMove]
    text: str  # With the paths as they are now.


class ArchivedFolders:
    """Where the changes have gone whose names no open change has."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._open = set(project.changes())
        self._archive = project.archived()
        self._is_empty = not project.archive_folders()

    def paths_in(self, name: str) -> Iterator[OutdatedPaths]:
        """Those in one open change's documents."""
        if self._is_empty:
            return
        for path, text in documents_of(self._project, name):
            if "changes/" in text or "../" in text:
                yield from self._paths_in_document(path, text)

    def _paths_in_document(self, path: str, text: str) -> Iterator[OutdatedPaths]:
        new_text = text
        moves = []
        for name in sorted(set(_NAME_IN_PATH.findall(text)) - self._open):
            folder = self._archive.newest(name)
            if not folder or (undated(name) != name and not folder.endswith(name)):
                continue
            move = FolderMove(f"{CHANGES}/{name}", folder, self._project.prefix)
            followed = self._followed(new_text, path, move)
            if followed != new_text:
                moves.append(move)
            new_text = followed
        if moves:
            pairs = zip(Document(text).lines, Document(new_text).lines, strict=True)
            line = [old == new for old, new in pairs].index(False) + 1
            yield OutdatedPaths(path, line, moves, new_text)

    def _followed(self, text: str, path: str, move: FolderMove) -> str:
        def has_moved(from_top: str) -> bool:
            folder, name = posixpath.split(move.follow(from_top.removeprefix(move.prefix)))
            return any(entry.name == name for entry in self._project.entries(folder))

        with suppress(SddError):
            return relinked(Document(text), path, move, has_moved)
        return text


def documents_of(project: Project, name: str) -> Iterator[tuple[str, str]]:
    """The path and the text of each Markdown file of an open change that can be read."""
    with suppress(SddError):
        for path in project.markdown_under(f"{CHANGES}/{name}"):
            with suppress(SddError):
                yield path, project.read(path) or ""


def follow_archived_folders(project: Project, names: list[str]) -> list[str]:
    """Mend these open changes, and return the paths written.

    A claimed one is passed over, since its delivery works from its documents as they are.
    """
    folders = ArchivedFolders(project)
    outdated = {name: list(folders.paths_in(name)) for name in names}
    if not any(outdated.values()):
        return []
    from sdd.project import journal  # These are slow to import, and `check` seldom needs them.
    from sdd.project.stores import Store

    lock = Store(project, "openspec").lock()
    with lock:
        journal.finish_writes(project)
        claimed = read_claims(project)
        free = [name for name in names if outdated[name] and name not in claimed]
        mended = [each for name in free for each in folders.paths_in(name)]  # Now under the lock.
        texts = {each.path: each.text for each in mended}
        texts |= carried_records(project, texts)
        journal.write_all(project, texts, lock)
    return list(texts)


def carried_records(project: Project, texts: Mapping[str, str]) -> dict[str, str]:
    """The records that keep fresh plans fresh, where these texts only have other paths."""
    from sdd.documents.planned_for import planned_entry, ticket_hash
    from sdd.project.record import patched_record, record_path

    records = {}
    names = {path.removeprefix(f"{CHANGES}/").partition("/")[0] for path in texts}
    for name in sorted(names):
        change = Change(project, name)
        with suppress(SddError):  # A damaged record closes the gate as it is.
            if change.path("proposal") not in texts or not change.planned_for:
                continue
            old = ticket_hash(change.document("proposal") or Document(""), project.prefix)
            new = ticket_hash(Document(texts[change.path("proposal")]), project.prefix)
            hashes = {
                kind: new if planned == old else planned
                for kind, planned in change.planned_for.items()
            }
            if hashes != change.planned_for:
                records[record_path(change)] = patched_record(change, planned_entry(hashes))
    return records
