"""From a branch that holds work to its ending: verify, second check, archive, merge."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace

from sdd.agents.engine import Observer, Options
from sdd.delivery import claiming, verification
from sdd.delivery.base import Base
from sdd.delivery.job import DeliveryJob
from sdd.delivery.verification import REPORT, Verification, same_terms
from sdd.delivery.worktree import ARCHIVED, Worktree
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES, SPECS, undated
from sdd.specs.transaction import archive_change
from sdd.usage import Usage
from sdd.wording import join_names, shell_name

MAX_RACES = 50


class Rejected(SddError):
    """The work isn't fit to merge, for a reason that the agent could mend."""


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
    name, who = base.existing(name), claiming.whoever(base, who)
    word = shell_name(name)
    if not (claim := held.get(name)) or not claim.submitted:
        message = f"{name} is not awaiting approval" + (f" ({claim.stage})." if claim else ".")
        raise SddError("not-awaiting", message, f"See where it stands with `sdd show {word}`.")
    if who.casefold() == claim.owner.casefold():
        message = f"{claim.owner} delivered {name}, and can't also give its second check."
        raise SddError("own-work", message, f"Someone else runs `sdd approve {word} --as NAME`.")
    job = DeliveryJob(base, claim, Options(observer=observer or Observer()), Usage())
    resume = f"{claim.owner} runs `sdd deliver {word} --resume`"
    with claiming.running(base, name), job.worktree.scratch() as scratch:
        tips = (base.clone.tip(job.branch, where) for where in ("", base.clone.remote))
        later = [tip for tip in tips if tip and not base.clone.contains(claim.submitted, tip)]
        if not all(_is_submitted(job, scratch, tip) for tip in later):
            message = f"{job.branch} has been edited since it was put up for approval."
            raise SddError("edited-since", message, f"{resume}, which puts it up again.")
        job.record(stage="awaiting approval", approver=who, note=f"{who} has approved it.")
        with job.recording_failure(f"Approve it again or, if the work needs mending, {resume}."):
            return finish(job, scratch, later[-1] if later else claim.submitted)


def finish(job: DeliveryJob, scratch: Worktree, tip: str) -> Envelope:
    """Judge a commit on today's base and end the delivery, starting over if the base moves."""
    base, earlier, last = job.base, "", None
    if job.claim.submitted and job.claim.approver and _is_submitted(job, scratch, tip):
        # Approved work keeps the report that its approver read.
        earlier = base.at(job.claim.submitted).read(f"{CHANGES}/{job.name}/{REPORT}") or ""
    else:
        job.claim = replace(job.claim, submitted="", approver="")
    for _ in range(MAX_RACES):
        work = _verified(job, scratch, tip)
        if job.claim.team and not earlier and not work.failures:
            from sdd.delivery.reviewer import judge

            with scratch.without_explorations():
                judge(job, work, last or work)
        if work.failures:
            rejected = Rejected("work-rejected", " ".join(work.failures), "")
            rejected.document = work.report(base)
            raise rejected
        report = work.report(base, job.claim.approver, earlier)
        work.change.project.write(work.path, report)
        scratch.git("add", "-f", "--", str(scratch.root / work.path))
        verified = scratch.commit(f"{'Approve' if earlier else 'Verify'} {job.name}")
        unticked = sum(not task.done for task in work.change.tasks)
        risks = [*work.risks, f"Tasks left unticked: {unticked}."] if unticked else work.risks
        archived = _archive(job, scratch, work)
        if work.risks and not job.claim.approver:
            ending = _await_approval(job, work, verified)
        elif base.settings.finish != "merge" or not base.settings.checks:
            ending = _hand_over(job, report, archived)
        elif job.land(archived):
            ending = _merged(job, archived)
        else:
            job.tell(f"{base} has moved; bringing it in")
            last = work
            continue
        return replace(ending, detailed_report=report, risks=risks + ending.risks, usage=job.usage)
    raise SddError("base-restless", f"{base} moved during each of {MAX_RACES} attempts.", "")


def catch_up(base: Base) -> list[str]:
    """After a merge: tidy up, and bring the local base along. Returns why it stayed behind."""
    with suppress(SddError):  # The merge stands, and the next run frees the claim.
        claiming.refresh_and_prune(base)
    follows = base.clone.remote and base.clone.tip(base.branch)
    if follows and (why := base.clone.advance(base.branch, base.now.commit)):
        return [f"Your {base.branch} is as it was, so pull when you are ready: {why}"]
    return []


