"""The worktrees that this clone's deliveries left, for tickets that it no longer holds."""

from sdd.backlog import claims
from sdd.backlog.claims import Claim, read_claims
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import AgentWorktree
from sdd.wording import shell_line

_SHORT_ID = 8


def superseded_work(base: Base) -> list[str]:
    """A note for each, with commands that lose nothing: git keeps a worktree that has edits."""
    held = read_claims(base.project)
    notes = []
    for branch in base.clone.branches("sdd/"):
        name = claims.name_of(base.project, branch.removeprefix("sdd/"))
        if not name:
            continue
        worktree = AgentWorktree(base, name)
        cause = _cause(base, name, held.get(name))
        if cause and worktree.top.exists():
            notes.append(f"{cause} {_how_to_clear(worktree)}")
    return notes


def _cause(base: Base, name: str, claim: Claim | None) -> str:
    """Nothing for one that is done, which the next delivery clears up after."""
    if base.now.is_done(name):
        return ""
    if claim and not _is_held_in_clone(base, claim):
        return f"{claim.owner} now holds {name}."
    if name not in base.now.changes() and base.now.archived().drop_of(name):
        return f"{name} is dropped."
    return ""


def _is_held_in_clone(base: Base, claim: Claim) -> bool:
    shared = base.clone.shared
    nonce = claims.nonce_path(base.project, claim).name
    git_folders = (shared, *shared.glob("worktrees/*"))
    return any((folder / "sdd" / nonce).exists() for folder in git_folders)


def _how_to_clear(worktree: AgentWorktree) -> str:
    clone, branch = worktree.clone, worktree.branch
    tip = clone.tip(branch)
    pushed = clone.tip(branch, clone.remote)
    if pushed and clone.contains(pushed, tip):
        fate = f"{clone.label(branch)} has all its commits."
        free_branch = ["git", "branch", "-D", branch]
    else:
        kept = f"kept/{branch.removeprefix('sdd/')}-{tip[:_SHORT_ID]}"
        fate = f"Its commits will be kept as {kept}."
        free_branch = ["git", "branch", "-m", branch, kept]
    remove = shell_line(["git", "worktree", "remove", str(worktree.top)])
    return (
        f"Your earlier delivery is still in a worktree, on your own {branch}. {fate} "
        f"To clear it away, run `{remove}`, which refuses if it has uncommitted edits, "
        f"and then `{shell_line(free_branch)}`."
    )
