"""Where the work left the base branch, and which files differ from there."""

import os
from dataclasses import dataclass

from sdd import git
from sdd.errors import SddError, UsageError
from sdd.project.elsewhere import directory_flag
from sdd.project.project import Project
from sdd.wording import did_you_mean, shell_word

_DIFF = ("diff", "--name-only", "-z", "--no-renames", "--relative", "--no-ext-diff")
_RENAMES = ("diff", "--name-status", "-z", "-M", "--diff-filter=R", "--relative", "--no-ext-diff")
_OTHERS = ("ls-files", "-z", "--others", "--exclude-standard")
_BRANCHES = ("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes")


@dataclass(frozen=True)
class Fork:
    """Paths are from the project's root. A renamed file is there under both of its names."""

    ref: str
    commit: str  # The merge base.
    head: str
    paths: frozenset[str] = frozenset()  # All that differ, code too, committed or not.
    deleted: frozenset[str] = frozenset()
    renamed: frozenset[str] = frozenset()  # The earlier names, as far as git sees a rename.
    uncommitted: frozenset[str] = frozenset()
    # Under `openspec/`: sdd reads them, but no pull request has them.
    ignored: frozenset[str] = frozenset()

    @property
    def planning_paths(self) -> list[str]:
        return sorted(path for path in self.paths if path.startswith("openspec/"))


def read_fork(project: Project, ref: str, commit: str) -> Fork:
    head = git.commit_id(project.root)
    untracked = _paths(project, *_OTHERS)
    paths = _paths(project, *_DIFF, commit, "--") | untracked
    return Fork(
        ref=ref,
        commit=commit,
        head=head,
        paths=paths,
        deleted=frozenset(path for path in paths if not os.path.lexists(project.root / path)),
        renamed=_renamed(project, commit),
        uncommitted=_paths(project, *_DIFF, head, "--") | untracked,
        ignored=_paths(project, *_OTHERS, "--ignored", "--", "openspec"),
    )


def find_merge_base(project: Project, ref: str) -> str:
    _require_repository(project)
    head = git.commit_id(project.root)
    if not head:
        message = "This branch has no commit yet, so it has no base."
        raise SddError("no-merge-base", message, "Commit first, or leave out --base.")
    base = git.commit_id(project.root, ref)
    if not base.isalnum():  # For a range, git prints several ids.
        raise _unknown(project, ref)
    # While the base is being merged in, the files already hold its newer commits.
    merging = git.commit_id(project.root, "MERGE_HEAD")
    tips = filter(None, (head, merging))
    commit = git.attempt(project.root, "merge-base", base, *tips).stdout.strip()
    if commit:
        return commit
    if git.git(project.root, "rev-parse", "--is-shallow-repository").strip() == "true":
        message = f"This clone is too shallow to show where the work left {ref}."
        fix = "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`."
        raise SddError("history-shallow", message, fix)
    message = f"{ref} and HEAD have no commit in common."
    raise SddError("no-merge-base", message, "Give --base the branch that this one started from.")


def _require_repository(project: Project) -> None:
    if project.followed:
        message = "The plans are in a store, whose history is not this repository's."
        fix = f"Add `{directory_flag(project.root)}`, and give --base a branch of the store."
        raise UsageError("bad-base", message, fix)
    if not project.top:
        message = f"--base needs git, and {project.root} is in no repository."
        raise UsageError("bad-base", message, "Leave out --base.")


def _unknown(project: Project, ref: str) -> UsageError:
    branches = git.git(project.root, *_BRANCHES).split()
    remotes = git.git(project.root, "remote").split()
    branch = ref.removeprefix("origin/")
    if f"origin/{ref}" in branches:
        fix = f"Did you mean origin/{ref}?"
    elif ".." in ref:
        fix = "Give only the branch that the work will be merged into, and no range."
    else:
        fix = f"{did_you_mean(ref, branches)}`git branch --all` lists the branches."
        if branch and "origin" in remotes:
            refspec = shell_word(f"{branch}:refs/remotes/origin/{branch}")
            fix += (
                f" To get one that this clone lacks, run `git fetch origin {refspec}`."
                " In GitHub Actions, check out with `fetch-depth: 0`."
            )
    return UsageError("bad-base", f"--base {ref!r} names no commit in this clone.", fix)


def _renamed(project: Project, commit: str) -> frozenset[str]:
    fields = git.git(project.root, *_RENAMES, commit, "--").split("\0")
    return frozenset(fields[1::3])  # Each rename is its status, the old path and the new one.


def _paths(project: Project, *args: str) -> frozenset[str]:
    return frozenset(git.git(project.root, *args).split("\0")[:-1])
