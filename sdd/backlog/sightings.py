"""Finding the changes that only other branches and worktrees have, with no network.

A branch also holds all that it inherited. That is never its own, whatever has become of it here.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.backlog.branch_renames import committed_renames, earlier_names, uncommitted_rename
from sdd.backlog.git_trees import list_trees
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, Project

MAX_BRANCHES = 10_000
# The commits that touched a change, with the id that each gave to the change's folder.
_LOG = (
    *("log", "--stdin", "--full-history", "-c", "-t", "-z", "--raw", "--no-abbrev", "--root"),
    *("--no-renames", "--no-follow", "--no-relative", "--no-color", "--encoding=UTF-8"),
    "--format=%x00%x00%H%x00%at%x00%aN",
)
_COMMIT = re.compile(r"\0\0([0-9a-f]{40,})\0(-?\d*)\0([^\0]*)")
_FOLDER = re.compile(
    r"[\0\n]:+(?:\d+ )+040000 (?:\w+ )+(?P<tree>\w{40,}) (?P<status>\w+)\0(?P<path>[^\0]*)"
)


class BranchTip(NamedTuple):
    commit: str
    branch: str  # Such as `renew` or `origin/renew`; "" for a detached worktree.
    is_remote: bool = False
    worktree: Path | None = None  # The root of the project where it is checked out.


class LastEdit(NamedTuple):
    time: int
    author: str
    commit: str = ""  # Empty if it isn't committed.


class Sighting(NamedTuple):
    """A change on one branch, or in one worktree."""

    name: str
    tip: BranchTip
    edit: LastEdit
    tree: str = ""  # The id of its folder, if it is committed.
    was: str = ""  # Its name here, if it has been renamed there.


class _FolderEdit(NamedTuple):
    name: str
    tree: str
    edit: LastEdit
    is_first: bool  # The folder is new in this commit.


def find_sightings(project: Project) -> dict[str, list[Sighting]]:
    """By name. Git runs a few times in all, and not once for each branch."""
    head = git.commit_id(project.root)
    worktrees = _other_worktrees(project)
    tips = _unmerged_branches(project, head, worktrees)
    tips += [tip for tip in worktrees if not tip.branch]
    if len(tips) > MAX_BRANCHES:
        message = f"There are over {MAX_BRANCHES:,} unmerged branches, which is too many to search."
        fix = "Leave out --branches, or drop stale ones with `git fetch --prune`."
        raise SddError("too-large", message, fix)
    commits = [tip.commit for tip in tips + worktrees if tip.commit]
    listings = list_trees(project, [f"{commit}:./{CHANGES}" for commit in commits])
    folders = {}  # Each commit's changes, with the ids of their folders.
    for commit in commits:
        entries = listings[f"{commit}:./{CHANGES}"]
        folders[commit] = {entry.name: entry.id for entry in entries if entry.is_folder}

    open_here = {*project.changes(), "archive"}
    revisions = [*commits, f"^{head}"] if head else commits
    unmerged = _versions(project, revisions) if commits else {}
    sightings = []
    for tip in tips:
        for name, tree in folders.get(tip.commit, {}).items():
            if name not in open_here and not name.startswith(".") and (name, tree) in unmerged:
                sightings.append(Sighting(name, tip, unmerged[name, tree], tree))
    sightings = _not_ended_here(project, _not_squashed(project, head, sightings))
    if sightings and head:
        sightings = _traced_back(project, head, sightings, committed_renames(project, revisions))
    for tip in worktrees:
        uncommitted = _uncommitted(project, tip, open_here, set(folders.get(tip.commit, {})))
        sightings += _not_ended_here(project, list(uncommitted))

    by_name = defaultdict(list)
    for sighting in sightings:
        by_name[sighting.name].append(sighting)
    return dict(sorted(by_name.items()))


def _other_worktrees(project: Project) -> list[BranchTip]:
    tips = []
    for facts in git.worktrees(project.root):
        top = Path(facts["worktree"])
        if "HEAD" not in facts or not (top / ".git").exists() or top.resolve() == project.top:
            continue
        commit = facts["HEAD"] if facts["HEAD"].strip("0") else ""
        branch = facts.get("branch", "").removeprefix("refs/heads/")
        tips.append(BranchTip(commit, branch, worktree=top.resolve() / project.prefix))
    return tips


def _unmerged_branches(project: Project, head: str, worktrees: list[BranchTip]) -> list[BranchTip]:
    options = ["--format=%(objectname) %(refname) %(symref)"]
    if head:
        options.append(f"--no-merged={head}")
    listing = git.git(project.root, "for-each-ref", *options, "refs/heads", "refs/remotes")
    checked_out = {f"refs/heads/{tip.branch}": tip.worktree for tip in worktrees}
    tips = []
    for line in listing.split("\n")[:-1]:
        commit, ref, pointed_at = line.split(" ")
        _, kind, branch = ref.split("/", 2)
        if not pointed_at:  # As `origin/HEAD` is another branch.
            tips.append(BranchTip(commit, branch, kind == "remotes", checked_out.get(ref)))
    return tips


def _versions(
    project: Project, revisions: list[str], *options: str
) -> dict[tuple[str, str], LastEdit]:
    """The commit that made each version of a change, by its name and the id of its folder."""
    edits = _folder_edits(project, revisions, *options, "--", CHANGES)
    return {
        (each.name, each.tree): each.edit for each in edits
    }  # The oldest comes last, and stays.


def _folder_edits(project: Project, revisions: list[str], *options: str) -> Iterator[_FolderEdit]:
    """The newest first."""
    request = "".join(f"{revision}\n" for revision in revisions)
    log = git.git(project.root, *_LOG, *options, stdin=request, env=git.OFFLINE)
    _, *fields = _COMMIT.split(log)
    for start in range(0, len(fields), 4):
        commit, time, author, files = fields[start : start + 4]
        for folder in _FOLDER.finditer(files):
            parent, name = posixpath.split(folder["path"])
            if parent == project.prefix + CHANGES:
                edit = LastEdit(int(time or 0), author, commit)
                yield _FolderEdit(name, folder["tree"], edit, set(folder["status"]) == {"A"})


def _traced_back(
    project: Project, head: str, sightings: list[Sighting], renames: dict[str, str]
) -> list[Sighting]:
    """One that grew from a change of ours is that change: renamed there, or over by now here."""
    open_here = set(project.changes())
    names = {each.name: [each.name, *earlier_names(each.name, renames)] for each in sightings}
    paths = sorted({f"{CHANGES}/{name}" for of_one in names.values() for name in of_one})
    ours = {(each.name, each.tree) for each in _folder_edits(project, [head, "--", *paths])}
    once_here = {name for name, _ in ours}

    @cache
    def is_inherited(name: str, commit: str) -> bool:
        """Git runs only for a name that has been used here, and few are."""
        for each in _folder_edits(project, [commit, "--", f"{CHANGES}/{name}"], "--topo-order"):
            if (name, each.tree) in ours or each.is_first:
                return (name, each.tree) in ours
        return False

    kept = []
    for sighting in sightings:
        used_here = [name for name in names[sighting.name] if name in once_here]
        origins = [name for name in used_here if is_inherited(name, sighting.edit.commit)]
        still_open = [name for name in origins if name in open_here]
        if still_open:
            kept.append(sighting._replace(was=still_open[0]))
        elif not origins:
            kept.append(sighting)
    return kept


def _not_squashed(project: Project, head: str, sightings: list[Sighting]) -> list[Sighting]:
    """A squash or a rebase may have brought a change here, where it was then renamed or deleted."""
    if not sightings or not head:
        return sightings
    earliest = min(sighting.edit.time for sighting in sightings)
    merged = _versions(project, [head], f"--max-age={max(earliest, 0)}")
    # Its earlier versions may live on, on other branches.
    last_merged: dict[str, int] = {}
    for sighting in sightings:
        if (sighting.name, sighting.tree) in merged:
            last_merged[sighting.name] = max(last_merged.get(sighting.name, 0), sighting.edit.time)
    kept = []
    for sighting in sightings:
        is_outdated = sighting.edit.time < last_merged.get(sighting.name, 0)
        if (sighting.name, sighting.tree) not in merged and not is_outdated:
            kept.append(sighting)
    return kept


def _uncommitted(
    project: Project, tip: BranchTip, open_here: set[str], committed: set[str]
) -> Iterator[Sighting]:
    assert tip.worktree
    there = Project(tip.worktree)
    with suppress(SddError, OSError):  # `sdd check` in that worktree reports it.
        names = there.changes()
        gone = (committed & open_here).difference(names, ["archive"])
        for name in names:
            is_known = name in open_here or name in committed
            paths = [] if is_known else there.files_under(f"{CHANGES}/{name}")
            if paths:
                saved = max(os.lstat(there.root / path).st_mtime for path in paths)
                was = uncommitted_rename(Change(there, name), project, gone)
                yield Sighting(name, tip, LastEdit(int(saved), author=""), was=was)


def _not_ended_here(project: Project, sightings: list[Sighting]) -> list[Sighting]:
    """One that is archived here is over, unless its branch has that too and uses the name anew."""
    archived = project.archived()
    ended = {sighting: archived.newest(sighting.name) for sighting in sightings}
    archives = {}
    for sighting, folder in ended.items():
        if folder and sighting.tree:
            archives[sighting] = f"{sighting.tip.commit}:./{ARCHIVE}"
    listings = list_trees(project, archives.values())

    kept = []
    for sighting, folder in ended.items():
        if sighting in archives:
            names = [entry.name for entry in listings[archives[sighting]]]
            is_new = posixpath.basename(folder) in names
        else:
            is_new = not folder or bool(archived.drop_of(sighting.name))
        if is_new:
            kept.append(sighting)
    return kept
