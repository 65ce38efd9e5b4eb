"""What git knows of the `openspec/` folder: each spec's versions, and when each delta appeared."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from sdd import git
from sdd.project.project import ARCHIVE, CHANGES, SPECS, Project

_COMMIT_START = "\x01"
_FIELD_END = "\x02"
_LOG = (
    "log",
    # Every commit, and each after its parents.
    *("--topo-order", "--reverse", "--parents", "--full-history"),
    # The blobs of each file that it changed, with a rename as a deletion and an addition.
    *("-z", "--root", "-c", "--raw", "--no-abbrev", "--no-renames", "--no-follow"),
    # Its id and its parents', its two times, and its labels.
    *("--decorate=short", "--format=%x01%H %P%x02%at %ct%x02%D%x02"),
)
_LIST_DELETED = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--diff-filter=D")
_CHANGED_MARKDOWN = re.compile(
    r"""
    :+ (?:\d+[ ])+                 # A colon for each parent, then the file's modes.
    (?:\w+[ ])* (\w{40,}) [ ]      # Its blob in each parent, of which the last is kept.
    (\w{40,}) [ ]                  # Its blob in this commit.
    (\w+) \0                       # Its status, such as A, M or D.
    ([^\0]*\.md) \0                # Its path.
    """,
    re.VERBOSE,
)
_IN_A_CHANGE = re.compile(rf"(?P<folder>{CHANGES}/[^/]+)(?P<inside>/.+)")


class LoggedCommit(NamedTuple):
    bit: int  # One bit, which no other commit has.
    ancestry: int  # Its own bit, and that of every commit that it descends from.
    authored: float
    committed: int
    shallow: bool  # The clone lacks its parents.

    def includes(self, other: "LoggedCommit") -> bool:
        """Whether this is that commit, or descends from it."""
        return bool(self.ancestry & other.bit)


class SpecVersion(NamedTuple):
    commit: LoggedCommit
    text: str


class _ChangedFile(NamedTuple):
    old_blob: str
    new_blob: str  # All zeros if the file is gone.
    status: str
    path: str

    @property
    def within_home(self) -> str:
        return f"/{self.path}".partition("/openspec/")[2]


# Stands for the work tree, which descends from every commit, and so has every bit.
WORK_TREE = LoggedCommit(bit=0, ancestry=-1, authored=math.inf, committed=0, shallow=False)


class SpecLog:
    """A few git processes serve a whole project. Paths are kept from the repository's top."""

    def __init__(self, project: Project, revision: str = "HEAD") -> None:
        self._root = project.top or project.root
        self._revision = revision
        self._homes = [project.prefix]  # The folders that have held `openspec/`, today's first.
        self._first_commits: dict[str, LoggedCommit] = {}  # By the path of a change's document.
        self._deleted: dict[tuple[str, str], LoggedCommit] = {}  # The same, by path and last blob.
        self._blobs: dict[str, list[tuple[LoggedCommit, str]]] = defaultdict(list)  # By spec.
        self._texts: dict[str, str | None] = {}  # By blob; None if the clone lacks it.
        if project.top:
            self._read_log()

    def first_commit(self, delta_path: str) -> LoggedCommit | None:
        return self._first_commits.get(self._homes[0] + delta_path)

    def versions(self, spec_path: str) -> list[SpecVersion]:
        """Every version of a spec, oldest first; or none, if any of them can't be read."""
        spec_path = self._homes[0] + spec_path
        if any(blob not in self._texts for _, blob in self._blobs[spec_path]):
            self._read_texts(spec_path)
        versions = []
        for commit, blob in self._blobs[spec_path]:
            text = self._texts[blob]
            if text is None:
                return []
            versions.append(SpecVersion(commit, text))
        return versions

    def _log_entries(self) -> list[str]:
        """One for each commit, going back through the moves of the whole folder."""
        arguments = [self._revision, "--"]
        for home in self._homes:
            arguments += [f":(literal){home}{SPECS}", f":(literal){home}{CHANGES}"]
            arguments.append(f":(literal,exclude){home}{ARCHIVE}")
        # With literal pathspecs, which are sdd's default, git would not understand `:(exclude)`.
        log = git.attempt(self._root, *_LOG, *arguments, env={"GIT_LITERAL_PATHSPECS": "0"}).stdout
        entries = log.split(_COMMIT_START)[1:]
        former_homes = self._former_homes(entries)
        if not former_homes:
            return entries
        self._homes += former_homes
        return self._log_entries()

    def _former_homes(self, entries: list[str]) -> list[str]:
        """Where the commit that brought the first specs took specs away."""
        first = next((entry for entry in entries if f"\0{self._homes[-1]}{SPECS}/" in entry), "")
        if not first:
            return []
        commit_id = first.split(maxsplit=1)[0]
        homes = set()
        for path in git.attempt(self._root, *_LIST_DELETED, commit_id).stdout.split("\0"):
            home, specs, _ = f"/{path}".rpartition(f"/{SPECS}/")
            if specs:
                homes.add(f"{home}/"[1:])
        return sorted(homes.difference(self._homes))

    def _read_log(self) -> None:
        ancestries: dict[str, int] = {}  # By commit id.
        for number, entry in enumerate(self._log_entries()):
            ids, times, labels, files = entry.split(_FIELD_END, 3)
            commit_id, *parents = ids.split()
            authored, committed = map(int, times.split())
            bit = 1 << number
            ancestry = bit
            for parent in parents:
                ancestry |= ancestries.get(parent, 0)
            ancestries[commit_id] = ancestry
            commit = LoggedCommit(
                bit=bit,
                ancestry=ancestry,
                authored=authored,
                committed=committed,
                shallow="grafted" in labels.split(", "),
            )
            changed = [_ChangedFile(*fields) for fields in _CHANGED_MARKDOWN.findall(files)]
            self._note_files(commit, changed)

    def _note_files(self, commit: LoggedCommit, files: list[_ChangedFile]) -> None:
        """A delta that is only moved or restored keeps its age, and a spec its earlier versions."""
        # A move is a deletion and an addition: of the same blob, or of one file in two homes.
        moved_first_commits = {}
        moved_versions = {}
        deleted = {}
        for file in files:
            if file.status == "D":
                deleted[file.path] = self._first_commits.pop(file.path, commit)
                self._deleted[file.path, file.old_blob] = deleted[file.path]
                for key in (file.old_blob, file.within_home):
                    moved_first_commits[key] = deleted[file.path]
                    moved_versions[key] = self._blobs.get(file.path, [])
        spec_folders = tuple(f"{home}{SPECS}/" for home in self._homes)
        former_paths = _former_paths(files) if deleted else {}
        for file in files:
            exists = bool(file.new_blob.strip("0"))
            key = file.within_home if file.within_home in moved_versions else file.new_blob
            if exists and file.path.startswith(spec_folders):
                earlier = moved_versions.get(key, [])
                self._blobs[file.path] += [*earlier, (commit, file.new_blob)]
            elif file.status == "A" and (file.path, file.new_blob) in self._deleted:
                # As when a resumed delivery reverts its archive.
                self._first_commits[file.path] = self._deleted[file.path, file.new_blob]
            elif file.status != "D":
                first_commit = moved_first_commits.get(key, commit)
                first_commit = deleted.get(former_paths.get(file.path, ""), first_commit)
                self._first_commits.setdefault(file.path, first_commit)

    def _read_texts(self, spec_path: str) -> None:
        """Read a spec's versions, and with them those that the other deltas will need."""
        spec_paths = {spec_path}
        for delta_path in self._first_commits:
            _, _, within_specs = delta_path.partition("/specs/")
            spec_paths.add(f"{self._homes[0]}{SPECS}/{within_specs}")
        needed: set[str] = set()
        for path in spec_paths:
            needed.update(blob for _, blob in self._blobs[path])
        blobs = list(needed)
        for blob, content in zip(blobs, git.blobs(self._root, blobs), strict=True):
            self._texts[blob] = None if content is None else content.decode(errors="replace")


def _former_paths(files: list[_ChangedFile]) -> dict[str, str]:
    """Where each file of a renamed change was. One that moved unedited shows the way for all."""
    deleted_from = {}
    for file in files:
        if file.status == "D" and (place := _IN_A_CHANGE.fullmatch(file.path)):
            deleted_from[file.old_blob, place["inside"]] = place["folder"]
    former_folders = {}
    added = []
    for file in files:
        if file.status == "A" and (place := _IN_A_CHANGE.fullmatch(file.path)):
            added.append(place)
            if folder := deleted_from.get((file.new_blob, place["inside"])):
                former_folders[place["folder"]] = folder
    paths = {}
    for place in added:
        if place["folder"] in former_folders:
            paths[place.string] = former_folders[place["folder"]] + place["inside"]
    return paths
