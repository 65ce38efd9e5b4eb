"""What git remembers of cited files: their earlier text, and their later names."""

import re
from collections.abc import Iterator, Sequence

from sdd import git
from sdd.project.project import Project

RECENT_COMMITS = 1000
_LIST_CHANGED_FILES = ("--name-status", "-z", "-M", "--relative", "--no-ext-diff", "--no-textconv")
_NO_OBJECT = "0" * 40


def earlier_texts(project: Project, wanted: Sequence[tuple[str, str]]) -> Iterator[list[str]]:
    """The lines of each (commit, path) in turn; none where this clone doesn't have them."""
    names = [_object_name(commit, path) for commit, path in wanted]
    return map(lines_of, git.blobs(project.root, names, git.OFFLINE))


def lines_of(blob: bytes | None) -> list[str]:
    text = (blob or b"").decode("utf-8-sig", "replace")
    if not text:
        return []
    return text.removesuffix("\n").split("\n")


def renames(project: Project) -> dict[str, str]:
    """Each renamed file's next name, from the staged changes and the recent commits."""
    staged = _ask_git(project, "diff-index", "--cached", *_LIST_CHANGED_FILES, "HEAD", "--")
    committed = _ask_git(project, "log", f"-{RECENT_COMMITS}", "--format=", *_LIST_CHANGED_FILES)
    next_names: dict[str, str] = {}
    # Each file has two fields, its status and its path. A rename has the new path as a third.
    fields = iter(_fields(staged + committed))
    for status, path in zip(fields, fields, strict=False):
        if status.lstrip().startswith("R"):
            new_path = next(fields)
            next_names.setdefault(path, new_path)  # The latest rename is listed first.
    return next_names


def untracked(project: Project) -> list[str]:
    return _fields(_ask_git(project, "ls-files", "-z", "--others", "--exclude-standard"))


def is_plain_path(path: str) -> bool:
    """Whether a path from a document is one inside the root."""
    return path.isprintable() and "../" not in path


def changed_since(project: Project, commit: str) -> list[str] | None:
    """The files that are new or differ from a commit's; None if this clone doesn't have it."""
    if not re.fullmatch("[0-9a-f]{7,64}", commit) or not git.commit_id(project.root, commit):
        return None
    listing = ("--name-only", "-z", "--relative", "--no-renames", "--diff-filter=d")
    return _fields(_ask_git(project, "diff-index", *listing, commit, "--")) + untracked(project)


def _object_name(commit: str, path: str) -> str:
    """Both come from a document, so git is given only a commit id and a path inside the root."""
    is_commit_id = re.fullmatch("[0-9a-f]{7,64}", commit)
    if is_commit_id and is_plain_path(path):
        return f"{commit}:./{path}"
    return _NO_OBJECT


def _fields(listing: str) -> list[str]:
    """With `-z`, git ends each field with a NUL."""
    return listing.split("\0")[:-1]


def _ask_git(project: Project, *args: str) -> str:
    """Git's answer, or nothing: there may be no repository, or no commit."""
    return git.attempt(project.root, *args, env=git.OFFLINE).stdout
