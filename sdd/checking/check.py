"""The offline review of the `openspec/` folder."""

import os
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sdd.backlog.board import Board, read_board
from sdd.backlog.drift import CurrentCode, Drift, pinned, repin, trace
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import LEVELS, Finding
from sdd.checking.listing import with_merge_errors
from sdd.checking.rules import apply_rules
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.specs.history import History
from sdd.specs.recording import record_bases
from sdd.wording import counted


@dataclass(frozen=True)
class CheckResult:
    """`fixed` says what was mended. `cited` are the files of code that the result depends on."""

    findings: list[Finding]
    board: Board
    fixed: list[str]
    cited: frozenset[str] = field(repr=False)
    project: Project = field(repr=False, compare=False)

    @property
    def causes(self) -> list[Finding]:
        """What a person is shown: the findings, less those that only repeat another's cause."""
        return [finding for finding in self.findings if not finding.same_as]

    def passed(self, strict: bool = False) -> bool:
        if strict and self.count("warning"):
            return False
        return not self.count("error")

    def count(self, level: str) -> int:
        return sum(finding.level == level for finding in self.causes)

    @property
    def summary(self) -> str:
        counts = [counted(self.count(level), level) for level in LEVELS if self.count(level)]
        changes = counted(len(self.board.changes), "open change")
        return f"Checked {changes}: {', '.join(counts) or 'no findings'}."

    def to_json(self) -> dict[str, Any]:
        return {"findings": [asdict(finding) for finding in self.findings], "fixed": self.fixed}

    def to_markdown(self, strict: bool = False) -> str:
        return self.project.templates.render(
            "documents/review.md",
            passed=self.passed(strict),
            summary=self.summary,
            changes=self.board.changes,
            findings=sorted(self.causes, key=lambda finding: LEVELS.index(finding.level)),
            fixed=self.fixed,
            prefix=self.project.prefix,
            graph=self.board.graph(linked_only=True),
        )


def check(*names: str, directory: str | os.PathLike[str] = ".", fix: bool = False) -> CheckResult:
    """Review the named changes, or the whole folder less the archive. Only `fix` writes."""
    project = Project.find_plans(directory)
    code = CurrentCode(project)
    history = History(project)
    chosen = [project.require_open(name) for name in names] or None  # None stands for all of them.
    board = read_board(code, chosen)
    fixed = []
    if fix:
        fixed += _follow_moved_code(code, board)
        fixed += _record_all_bases(project, board, history)
    if fixed:
        board = read_board(code, chosen)
    scope = CheckScope(code, board, history, with_main_specs=not names)
    findings = apply_rules(scope)
    rows = [with_merge_errors(row, scope.merges[row.name].errors) for row in board.changes]
    board = replace(board, changes=rows)
    return CheckResult(
        findings=findings, board=board, fixed=fixed, cited=frozenset(code.asked), project=project
    )


def _follow_moved_code(code: CurrentCode, board: Board) -> list[str]:
    """Point the citations of code that has moved at its new place, and say which they were."""
    names = dict.fromkeys(drift.change for drift in board.drifts if drift.state == "moved")
    # Traced again, since the board leaves out what has changed once the work has begun.
    citations = []
    for name in names:
        citations += pinned(Change(code.project, name))
    by_change: dict[str, list[Drift]] = defaultdict(list)
    for drift in trace(code, citations):
        by_change[drift.change].append(drift)
    fixed = []
    for name, drifts in by_change.items():
        for moved in repin(code, Change(code.project, name), drifts, "moved"):
            fixed.append(f"{moved.document}:{moved.line}: {moved}.")
    return fixed


def _record_all_bases(project: Project, board: Board, history: History) -> list[str]:
    """Record what each change's deltas were written against, and say which records changed."""
    fixed = []
    for row in board.changes:
        path = record_bases(Change(project, row.name), history)
        if path:
            fixed.append(f"{path}: recorded the text that the deltas were written against.")
    return fixed