def _verified(job: DeliveryJob, scratch: Worktree, tip: str) -> Verification:
    base = job.base
    base.refresh()
    base.admit(job.name)
    fork = base.at(base.clone.fork_point(tip, base.now.commit))
    if not same_terms(Change(fork, job.name), Change(base.now, job.name)):
        raise Rejected("ticket-changed", f"The ticket has changed on {base} since this work.", "")
    if conflicts := scratch.integrate(tip):
        message = f"{base} has moved, and conflicts with the work in {join_names(conflicts)}."
        fix = f"Merge {base} in the worktree yourself, or leave that to the agent."
        raise Rejected("conflict", message, fix)
    checked = scratch.head
    work = verification.verify(base, scratch.change(), job.tell)
    scratch.reset(checked)
    return work


def _is_submitted(job: DeliveryJob, scratch: Worktree, tip: str) -> bool:
    """Whether a commit makes the same difference to today's base as the one put up for approval."""
    if tip == job.claim.submitted:
        return True
    outcomes = []
    for commit in (job.claim.submitted, tip):
        if scratch.integrate(commit):
            return False
        outcomes.append(scratch.head)
    differing = job.clone.paths("diff", "--name-only", "--no-renames", *outcomes, "--")
    return set(differing) <= {f"{job.base.project.prefix}{CHANGES}/{job.name}/{REPORT}"}


def _archive(job: DeliveryJob, scratch: Worktree, work: Verification) -> str:
    """Archive the change, and return the commit."""
    try:
        done = archive_change(work.change.project, job.name, allow_incomplete=True)
    except SddError as error:
        as_agreed = same_terms(work.change, Change(job.base.now, job.name))
        if not as_agreed or any(path.startswith(f"{SPECS}/") for path in work.paths):
            message = f"With the work's edits to the specs, the change can't be archived: {error}"
            raise Rejected("work-rejected", message, "") from None
        error.fix += f" For a delivery, commit that edit to {job.base}."
        raise
    scratch.git("add", "-f", "--", str(scratch.root / done.folder))
    return scratch.commit(f"Archive {job.name}\n\n{ARCHIVED}: {job.name}")


def _await_approval(job: DeliveryJob, work: Verification, commit: str) -> Envelope:
    job.publish(commit)
    job.record(stage="awaiting approval", submitted=commit, note=" ".join(work.risks))
    return Envelope(
        status="blocked",
        outcome="awaiting_approval",
        executive_summary=f"{job.name} is on {job.branch}, and needs a second check from someone "
        f"other than {job.claim.owner}. {job.claim.note}",
        next_recommended=f"sdd approve {job.word}",
    )


def _merged(job: DeliveryJob, commit: str) -> Envelope:
    base, clone = job.base, job.clone
    pushed = clone.remote and clone.tip(job.branch, clone.remote)
    if pushed and clone.contains(commit, pushed):
        clone.swap(f"refs/heads/{job.branch}", pushed, "")
    behind = catch_up(base)
    return Envelope(
        outcome="merged",
        executive_summary=" ".join([f"{job.name} is merged into {base} and archived.", *behind]),
        artifacts=[f"{base.now.archived()[undated(job.name)]}/{REPORT}"],
        risks=behind,
        next_recommended="sdd list",
    )


def _hand_over(job: DeliveryJob, report: str, commit: str) -> Envelope:
    """Leave the merge to someone else: as a branch, or as a pull request."""
    settings = job.base.settings
    job.publish(commit)
    outcome, note = "branch", f"It is on {job.branch}, ready to merge."
    following = ["git", "merge", job.clone.label(job.branch)]
    if settings.finish == "pr":
        outcome, note = "pull_request", f"Its pull request is {job.open_pull_request(report)}"
        following = ["gh", "pr", "view", job.branch]
    elif settings.finish == "merge":
        note = f"It stops at {job.branch}: `sdd.delivery.checks` is empty, so nothing tested it."
    job.record(stage="in review", note=note)
    return Envelope(
        status="partial" if settings.finish == "merge" else "success",
        outcome=outcome,
        executive_summary=f"{job.name} is delivered. {note}",
        risks=[] if settings.checks else ["No checks are configured."],
        next_recommended=shlex.join(following),
    )
