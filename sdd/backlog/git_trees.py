"""Reading folders of many commits at once. Git runs once for each level, however many there are."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sdd import git
from sdd.errors import SddError
from sdd.project.files import MAX_DOCUMENT_BYTES, FolderEntry
from sdd.project.project import CHANGES, Project

_FOLDER_MODE = b"40000"
_FILE_MODES = (b"100644", b"100755")  # Links and submodules are left out.
_DOCUMENT_SUFFIXES = (".md", ".yaml", ".txt")


def list_trees(project: Project, names: Iterable[str]) -> dict[str, list[FolderEntry]]:
    """The entries of each tree, given by its id or as `COMMIT_ID:path`; none if absent."""
    distinct = list(dict.fromkeys(names))
    listings = {}
    for name, tree in zip(distinct, git.blobs(project.root, distinct, git.OFFLINE), strict=True):
        listings[name] = _entries_of(tree or b"", id_bytes=len(name.partition(":")[0]) // 2)
    return listings


def _entries_of(tree: bytes, id_bytes: int) -> list[FolderEntry]:
    entries = []
    for mode, name, object_id in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % id_bytes, tree):
        if mode == _FOLDER_MODE or mode in _FILE_MODES:
            text = name.decode(errors="surrogateescape")
            entries.append(FolderEntry(text, mode == _FOLDER_MODE, object_id.hex()))
    return entries


class BorrowedChanges(Project):
    """This checkout's configuration and schemas, with changes from other commits for its own."""

    def __init__(self, project: Project, trees: Mapping[str, str]) -> None:
        """`trees` has the id of each change's folder, by name."""
        super().__init__(project.root)
        self._entries: dict[str, list[FolderEntry]] = {}
        self._blob_ids: dict[str, str] = {}
        folders = {f"{CHANGES}/{name}": tree for name, tree in trees.items()}
        while folders:
            folders = self._list(folders)
        documents = [id for path, id in self._blob_ids.items() if _is_document(path)]
        documents = list(dict.fromkeys(documents))
        contents = git.blobs(self.root, documents, git.OFFLINE)
        self._contents = dict(zip(documents, contents, strict=True))

    def _list(self, folders: dict[str, str]) -> dict[str, str]:
        """Returns the folders that are one level further down."""
        listings = list_trees(self, folders.values())
        below: dict[str, str] = {}
        for folder, tree in folders.items():
            self._entries[folder] = sorted(listings[tree])
            for entry in listings[tree]:
                found = below if entry.is_folder else self._blob_ids
                found[f"{folder}/{entry.name}"] = entry.id
        return below

    def entries(self, folder: str) -> list[Any]:
        if not folder.startswith(f"{CHANGES}/"):
            return super().entries(folder)
        return [entry for entry in self._entries.get(folder, []) if not entry.name.startswith(".")]

    def read(self, path: str) -> str | None:
        if not path.startswith(f"{CHANGES}/"):
            return super().read(path)
        if path not in self._blob_ids:
            return None
        content = self._contents.get(self._blob_ids[path])
        if content is None or len(content) > MAX_DOCUMENT_BYTES:
            message = "The file is too large, or this partial clone hasn't fetched it."
            raise SddError("unreadable", message, "Check its branch out.", path=path)
        return content.decode(errors="replace")


def _is_document(path: str) -> bool:
    return path.lower().endswith(_DOCUMENT_SUFFIXES)
