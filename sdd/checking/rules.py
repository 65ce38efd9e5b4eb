"""The offline review. An error is only for what would break the gate or the archive."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Literal

from sdd.backlog.board import Board, Row
from sdd.backlog.drift import CurrentCode, Drift
from sdd.backlog.gate import Backlog, obstacles
from sdd.backlog.mentions import mentions
from sdd.documents import pins
from sdd.documents.specs import flaws, read_spec
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.specs.history import History
from sdd.specs.merge import Touch, deltas, merge, touches
from sdd.wording import join_names, shell_name

Level = Literal["error", "warning", "note"]
_Touched = Mapping[str, Sequence[Touch]]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    level: Level
    code: str
    path: str
    line: int
    message: str
    fix: str

    @classmethod
    def of(cls, level: Level, error: SddError, path: str = "") -> "Finding":
        return cls(level, error.code, error.path or path, error.line or 1, error.message, error.fix)


def review(code: CurrentCode, board: Board, history: History, *, specs: bool) -> list[Finding]:
    """The findings about the board's changes, and the main specs if asked, by file and line."""
    found = [*_config_findings(code), *map(_drift_finding, board.drifts)]
    for row in board.changes:
        found += _change_findings(code, board, row)
    found += _delta_findings(code.project, board, history)
    found += _spec_findings(code.project) if specs else ()
    # The gate and the merge can meet one fault; the gravest account stays.
    kept: dict[tuple[str, int, str], Finding] = {}
    for each in sorted(found, key=lambda f: (f.path, f.line, LEVELS.index(f.level))):
        kept.setdefault((each.path, each.line, each.message), each)
    return list(kept.values())


def _config_findings(code: CurrentCode) -> Iterator[Finding]:
    project = code.project
    try:
        project.codebase.hidden("openspec")  # This compiles the patterns of `exclude` too.
    except SddError as error:
        path = error.path or project.config_path
        yield Finding.of("error", error, path)
        if not code.view:
            message = "Citations were not checked, since it isn't known which files are excluded."
            yield Finding("note", "citations-skipped", path, 1, message, "Mend the configuration.")


def _change_findings(code: CurrentCode, board: Board, row: Row) -> Iterator[Finding]:
    """Everything about one change but its drift and the content of its specs."""
    change, ticket = Change(code.project, row.name), board.backlog.tickets[row.name]
    for error in obstacles(row.name, board.backlog):
        if ticket and (ticket.status == "ready" or error in ticket.faults):
            yield Finding.of("error", error, error.path or change.path("proposal"))
        elif error.code != "ticket-incomplete":  # A draft is allowed to be unfinished.
            yield Finding.of("warning", error, change.path("proposal"))
    for kind in change.schema.single_files:
        try:
            yield from _document_findings(change, kind, row)
        except SddError as error:
            harmless = kind == "exploration" or error.code == "pins-unreadable"
            harmless |= (kind, error.code) == ("design", "fence-unclosed")
            yield Finding.of(
                "warning" if harmless else "error", error, error.path or change.path(kind)
            )
    for cited in mentions(code, change):
        if all(0 < len(code.lines(path)) < cited.last for path in cited.paths):
            longest = max(cited.paths, key=lambda path: len(code.lines(path)))
            message = (
                f"{cited.written}:{cited.lines} is past the end of the file: "
                f"{longest} ends at line {len(code.lines(longest))}."
            )
            fix = "Correct the line numbers, or remove them."
            yield Finding("warning", "citation-past-end", cited.document, cited.line, message, fix)


def _delta_findings(project: Project, board: Board, history: History) -> Iterator[Finding]:
    """What would keep the board's changes from being archived, and where they meet any other."""
    backlog, refusals = board.backlog, []
    touched: dict[str, list[Touch]] = {}
    for row in board.changes:
        result = merge(Change(project, row.name), history=history)
        touched[row.name] = result.touched
        refusals += [(row, Finding.of("error", each, row.path)) for each in result.errors]
        yield from (Finding.of("warning", each) for each in result.cautions)
    for name in [name for name in backlog.tickets if name not in touched]:
        with suppress(SddError):  # That change's own review reports it.
            touched[name] = [t for each in deltas(Change(project, name)) for t in touches(each)]
    for row, refusal in refusals:
        coming = refusal.code == "requirement-missing" and _coming(row, refusal, backlog, touched)
        passing = coming or refusal.code == "history-shallow"
        yield replace(refusal, level="warning") if passing else refusal
    yield from _overlaps(board, touched)


def _spec_findings(project: Project) -> Iterator[Finding]:
    """Warnings about the main specs, at most one of a kind for each."""
    for path in project.specs().values():
        try:
            found = list(flaws(read_spec(project.read(path) or "")))
        except SddError as error:
            found = [error]
        yield from (Finding.of("warning", error, path) for error in found)


def _drift_finding(drift: Drift) -> Finding:
    name = shell_name(drift.change)
    fix = {
        "moved": f"Run `sdd check --fix {name}`.",
        "changed": f"Read it again. If the change still holds, run `sdd ready {name}`.",
        "gone": "See whether the change still holds, then correct or delete the citation.",
    }[drift.state]
    level: Level = "note" if drift.state == "moved" else "warning"
    return Finding(level, f"drift-{drift.state}", drift.document, drift.line, f"{drift}.", fix)


def _coming(row: Row, missing: Finding, backlog: Backlog, touched: _Touched) -> bool:
    """Whether a change that this one waits for brings the requirement that is missing."""
    ahead = (touch for name in backlog.ahead_of(row.name) for touch in touched.get(name, ()))
    brought = {(touch.capability, touch.requirement) for touch in ahead if touch.new}
    here = (t for t in touched[row.name] if (t.path, t.line) == (missing.path, missing.line))
    return any((touch.capability, touch.requirement) in brought for touch in here)


def _overlaps(board: Board, touched: _Touched) -> Iterator[Finding]:
    shared: dict[tuple[str, str], dict[str, Touch]] = defaultdict(dict)
    for name, own in touched.items():
        for touch in own:
            shared[touch.capability, touch.requirement].setdefault(name, touch)
    chosen, ahead = {row.name for row in board.changes}, cache(board.backlog.ahead_of)
    for (capability, requirement), by_change in shared.items():
        first, *others = names = list(by_change)
        if not others or first not in chosen:
            continue
        who = f"{join_names(names)} all" if others[1:] else f"{first} and {others[0]} both"
        message = f'{who} change "{requirement}" in {capability}.'
        level: Level = "warning"
        fix = "Put one in the other's `blocked_by`, or see that their edits agree."
        if all(a in ahead(b) or b in ahead(a) for a, b in combinations(names, 2)):
            level = "note"
            fix = "One waits for the other. Check the later one once the first is archived."
        yield Finding(level, "overlap", by_change[first].path, by_change[first].line, message, fix)


def _document_findings(change: Change, kind: str, row: Row) -> Iterator[Finding]:
    path = change.path(kind)
    if not (document := change.document(kind)):
        if change.project.read(path) is not None:
            message = "The document is empty, and counts as not written."
            yield Finding("warning", "empty-document", path, 1, message, "Write it, or delete it.")
        return
    if kind != "proposal":  # The ticket's own faults come from the gate.
        document.require_sound(path)
        if kind == "tasks" and not row.tasks.total:
            message = "There is no checkbox here, so no task is counted."
            yield Finding("note", "no-tasks", path, 1, message, "Write each as `- [ ] 1.1 Do it`.")
    pins.read_pins(document)
