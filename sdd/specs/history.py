"""What a delta was written against, as far as its record, git and the archive tell.

Here and in the merge, a requirement has three texts: `base` is what the delta's author saw,
`now` is what the spec has, and `wanted` is what the delta asks for, or None to remove it.
"""

import re
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sdd.documents.deltas import read_delta
from sdd.documents.specs import Requirement, read_spec
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, SPECS, Project
from sdd.specs.lineage import RequirementVersion, lineage_of, word_distance
from sdd.specs.spec_log import LoggedCommit, SpecLog, uncommitted

# The doubts that leave a base unknown. Each ends a sentence of the refusal.
NO_HISTORY = "there is no git history of the spec"
SHALLOW = "this clone is shallow"
REWRITTEN = "the spec changed at about that time, or a rebase or squash hides the order"


class BaseRequirement(NamedTuple):
    """A requirement as its delta's author saw it, or the `doubt` that leaves it unknown."""

    requirement: Requirement | None = None
    doubt: str = ""


class History:
    """The past of a project's specs, read when it is first asked for."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def base(
        self, delta_path: str, spec_path: str, now: Requirement, wanted: Requirement | None
    ) -> BaseRequirement:
        """The requirement when the delta was first committed, if nothing casts doubt on that."""
        versions = self._log.versions(spec_path)
        if not versions:
            return BaseRequirement(doubt=NO_HISTORY)
        first_commit = self._log.first_commit(delta_path)
        written = first_commit or uncommitted(self._saved_at(delta_path))
        spec_has_no_past = len(versions) == 1 and versions[0].commit.shallow
        if written.shallow or (spec_has_no_past and not first_commit):
            return BaseRequirement(doubt=SHALLOW)

        lineage = lineage_of(now, self._project.read(spec_path) or "", versions)
        if not lineage:
            return self._base_from_archive(spec_path, now)
        earlier = [version for version in lineage if written.includes(version.commit)]
        if not earlier:
            return self._base_from_archive(spec_path, lineage[0].requirement)

        latest = earlier[-1]
        base = latest.requirement
        spec_changed = base.words != now.words
        if spec_changed and not first_commit:  # Neither edit is committed, so neither is first.
            return BaseRequirement(doubt=REWRITTEN)
        if _may_stand_on_older_text(written, earlier, wanted):
            return BaseRequirement(doubt=REWRITTEN)
        if not spec_changed:
            return BaseRequirement(now)
        # The lineage reads only a rough block of each version, and a merge needs the exact text.
        return BaseRequirement(read_spec(latest.spec_text).by_name.get(base.name, base))

    def archived_edits(self, spec_path: str, name: str) -> dict[str, Requirement]:
        """The last text that archived changes gave a requirement, by operation."""
        capability, _, _ = spec_path.removeprefix(f"{SPECS}/").rpartition("/")
        # Either `specs/loans.md`, or any file in `specs/loans/`.
        for_capability = re.compile(rf"(?i)/specs/{re.escape(capability)}(?:/[^/]+)?\.md$")
        by_operation = {}
        for path in filter(for_capability.search, self._archived_delta_paths):
            text = self._project.read(path) or ""
            if name not in text:
                continue
            for edit in read_delta(text).edits:
                if edit.name == name:
                    by_operation[edit.kind or "added"] = edit.requirement
        return by_operation

    def _base_from_archive(self, spec_path: str, oldest: Requirement) -> BaseRequirement:
        """For a delta that is older than its requirement, and so builds on another change."""
        edits = self.archived_edits(spec_path, oldest.name)
        if "modified" not in edits:
            return BaseRequirement(oldest)
        # The first commit that has the requirement may hold that modification too.
        if "added" in edits:
            return BaseRequirement(edits["added"])
        return BaseRequirement(doubt=REWRITTEN)

    def _saved_at(self, path: str) -> float:
        file = self._project.root / path
        if file.exists():
            return file.stat().st_mtime
        return time.time()

    @cached_property
    def _log(self) -> SpecLog:
        return SpecLog(self._project)

    @cached_property
    def _archived_delta_paths(self) -> list[str]:
        paths = []
        for folder in self._project.archive_folders():
            paths += Change(self._project, name="", folder=f"{ARCHIVE}/{folder}").spec_paths
        return paths


def _may_stand_on_older_text(
    written: LoggedCommit, earlier: Sequence[RequirementVersion], wanted: Requirement | None
) -> bool:
    """Whether the delta's author may not have seen the last of the `earlier` versions."""
    latest = earlier[-1].requirement
    for older, newer in pairwise(earlier):
        if older.requirement.words in (latest.words, newer.requirement.words):
            continue
        replaced_after_writing = newer.commit.committed > written.authored
        if replaced_after_writing and newer.commit is not written:
            return True
        if wanted and word_distance(older.requirement, wanted) < word_distance(latest, wanted):
            return True
    return False


class BaseFinder(NamedTuple):
    """Finds the bases of one delta: in its change's record, or else in the history."""

    history: History
    recorded: Mapping[str, str]  # Each requirement's text, by name.
    delta_path: str
    spec_path: str

    def find(self, now: Requirement, wanted: Requirement | None) -> BaseRequirement:
        recorded = read_spec(self.recorded.get(now.name, "")).requirements
        if recorded:
            return BaseRequirement(recorded[0])
        return self.history.base(self.delta_path, self.spec_path, now, wanted)
