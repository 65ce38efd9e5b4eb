"""What a delta was written against, as far as git and the archive tell."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from sdd import git
from sdd.documents.deltas import read_delta
from sdd.documents.specs import Requirement, read_spec
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, SPECS, Project

_LOG = (
    *("log", "--topo-order", "--reverse", "--parents", "--full-history", "--relative", "-z"),
    *("--root", "-c", "--raw", "--no-abbrev", "--no-renames", "--no-follow", "--decorate=short"),
    *("--format=%x01%H %P%x02%at %ct%x02%D%x02", "--", SPECS, CHANGES, f":(exclude){ARCHIVE}"),
)
_ENTRY = re.compile(r":+(?:\d+ )+(?:\w+ )*(\w{40,}) (\w{40,}) (\w+)\0([^\0]*\.md)\0")
_HEADING = re.compile(r"(\n#+ *(?i:requirement):(.*))")

NO_HISTORY = "there is no git history of the spec"
SHALLOW = "this clone is shallow"
REWRITTEN = "the spec changed at about that time, or a rebase or squash hides the order"


class BaseRequirement(NamedTuple):
    """A requirement as its delta's author saw it, or the `doubt` that leaves it unknown."""

    requirement: Requirement | None = None
    doubt: str = ""


class _Commit(NamedTuple):
    """`ancestry` has a bit for the commit and for each one that it descends from."""

    bit: int
    ancestry: int
    authored: float
    committed: int
    shallow: bool


