"""When each of a schema's artifacts is to be written. OpenSpec has no key for it."""

import re
from collections.abc import Iterable

from sdd.documents.artifacts import Artifact
from sdd.documents.schema import PROPOSAL, Timing

_REPORTS_ON_WORK = (
    r"(?i)(?:verify|verification|(?:verify|verification|test)[-_ ]?(?:report|results?)"
    r"|retro(?:spective)?|post[-_ ]?mortem|lessons(?:[-_ ]learn(?:ed|t))?)(?:\.md)?"
)


def timings(
    artifacts: list[Artifact], tracked: tuple[str, ...], needed: tuple[str, ...]
) -> dict[str, Timing]:
    """By id. The artifacts are in order, and `needed` are those that the work waits for."""
    tickets = [each.id for each in artifacts if _is_ticket(each)]
    task_lists = [each.id for each in artifacts if each.files == tracked]
    reports = [each.id for each in artifacts if _is_named_as_a_report(each)]
    before_ticket = _with_required(artifacts, tickets)
    before_work = _with_required(artifacts, [*task_lists, *needed])
    after_work = _with_dependants(artifacts, set(reports) - before_work - before_ticket)
    after_tasks = set()
    if needed:  # Otherwise OpenSpec's work waits for every artifact.
        after_tasks = _with_dependants(artifacts, task_lists) - before_work

    by_id: dict[str, Timing] = {}
    for artifact in artifacts:
        if artifact.id in before_ticket and artifact.id not in task_lists:
            by_id[artifact.id] = "before-ticket"
        elif artifact.id in after_work:
            by_id[artifact.id] = "after-work"
        elif artifact.id in after_tasks:
            by_id[artifact.id] = "after-tasks"
        else:
            by_id[artifact.id] = "before-work"
    return by_id


def _is_ticket(artifact: Artifact) -> bool:
    return artifact.id == PROPOSAL.id or artifact.files == PROPOSAL.files


def _is_named_as_a_report(artifact: Artifact) -> bool:
    return any(re.fullmatch(_REPORTS_ON_WORK, name) for name in (artifact.id, *artifact.files))


def _with_required(artifacts: list[Artifact], ids: Iterable[str]) -> set[str]:
    reached = set(ids)
    for artifact in reversed(artifacts):
        if artifact.id in reached:
            reached.update(artifact.requires)
    return reached


def _with_dependants(artifacts: list[Artifact], ids: Iterable[str]) -> set[str]:
    reached = set(ids)
    for artifact in artifacts:
        if reached.intersection(artifact.requires):
            reached.add(artifact.id)
    return reached
