"""`sdd list --branches`: a row for each change that only other branches and worktrees have."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sdd import git
from sdd.backlog.board import Board, Row, untraced_row
from sdd.backlog.claims import time_since
from sdd.backlog.gate import Backlog, verdict_for
from sdd.backlog.git_trees import BorrowedChanges
from sdd.backlog.sightings import Sighting, find_sightings
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.wording import join_names, shell_line, shell_name, shell_word

_USUAL_BASES = ("main", "master")
_LATEST_TIME = 2**35  # Past the year 3000. A commit may claim any time.


@dataclass(frozen=True)
class BranchRow(Row):
    """`author`, `age` and `updated` are of its last commit, or of its files if it has none."""

    branch: str | None
    worktree: str | None
    committed: bool
    author: str
    age: str
    updated: str
    also_on: list[str]
    was: str | None  # Its name here, if it is only under another there.

    @property
    def whereabouts(self) -> str:
        """What the table's columns leave out."""
        sentences = []
        if self.was:
            sentences.append(f"It is {self.was}, renamed there.")
        if self.worktree:
            place = "In" if self.committed else "Not committed, in"
            sentences.append(f"{place} the worktree {self.worktree}.")
        if self.state in ("blocked", "waiting", "claimed"):
            sentences.append(self.reason)
        if self.also_on:
            sentences.append(f"Also on {join_names(self.also_on)}.")
        return " ".join(sentences)


def with_other_branches(project: Project, board: Board) -> Board:
    """The states are those that the changes would have beside this checkout's own."""
    if not project.top:
        return board
    sightings = {
        name: sorted(seen, key=_best_first) for name, seen in find_sightings(project).items()
    }
    best = {name: seen[0] for name, seen in sightings.items()}
    borrowed = BorrowedChanges(project, {name: one.tree for name, one in best.items() if one.tree})
    changes = {name: _in_worktree(one) or Change(borrowed, name) for name, one in best.items()}

    tickets = {name: change.ticket for name, change in changes.items()}
    backlog = replace(board.backlog, tickets={**board.backlog.tickets, **tickets})
    user = git.attempt(project.root, "config", "user.name").stdout.strip()
    rows = [_branch_row(changes[name], seen, backlog, user) for name, seen in sightings.items()]
    return replace(board, changes=[*board.changes, *rows], backlog=backlog)


def only_elsewhere(project: Project, name: str) -> SddError | None:
    """The refusal for a change that only another branch or worktree has, if it is one."""
    try:
        sightings = find_sightings(project).get(name) if project.top else None
    except SddError:  # There are too many branches to search.
        return None
    if not sightings:
        return None
    best = min(sightings, key=_best_first)
    change = _in_worktree(best) or Change(BorrowedChanges(project, {name: best.tree}), name)
    place = f"on {best.tip.branch}" if best.tip.branch else f"in the worktree {best.tip.worktree}"
    message = f"{name} is not in this checkout, but {place}."
    return SddError("no-such-change", message, f"Read it with `{_command_to_read(change, best)}`.")


def _best_first(sighting: Sighting) -> tuple[object, ...]:
    """The newest version; on the base, else on the branch that made it, not one built on it."""
    tip = sighting.tip
    name = tip.branch.partition("/")[2] if tip.is_remote else tip.branch
    is_at_tip = sighting.edit.commit == tip.commit
    order = (name not in _USUAL_BASES, not tip.branch, not is_at_tip, tip.is_remote, tip.branch)
    return -sighting.edit.time, *order


def _in_worktree(sighting: Sighting) -> Change | None:
    """The files there may be ahead of the commit."""
    if not sighting.tip.worktree:
        return None
    there = Project(sighting.tip.worktree)
    change = Change(there, sighting.name)
    with suppress(SddError):
        if there.entries(change.folder):
            return change
    return None


def _branch_row(
    change: Change, sightings: list[Sighting], backlog: Backlog, user: str
) -> BranchRow:
    best, *others = sightings
    is_on_disk = not isinstance(change.project, BorrowedChanges)
    verdict = replace(verdict_for(change.name, backlog), next=_command_to_read(change, best))
    if verdict.state == "ready":
        verdict = replace(verdict, reason="Delivery may take it if it is on the base branch.")
    if best.was and verdict.state == "ready":
        verdict = replace(verdict, reason=f"It is {best.was}, renamed there.")
    row = untraced_row(change, verdict, backlog.claims.get(change.name))
    time = min(max(best.edit.time, 0), _LATEST_TIME)
    return BranchRow(
        **vars(row),
        branch=best.tip.branch or None,
        worktree=str(change.project.root) if is_on_disk else None,
        committed=bool(best.tree),
        author=best.edit.author if best.tree else user,
        age=time_since(time),
        updated=datetime.fromtimestamp(time, UTC).isoformat(),
        also_on=[other.tip.branch or str(other.tip.worktree) for other in others],
        was=best.was or None,
    )


def _command_to_read(change: Change, sighting: Sighting) -> str:
    project = change.project
    if not isinstance(project, BorrowedChanges):
        return f"sdd show {shell_name(change.name)} -C {shell_word(str(project.root))}"
    present = project.files_under(change.folder)
    readable = [path for path in map(change.path, ("proposal", "exploration")) if path in present]
    path = next(iter(readable), change.folder)
    revision = sighting.tip.branch
    if not revision or revision.startswith("-"):
        revision = sighting.tip.commit
    return shell_line(["git", "show", f"{revision}:{project.prefix}{path}"])
