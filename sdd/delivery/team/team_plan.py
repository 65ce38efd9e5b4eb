"""A team's planning. Each document is judged as it is written, and a fault in one stands."""

from dataclasses import replace

from sdd.delivery.job import DeliveryJob
from sdd.delivery.terms import fingerprint_documents
from sdd.errors import OutsideError
from sdd.project.change import Change
from sdd.project.record import record_path


def write_missing_plans(job: DeliveryJob) -> None:
    from sdd.planning.missing import kinds_to_plan

    for kind in kinds_to_plan(job.worktree.change().project, job.name):
        _plan(job, kind)
        require_sound_plan(job)


def discard_unjudged_plan(job: DeliveryJob) -> None:
    """A run that was killed may have saved a document, and never recorded its faults."""
    kind = job.docket.planning
    if not kind:
        return
    change = job.worktree.change()
    agreed = Change(job.base.now, job.name)
    if kind in change.schema.plans:
        for path in _files(change, kind):
            if agreed.project.read(path) is None and path not in job.docket.planned:
                change.project.path(path).unlink(missing_ok=True)
    job.worktree.commit(f"Discard the unfinished {kind} of {job.name}")
    job.remember(replace(job.docket, planning=""))


def require_sound_plan(job: DeliveryJob) -> None:
    """A plan that failed its checks stops every delivery until a person edits or deletes it."""
    objections = job.docket.raised_by("planner")
    if not objections:
        return
    change = job.worktree.change()
    standing = []
    for objection in objections:
        if _fingerprint(change, objection.kind) == objection.subject:
            standing.append(objection)
        else:
            _accept_files(job, change, objection.kind)
            job.remember(job.docket.without([objection]))
    if standing:
        faults = " ".join(objection.text for objection in standing)
        folder = job.worktree.root / change.folder
        fix = f"Mend the {standing[0].kind} in {folder}, or delete it to have it planned again."
        raise OutsideError("plan-unsound", f"The plan doesn't hold up. {faults}", fix)


def _plan(job: DeliveryJob, kind: str) -> None:
    from sdd.planning.plan import plan

    job.remember(replace(job.docket, planning=kind))
    options = replace(job.options, engine=job.usage.engine)
    result = plan(job.name, directory=job.worktree.root, only=kind, options=options)
    job.usage.add(result.usage)

    change = job.worktree.change()
    _accept_files(job, change, kind)
    docket = replace(job.docket, planning="")
    if result.status == "partial":
        docket = docket.with_objections("planner", result.risks, _fingerprint(change, kind), kind)
    job.remember(docket)
    job.worktree.commit(f"Plan the {kind} of {job.name}")


def _accept_files(job: DeliveryJob, change: Change, kind: str) -> None:
    """They are the planner's or a person's, so they may merge as they now are."""
    planned = dict(job.docket.planned)
    for path in _files(change, kind):
        planned[path] = fingerprint_documents(change, [path])
    job.remember(replace(job.docket, planned=planned))


def _fingerprint(change: Change, kind: str) -> str:
    return fingerprint_documents(change, change.paths(kind))


def _files(change: Change, kind: str) -> list[str]:
    """All that the planner of this kind writes."""
    return [*change.paths(kind), record_path(change)]
