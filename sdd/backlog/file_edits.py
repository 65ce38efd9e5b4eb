"""The commits that edited one file, each with the file's text before and after it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sdd import git
from sdd.backlog import trail
from sdd.documents.frozen_lines import frozen
from sdd.project.project import Project

MAX_EDITS = 100
_LOG = (
    *("log", f"-{MAX_EDITS}", "--no-merges", "-z", "--raw", "--no-abbrev", "-M", "--root"),
    *("--no-follow", "--no-color", "--encoding=UTF-8"),  # Whatever the user's settings say.
    "--format=%x00%x00%H%x00%as%x00%aN%x00%s",
)
# Each commit is its four fields, and then a line and one or two paths for each file.
_COMMIT = re.compile(r"\0\0([0-9a-f]{40,})\0([^\0]*)\0([^\0]*)\0([^\0]*)")
_CHANGED_FILE = re.compile(r"[\0\n]:\d+ \d+ (?P<old>[0-9a-f]+) (?P<new>[0-9a-f]+) (?P<status>\w)")


@dataclass(frozen=True)
class EditCommit:
    id: str
    date: str
    author: str
    subject: str


class CommittedEdit(NamedTuple):
    commit: EditCommit
    before: Sequence[str]
    after: Sequence[str]
    is_rename: bool


def file_edits(project: Project, names: Sequence[str], since: str) -> list[CommittedEdit]:
    """Newest first. `names` are those that the file has had, and `since` a commit's id or ""."""
    revisions = f"{since}..HEAD" if since else "HEAD"
    log = git.attempt(project.root, *_LOG, revisions, "--", *names, env=git.OFFLINE).stdout
    _, *fields = _COMMIT.split(log)
    changed = []
    for start in range(0, len(fields), 5):
        *details, files = fields[start : start + 5]
        changed += [(EditCommit(*details), file) for file in _CHANGED_FILE.finditer(files)]

    blob_ids = list({file[side] for _, file in changed for side in ("old", "new")})
    contents = git.blobs(project.root, blob_ids, git.OFFLINE)
    texts = dict(zip(blob_ids, map(frozen, map(trail.lines_of, contents)), strict=True))
    edits = []
    for commit, file in changed:
        is_rename = file["status"] == "R"
        edits.append(CommittedEdit(commit, texts[file["old"]], texts[file["new"]], is_rename))
    return edits
