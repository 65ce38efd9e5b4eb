"""Making a delivery's branch fit to go on with: one ticket, one history, and no secret in it.

What can't stay is set aside under a ref that is no branch, so that nothing pushes it by habit.
"""

from typing import NamedTuple

from sdd.delivery.docket import Docket
from sdd.delivery.job import DeliveryJob
from sdd.delivery.provenance import (
    dropped_push,
    is_for_another_ticket,
    leaked_variables,
    purged_base,
    starting_point,
)
from sdd.errors import OutsideError

SET_ASIDE = "refs/sdd/set-aside/"


class _Origin(NamedTuple):
    is_abandoned: bool = False  # It was made for another ticket.
    purged: str = ""  # The commit that it rests on, if the base has lost that.
    was_taken_off: bool = False  # Someone has rewritten or deleted the remote's branch.

    @property
    def is_sound(self) -> bool:
        return not self.is_abandoned and not self.purged


def open_branch(job: DeliveryJob, *, resumed: bool) -> bool:
    """Take in what has been done since the last run. False if the work had to start afresh."""
    worktree = job.worktree
    worktree.open()
    is_kept = _settle_local(job, resumed)
    pushed = _settle_pushed(job, resumed)
    if not worktree.conflicts():
        worktree.save(f"Work on {job.name}")
        if pushed:
            worktree.bring_in(pushed, job.clone.label(job.branch))
        elif job.clone.contains(job.base.now.commit, worktree.head):
            job.remember(Docket(serial=job.docket.serial))  # No work is left for it to be about.
        drop_secrets_from_history(job)
    return is_kept


def drop_secrets_from_history(job: DeliveryJob) -> None:
    """Once a secret is out of the files, squash the commits that held it. None was ever pushed."""
    base, clone = job.base, job.clone
    tip = job.worktree.head
    if not job.note_secrets(tip):
        return
    if leaked_variables(base, tip, in_history=False) or job.worktree.conflicts():
        return
    parents = ["-p", clone.fork_point(tip, base.now.commit)]
    if clone.remote and clone.tip(job.branch, clone.remote):
        parents += ["-p", clone.tip(job.branch, clone.remote)]
    squashed = clone.git("commit-tree", *parents, f"{tip}^{{tree}}", stdin=job.title)
    job.worktree.git("reset", "-q", "--soft", squashed)
    job.note_secrets(squashed)


def _origin(job: DeliveryJob, tip: str, resumed: bool) -> _Origin:
    """A ticket may be edited under a claim. Work that was released is for the terms that it had."""
    base = job.base
    purged = purged_base(base, job.docket, tip)
    started_from = starting_point(base, tip, purged)
    # If sdd didn't take it from the base, it may be some of the work, which a move would drop.
    if not started_from or (purged and not job.clone.contains(job.docket.base, purged)):
        return _Origin(is_abandoned=True, purged=tip)
    is_abandoned = is_for_another_ticket(base, job.name, started_from, strictly=not resumed)
    return _Origin(is_abandoned, purged)


def _settle_local(job: DeliveryJob, resumed: bool) -> bool:
    worktree = job.worktree
    tip = job.clone.tip(job.branch)
    origin = _origin(job, tip, resumed)
    if dropped_push(job.base, job.branch, tip):
        origin = _Origin(is_abandoned=True, was_taken_off=True)
    if origin.is_sound:
        return True

    worktree.commit(f"Work on {job.name}, set aside")
    if not origin.is_abandoned:
        worktree.undo_archive()
    old_tip = worktree.head
    worktree.git("checkout", "-q", "--detach")  # A kill from here on leaves the branch as it was.
    bases = (job.docket.base, job.base.now.commit)
    holds_work = not any(job.clone.contains(commit, old_tip) for commit in bases)
    place = _set_aside(job, old_tip) if holds_work else ""
    worktree.git("checkout", "-q", "--force", "--detach", job.base.now.commit)
    is_moved = holds_work and not origin.is_abandoned and _replay(job, origin.purged, old_tip)
    worktree.git("checkout", "-q", "-B", job.branch)

    if is_moved:
        job.tell(f"{job.base} was rewritten, so the work is moved onto it. It was: {place}")
    elif holds_work:
        job.tell(f"{_why_not(job, origin)}, so this delivery goes without it. It is kept: {place}")
    return is_moved


def _replay(job: DeliveryJob, old_base: str, old_tip: str) -> bool:
    """Commit the work's own difference on the checkout, less its history. False if it can't be."""
    worktree = job.worktree
    alone = job.clone.git("commit-tree", "-p", old_base, f"{old_tip}^{{tree}}", stdin=job.title)
    if job.clone.attempt("cherry-pick", alone, cwd=worktree.top).returncode:
        worktree.git("reset", "-q", "--hard")
        return False
    if not worktree.change().document("proposal"):  # The agent archived it.
        worktree.git("reset", "-q", "--hard", "HEAD~")
        return False
    return True


def _settle_pushed(job: DeliveryJob, resumed: bool) -> str:
    """The tip of the remote's branch, if there is one to go on with."""
    clone = job.clone
    pushed = clone.tip(job.branch, clone.remote) if clone.remote else ""
    if not pushed:
        return ""
    origin = _origin(job, pushed, resumed)
    if origin.is_sound:
        return pushed

    place = _set_aside(job, pushed)
    failure = ""
    if not origin.purged:  # This clone may be a CI job's, and not last.
        failure = clone.push(f"{pushed}:{place}")
    failure = failure or clone.swap(f"refs/heads/{job.branch}", old=pushed, new="")
    if failure:
        message = f"{_why_not(job, origin)}, and {clone.remote} won't let it go: {failure}"
        raise OutsideError("push-failed", message, f"Delete {job.branch} there.")
    return ""


def _set_aside(job: DeliveryJob, tip: str) -> str:
    ref = f"{SET_ASIDE}{job.branch.removeprefix('sdd/')}-{tip[:12]}"
    job.clone.git("update-ref", ref, tip)
    return ref


def _why_not(job: DeliveryJob, origin: _Origin) -> str:
    if origin.was_taken_off:
        return f"The work on {job.branch} holds commits that were taken off {job.clone.remote}"
    if origin.purged:
        return f"The work on {job.branch} rests on commits that {job.base} no longer has"
    return f"The work on {job.branch} was done for another ticket, or another version of this one"
