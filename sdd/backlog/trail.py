"""What git remembers of cited files: their earlier text, and their later names."""

import re
from collections.abc import Iterator, Sequence

from sdd import git
from sdd.project.project import Project

RECENT_COMMITS = 1000
_CHANGED = ("--name-status", "-z", "-M", "--relative", "--no-ext-diff", "--no-textconv")


def earlier_texts(project: Project, wanted: Sequence[tuple[str, str]]) -> Iterator[list[str]]:
    """The lines of each (commit, path) in turn; none where this clone doesn't have them."""
    names = [
        f"{commit}:./{path}"
        if re.fullmatch("[0-9a-f]{7,64}", commit) and path.isprintable() and "../" not in path
        else "0" * 40
        for commit, path in wanted
    ]
    for blob in git.blobs(project.root, names, git.OFFLINE):
        text = (blob or b"").decode("utf-8-sig", "replace")
        yield text.removesuffix("\n").split("\n") if text else []


def renames(project: Project) -> dict[str, str]:
    """Each renamed file's next name, from the staged changes and the recent commits."""
    listing = _ask(project, "diff-index", "--cached", *_CHANGED, "HEAD", "--")
    listing += _ask(project, "log", f"-{RECENT_COMMITS}", "--format=", *_CHANGED)
    found: dict[str, str] = {}
    fields = iter(listing.split("\0")[:-1])
    for status, path in zip(fields, fields, strict=False):
        if status.lstrip().startswith("R"):
            found.setdefault(path, next(fields))
    return found


def untracked(project: Project) -> list[str]:
    return _ask(project, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]


def _ask(project: Project, *args: str) -> str:
    """Git's answer, or nothing: there may be no repository, or no commit."""
    return git.attempt(project.root, *args, env=git.OFFLINE).stdout
