"""Recent commits as the survey uses them: the terms of the subject, and the files changed."""

from pathlib import Path

from sdd import git
from sdd.codebase.view import Codebase
from sdd.codebase.words import terms

MAX_COMMITS = 6000
_MAX_SUBJECT_CHARACTERS = 300
_MAX_CHANGED_FILES = 30  # A sweeping commit says little about any one file.
_GIT_ENVIRONMENT = git.OFFLINE | {"GIT_FLUSH": "0"}

# By id, newest first: the subject's terms, each between spaces, and the paths changed.
# The pairs are plain because they are saved as JSON, and thousands are loaded for every survey.
Commits = dict[str, tuple[str, list[str]]]


def recent_commits(codebase: Codebase, last_head: str, known: Commits) -> tuple[str, Commits]:
    """The head, and the commits that lead to it. Git is asked only about those not yet known."""
    head = git.commit_id(codebase.root) if codebase.top else ""
    if head == last_head:
        return head, known
    if not head:
        return head, {}
    commit_ids = _list_commits(codebase.root, head)
    new_ids = [commit_id for commit_id in commit_ids if commit_id not in known]
    described = {**known, **_describe_commits(codebase.root, new_ids)}
    recent: Commits = {}
    for commit_id in commit_ids:
        if commit_id in described:
            recent[commit_id] = described[commit_id]
    return head, recent


def _list_commits(root: Path, head: str) -> list[str]:
    """The ids, newest first, less merges and the first commit."""
    command = ["rev-list", f"-{MAX_COMMITS}", "--min-parents=1", "--no-merges", head, "--"]
    return git.attempt(root, *command, env=_GIT_ENVIRONMENT).stdout.split()


def _describe_commits(root: Path, commit_ids: list[str]) -> Commits:
    if not commit_ids:
        return {}
    command = ["diff-tree", "--stdin", "--always", "-r", "-z", "--name-only", "--no-renames"]
    command += ["--relative", "--format=%x00%x00%H %s"]
    request = "\n".join(commit_ids) + "\n"
    output = git.attempt(root, *command, stdin=request, env=_GIT_ENVIRONMENT).stdout
    commits: Commits = {}
    # Each commit comes as "\0\0ID SUBJECT\0\nPATH\0PATH\0".
    for record in output.removeprefix("\0\0").split("\0\0\0"):
        heading, *paths = record.rstrip("\0").replace("\0\n", "\0").split("\0")
        commit_id, _, subject = heading.partition(" ")
        subject_terms = " ".join(terms(subject[:_MAX_SUBJECT_CHARACTERS]))
        if len(paths) > _MAX_CHANGED_FILES:
            paths = []
        commits[commit_id] = (f" {subject_terms} ", paths)
    return commits
