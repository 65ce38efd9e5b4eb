"""`plan`: the specs, the design and the tasks, each by a planner in a conversation of its own."""

import os
from dataclasses import replace
from typing import Any

from sdd.agents.options import Options
from sdd.agents.session import Session
from sdd.backlog.handover import COMMIT_FIRST
from sdd.backlog.stale_plans import current_ticket, record_plans, unrecorded_plans
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.planning.design_planner import DesignPlanner
from sdd.planning.missing import (
    kinds_left,
    kinds_to_plan,
    next_command,
    with_commit_reminder,
    writable_kinds,
)
from sdd.planning.planner import Planner
from sdd.planning.specs_planner import SpecsPlanner
from sdd.planning.tasks_planner import TasksPlanner
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.usage import Usage
from sdd.wording import join_names

# By the id of the kind of document. The change's schema gives their order.
PLANNERS: dict[str, type[Planner[Any]]] = {
    "specs": SpecsPlanner,
    "design": DesignPlanner,
    "tasks": TasksPlanner,
}


def plan(
    name: str,
    *,
    directory: str | os.PathLike[str] = ".",
    only: str | None = None,
    overwrite: bool = False,
    options: Options | None = None,
) -> Envelope:
    """Write whichever are missing of the specs, the design and the tasks, or `only` one of them."""
    project = Project.find(directory)
    options = options or Options()
    name = project.require_open(name)
    kinds = kinds_to_plan(project, name, only, overwrite)
    if not kinds:
        return _with_what_is_left(_nothing_to_plan(project, name, only), Change(project, name))

    usage = Usage()
    results: list[Envelope] = []
    for kind in kinds:
        try:
            planner = PLANNERS[kind](project, name, overwrite)
            results.append(_perform_aloud(planner, project, options, usage))
        except SddError as error:
            saved = _artifacts(results)
            if saved:
                error.fix += f" Saved so far, and kept: {', '.join(saved)}."
            raise
    return _with_what_is_left(_joined(project, name, results, usage), Change(project, name))


def _with_what_is_left(envelope: Envelope, change: Change) -> Envelope:
    envelope = with_commit_reminder(envelope, change)
    left = kinds_left(change)
    if not left:
        return envelope
    remark = (
        f"The schema {change.schema.name} also asks for {join_names(left)}, "
        "which sdd can't write: use OpenSpec, or write that by hand."
    )
    summary = f"{envelope.executive_summary} {remark}".strip()
    return replace(envelope, status="partial", executive_summary=summary)


def _perform_aloud(
    planner: Planner[Any], project: Project, options: Options, usage: Usage
) -> Envelope:
    with Session(project, [planner.spec], options, usage=usage) as session:
        options.observer.note(f"Planning the {planner.kind}")  # Only once there is a model.
        return session.perform(planner)


def _nothing_to_plan(project: Project, name: str, only: str | None) -> Envelope:
    kinds = [only] if only else writable_kinds(Change(project, name))
    summary = "Its schema has no document that sdd writes."
    if kinds:
        *others, last = kinds
        documents = f"{', '.join(others)} and {last}" if others else last
        summary = f"{name} has its {documents} already; --overwrite writes anew."
    return Envelope(
        executive_summary=summary,
        artifacts=_record_own_plans(Change(project, name)),
        next_recommended=next_command(project, name, doubtful=False),
        outcome="unchanged",
    )


def _record_own_plans(change: Change) -> list[str]:
    """No planner will come to record the documents that only the project's schema knows."""
    own = [kind for kind in unrecorded_plans(change) if kind not in writable_kinds(change)]
    return record_plans(change, own, current_ticket(change))


def _joined(project: Project, name: str, results: list[Envelope], usage: Usage) -> Envelope:
    summaries = []
    reports = []
    risks = []
    for result in results:
        summaries.append(result.executive_summary.removesuffix(COMMIT_FIRST))
        if result.detailed_report:
            reports.append(result.detailed_report)
        risks += result.risks
    doubtful = any(result.status == "partial" for result in results)
    return Envelope(
        status="partial" if doubtful else "success",
        executive_summary=" ".join(summaries),
        detailed_report="\n".join(reports),
        artifacts=_artifacts(results),
        next_recommended=next_command(project, name, doubtful),
        risks=risks,
        outcome="planned",
        usage=usage,
    )


def _artifacts(results: list[Envelope]) -> list[str]:
    paths = []
    for result in results:
        paths += result.artifacts
    return list(dict.fromkeys(paths))
