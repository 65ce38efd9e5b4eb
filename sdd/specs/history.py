"""What a delta was written against, as far as its record, git and the archive tell.

Here and in the merge, a requirement has three texts: `base` is what the delta's author saw,
`now` is what the spec has, and `wanted` is what the delta asks for, or None to remove it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sdd.documents.deltas import read_delta
from sdd.documents.links import Link
from sdd.documents.specs import Requirement, read_spec
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.leftovers import drop_note_in
from sdd.project.project import ARCHIVE, SPECS, Project, undated
from sdd.specs.comparison import is_closer
from sdd.specs.delta_files import deltas
from sdd.specs.lineage import RequirementVersion, lineage_of
from sdd.specs.spec_log import WORK_TREE, LoggedCommit, SpecLog
from sdd.specs.threeway import join_edits

# The doubts that leave a base unknown. Each ends a sentence of the refusal.
NO_HISTORY = "there is no git history of the spec"
SHALLOW = "this clone is shallow"
REWRITTEN = "the spec changed at about that time, or a rebase or squash hides the order"
OLDER_TEXT = "it is more like an older text than the last one"
UNCOMMITTED = "it isn't committed, and doesn't show that it knows the spec's last edit"
STACKED = "it lacks what a change that it waited for did to it"


class BaseRequirement(NamedTuple):
    """A requirement as its delta's author saw it, or the `doubt` that leaves it unknown."""

    requirement: Requirement | None = None
    doubt: str = ""
    is_assumed: bool = False  # The history starts with both files, so nothing shows their order.

    def without_links(self) -> "BaseRequirement":
        return self._replace(requirement=self.requirement and self.requirement.without_links())


class History:
    """The past of a project's specs, read when it is first asked for."""

    def __init__(self, project: Project, revision: str = "HEAD") -> None:
        self._project = project
        self._revision = revision
        # What the answers so far depend on, for those who keep them.
        self.was_lacking = False
        self.has_read_archive = False

    def base(
        self, delta_path: str, spec_path: str, now: Requirement, wanted: Requirement | None
    ) -> BaseRequirement:
        """The requirement when the delta was first committed, if nothing casts doubt on that."""
        versions = self._log.versions(spec_path)
        if not versions:
            self.was_lacking = True
            return BaseRequirement(doubt=NO_HISTORY)
        first_commit = self._log.first_commit(delta_path)
        written = first_commit or WORK_TREE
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
        if doubt := _doubt_about_latest(written, earlier, wanted):
            return BaseRequirement(doubt=doubt)
        if wanted and earlier[0].commit is written:
            # The history starts here, as after an import or a move. The archive goes back further.
            archived = self.archived_edits(spec_path, base.name)
            added = archived.get("added")
            if "modified" in archived and added and is_closer(added, base, to=wanted):
                return BaseRequirement(doubt=OLDER_TEXT)
        links = _links_surely_seen(written, earlier)
        if not spec_changed:
            return BaseRequirement(now.with_links(links), is_assumed=versions[0].commit is written)
        # The lineage reads only a rough block of each version, and a merge needs the exact text.
        exact = read_spec(latest.spec_text).by_name.get(base.name, base)
        return BaseRequirement(exact.with_links(links))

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

    def awaited_texts(self, change: Change, spec_path: str, name: str) -> Iterator[Requirement]:
        """What the changes that this one waits for made of a requirement, the nearest first."""
        for awaited in self._awaited(change):
            with suppress(SddError):  # That change's own review reports it.
                for file in deltas(awaited):
                    if not spec_path.lower().startswith(f"{SPECS}/{file.capability}/".lower()):
                        continue
                    for edit in file.delta.edits:
                        if edit.kind == "modified" and edit.name == name:
                            yield edit.requirement

    def _awaited(self, change: Change) -> list[Change]:
        """The open and archived changes in its `blocked_by`, and in theirs."""
        queue = [change]
        seen = {change.name}
        for waiting in queue:
            for name in waiting.ticket.blocked_by if waiting.ticket else ():
                if name not in seen:
                    seen.add(name)
                    queue.append(Change(self._project, name, self._folder_of(name)))
        return queue[1:]

    def _folder_of(self, name: str) -> str:
        """An archived change's folder; "" for any other."""
        return self._folders.get(name, self._folders.get(undated(name), ""))

    @cached_property
    def _folders(self) -> dict[str, str]:
        dated = {name: f"{ARCHIVE}/{name}" for name in self._done_folders}
        return {**self._project.archived(), **dated, **dict.fromkeys(self._project.changes(), "")}

    @cached_property
    def _done_folders(self) -> list[str]:
        """The deltas of a dropped change never reached the specs, and are no part of their past."""
        self.has_read_archive = True
        folders = self._project.archive_folders()
        return [name for name in folders if not drop_note_in(self._project, f"{ARCHIVE}/{name}")]

    def _base_from_archive(self, spec_path: str, oldest: Requirement) -> BaseRequirement:
        """For a delta that is older than its requirement, and so builds on another change."""
        edits = self.archived_edits(spec_path, oldest.name)
        if "modified" not in edits:
            return BaseRequirement(oldest)
        # The first commit that has the requirement may hold that modification too.
        if "added" in edits:
            return BaseRequirement(edits["added"])
        return BaseRequirement(doubt=REWRITTEN)

    @cached_property
    def _log(self) -> SpecLog:
        return SpecLog(self._project, self._revision)

    @cached_property
    def _archived_delta_paths(self) -> list[str]:
        paths = []
        for folder in self._done_folders:
            paths += Change(self._project, name="", folder=f"{ARCHIVE}/{folder}").spec_paths
        return paths


