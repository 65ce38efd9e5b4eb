"""The agent's rounds on a claimed ticket: it builds, and rejected work goes back to it."""

from contextlib import suppress
from dataclasses import replace
from enum import StrEnum

from sdd import disk
from sdd.backlog import claims
from sdd.backlog.drift import drifted
from sdd.delivery.agent import run_agent
from sdd.delivery.checks import Workbench
from sdd.delivery.finish import Rejected, finish
from sdd.delivery.job import DeliveryJob
from sdd.delivery.verification import REPORT
from sdd.delivery.worktree import scratch_worktree
from sdd.envelope import Envelope
from sdd.errors import OutsideError, SddError


class WorkState(StrEnum):
    """The value is the text of the claim's nonce file, so that a resumed delivery knows it."""

    NEEDS_WORK = ""
    BUILT = "built"


def develop(job: DeliveryJob) -> Envelope:
    """Work that the agent built earlier is judged first, since a person may have mended it."""
    max_rounds = _max_rounds(job)
    state = _load_state(job)
    _open_worktree(job)
    with scratch_worktree(job.base, job.name) as scratch:
        if state is WorkState.BUILT and job.worktree.conflicts():
            state = WorkState.NEEDS_WORK
        rounds = 0
        rejection = None
        while True:
            if state is WorkState.NEEDS_WORK:
                _store_state(job, WorkState.NEEDS_WORK)
                _build(job, rejection)
                _store_state(job, WorkState.BUILT)
                rounds += 1
            try:
                return finish(job, scratch, job.worktree.head)
            except Rejected as error:
                if not _gets_another_round(error, rounds, max_rounds):
                    _keep_report(job, error)
                    raise
                job.tell(f"back to the agent: {error}")
                rejection = error
                state = WorkState.NEEDS_WORK


def _load_state(job: DeliveryJob) -> WorkState:
    if claims.nonce_path(job.base.project, job.claim).read_text() == WorkState.BUILT:
        return WorkState.BUILT
    return WorkState.NEEDS_WORK


def _store_state(job: DeliveryJob, state: WorkState) -> None:
    disk.write_text(claims.nonce_path(job.base.project, job.claim), state.value)


def _max_rounds(job: DeliveryJob) -> int:
    if job.claim.team:
        return max(1, job.base.settings.rounds)
    return 1


def _gets_another_round(rejection: Rejected, rounds: int, max_rounds: int) -> bool:
    """A conflict or a changed ticket goes to the agent only at the start of a resumed delivery."""
    if rounds == 0:
        return True
    return rounds < max_rounds and rejection.code == "work-rejected"


def _open_worktree(job: DeliveryJob) -> None:
    """Take in what has been done since the last run: edits in the worktree, and pushed commits."""
    worktree = job.worktree
    worktree.open()
    if worktree.conflicts():
        return
    worktree.save(f"Work on {job.name}")
    pushed = job.clone.tip(job.branch, job.clone.remote)
    if pushed:
        worktree.bring_in(pushed, job.clone.label(job.branch))


def _build(job: DeliveryJob, rejection: Rejected | None) -> None:
    """One round: bring the base in, let a team plan, run the agent, and commit what it leaves."""
    worktree = job.worktree
    if job.claim.submitted:  # New work needs a new second check.
        job.record(submitted="", approver="")
    conflicts = worktree.conflicts()
    if not conflicts:
        worktree.undo_archive()
        conflicts = worktree.bring_in_base()

    with worktree.without_explorations():
        if job.claim.team and not conflicts and not rejection:
            _plan(job)
        brief = _developer_brief(job, conflicts, rejection)
        try:
            _run_agent(job, brief)
        except BaseException:
            with suppress(SddError):  # The agent's failure is the one to report.
                _save_unfinished(job)
            raise
    worktree.save(job.title)


def _plan(job: DeliveryJob) -> None:
    from sdd.planning.plan import plan

    options = replace(job.options, engine=job.usage.engine)
    planned = plan(job.name, directory=job.worktree.root, options=options)
    job.worktree.commit(f"Plan {job.name}")
    job.usage.add(planned.usage)
    if planned.status == "partial":
        message = f"The plan doesn't hold up. {' '.join(planned.risks)}"
        raise OutsideError("plan-unsound", message, "Read it, and mend it or let it stand.")


def _developer_brief(job: DeliveryJob, conflicts: list[str], rejection: Rejected | None) -> str:
    change = job.worktree.change()
    diffstat = job.worktree.git("diff", "--stat=100", "--stat-count=30", job.base.now.commit, "--")
    return job.brief(
        "developer-brief",
        change,
        begun=diffstat,
        drift=drifted(change),
        conflicts=conflicts,
        rejected=rejection,
        team=job.claim.team,
    )


def _run_agent(job: DeliveryJob, brief: str) -> None:
    env = Workbench(job.base, job.worktree.root, job.name, job.tell).prepare_for_agent()
    with job.worktree.following_head():
        account = run_agent(job, brief, env)
    job.options.observer.note(str(account))
    if account.failure:
        account.failure.message += f" {account.last_words}"
        raise account.failure


def _save_unfinished(job: DeliveryJob) -> None:
    if not job.worktree.conflicts():
        job.worktree.save(f"Work on {job.name}, unfinished")


def _keep_report(job: DeliveryJob, rejection: Rejected) -> None:
    """Commit the last round's report with the work, and point the user to the agent's log."""
    change = job.worktree.change()
    if rejection.document and change.document("proposal"):
        change.project.write(f"{change.folder}/{REPORT}", rejection.document)
        job.worktree.commit(f"Record the failed verification of {job.name}")
    if not rejection.fix:
        rejection.fix = f"The agent's output is in {job.worktree.log}."
