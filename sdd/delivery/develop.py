"""The agent's rounds on a claimed ticket: it builds, and rejected work goes back to it."""

from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum

from sdd import disk
from sdd.backlog import claims
from sdd.backlog.drift import drifted
from sdd.delivery.agent import run_agent
from sdd.delivery.archiving import require_archivable
from sdd.delivery.branch import drop_secrets_from_history, open_branch
from sdd.delivery.checks import Workbench
from sdd.delivery.coder.presets import AGENT_CHECKS_COMMAND
from sdd.delivery.finish import finish
from sdd.delivery.job import DeliveryJob, Rejected
from sdd.delivery.repository.worktree import scratch_worktree
from sdd.delivery.standing import remember_doubts
from sdd.delivery.takeover import earlier_failure, tell_of_earlier_work
from sdd.delivery.team import team_plan
from sdd.delivery.verification import REPORT
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.wording import shell_name


class WorkState(StrEnum):
    """The value is the text of the claim's nonce file, so that a resumed delivery knows it."""

    NEEDS_WORK = ""
    BUILT = "built"


def develop(job: DeliveryJob, *, resumed: bool) -> Envelope:
    """Work that the agent built earlier is judged first, since a person may have mended it."""
    state = _open(job, resumed)
    rounds = 0
    rejection = None
    with scratch_worktree(job.base, job.name) as scratch:
        while True:
            if state is WorkState.NEEDS_WORK:
                _store_state(job, WorkState.NEEDS_WORK)
                failed_before = "" if rejection else earlier_failure(job, scratch)
                _build(job, rejection, failed_before)
                _store_state(job, WorkState.BUILT)
                rounds += 1
            try:
                return finish(job, scratch, job.worktree.head)
            except Rejected as error:
                if not _gets_another_round(job, error, rounds):
                    _keep_report(job, error)
                    raise
                job.tell_account()
                job.tell(f"back to the agent: {error}")
                rejection = error
                state = WorkState.NEEDS_WORK


def _open(job: DeliveryJob, resumed: bool) -> WorkState:
    stored = claims.nonce_path(job.base.project, job.claim).read_text()
    is_kept = open_branch(job, resumed=resumed)
    team_plan.discard_unjudged_plan(job)
    if not resumed:
        tell_of_earlier_work(job)
    if stored == WorkState.BUILT and is_kept and not job.worktree.conflicts():
        return WorkState.BUILT
    return WorkState.NEEDS_WORK


def _store_state(job: DeliveryJob, state: WorkState) -> None:
    disk.write_text(claims.nonce_path(job.base.project, job.claim), state.value)


def _gets_another_round(job: DeliveryJob, rejection: Rejected, rounds: int) -> bool:
    """A conflict or a changed ticket goes to the agent only at the start of a resumed delivery."""
    agent_has_run = rounds > 0
    if not agent_has_run:
        return True
    has_rounds_left = job.claim.team and rounds < job.base.settings.rounds
    return has_rounds_left and rejection.code == "work-rejected"


def _build(job: DeliveryJob, rejection: Rejected | None, failed_before: str) -> None:
    """One round: bring the base in, let a team plan, run the agent, and commit what it leaves."""
    worktree = job.worktree
    if job.claim.submitted:  # New work needs a new second check.
        job.record(submitted="", approver="")
    conflicts = worktree.conflicts()
    if not conflicts:
        worktree.undo_archive()
        job.remember(job.docket.starting_from(job.base.now.commit))
        conflicts = worktree.bring_in_base()

    with job.giving_back_on_failure():
        if not conflicts:
            require_archivable(job)
        env = Workbench(job.base, worktree.root, job.name, job.tell).prepare_for_agent()
    team_plan.require_sound_plan(job)

    with worktree.without_explorations():
        if job.claim.team and not conflicts and not rejection:
            team_plan.write_missing_plans(job)
        diffstat = worktree.checkout.diffstat(job.base.now.commit)
        brief = developer_brief(
            job, worktree.change(), diffstat, conflicts, rejection, failed_before
        )
        _run_agent(job, brief, env)
    drop_secrets_from_history(job)


def developer_brief(
    job: DeliveryJob,
    change: Change,
    diffstat: str,
    conflicts: Sequence[str] = (),
    rejection: Rejected | None = None,
    failed_before: str = "",
) -> str:
    """What the coding agent is told, be it a delivery's or an editor's."""
    in_editor = job.claim.in_editor
    drifts = {str(drift): drift for drift in drifted(change)}  # Documents cite the same lines.
    brief = job.brief(
        "developer-brief",
        change,
        begun=diffstat,
        drift=list(drifts.values()),
        conflicts=conflicts,
        rejected=rejection,
        team=job.claim.team,
        in_editor=in_editor,
    )
    # A template of its own, so that a project's older copy of the brief can't leave it out.
    duties = job.base.now.templates.render(
        "prompts/developer-duties.md",
        change=change,
        checks_command=AGENT_CHECKS_COMMAND if job.base.settings.checks else "",
        in_editor=in_editor,
        argument=shell_name(job.name),
        has_specs=bool(change.spec_paths or change.project.specs()),
        failed_before=failed_before,
        objections=job.docket.unanswered("reviewer"),
    )
    return f"{brief}\n{duties}"


def _run_agent(job: DeliveryJob, brief: str, env: dict[str, str]) -> None:
    try:
        with job.worktree.following_head():
            job.account = run_agent(job, brief, env)
    except BaseException:
        _save_unfinished(job)
        raise
    try:
        if job.account.failure:
            _save_unfinished(job)
            raise job.account.failure
        job.worktree.save(job.title)
    finally:
        remember_doubts(job, job.account)


def _save_unfinished(job: DeliveryJob) -> None:
    with suppress(SddError):  # The agent's failure is the one to report.
        if not job.worktree.conflicts():
            job.worktree.save(f"Work on {job.name}, unfinished")
    with suppress(SddError):
        job.note_secrets(job.worktree.head)


def _keep_report(job: DeliveryJob, rejection: Rejected) -> None:
    """Commit the last round's report with the work, and point the user to the agent's log."""
    change = job.worktree.change()
    if rejection.report and change.document("proposal"):
        change.project.write(f"{change.folder}/{REPORT}", rejection.report)
        job.worktree.commit(f"Record the failed verification of {job.name}")
    if rejection.code == "work-rejected":
        rejection.fix = f"{rejection.fix} The agent's output is in {job.worktree.log}.".strip()
