"""Drifted citations by their cause, since several documents often cite the same code."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sdd.backlog.drift import CurrentCode, Drift


def by_cause(code: CurrentCode, drifts: Sequence[Drift]) -> Iterator[list[Drift]]:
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
