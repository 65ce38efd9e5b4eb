"""The changes that a pull request touches, each paired with what it was at the merge base."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, Project, undated
from sdd.project.record import record_path

Event = Literal["added", "edited", "renamed", "archived", "dropped", "reopened", "deleted"]
_MIN_SHARED_WORDING = 0.5
_PHRASE_WORDS = 3
# The way to a change's folder, from the root or from another change, and the folder's name.
_WAY_TO_FOLDER = re.compile(
    r"(?:(?<!\.\./)(?:\.\./)+|changes/)(?:archive/)?(?P<name>[\w-]+(?:\.[\w-]+)*)"
)


@dataclass(frozen=True)
class Pair:
    """`old` is None for a change that is new, and `new` for one that is deleted."""

    old: Change | None
    new: Change | None

    @property
    def change(self) -> Change:
        change = self.new or self.old
        assert change
        return change

    @property
    def was_archived(self) -> bool:
        return bool(self.old and is_archived(self.old))

    @property
    def event(self) -> Event:
        if not self.new:
            return "deleted"
        if is_archived(self.new) and not self.was_archived:
            return "dropped" if self.new.drop else "archived"
        if not self.old:
            return "added"
        if self.was_archived and not is_archived(self.new):
            return "reopened"
        if self.old.folder != self.new.folder:
            return "renamed"
        return "edited"


class MovedFolders:
    """A rename or a drop rewrites the paths that lead to a change, and that is no edit to read."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._new_names = {}
        for pair in pairs:
            if pair.old and pair.new and pair.old.folder != pair.new.folder:
                old_name = posixpath.basename(pair.old.folder)
                self._new_names[old_name] = posixpath.basename(pair.new.folder)

    def explain(self, before: str, after: str) -> bool:
        """Whether the two texts differ in nothing else."""

        def new_name(way: re.Match[str]) -> str:
            return self._new_names.get(way["name"], way["name"])

        if not self._new_names:
            return False
        return _WAY_TO_FOLDER.sub(new_name, before) == _WAY_TO_FOLDER.sub(r"\g<name>", after)


def is_archived(change: Change) -> bool:
    return change.folder.startswith(f"{ARCHIVE}/")


def folder_of(path: str) -> str:
    """The folder of the change that a path is in, or that it is; or nothing."""
    for parent in (ARCHIVE, CHANGES):
        if path.startswith(f"{parent}/"):
            name, _, _ = path.removeprefix(f"{parent}/").partition("/")
            return f"{parent}/{name}"
    return ""


def pair_changes(before: Project, now: Project, paths: Iterable[str]) -> list[Pair]:
    folders = set(map(folder_of, paths))
    old = _changes_in(before, folders)
    new = _changes_in(now, folders)
    pairs = [Pair(old.pop(folder), new.pop(folder)) for folder in old.keys() & new.keys()]
    for find_moves in (_moves_by_name, _moves_by_wording):
        for old_folder, new_folder in find_moves(old, new):
            if old_folder in old and new_folder in new:
                pairs.append(Pair(old.pop(old_folder), new.pop(new_folder)))
    pairs += [Pair(change, None) for change in old.values()]
    pairs += [Pair(None, change) for change in new.values()]
    return sorted(pairs, key=lambda pair: (pair.was_archived, pair.change.folder))


def _changes_in(project: Project, folders: Collection[str]) -> dict[str, Change]:
    changes = [Change(project, name) for name in project.changes()]
    for folder in project.archive_folders():
        changes.append(Change(project, undated(folder), f"{ARCHIVE}/{folder}"))
    touched = [change for change in changes if change.folder in folders]
    return {change.folder: change for change in touched if _has_files(change)}


def _has_files(change: Change) -> bool:
    """A deleted change may leave its empty folders behind."""
    with suppress(SddError):
        record = change.project.read(record_path(change))
        return record is not None or bool(change.project.files_under(change.folder))
    return True


def _moves_by_name(old: dict[str, Change], new: dict[str, Change]) -> list[tuple[str, str]]:
    by_name = defaultdict(list)
    for change in new.values():
        by_name[undated(change.name)].append(change.folder)
    moves = []
    for change in old.values():
        moves += [(change.folder, folder) for folder in by_name[undated(change.name)]]
    return moves


def _moves_by_wording(old: dict[str, Change], new: dict[str, Change]) -> list[tuple[str, str]]:
    """The likeliest first. Git's own search for renames would miss a move that isn't staged."""
    if not old or not new:
        return []
    new_phrases = {folder: _phrases(change) for folder, change in new.items()}
    scored = []
    for old_folder, change in old.items():
        ours = _phrases(change)
        for new_folder, theirs in new_phrases.items():
            shared = len(ours & theirs) / (max(len(ours), len(theirs)) or 1)
            if shared >= _MIN_SHARED_WORDING:
                scored.append((-shared, old_folder, new_folder))
    return [(old_folder, new_folder) for _, old_folder, new_folder in sorted(scored)]


def _phrases(change: Change) -> set[tuple[str, ...]]:
    """Each run of a few words in its ticket, or in all its documents if it has none."""
    words = []
    with suppress(SddError):
        paths = change.project.markdown_under(change.folder)
        if change.document("proposal"):
            paths = [change.path("proposal")]
        for path in paths:
            document = change.document_at(path) or Document("")
            lines = [line for line in document.visible if not line.startswith("##")]
            words += " ".join(lines).split()
    return {tuple(words[start : start + _PHRASE_WORDS]) for start in range(len(words))}
