"""`plan`: the documents that a ticket lacks, each by a planner in a conversation of its own."""

import os
from dataclasses import replace
from typing import Any

from sdd.agents.options import Options
from sdd.agents.session import Session, offering_by_hand
from sdd.backlog.handover import COMMIT_FIRST
from sdd.backlog.stale_plans import current_ticket, record_plans, unrecorded_plans
from sdd.documents.schema import Timing
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.planning.design_planner import DesignPlanner
from sdd.planning.document_planner import DocumentPlanner
from sdd.planning.missing import (
    kind_meant,
    kinds_left,
    kinds_to_plan,
    next_command,
    with_commit_reminder,
    writable_kinds,
)
from sdd.planning.planner import Planner
from sdd.planning.schema_guidance import template_of
from sdd.planning.specs_planner import SpecsPlanner
from sdd.planning.tasks_planner import TasksPlanner
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.usage import Usage
from sdd.wording import in_words, join_names, shell_name, shell_word

# By the id of the kind of document. The change's schema gives their order.
PLANNERS: dict[str, type[Planner[Any]]] = {
    "specs": SpecsPlanner,
    "design": DesignPlanner,
    "tasks": TasksPlanner,
}

# What is said of a schema's documents that were left unwritten.
_REMARKS: dict[Timing, str] = {
    "before-work": "which sdd can't write: use OpenSpec, or write that by hand.",
    "before-ticket": "which the ticket stands in for.",
    "after-tasks": "which may report on the work; if not, run `{command}`.",
    "after-work": "to be written after the work.",
}


def planner_for(project: Project, name: str, kind: str, overwrite: bool = False) -> Planner[Any]:
    if Change(project, name).schema.kind(kind).has_own_form:
        return DocumentPlanner(project, name, kind, overwrite)
    return PLANNERS[kind](project, name, overwrite)


def plan(
    name: str,
    *,
    directory: str | os.PathLike[str] = ".",
    only: str | None = None,
    overwrite: bool = False,
    options: Options | None = None,
) -> Envelope:
    """Write the missing specs, design and tasks, or a custom schema's documents; or `only` one."""
    project = Project.find(directory)
    options = options or Options()
    name = project.require_open(name)
    kinds = kinds_to_plan(project, name, only, overwrite)
    if not kinds:
        envelope = _nothing_to_plan(project, name, only)
        return _with_what_is_left(envelope, Change(project, name), only)
    change = Change(project, name)
    for kind in kinds:  # A template that can't be used is refused before anything is paid for.
        template_of(change, change.schema.kind(kind))

    usage = Usage()
    results: list[Envelope] = []
    for kind in kinds:
        try:
            planner = planner_for(project, name, kind, overwrite)
            with offering_by_hand(_how_to_plan_by_hand(change, kinds)):
                results.append(_perform_aloud(planner, project, options, usage))
        except SddError as error:
            saved = _artifacts(results)
            if saved:
                error.fix += f" Saved so far, and kept: {', '.join(saved)}."
            raise
    return _with_what_is_left(_joined(project, name, results, usage), Change(project, name), only)


def _how_to_plan_by_hand(change: Change, kinds: list[str]) -> str:
    files = []
    for kind in kinds:
        is_delta = kind == "specs"
        files.append("specs/CAPABILITY/spec.md" if is_delta else change.schema.kind(kind).files[0])
    check = f"sdd check {shell_name(change.name)}"
    return f"Or write {in_words(files)} by hand, in {change.folder}, and run `{check}`."


def _with_what_is_left(envelope: Envelope, change: Change, only: str | None) -> Envelope:
    envelope = with_commit_reminder(envelope, change)
    if only:
        return envelope
    left = kinds_left(change)
    summary = envelope.executive_summary
    asks = f"The schema {change.schema.name} also asks"
    for timing, names in left.items():
        command = f"sdd plan {shell_name(change.name)} --only {shell_word(names[0])}"
        remark = _REMARKS[timing].format(command=command)
        summary += f" {asks} for {join_names(names)}, {remark}"
        asks = "It asks"
    if "before-work" in left:
        envelope = replace(envelope, status="partial")
    return replace(envelope, executive_summary=summary)


def _perform_aloud(
    planner: Planner[Any], project: Project, options: Options, usage: Usage
) -> Envelope:
    with Session(project, [planner.spec], options, usage=usage) as session:
        options.observer.note(f"Planning the {planner.kind}")  # Only once there is a model.
        return session.perform(planner)


def _nothing_to_plan(project: Project, name: str, only: str | None) -> Envelope:
    change = Change(project, name)
    kinds = [kind_meant(change, only)] if only else writable_kinds(change)
    summary = "Its schema has no document that sdd writes."
    if kinds:
        *others, last = kinds
        documents = f"{', '.join(others)} and {last}" if others else last
        summary = f"{name} has its {documents} already; --overwrite writes anew."
    return Envelope(
        executive_summary=summary,
        artifacts=_record_own_plans(change),
        next_recommended=next_command(project, name, doubtful=False),
        outcome="unchanged",
    )


def _record_own_plans(change: Change) -> list[str]:
    """No planner will come to record the documents that only the project's schema knows."""
    usual = PLANNERS.keys() & writable_kinds(change)
    own = [kind for kind in unrecorded_plans(change) if kind not in usual]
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
