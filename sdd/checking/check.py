"""The offline review of the `openspec/` folder."""

import os
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from sdd.backlog.board import Board, read_board
from sdd.backlog.drift import CurrentCode, Drift, pinned, repin, trace
from sdd.checking.rules import LEVELS, Finding, review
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

    def passed(self, strict: bool = False) -> bool:
        return not self.count("error") and not (strict and self.count("warning"))

    def count(self, level: str) -> int:
        return sum(finding.level == level for finding in self.findings)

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
            findings=sorted(self.findings, key=lambda finding: LEVELS.index(finding.level)),
            fixed=self.fixed,
            prefix=self.project.prefix,
            graph=self.board.graph(linked_only=True),
        )


def check(*names: str, directory: str | os.PathLike[str] = ".", fix: bool = False) -> CheckResult:
    """Review the named changes, or the whole folder less the archive. Only `fix` writes."""
    project = Project.find(directory)
    code, chosen = CurrentCode(project), [project.existing(name) for name in names] or None
    board, history = read_board(code, chosen), History(project)
    fixed = _fix(code, board, history) if fix else []
    if fixed:
        board = read_board(code, chosen)
    findings = review(code, board, history, specs=not chosen)
    return CheckResult(findings, board, fixed, frozenset(code.asked), project)


def _fix(code: CurrentCode, board: Board, history: History) -> list[str]:
    # Traced again, since the board leaves out what has changed once the work has begun.
    names = dict.fromkeys(one.change for one in board.drifts if one.state == "moved")
    drifts: dict[str, list[Drift]] = defaultdict(list)
    for one in trace(code, [one for name in names for one in pinned(Change(code.project, name))]):
        drifts[one.change].append(one)
    fixed = []
    for name, own in drifts.items():
        moved = repin(code, Change(code.project, name), own, "moved")
        fixed += [f"{one.document}:{one.line}: {one}." for one in moved]
    return fixed + [
        f"{path}: recorded the text that the deltas were written against."
        for row in board.changes
        for path in filter(None, [record_bases(Change(code.project, row.name), history)])
    ]
