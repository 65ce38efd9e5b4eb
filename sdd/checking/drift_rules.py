"""Drift as findings: one warning for each cause, however many documents cite the code."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sdd.backlog.drift import CurrentCode, Drift
from sdd.backlog.drift_advice import drift_advice
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding, FindingPlace, Level
from sdd.documents.schema import PROPOSAL
from sdd.wording import join_names, shell_name


def drifted_citations(scope: CheckScope) -> Iterator[Finding]:
    states = {row.name: row.state for row in scope.board.changes}
    for drifts in _by_cause(scope.code, scope.board.drifts):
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


def _by_cause(code: CurrentCode, drifts: Sequence[Drift]) -> Iterator[list[Drift]]:
    """Citations that fared alike have one cause if their lines overlap, or their file is gone."""
    alike = defaultdict(list)
    for drift in drifts:
        alike[drift.change, drift.path, drift.state].append(drift)
    for (_, path, state), in_file in alike.items():
        if state == "gone" and not code.has(path):
            yield in_file
        else:
            yield from _overlapping(in_file)


def _overlapping(drifts: list[Drift]) -> list[list[Drift]]:
    groups: list[list[Drift]] = []
    last_line = -1
    for drift in sorted(drifts, key=lambda drift: drift.span):
        if drift.span.start > last_line:
            groups.append([])
        groups[-1].append(drift)
        last_line = max(last_line, drift.span.end)
    return groups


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
