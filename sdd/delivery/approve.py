"""The command `sdd approve`: someone else gives the second check, and finishes the delivery."""

import os
from collections.abc import Callable

from sdd.agents.options import Observer, Options
from sdd.backlog.claims import Claim, Stage, read_claims
from sdd.delivery import claiming
from sdd.delivery.finish import finish, is_as_submitted
from sdd.delivery.holds import require_no_hold
from sdd.delivery.job import DeliveryJob
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import ScratchWorktree, scratch_worktree
from sdd.delivery.submission import Submission, read_submission, requirements_diff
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
    dry_run: bool = False,
    confirm: Callable[[Submission], bool] | None = None,
) -> Envelope:
    """Give the second check to someone else's delivery, and finish it.

    `dry_run` only reports the diff. `confirm` is shown what is to be approved, and may say no.
    """
    base = Base(directory)
    if dry_run:
        return _preview(base, name)
    fetched_before = _fetched_tips(base)
    held = claiming.refresh_and_prune(base)
    name = base.require_open(name)
    approver = claiming.acting_name(base, who)
    claim = _require_approvable(name, held.get(name), approver)
    base.admit(name)
    require_no_hold(base, name)

    job = DeliveryJob(base, claim, Options(observer=observer or Observer()), Usage())
    resume = f"{claim.owner} runs `sdd deliver {shell_name(name)} --resume`"
    with claiming.lock_delivery(base, name), scratch_worktree(base, name) as scratch:
        _require_seen(job, scratch, fetched_before.get(job.branch, ""))
        tip = claim.submitted
        for later_tip in _tips_since_submission(job):
            if not is_as_submitted(job, scratch, later_tip):
                message = f"{job.branch} has been edited since it was put up for approval."
                raise SddError("edited-since", message, f"{resume}, which puts it up again.")
            tip = later_tip
        if confirm and not confirm(read_submission(job)):
            fix = f"`sdd approve {shell_name(name)} --dry-run` shows the whole diff."
            raise SddError("not-approved", f"{name} was not approved, and still waits.", fix)
        note = f"{approver} has approved it."
        job.record(stage=Stage.AWAITING_APPROVAL, approver=approver, note=note)
        with job.recording_failure(f"Approve it again or, if the work needs mending, {resume}."):
            try:
                return finish(job, scratch, tip)
            except SddError as error:
                if error.code != "not-ready":
                    raise
                block = error
        # A block that came during the checks is no failure of the delivery.
        job.record(stage=claim.stage, approver=claim.approver, note=claim.note)
        raise block


def _preview(base: Base, name: str) -> Envelope:
    """It is for anyone, the deliverer too, and changes no claim."""
    base.refresh()
    name = base.require_open(name)
    claim = _require_submitted(name, read_claims(base.project).get(name))
    job = DeliveryJob(base, claim, Options(), Usage())
    submission = read_submission(job)
    summary = f"{claim.owner} put this diff up for a second check. {submission.reasons}"
    requirements = requirements_diff(job)
    if requirements:
        summary += " The diff ends with what its archive will do to the specs."
    if _tips_since_submission(job):
        summary += f" {job.branch} has moved since, and an edit there must be put up again."
    return Envelope(
        outcome="previewed",
        executive_summary=summary,
        detailed_report=submission.diff + requirements,
        risks=[submission.reasons],
        next_recommended=f"sdd approve {shell_name(name)}",
    )


def _require_submitted(name: str, claim: Claim | None) -> Claim:
    if not claim or not claim.submitted:
        stage = f" ({claim.stage})" if claim else ""
        fix = f"See where it stands with `sdd show {shell_name(name)}`."
        raise SddError("not-awaiting", f"{name} is not awaiting approval{stage}.", fix)
    return claim


def _require_approvable(name: str, claim: Claim | None, approver: str) -> Claim:
    claim = _require_submitted(name, claim)
    if approver.casefold() == claim.owner.casefold():
        message = f"{claim.owner} delivered {name}, and can't also give its second check."
        fix = f"Someone else runs `sdd approve {shell_name(name)} --as NAME`."
        raise SddError("own-work", message, fix)
    return claim


def _fetched_tips(base: Base) -> dict[str, str]:
    """By branch, the deliveries' commits that the approver could have read in this clone."""
    prefix = f"refs/remotes/{base.clone.remote}/"
    listing = base.clone.ask("for-each-ref", "--format=%(refname) %(objectname)", f"{prefix}sdd/")
    return dict(line.removeprefix(prefix).split() for line in listing.splitlines())


def _require_seen(job: DeliveryJob, scratch: ScratchWorktree, seen: str) -> None:
    if not seen or job.clone.contains(seen, job.claim.submitted):
        return
    if not is_as_submitted(job, scratch, seen):
        message = f"{job.branch} has changed since you last fetched it."
        diff = f"git diff {job.base}...{job.clone.label(job.branch)}"
        raise SddError("edited-since", message, f"Read `{diff}`, then approve it again.")


def _tips_since_submission(job: DeliveryJob) -> list[str]:
    """The branch's tips, here and then on the remote, that aren't what was submitted."""
    tips = []
    for remote in ("", job.clone.remote):
        tip = job.clone.tip(job.branch, remote)
        is_mere_copy = remote != job.clone.remote  # It may be behind, and not wound back.
        if is_mere_copy and job.clone.contains(job.claim.submitted, tip):
            continue
        if tip and tip != job.claim.submitted:
            tips.append(tip)
    return tips
