"""The three ways in which sound work ends: it awaits approval, is handed over, or is merged."""

from contextlib import suppress
from dataclasses import dataclass, replace

from sdd.backlog.claims import Stage
from sdd.backlog.folder_paths import ArchivedFolders
from sdd.delivery import claiming
from sdd.delivery.closing import Closing
from sdd.delivery.job import DeliveryJob
from sdd.delivery.pull_request import description, open_pull_request, withdraw_report
from sdd.delivery.repository.base import Base
from sdd.delivery.verification import REPORT, Verification, without_result_line
from sdd.documents.issue_references import without_closing
from sdd.envelope import Envelope, Status
from sdd.errors import OutsideError, SddError
from sdd.project.project import ARCHIVE, undated
from sdd.wording import join_names, shell_line, shell_name


@dataclass(frozen=True)
class MergeCandidate:
    """Work that has passed, committed on top of the base but on no branch yet."""

    work: Verification
    report: str
    shown_report: str  # Less what `link_notes` says.
    link_notes: list[str]
    unticked: int  # How many of its tasks are still open.
    verified: str  # The commit that adds the report.
    archived: str  # The commit after it, which archives the change.
    closing: Closing
    overlaps: str  # A warning, if other open changes edit the same requirements.

    @property
    def notes(self) -> list[str]:
        """For the closing lines."""
        return [*self.closing.notes, *self.link_notes, *filter(None, [self.overlaps])]

    @property
    def risks(self) -> list[str]:
        """What the user is told of. Open tasks are among them, but need no second check."""
        risks = list(self.work.risks)
        if self.unticked:
            risks.append(f"Tasks left unticked: {self.unticked}.")
        if self.overlaps:
            risks.append(self.overlaps)
        return risks


def await_approval(job: DeliveryJob, candidate: MergeCandidate) -> Envelope:
    """Put the work up for a second check. It is archived afresh once it has been approved."""
    _publish(job, candidate.verified, awaits_approval=True)
    reasons = " ".join(candidate.work.risks)
    job.record(stage=Stage.AWAITING_APPROVAL, submitted=candidate.verified, note=reasons)
    summary = (
        f"{job.name} is on {job.branch}, and needs a second check from someone "
        f"other than {job.claim.owner}. {reasons}"
    )
    for warning in filter(None, [*candidate.link_notes, candidate.overlaps]):
        summary += f" {warning}"
    summary += f" In any clone, `sdd approve {shell_name(job.name)} --dry-run` shows the diff."
    return Envelope(
        status="blocked",
        outcome="awaiting_approval",
        executive_summary=summary,
        detailed_report=_with_account(job, candidate),
        risks=candidate.risks,
        next_recommended=f"sdd approve {shell_name(job.name)}",
        usage=job.usage,
    )


def hand_over(job: DeliveryJob, candidate: MergeCandidate) -> Envelope:
    """Leave the merge to someone else: as a branch, or as a pull request."""
    settings = job.base.settings
    _publish(job, candidate.archived, awaits_approval=False)

    status: Status = "success"
    outcome = "branch"
    warnings: list[str] = []
    next_command = ["git", "merge", job.clone.label(job.branch)]
    if settings.finish == "pr":
        closes = candidate.closing.paragraph
        text = description(job, candidate.report, candidate.archived, candidate.overlaps)
        address, warnings = open_pull_request(job, text, candidate.archived, closes)
        job.amend(pull_request=address)
        outcome = "pull_request"
        next_command = ["gh", "pr", "view", job.branch]
        note = f"Its pull request is {address}"
    elif settings.finish == "merge" and not settings.checks:
        status = "partial"
        note = f"It stops at {job.branch}: `sdd.delivery.checks` is empty, so nothing tested it."
    else:
        note = f"It is on {job.branch}, ready to merge."
    job.record(stage=Stage.IN_REVIEW, note=note)

    risks = candidate.risks + warnings
    if not settings.checks:
        risks = [*risks, "No checks are configured."]
    return Envelope(
        status=status,
        outcome=outcome,
        executive_summary="\n".join(
            [f"{job.name} is delivered. {note}", *candidate.notes, *warnings]
        ),
        detailed_report=_with_account(job, candidate),
        risks=risks,
        next_recommended=shell_line(next_command),
        usage=job.usage,
    )


def _with_account(job: DeliveryJob, candidate: MergeCandidate) -> str:
    return f"{without_result_line(candidate.shown_report)}\n{job.account}".rstrip() + "\n"


