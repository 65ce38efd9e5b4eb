"""Who works on a claimed ticket: the agent alone, or planner, agent and reviewer in turn."""

from contextlib import suppress
from dataclasses import replace

from sdd import disk
from sdd.backlog import claims
from sdd.backlog.drift import drifted
from sdd.delivery import programs
from sdd.delivery.finish import Rejected, finish
from sdd.delivery.job import DeliveryJob
from sdd.delivery.verification import REPORT
from sdd.envelope import Envelope
from sdd.errors import OutsideError, SddError

_BUILT = "built"


def relay(job: DeliveryJob) -> Envelope:
    """Work that the agent finished earlier is judged first, since a person may have mended it."""
    worktree, nonce = job.worktree, claims.nonce_path(job.base.project, job.claim)
    runs = max(1, job.base.settings.rounds) if job.claim.team else 1
    built, rejected = nonce.read_text() == _BUILT, None
    worktree.open()
    if not worktree.conflicts():
        worktree.save(f"Work on {job.name}")
        if pushed := job.clone.tip(job.branch, job.clone.remote):
            worktree.bring_in(pushed, job.clone.label(job.branch))
    with worktree.scratch() as scratch:
        while True:
            if ran := not built or bool(worktree.conflicts()):
                disk.write_text(nonce, "")
                _develop(job, rejected)
                disk.write_text(nonce, _BUILT)
                runs -= 1
            try:
                return finish(job, scratch, worktree.head)
            except Rejected as error:
                if not runs or (ran and error.code != "work-rejected"):
                    _keep_report(job, error)
                    raise
                job.tell(f"back to the agent: {error}")
                built, rejected = False, error


def _keep_report(job: DeliveryJob, rejected: Rejected) -> None:
    change = job.worktree.change()
    if rejected.document and change.document("proposal"):
        change.project.write(f"{change.folder}/{REPORT}", rejected.document)
        job.worktree.commit(f"Record the failed verification of {job.name}")
    rejected.fix = rejected.fix or f"The agent's output is in {job.worktree.log}."


def _develop(job: DeliveryJob, rejected: Rejected | None) -> None:
    base, worktree = job.base, job.worktree
    if job.claim.submitted:
        job.record(submitted="", approver="")
    if not (conflicts := worktree.conflicts()):
        worktree.reopen()
        conflicts = worktree.bring_in(base.now.commit, str(base))
    with worktree.without_explorations():
        if job.claim.team and not conflicts and not rejected:
            _plan(job)
        change = worktree.change()
        begun = worktree.git("diff", "--stat=100", "--stat-count=30", base.now.commit, "--")
        state = {"conflicts": conflicts, "rejected": rejected, "team": job.claim.team}
        brief = job.brief("developer-brief", change, begun=begun, drift=drifted(change), **state)
        try:
            _run_agent(job, brief)
        except BaseException:
            with suppress(SddError):
                if not worktree.conflicts():
                    worktree.save(f"Work on {job.name}, unfinished")
            raise
    worktree.save(job.title)


def _run_agent(job: DeliveryJob, brief: str) -> None:
    root, log, settings = job.worktree.root, job.worktree.log, job.base.settings
    argv, env = programs.agent(settings, root)
    env |= {"SDD_CHANGE": job.name, **job.clone.identity}
    job.tell(f"{argv[0]} is at work in {root} (its output: {log})")
    with job.worktree.following_head():
        done = programs.run(argv, root, settings.agent_seconds, env, stdin=brief, log=log)
    if done.code != 0:
        last = done.tail.rpartition("\n")[2].strip()[:200]
        message = f"The agent {done.ending}: {last}" if last else f"The agent {done.ending}."
        code = "agent-timeout" if done.code is None else "agent-failed"
        raise OutsideError(code, message, f"Its output is in {log}.")


def _plan(job: DeliveryJob) -> None:
    from sdd.planning.plan import plan

    options = replace(job.options, engine=job.usage.engine)
    planned = plan(job.name, directory=job.worktree.root, options=options)
    job.worktree.commit(f"Plan {job.name}")
    job.usage.add(planned.usage)
    if planned.status == "partial":
        message = f"The plan doesn't hold up. {' '.join(planned.risks)}"
        raise OutsideError("plan-unsound", message, "Read it, and mend it or let it stand.")
