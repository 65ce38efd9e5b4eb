"""From a commit that holds work to its ending: verify, review, decide, archive, merge.

A delivery comes here after each of the agent's rounds, and `sdd approve` comes here directly.
"""

from sdd.delivery import endings
from sdd.delivery.archiving import commit_archive
from sdd.delivery.closing import closing_for
from sdd.delivery.decision import MergeDecision, decide
from sdd.delivery.endings import MergeCandidate
from sdd.delivery.holds import require_no_hold
from sdd.delivery.job import DeliveryJob, Rejected
from sdd.delivery.overlaps import overlaps_with
from sdd.delivery.provenance import is_for_another_ticket
from sdd.delivery.repository.worktree import ScratchWorktree
from sdd.delivery.standing import unfinished_tasks, with_standing
from sdd.delivery.verification import REPORT, Opinion, Verification, verify_work
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.project import CHANGES
from sdd.wording import join_names, shell_name

MAX_RACES = 50


def finish(job: DeliveryJob, scratch: ScratchWorktree, tip: str) -> Envelope:
    """Judge a commit on today's base and end the delivery, starting over if the base moves."""
    is_approved = _is_approved(job, scratch, tip)
    if job.claim.submitted and not is_approved:  # Or it could be approved while it is judged anew.
        job.record(submitted="", approver="")
    elif not is_approved:
        job.amend(approver="")

    opinion = None
    for _ in range(MAX_RACES):
        work = verify_on_base(job, scratch, tip)
        if job.claim.team and not is_approved and not work.failures:
            opinion = _ask_reviewers(job, scratch, work, earlier=opinion)
            work = work.with_opinion(opinion)
            # The assessor's yes is the second check, unless one is due that only a person can give.
            job.amend(approver="" if work.for_a_person else opinion.approver)

        decision = decide(work, job.claim.approver, job.base.settings)
        if decision is MergeDecision.REJECT:
            raise _rejection(job, work)
        # The archive must succeed before anyone is asked to approve or to merge.
        candidate = _commit_report_and_archive(job, scratch, work, decision, is_approved)
        require_no_hold(job.base, job.name)  # Again, since checks and reviews take long.
        if decision is MergeDecision.AWAIT_APPROVAL:
            return endings.await_approval(job, candidate)
        if decision is MergeDecision.HAND_OVER:
            return endings.hand_over(job, candidate)
        if endings.land(job, candidate):
            return endings.close_merged(job, candidate)
        job.tell(f"{job.base} has moved; bringing it in")
    raise SddError("base-restless", f"{job.base} moved during each of {MAX_RACES} attempts.", "")


def _is_approved(job: DeliveryJob, scratch: ScratchWorktree, tip: str) -> bool:
    """An approval holds only for the diff that got it."""
    if not job.claim.submitted or not job.claim.approver:
        return False
    return is_as_submitted(job, scratch, tip)


def is_as_submitted(job: DeliveryJob, scratch: ScratchWorktree, tip: str) -> bool:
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


def require_current_terms(job: DeliveryJob, tip: str) -> None:
    """Refuse unless the ticket is still ready, and still the one that the work was done for."""
    base = job.base
    base.refresh()
    base.admit(job.name)
    require_no_hold(base, job.name)
    job.require_one_history(tip)
    fork = base.clone.fork_point(tip, base.now.commit)
    if is_for_another_ticket(base, job.name, fork, strictly=False):
        message = f"The ticket on {base} has been replaced by another since this work."
        raise SddError("ticket-changed", message, "Resuming sets the work aside, and starts anew.")
    if is_for_another_ticket(base, job.name, fork, strictly=True):
        raise Rejected("ticket-changed", f"The ticket has changed on {base} since this work.", "")


def verify_on_base(
    job: DeliveryJob, scratch: ScratchWorktree, tip: str, *, tasks_first: bool = False
) -> Verification:
    """Merge the base as it is now into the work, and verify what results.

    With `tasks_first`, no check is run while a task is open.
    """
    base = job.base
    require_current_terms(job, tip)
    conflicts = scratch.integrate(tip)
    if conflicts:
        message = f"{base} has moved, and conflicts with the work in {join_names(conflicts)}."
        fix = f"Merge {base} in the worktree yourself, or leave that to the agent."
        raise Rejected("conflict", message, fix)

    integrated = scratch.head
    change = scratch.change()
    unfinished = unfinished_tasks(job, change) if tasks_first else []
    work = verify_work(base, change, job.tell, job.docket.planned, unfinished)
    scratch.reset(integrated)  # What the checks left behind is no part of the work.
    return with_standing(job, work, integrated)


def _ask_reviewers(
    job: DeliveryJob, scratch: ScratchWorktree, work: Verification, earlier: Opinion | None
) -> Opinion:
    from sdd.delivery.team.reviewing import review_once

    with scratch.without_explorations():
        return review_once(job, work, scratch.head, earlier)


def _rejection(job: DeliveryJob, work: Verification) -> Rejected:
    fix = ""
    if work.open_tasks and not job.claim.allow_incomplete:
        command = f"sdd deliver {shell_name(job.name)} --resume --allow-incomplete"
        fix = f"If the open tasks may stay open, run `{command}`."
    rejection = Rejected("work-rejected", " ".join(work.failures), fix)
    rejection.document = work.report_with_output(job.base)
    rejection.page = work.report_before_failures(job.base)
    rejection.report = work.report(job.base)
    rejection.output = "\n".join(result.tail for result in work.results if result.code != 0)
    return rejection


def _commit_report_and_archive(
    job: DeliveryJob,
    scratch: ScratchWorktree,
    work: Verification,
    decision: MergeDecision,
    is_approved: bool,
) -> MergeCandidate:
    approved_report = ""
    if is_approved:
        approved_report = job.base.at(job.claim.submitted).read(_report_path(job)) or ""
    report = work.report(job.base, job.claim.approver, approved_report)
    shown_report = work.without_unlinked().report(job.base, job.claim.approver, approved_report)
    work.change.project.write(work.path, report)
    scratch.add_even_if_ignored(work.path)
    verb = "Approve" if is_approved else "Verify"
    verified = scratch.commit(f"{verb} {job.name}")

    unticked = work.open_tasks  # Counted now, since the archive moves the task list.
    overlaps = overlaps_with(job.base, work.change)
    closing = closing_for(job, work)
    # Where the merge is someone else's, this is the last message that sdd writes.
    closes = closing.paragraph if decision is MergeDecision.HAND_OVER else ""
    archived = commit_archive(job, scratch, work.links, closes)
    return MergeCandidate(
        work,
        report,
        shown_report=shown_report,
        link_notes=[] if approved_report else work.links.notes,  # That report has them.
        unticked=unticked,
        verified=verified,
        archived=archived,
        closing=closing,
        overlaps=overlaps,
    )