def _publish(job: DeliveryJob, commit: str, *, awaits_approval: bool) -> None:
    """Fast-forward the delivery's branch, here and on the remote."""
    clone = job.clone
    failure = ""
    if clone.remote:
        withdraw_report(job, awaits_approval=awaits_approval)
    job.remember(replace(job.docket, base=job.base.now.commit))
    # An approver in another clone has no branch of its own to move.
    if not clone.remote or claiming.is_ours(job.base, job.claim):
        failure = clone.advance(job.branch, commit)
    if clone.remote and not failure:
        failure = job.push_branch(commit)
    if failure:
        message = f"{job.branch} can't be updated: {failure}"
        raise OutsideError("push-failed", message, "Mend what git reports.")


def land(job: DeliveryJob, candidate: MergeCandidate) -> bool:
    """Merge the work into the base. False if the base has moved since the work was verified."""
    base, clone = job.base, job.clone
    verified_on = base.now.commit
    merge = _commit_merge(job, candidate.archived, candidate.closing.paragraph)
    job.record(note="Merging.")  # It fails if the claim is no longer this delivery's.
    if clone.remote:
        # A plain push would also succeed on a base that was rewound, and bring back what it lost.
        ref = f"refs/heads/{base.branch}"
        failure = clone.push(f"{merge}:{ref}", f"--force-with-lease={ref}:{verified_on}")
    else:
        failure = clone.advance(base.branch, merge, expected=verified_on)

    base.refresh()  # A push can fail after it took effect, so only the base can tell.
    if clone.contains(base.now.commit, merge):
        return True
    if base.now.commit != verified_on:
        return False
    if clone.remote:
        fix = "If the branch is protected, set `sdd.delivery.finish` to pr."
        raise OutsideError("push-failed", f"{base} refused the merge: {failure}", fix)
    fix = "Commit or move the edits that are in the way; sdd has left them as they were."
    raise SddError("base-busy", f"{base} can't be fast-forwarded: {failure}", fix)


def _commit_merge(job: DeliveryJob, commit: str, closes: str) -> str:
    """Make the merge commit, on no branch. `commit` holds the base, so its tree is the result."""
    subject = without_closing(f"Merge {job.branch}: {job.title}")  # The name may end in "fix".
    message = f"{subject}\n\n{closes}Delivered-by: {job.claim.owner}\n"
    if job.claim.approver:
        message += f"Approved-by: {job.claim.approver}\n"
    return job.clone.commit_tree(f"{commit}^{{tree}}", [job.base.now.commit, commit], message)


def close_merged(job: DeliveryJob, candidate: MergeCandidate) -> Envelope:
    """Clear up after work that has landed."""
    base = job.base
    _delete_remote_branch(job, candidate.archived)
    warnings = catch_up(base)
    archive_folder = base.now.archived()[undated(job.name)]
    merged = f"{job.name} is merged into {base} and archived."
    warnings += _outdated_paths(base, archive_folder)
    return Envelope(
        outcome="merged",
        executive_summary="\n".join([merged, *candidate.notes, *warnings]),
        detailed_report=_with_account(job, candidate),
        artifacts=[f"{archive_folder}/{REPORT}"],
        risks=candidate.risks + warnings,
        next_recommended="sdd list",
        usage=job.usage,
    )


def _outdated_paths(base: Base, archive_folder: str) -> list[str]:
    """A delivery edits no other change, so it only says which still lead to its old folder."""
    paths = []
    with suppress(SddError):  # The merge stands, and `sdd check` says the same.
        base.now.preload(lambda path: path.endswith(".md") and not path.startswith(ARCHIVE))
        archived = ArchivedFolders(base.now)
        for name in base.now.changes():
            for outdated in archived.paths_in(name):
                if any(move.target == archive_folder for move in outdated.moves):
                    paths.append(outdated.path)
    if not paths:
        return []
    return [f"Its old folder is still named in {join_names(paths)}: run `sdd check --fix`."]


def _delete_remote_branch(job: DeliveryJob, merged: str) -> None:
    """It stays if it holds anything that wasn't merged."""
    clone = job.clone
    if not clone.remote:
        return
    pushed = clone.tip(job.branch, clone.remote)
    if pushed and clone.contains(merged, pushed):
        clone.swap(f"refs/heads/{job.branch}", old=pushed, new="")


def catch_up(base: Base) -> list[str]:
    """After a merge: tidy up, and bring the local base along. Returns why it stayed behind."""
    with suppress(SddError):  # The merge stands, and the next run frees the claim.
        claiming.refresh_and_prune(base)
    clone = base.clone
    if not clone.remote or not clone.tip(base.branch):
        return []
    failure = clone.advance(base.branch, base.now.commit)
    if failure:
        return [f"Your {base.branch} is as it was, so pull when you are ready: {failure}"]
    return []
