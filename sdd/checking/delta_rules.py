"""The rules of `sdd check` that judge deltas. Each gives one finding for one cause."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations

from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding, Level, as_one
from sdd.errors import SddError
from sdd.specs.causes import stacked_error, without_repeats
from sdd.specs.delta_files import Touch
from sdd.specs.omissions import NO_PURPOSE
from sdd.wording import join_names


def weak_deltas(scope: CheckScope) -> Iterator[Finding]:
    for merged in scope.merges.values():
        for caution in merged.cautions:
            yield Finding.of("warning", caution)


def omitted_text(scope: CheckScope) -> Iterator[Finding]:
    omissions = [each for merged in scope.merges.values() for each in merged.omissions]
    findings = [Finding.of(weight, error) for weight, error in omissions]
    yield from (finding for finding in findings if finding.code != NO_PURPOSE)
    yield from as_one([finding for finding in findings if finding.code == NO_PURPOSE])


def unmergeable_deltas(scope: CheckScope) -> Iterator[Finding]:
    """What would keep a change from being archived. It is a warning if the delta may be right."""
    for row in scope.board.changes:
        errors = scope.merges[row.name].errors
        for error in without_repeats(each for each in errors if each not in scope.foundations):
            level: Level = "warning" if error.code == "history-shallow" else "error"
            yield Finding.of(level, error, row.path)


def stacked_changes(scope: CheckScope) -> Iterator[Finding]:
    """Changes that build on one which is still open. It is a warning if they say that they wait."""
    ahead_of = cache(scope.board.backlog.ahead_of)
    stacks: dict[tuple[str, bool], dict[str, list[SddError]]] = defaultdict(dict)
    for name, merged in scope.merges.items():
        for error in merged.errors:
            if foundation := scope.foundations.get(error):
                is_awaited = foundation in ahead_of(name)
                stacks[foundation, is_awaited].setdefault(name, []).append(error)
    for (foundation, is_awaited), errors in stacks.items():
        level: Level = "warning" if is_awaited else "error"
        yield Finding.of(level, stacked_error(foundation, errors, is_awaited))


def overlapping_changes(scope: CheckScope) -> Iterator[Finding]:
    """Open changes that name the same requirements. They are reported once, in the first."""
    ahead_of = cache(scope.board.backlog.ahead_of)

    def are_ordered(one: str, other: str) -> bool:
        return one in ahead_of(other) or other in ahead_of(one)

    for names, touches in _overlaps(scope).items():
        subject = f"{join_names(names)} all" if len(names) > 2 else f"{' and '.join(names)} both"
        level: Level
        if all(are_ordered(one, other) for one, other in combinations(names, 2)):
            level = "note"
            fix = "One waits for the other. Check the later one once the first is archived."
        else:
            level = "warning"
            fix = "Put one in the other's `blocked_by`, or see that their edits agree."
        shared = [f'"{touch.requirement}" in {touch.capability}' for touch in touches]
        yield Finding(
            level=level,
            code="overlap",
            path=touches[0].path,
            line=touches[0].line,
            message=f"{subject} change {join_names(shared)}.",
            fix=fix,
        )


def _overlaps(scope: CheckScope) -> dict[tuple[str, ...], list[Touch]]:
    """For each group of changes, where the first of them names each requirement that they share."""
    by_target: dict[tuple[str, str], dict[str, Touch]] = defaultdict(dict)
    for name, touches in scope.touched.items():
        for touch in touches:
            by_target[touch.target].setdefault(name, touch)

    # That one change builds on another is reported already.
    foundations = {(error.path, error.line): name for error, name in scope.foundations.items()}
    overlaps = defaultdict(list)
    for by_change in by_target.values():
        if len(by_change) < 2:
            continue
        built_on = {foundations.get((touch.path, touch.line)) for touch in by_change.values()}
        names = tuple(name for name in by_change if name not in built_on)
        if len(names) > 1 and names[0] in scope.merges:
            overlaps[names].append(by_change[names[0]])
    return overlaps
