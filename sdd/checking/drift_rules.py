"""Drift as findings: one warning for each cause, however many documents cite the code."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from sdd.backlog.drift import Drift
from sdd.backlog.drift_advice import drift_advice
from sdd.backlog.drift_causes import by_cause
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding, FindingPlace, Level
from sdd.documents.schema import PROPOSAL
from sdd.wording import join_names, shell_name


def drifted_citations(scope: CheckScope) -> Iterator[Finding]:
    states = {row.name: row.state for row in scope.board.changes}
    for drifts in by_cause(scope.code, scope.board.drifts):
        first, *others = sorted(drifts, key=_ticket_first)
        level: Level = "note"
        fix = drift_advice(drifts, states[first.change])
        if first.state != "moved":
            level = "warning"
            fix = f"Read `sdd show {shell_name(first.change)} --drift`. {fix}"
        finding = Finding(
            level=level,
            code=f"drift-{first.state}",
            path=first.document,
            line=first.line,
            message=f"{first}.",
            fix=fix + _other_places(first, others),
        )
        yield finding
        yield from _repeats(finding, fix, others)


def _repeats(finding: Finding, fix: str, drifts: list[Drift]) -> Iterator[Finding]:
    """People aren't shown these. Programs go by them to find every citation that drifted."""
    cause = FindingPlace(finding.path, finding.line)
    for drift in drifts:
        yield replace(
            finding,
            level="note",
            path=drift.document,
            line=drift.line,
            message=f"{drift}.",
            fix=fix,
            same_as=cause,
        )


def _ticket_first(drift: Drift) -> tuple[bool, str, int]:
    is_in_ticket = posixpath.basename(drift.document).lower() in PROPOSAL.files
    return not is_in_ticket, drift.document, drift.line


def _other_places(first: Drift, others: list[Drift]) -> str:
    places = []
    for drift in others:
        place = f"{posixpath.basename(drift.document)}:{drift.line}"
        if drift.span != first.span:
            place += f" (as {drift.span})"
        places.append(place)
    if not places:
        return ""
    return f" It is also cited at {join_names(list(dict.fromkeys(places)))}."
