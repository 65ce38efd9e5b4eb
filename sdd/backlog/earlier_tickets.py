"""What a ticket said when its stale plan was written, as far as git can show that cheaply."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sdd import git
from sdd.documents import gist
from sdd.documents.markdown import Document
from sdd.documents.planned_for import ticket_hash
from sdd.documents.prose_diff import prose_diff
from sdd.project.change import Change
from sdd.project.project import Project

MAX_COMMITS = 1000
MAX_VERSIONS = 20  # Of one ticket.
MAX_DIFF_LINES = 40

_EDITS = ("diff-tree", "--stdin", "-r", "-c", "-z", "--root", "--raw", "--no-commit-id")
_NEW_BLOB = re.compile(r" (?P<id>[0-9a-f]{40,}) [AM]+\0(?P<path>[^\0]+)")
_WORD = re.compile(r"[^\s*_#`+-]+")  # Without the marks that a formatter may change.


class TicketEdit(NamedTuple):
    """The wording that the plan was written for, and today's. Each keeps its line numbers."""

    before: str
    after: str

    @property
    def diff(self) -> str:
        lines = prose_diff(self.before, self.after, context=0)
        if len(lines) > MAX_DIFF_LINES:
            lines[MAX_DIFF_LINES:] = ["  … and more"]
        return "\n".join(lines)

    @property
    def line(self) -> int:
        """Where today's ticket first has another word."""
        earlier_words = iter(_WORD.findall(self.before))
        last = 1
        for number, line in enumerate(self.after.split("\n"), 1):
            for word in _WORD.findall(line):
                last = number
                if word != next(earlier_words, None):
                    return number
        return last


def ticket_edits(project: Project, changes: Sequence[Change]) -> dict[str, TicketEdit]:
    """By name, for those whose earlier ticket is staged or in a recent commit."""
    if not changes or not project.top:
        return {}
    versions = _versions(project, [change.path("proposal") for change in changes])
    names = [name for of_one_ticket in versions.values() for name in of_one_ticket]
    blobs = dict(zip(names, git.blobs(project.root, names, git.OFFLINE), strict=True))

    edits = {}
    for change in changes:
        now = change.document("proposal") or Document("")
        wanted = set(change.planned_for.values()) - {ticket_hash(now, project.prefix)}
        for name in versions[change.path("proposal")]:
            then = Document((blobs[name] or b"").decode(errors="replace"))
            if ticket_hash(then, project.prefix) in wanted:
                edits[change.name] = TicketEdit(gist.wording(then), gist.wording(now))
                break
    return edits


def _versions(project: Project, paths: list[str]) -> dict[str, list[str]]:
    """Git's names for each file's texts, the newest first. Git runs twice for them all."""
    commits = git.attempt(project.root, "rev-list", f"--max-count={MAX_COMMITS}", "HEAD", "--")
    folder = "openspec/changes"  # All the paths might be too long for one command.
    log = git.attempt(project.root, *_EDITS, "--", folder, stdin=commits.stdout, env=git.OFFLINE)
    ids = defaultdict(list)
    for edit in _NEW_BLOB.finditer(log.stdout):
        ids[edit["path"].removeprefix(project.prefix)].append(edit["id"])
    return {path: [f":./{path}", f"HEAD:./{path}", *ids[path][:MAX_VERSIONS]] for path in paths}