class History:
    """Two git processes serve a whole project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._born: dict[str, _Commit] = {}
        self._versions: dict[str, list[tuple[_Commit, str]]] = defaultdict(list)
        self._texts: dict[str, str | None] = {}

    def base(
        self, delta: str, spec: str, now: Requirement, wanted: Requirement | None
    ) -> BaseRequirement:
        """The requirement in `spec` when `delta` was first committed, if nothing belies that."""
        if not self._commits or not (versions := self._read(spec)):
            return BaseRequirement(doubt=NO_HISTORY)
        shallow = any(commit.shallow for commit, _ in versions)
        file = self._project.root / delta
        saved = file.stat().st_mtime if file.exists() else time.time()
        born = self._born.get(delta) or _Commit(0, -1, saved, 0, False)
        if born.shallow or (shallow and not born.bit and len(versions) == 1):
            return BaseRequirement(doubt=SHALLOW)
        lineage = list(_lineage(now, self._project.read(spec) or "", versions))[::-1]
        if not (before := [each for each in lineage if each.commit.bit & born.ancestry]):
            return self._stacked(spec, lineage[0].requirement if lineage else now)
        base = before[-1].requirement
        if not born.bit and base.words != now.words:
            return BaseRequirement(doubt=REWRITTEN)
        for older, newer in pairwise(before):
            if older.requirement.words not in (base.words, newer.requirement.words):
                late = newer.commit.committed > born.authored and newer.commit is not born
                if late or (wanted and _gap(older.requirement, wanted) < _gap(base, wanted)):
                    return BaseRequirement(doubt=REWRITTEN)
        if base.words == now.words:
            return BaseRequirement(now)
        return BaseRequirement(read_spec(before[-1].text).by_name.get(base.name, base))

    def archived(self, spec: str, name: str) -> dict[str, Requirement]:
        """The last text that archived changes gave a requirement, by operation."""
        capability = spec.removeprefix(f"{SPECS}/").rpartition("/")[0]
        own = re.compile(rf"(?i)/specs/{re.escape(capability)}(?:/[^/]+)?\.md$")
        paths = filter(own.search, self._archived_deltas)
        texts = (self._project.read(path) or "" for path in paths)
        edits = (edit for text in texts if name in text for edit in read_delta(text).edits)
        return {edit.kind or "added": edit.requirement for edit in edits if edit.name == name}

    def _stacked(self, spec: str, first: Requirement) -> BaseRequirement:
        """For a delta that is older than its requirement, and so builds on another change."""
        given = self.archived(spec, first.name)
        if "modified" not in given:
            return BaseRequirement(first)
        # The first commit that has the requirement may hold that modification too.
        return (
            BaseRequirement(given["added"])
            if "added" in given
            else BaseRequirement(doubt=REWRITTEN)
        )

    @cached_property
    def _archived_deltas(self) -> list[str]:
        folders = (f"{ARCHIVE}/{name}" for name in self._project.archive_folders())
        return [path for each in folders for path in Change(self._project, "", each).spec_paths]

    @cached_property
    def _commits(self) -> dict[str, _Commit]:
        if not self._project.top:
            return {}
        commits: dict[str, _Commit] = {}
        log = git.attempt(self._project.root, *_LOG, env={"GIT_LITERAL_PATHSPECS": "0"}).stdout
        for number, entry in enumerate(log.split("\x01")[1:]):
            names, times, labels, files = entry.split("\x02", 3)
            name, *parents = names.split()
            ancestry = 1 << number
            for parent in parents:
                ancestry |= commits[parent].ancestry if parent in commits else 0
            authored, committed = map(int, times.split())
            shallow = "grafted" in labels.split(", ")
            commits[name] = _Commit(1 << number, ancestry, authored, committed, shallow)
            self._note(commits[name], _ENTRY.findall(files))
        return commits

    def _note(self, commit: _Commit, files: list[tuple[str, str, str, str]]) -> None:
        """A delta that a commit only moves keeps its age, and a spec its earlier versions."""
        moved = {old: self._born.pop(path, commit) for old, _, how, path in files if how == "D"}
        left = {old: self._versions.get(path, []) for old, _, how, path in files if how == "D"}
        for _, blob, how, path in files:
            if path.startswith(f"{SPECS}/") and blob.strip("0"):
                self._versions[path] += [*left.get(blob, []), (commit, blob)]
            elif how != "D":
                self._born.setdefault(path, moved.get(blob, commit))

    def _read(self, spec: str) -> list[tuple[_Commit, str]]:
        """Every version of a spec, or none. Those that other deltas will need are read with it."""
        if any(blob not in self._texts for _, blob in self._versions[spec]):
            specs = {spec, *(f"{SPECS}/{path.partition('/specs/')[2]}" for path in self._born)}
            ids = list({blob for path in specs for _, blob in self._versions[path]})
            for blob, data in zip(ids, git.blobs(self._project.root, ids), strict=True):
                self._texts[blob] = None if data is None else data.decode(errors="replace")
        if any(self._texts[blob] is None for _, blob in self._versions[spec]):
            return []
        return [(commit, self._texts[blob] or "") for commit, blob in self._versions[spec]]


class _Version(NamedTuple):
    commit: _Commit
    text: str
    requirement: Requirement


def _lineage(last: Requirement, newer: str, specs: list[tuple[_Commit, str]]) -> Iterator[_Version]:
    """A requirement in each version of its spec, newest first, followed through its renames."""
    for commit, text in reversed(specs):
        found = _find(text, last.name)
        if not found and _find(newer, last.name):
            gone = (_find(text, name) for name in _blocks(text) if name not in _blocks(newer))
            alike = [each for each in gone if each and _gap(each, last) < len(last.words)]
            found = min(alike, key=partial(_gap, last), default=None)
        if found:
            yield _Version(commit, text, found)
        last, newer = found or last, text


def _find(text: str, name: str) -> Requirement | None:
    block = _blocks(text).get(name) or (text if name in text else "")
    return read_spec(block).by_name.get(name)


@lru_cache(maxsize=256)
def _blocks(text: str) -> Mapping[str, str]:
    """About one requirement's worth for each name, so that old versions needn't be parsed whole."""
    _, *parts = _HEADING.split(text)
    found = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return {name.strip(): heading + body for heading, name, body in found}


@lru_cache(maxsize=256)
def _gap(one: Requirement, other: Requirement) -> int:
    """How many words only one of the two has."""
    counts = Counter(one.words)
    counts.subtract(Counter(other.words))
    return sum(map(abs, counts.values()))
