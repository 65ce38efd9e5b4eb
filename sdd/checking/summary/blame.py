"""Which findings a pull request causes, and which the merge base has too."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from sdd import git
from sdd.backlog.board import read_board
from sdd.backlog.drift import CurrentCode
from sdd.backlog.snapshot import Snapshot
from sdd.backlog.trail import lines_of
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding
from sdd.checking.rules import apply_rules
from sdd.checking.summary.fork import Fork
from sdd.checking.summary.pairing import Pair, folder_of
from sdd.evidence.affected import Affected
from sdd.specs.history import History

# A commit shows these faults differently or not at all, and each depends on its file alone.
_OF_THE_FILE = ("not-utf8", "too-large", "unreadable", "link-refused")
# The merge base's links are compared with today's code, and so seem to have these too.
_OF_LINKED_CODE = ("evidence-changed", "evidence-gone")
_PLACE_NOW = re.compile(r"(?: to |, and |\. ).*")  # The end of a drift's message.
_LINE_NUMBER = re.compile(r"\blines? \d+(?:[-–]\d+)?")


class _CodeAtFork(CurrentCode):
    """The working tree, with the merge base's text in place of each file that differs."""

    def __init__(self, before: Snapshot, fork: Fork) -> None:
        super().__init__(before)
        self._fork = fork

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        if not self.view:
            return {}
        listing = git.git(
            self.project.root, "ls-tree", "-r", "-z", "--name-only", self._fork.commit
        )
        differing = self._fork.paths.intersection(listing.split("\0"))
        paths = defaultdict(list)
        for path in sorted(self.view.files().keys() - self._fork.paths | differing):
            if not self.view.hidden(path):
                paths[posixpath.basename(path)].append(path)
        return dict(paths)

    def _read_lines(self, path: str) -> list[str]:
        if path not in self._fork.paths or not self.has(path):
            return super()._read_lines(path)
        [blob] = git.blobs(self.project.root, [f"{self._fork.commit}:./{path}"])
        return lines_of((blob or b"").replace(b"\r\n", b"\n"))


class Blame(NamedTuple):
    caused: list[Finding]  # The merge base lacks them.
    inherited: list[Finding]  # It has them, in something that the work touches.
    elsewhere: list[Finding]


def blame(
    findings: Sequence[Finding],
    before: Snapshot,
    fork: Fork,
    pairs: list[Pair],
    affected: list[Affected],
) -> Blame:
    result = Blame([], [], [])
    if not findings:
        return result
    old_folders = {pair.new.folder: pair.old.folder for pair in pairs if pair.old and pair.new}
    touched = fork.paths | {pair.change.folder for pair in pairs}
    names = {pair.change.name for pair in pairs}
    earlier = Counter(_identity(finding, {}) for finding in _findings_in(before, fork))
    for finding in findings:
        identity = _identity(finding, old_folders)
        is_new = earlier[identity] <= 0
        earlier[identity] -= 1
        is_touched = (folder_of(finding.path) or finding.path) in touched
        if finding.code in _OF_THE_FILE:
            is_new = finding.path in fork.paths
        elif finding.code == "overlap":  # It reads differently once one of several is archived.
            is_touched = is_touched or _may_name(finding, names)
            is_new = is_new and is_touched
        elif finding.code in _OF_LINKED_CODE:
            is_new = is_new or any(_is_about(finding, each) for each in affected)

        if finding.path in fork.ignored or not (is_new or is_touched):
            result.elsewhere.append(finding)
        elif is_new:
            result.caused.append(finding)
        else:
            result.inherited.append(finding)
    return result


def _is_about(finding: Finding, requirement: Affected) -> bool:
    return finding.path == requirement.path and requirement.line <= finding.line <= requirement.last


def _may_name(overlap: Finding, names: set[str]) -> bool:
    """An overlap is reported in the first of its changes, and names them all or says `more`."""
    subject, _, _ = overlap.message.partition(' change "')
    words = {word.removesuffix(",") for word in subject.split()}
    return "more" in words or not names.isdisjoint(words)


def _findings_in(before: Snapshot, fork: Fork) -> list[Finding]:
    code = _CodeAtFork(before, fork)
    history = History(before, fork.commit)
    findings = apply_rules(CheckScope(code, read_board(code), history, with_main_specs=True))
    # The earlier text of a submodule that has moved on is unknown, so its drift counts as new.
    submodules = tuple(f"{path}/" for path in fork.paths)
    return [finding for finding in findings if not finding.message.startswith(submodules)]


def _identity(finding: Finding, old_folders: Mapping[str, str]) -> tuple[str, ...]:
    """What stays the same when lines are added above the fault, or its change is renamed."""
    folder = folder_of(finding.path)
    path = old_folders.get(folder, folder) + finding.path.removeprefix(folder)
    sentence, _, _detail = finding.message.partition("\n")
    if finding.code.startswith("drift-"):
        sentence = _PLACE_NOW.sub("", sentence).removesuffix(".")
    return finding.level, finding.code, path, _LINE_NUMBER.sub("", sentence)