def _links_surely_seen(written: LoggedCommit, earlier: Sequence[RequirementVersion]) -> list[Link]:
    """Less those that came with the delta's own commit, or that a rebase has put before it."""
    links = list(earlier[-1].requirement.links)
    for older, newer in reversed(list(pairwise(earlier))):
        if newer.commit is not written and newer.commit.committed <= written.authored:
            break
        links = [link for link in links if link in older.requirement.links]
    return links


def _doubt_about_latest(
    written: LoggedCommit, earlier: Sequence[RequirementVersion], wanted: Requirement | None
) -> str:
    """Why the delta's author may not have seen the last of the `earlier` versions, or ""."""
    latest = earlier[-1].requirement
    previous = None
    for older, newer in pairwise(earlier):
        if older.requirement.words in (latest.words, newer.requirement.words):
            continue
        previous = older.requirement
        replaced_after_writing = newer.commit.committed > written.authored
        if replaced_after_writing and newer.commit is not written:
            return REWRITTEN
        if wanted and is_closer(previous, latest, to=wanted):
            return OLDER_TEXT
    if written is not WORK_TREE or not previous:
        return ""
    # A file's time proves nothing, so only its text can show what an uncommitted delta has seen.
    if wanted and is_closer(latest, previous, to=wanted):
        return ""
    return UNCOMMITTED


class BaseFinder(NamedTuple):
    """Finds the bases of one delta: in its change's record, or else in the history."""

    history: History
    change: Change
    recorded: Mapping[str, str]  # Each requirement's text, by name.
    delta_path: str
    spec_path: str

    def find(self, now: Requirement, wanted: Requirement | None) -> BaseRequirement:
        recorded = read_spec(self.recorded.get(now.name, "")).requirements
        if recorded:
            found = BaseRequirement(recorded[0])
        else:
            found = self.history.base(self.delta_path, self.spec_path, now, wanted)
        base = found.requirement
        if not base or not wanted or base.words == now.words:
            return found

        # The author of a stacked change reads the delta below it, of which the spec knows nothing.
        below = self.text_below(now.name)
        if not below or below.words == base.words:
            return found
        if is_closer(below, base, to=wanted):
            return BaseRequirement(below)
        if recorded or not join_edits(base, now, wanted):
            return found
        return BaseRequirement(doubt=STACKED)  # It may undo that edit, or be unaware of it.

    def text_below(self, name: str) -> Requirement | None:
        """The requirement as the nearest change that this one waits for has modified it."""
        return next(self.history.awaited_texts(self.change, self.spec_path, name), None)
