"""Going on from work that an earlier delivery left: what the person and the agent are told."""

from contextlib import suppress

from sdd.delivery.finish import verify_on_base
from sdd.delivery.job import DeliveryJob
from sdd.delivery.repository.worktree import ScratchWorktree
from sdd.delivery.verification import without_result_line
from sdd.documents.verify_outcome import verification_outcome
from sdd.errors import SddError
from sdd.wording import counted


def tell_of_earlier_work(job: DeliveryJob) -> None:
    span = f"{job.base.now.commit}..{job.worktree.head}"
    authors = job.clone.git("log", "--no-merges", "--format=%an", span, "--").splitlines()
    if not authors:
        return
    commits = counted(len(authors), "commit")
    text = f"going on from earlier work on {job.branch}: {commits}, the last by {authors[0]}."
    if _failed_report(job):
        text += " Its last verification failed."
    job.tell(text)


def earlier_failure(job: DeliveryJob, scratch: ScratchWorktree) -> str:
    """The report on work that was left failing, or "".

    The checks run again, since what they printed is never committed.
    """
    committed = _failed_report(job)
    if not committed:
        return ""
    with suppress(SddError):  # Whatever stops this is met again after the agent's run.
        work = verify_on_base(job, scratch, job.worktree.head)
        if work.failures:
            return work.report_with_output(job.base)
    return without_result_line(committed)


def _failed_report(job: DeliveryJob) -> str:
    path = job.worktree.change().verification_path
    report = job.base.at(job.worktree.head).read(path) or ""
    if verification_outcome(report) != "failed" or report == job.base.now.read(path):
        return ""
    return report
