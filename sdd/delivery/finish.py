"""From a commit that holds work to its ending: verify, review, decide, archive, merge.

A delivery comes here after each of the agent's rounds, and `sdd approve` comes here directly.
"""

import os

from sdd.agents.options import Observer, Options
from sdd.backlog.claims import Claim, Stage
from sdd.delivery import claiming, endings
from sdd.delivery.base import Base
from sdd.delivery.decision import MergeDecision, decide
from sdd.delivery.endings import MergeCandidate
from sdd.delivery.job import DeliveryJob
from sdd.delivery.terms import same_terms
from sdd.delivery.verification import REPORT, Opinion, Verification, verify_work
from sdd.delivery.worktree import ARCHIVE_TRAILER, ScratchWorktree, scratch_worktree
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES, SPECS
from sdd.specs.transaction import archive_change
from sdd.usage import Usage
from sdd.wording import join_names, shell_name

MAX_RACES = 50


class Rejected(SddError):
    """The work isn't fit to merge, for a reason that the agent could mend."""


def finish(job: DeliveryJob, scratch: ScratchWorktree, tip: str) -> Envelope:
    """Judge a commit on today's base and end the delivery, starting over if the base moves."""
    approved_report = _keep_or_clear_approval(job, scratch, tip)
    opinion = None
    for _ in range(MAX_RACES):
        work = _verify_on_base(job, scratch, tip)
        if job.claim.team and not approved_report and not work.failures:
            opinion = _ask_reviewers(job, scratch, work, earlier=opinion)
            work = work.with_opinion(opinion)
            if opinion.approver:  # The assessor's yes is the second check.
                job.amend(approver=opinion.approver)

        decision = decide(work, job.claim.approver, job.base.settings)
        if decision is MergeDecision.REJECT:
            raise _rejection(job, work)
        # The archive must succeed before anyone is asked to approve or to merge.
        candidate = _commit_report_and_archive(job, scratch, work, approved_report)
        if decision is MergeDecision.AWAIT_APPROVAL:
            return endings.await_approval(job, candidate)
        if decision is MergeDecision.HAND_OVER:
            return endings.hand_over(job, candidate)
        if endings.land(job, candidate):
            return endings.close_merged(job, candidate)
        job.tell(f"{job.base} has moved; bringing it in")
    raise SddError("base-restless", f"{job.base} moved during each of {MAX_RACES} attempts.", "")


def _keep_or_clear_approval(job: DeliveryJob, scratch: ScratchWorktree, tip: str) -> str:
    """An approval holds only for the diff that got it. Returns the report that was read, if so."""
    claim = job.claim
    if claim.submitted and claim.approver and _is_as_submitted(job, scratch, tip):
        return job.base.at(claim.submitted).read(_report_path(job)) or ""
    job.amend(submitted="", approver="")
    return ""


def _is_as_submitted(job: DeliveryJob, scratch: ScratchWorktree, tip: str) -> bool:
    """Whether a commit makes the same difference to today's base as the one put up for approval."""
    if tip == job.claim.submitted:
        return True
    integrated = []
    for commit in (job.claim.submitted, tip):
        conflicts = scratch.integrate(commit)
        if conflicts:
            return False
        integrated.append(scratch.head)
    differing = job.clone.paths("diff", "--name-only", "--no-renames", *integrated, "--")
    report_path = job.base.project.prefix + _report_path(job)
    return all(path == report_path for path in differing)


def _report_path(job: DeliveryJob) -> str:
    return f"{CHANGES}/{job.name}/{REPORT}"


def _verify_on_base(job: DeliveryJob, scratch: ScratchWorktree, tip: str) -> Verification:
    """Merge the base as it is now into the work, and verify what results."""
    base = job.base
    base.refresh()
    base.admit(job.name)
    fork = base.at(base.clone.fork_point(tip, base.now.commit))
    if not same_terms(Change(fork, job.name), Change(base.now, job.name)):
        raise Rejected("ticket-changed", f"The ticket has changed on {base} since this work.", "")

    conflicts = scratch.integrate(tip)
    if conflicts:
        message = f"{base} has moved, and conflicts with the work in {join_names(conflicts)}."
        fix = f"Merge {base} in the worktree yourself, or leave that to the agent."
        raise Rejected("conflict", message, fix)

    integrated = scratch.head
    work = verify_work(base, scratch.change(), job.tell)
    scratch.reset(integrated)  # What the checks left behind is no part of the work.
    return work


def _ask_reviewers(
    job: DeliveryJob, scratch: ScratchWorktree, work: Verification, earlier: Opinion | None
) -> Opinion:
    from sdd.delivery.reviewing import review_once

    with scratch.without_explorations():
        return review_once(job, work, earlier)


def _rejection(job: DeliveryJob, work: Verification) -> Rejected:
    rejection = Rejected("work-rejected", " ".join(work.failures), "")
    rejection.document = work.report(job.base)
    return rejection


def _commit_report_and_archive(
    job: DeliveryJob, scratch: ScratchWorktree, work: Verification, approved_report: str
) -> MergeCandidate:
    report = work.report(job.base, job.claim.approver, approved_report)
    work.change.project.write(work.path, report)
    scratch.add_even_if_ignored(work.path)
    verb = "Approve" if approved_report else "Verify"
    verified = scratch.commit(f"{verb} {job.name}")

    # Counted now, since the archive moves the task list.
    unticked = sum(not task.done for task in work.change.tasks)
    archived = _commit_archive(job, scratch, work)
    return MergeCandidate(work, report, unticked=unticked, verified=verified, archived=archived)


def _commit_archive(job: DeliveryJob, scratch: ScratchWorktree, work: Verification) -> str:
    try:
        archive = archive_change(work.change.project, job.name, allow_incomplete=True)
    except SddError as error:
        if _has_edited_specs(job, work):
            message = f"With the work's edits to the specs, the change can't be archived: {error}"
            raise Rejected("work-rejected", message, "") from None
        error.fix += f" For a delivery, commit that edit to {job.base}."
        raise
    scratch.add_even_if_ignored(archive.folder)
    return scratch.commit(f"Archive {job.name}\n\n{ARCHIVE_TRAILER}: {job.name}")


def _has_edited_specs(job: DeliveryJob, work: Verification) -> bool:
    """Whether the work altered the change's delta specs or any main spec."""
    if not same_terms(work.change, Change(job.base.now, job.name)):
        return True
    return any(path.startswith(f"{SPECS}/") for path in work.paths)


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
            if not _is_as_submitted(job, scratch, later_tip):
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
