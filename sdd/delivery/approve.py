"""The command `sdd approve`: someone else gives the second check, and finishes the delivery."""

import os

from sdd.agents.options import Observer, Options
from sdd.backlog.claims import Claim, Stage
from sdd.delivery import claiming
from sdd.delivery.finish import finish, is_as_submitted
from sdd.delivery.job import DeliveryJob
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import scratch_worktree
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.usage import Usage
from sdd.wording import shell_name


def approve(
    name: str,
    *,
    directory: str | os.PathLike[str] = ".",
    who: str = "",
    observer: Observer | None = None,
) -> Envelope:
    """Give the second check to someone else's delivery, and finish it."""
    base = Base(directory)
    held = claiming.refresh_and_prune(base)
    name = base.require_open(name)
    approver = claiming.acting_name(base, who)
    claim = _require_approvable(name, held.get(name), approver)

    job = DeliveryJob(base, claim, Options(observer=observer or Observer()), Usage())
    resume = f"{claim.owner} runs `sdd deliver {shell_name(name)} --resume`"
    with claiming.lock_delivery(base, name), scratch_worktree(base, name) as scratch:
        tip = claim.submitted
        for later_tip in _tips_since_submission(job):
            if not is_as_submitted(job, scratch, later_tip):
                message = f"{job.branch} has been edited since it was put up for approval."
                raise SddError("edited-since", message, f"{resume}, which puts it up again.")
            tip = later_tip
        note = f"{approver} has approved it."
        job.record(stage=Stage.AWAITING_APPROVAL, approver=approver, note=note)
        with job.recording_failure(f"Approve it again or, if the work needs mending, {resume}."):
            return finish(job, scratch, tip)


def _require_approvable(name: str, claim: Claim | None, approver: str) -> Claim:
    if not claim or not claim.submitted:
        stage = f" ({claim.stage})" if claim else ""
        fix = f"See where it stands with `sdd show {shell_name(name)}`."
        raise SddError("not-awaiting", f"{name} is not awaiting approval{stage}.", fix)
    if approver.casefold() == claim.owner.casefold():
        message = f"{claim.owner} delivered {name}, and can't also give its second check."
        fix = f"Someone else runs `sdd approve {shell_name(name)} --as NAME`."
        raise SddError("own-work", message, fix)
    return claim


def _tips_since_submission(job: DeliveryJob) -> list[str]:
    """The branch's tips, here and then on the remote, that hold more than was submitted."""
    tips = []
    for remote in ("", job.clone.remote):
        tip = job.clone.tip(job.branch, remote)
        if tip and not job.clone.contains(job.claim.submitted, tip):
            tips.append(tip)
    return tips
