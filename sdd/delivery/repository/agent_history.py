"""What an agent may do to its branch with git: rewrite it, leave it, or stash its work."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from sdd import disk
from sdd.delivery.repository.checkout import Checkout
from sdd.errors import SddError


@dataclass(frozen=True)
class RunStart:
    """How things stood before the agent ran. It is stored, so that it outlasts a kill."""

    tip: str
    fork: str  # The newest commit of the base that the branch held.
    branches: list[str]
    stashes: list[str]

    def store(self, checkout: Checkout) -> None:
        disk.write_text(_start_file(checkout), json.dumps(asdict(self)))


def stored_start(checkout: Checkout) -> RunStart | None:
    """None unless a run has begun whose doings are still to be put in order."""
    try:
        return RunStart(**json.loads(_start_file(checkout).read_bytes()))
    except FileNotFoundError:
        return None


def forget_start(checkout: Checkout) -> None:
    _start_file(checkout).unlink()


def _start_file(checkout: Checkout) -> Path:
    return checkout.git_folder / "sdd" / "run-start.json"


def take_over_branch(checkout: Checkout, start: RunStart, branch: str) -> None:
    """Carry on from a branch that the agent made. An older one has other people's commits."""
    if checkout.current_branch() in start.branches:
        return
    tip = checkout.commit_id(f"refs/heads/{branch}") or start.tip  # It may have been renamed.
    if checkout.contains("HEAD", tip):
        checkout.git("update-ref", f"refs/heads/{branch}", "HEAD")
        checkout.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")


def has_dropped_base(checkout: Checkout, fork: str) -> bool:
    """Whether HEAD was wound back past commits of the base, and lacks what they changed.

    If it has only amended or squashed them, it holds their changes under other ids.
    """
    older_fork = checkout.ask("merge-base", "HEAD", fork)
    if older_fork in ("", fork):
        return False
    from_base = checkout.differences(older_fork, fork).keys()
    if from_base - checkout.differences(older_fork, "HEAD").keys():
        return True
    if from_base - checkout.differences(fork, "HEAD").keys():
        return False
    # Each of their files was edited too. An amended commit still has its author and its date.
    stamps = ("log", "--format=%ae %ad %s", "--date=raw")
    own_stamps = checkout.git(*stamps, f"{older_fork}..HEAD", "--").splitlines()
    return checkout.git(*stamps, "-1", fork, "--") not in own_stamps


def reopen_on(checkout: Checkout, tip: str) -> None:
    """Put the branch back at `tip`, and keep the files. The next commit joins the two histories."""
    rewritten = checkout.git("rev-parse", "HEAD")
    checkout.git("update-ref", "-m", "sdd: keep the earlier history", "HEAD", tip, rewritten)
    merge_head = checkout.git_folder / "MERGE_HEAD"
    merge_head.unlink(missing_ok=True)
    if not checkout.contains(tip, rewritten):
        disk.write_text(merge_head, f"{rewritten}\n")


def stashes(checkout: Checkout) -> dict[str, str]:
    """By commit, the branch that each was made on; the newest first. All worktrees share them."""
    listing = checkout.ask("log", "--walk-reflogs", "--format=%H %s", "refs/stash", "--")
    branches = {}
    for line in filter(None, listing.split("\n")):
        commit, _, subject = line.partition(" ")
        place, _, _ = subject.partition(":")
        branches[commit] = place.removeprefix("WIP on ").removeprefix("On ")
    return branches


def note_stashes(checkout: Checkout, start: RunStart, branch: str) -> None:
    """Remember those that the agent made. One on another of the older branches is the user's."""
    others = set(start.branches) - {branch}
    current = stashes(checkout)
    made = [one for one in current if one not in start.stashes and current[one] not in others]
    if made:
        disk.write_text(_stashes_file(checkout), " ".join({*_noted_stashes(checkout), *made}))


def require_no_stash(checkout: Checkout) -> None:
    """Refuse while a stash of the agent's holds something that the index doesn't."""
    noted = _noted_stashes(checkout)
    if not noted:
        return
    for number, commit in enumerate(stashes(checkout)):
        if commit in noted and not _is_applied(checkout, commit):
            pop = checkout.command("stash", "pop", f"stash@{{{number}}}")
            drop = checkout.command("stash", "drop", f"stash@{{{number}}}")
            fix = f"To deliver it, run `{pop}`. To leave it out, run `{drop}`."
            raise SddError("stash-left", "The agent left some of its work in a stash.", fix)
    _stashes_file(checkout).unlink()


def _stashes_file(checkout: Checkout) -> Path:
    return checkout.git_folder / "sdd" / "stashes"


def _noted_stashes(checkout: Checkout) -> list[str]:
    file = _stashes_file(checkout)
    return file.read_text().split() if file.exists() else []


def _is_applied(checkout: Checkout, stash: str) -> bool:
    as_patch = ("diff-tree", "--patch", "--binary", "--root", "--no-commit-id")
    patch = checkout.attempt(*as_patch, f"{stash}^", stash).stdout
    if checkout.commit_id(f"{stash}^3"):  # It holds the files that were untracked.
        patch += checkout.attempt(*as_patch, f"{stash}^3").stdout
    undo = ("apply", "--check", "--cached", "--reverse", "--whitespace=nowarn")
    return checkout.succeeds(*undo, stdin=patch)
