"""The offline review of the `openspec/` folder."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sdd.backlog.board import Board, read_board
from sdd.backlog.drift import CurrentCode, Drift, pinned, repin, trace
from sdd.backlog.folder_paths import follow_archived_folders
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import LEVELS, Finding, tally
from sdd.checking.kept_answers import KeptAnswers
from sdd.checking.listing import as_unmergeable
from sdd.checking.rules import apply_rules
from sdd.errors import SddError, UsageError
from sdd.evidence.governing import spec_meant
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.project.still import StillProject
from sdd.specs.history import History
from sdd.wording import counted

if TYPE_CHECKING:
    from sdd.checking.summary.summarize import Summary

_REVIEW = "documents/review.md"


@dataclass(frozen=True)
class CheckResult:
    """`fixed` says what was mended. `cited` are the files of code that the result depends on.

    Against a base there is a `review`, and the findings that the work has no part in are left out.
    """

    findings: list[Finding]
    board: Board
    fixed: list[str]
    cited: frozenset[str] = field(repr=False)
    project: Project = field(repr=False, compare=False)
    review: "Summary | None" = None
    specs_checked: int = 0
    links_checked: int = 0

    @property
    def causes(self) -> list[Finding]:
        """What a person is shown: the findings, less those that only repeat another's cause."""
        return [finding for finding in self.findings if not finding.same_as]

    @property
    def fixed_once(self) -> list[str]:
        """What a person is shown: a fix made in several documents of a change is said once."""
        places: dict[tuple[str, str], list[str]] = defaultdict(list)
        for fixed in self.fixed:
            place, _, what = fixed.partition(": ")
            folder, _, file = place.rpartition("/")
            places[folder, what].append(file if places[folder, what] else place)
        return [f"{', '.join(where)}: {what}" for (_, what), where in places.items()]

    def passed(self, strict: bool = False) -> bool:
        return not any(finding.fails(strict) for finding in self.findings)

    def count(self, level: str) -> int:
        return sum(finding.level == level for finding in self.causes)

    @property
    def summary(self) -> str:
        found = tally(self.findings) or "no findings"
        if not self.review:
            return f"Checked {self._subjects()}: {found}."
        sentence = f"Checked what differs from {self.review.fork.ref}: {found}."
        if self.review.elsewhere:
            sentence += f" Older findings elsewhere are left out: {tally(self.review.elsewhere)}."
        return sentence

    def _subjects(self) -> str:
        """Such as `2 open changes and 1 spec with 30 links`."""
        changes = counted(len(self.board.changes), "open change")
        if not self.specs_checked:
            return changes
        specs = counted(self.specs_checked, "spec")
        if self.links_checked:
            specs += f" with {counted(self.links_checked, 'link')}"
        if not self.board.changes:
            return specs
        return f"{changes} and {specs}"

    def to_json(self) -> dict[str, Any]:
        findings = [asdict(finding) for finding in self.findings]
        if not self.review:
            return {"findings": findings, "fixed": self.fixed}
        return {"findings": findings, "fixed": self.fixed, "review": self.review.to_json()}

    def to_markdown(self, strict: bool = False) -> str:
        """A project's own `review.md` knows nothing of a base, and so follows the summary."""
        if not self.review:
            return self._render_board(strict)
        from sdd.checking.summary.page import render_summary

        ending = ""
        if self.project.read(f"openspec/templates/{_REVIEW}") is not None:
            ending = self._render_board(strict)
        return render_summary(self.review, self.project, strict, self.fixed_once, ending)

    def _render_board(self, strict: bool) -> str:
        return self.project.templates.render(
            _REVIEW,
            passed=self.passed(strict),
            summary=self.summary,
            changes=self.board.changes,
            findings=sorted(self.causes, key=lambda finding: LEVELS.index(finding.level)),
            fixed=self.fixed_once,
            prefix=self.project.prefix,
            graph=self.board.graph(linked_only=True),
        )


def check(
    *names: str, directory: str | os.PathLike[str] = ".", fix: bool = False, base: str | None = None
) -> CheckResult:
    """Review the named changes and specs, or the whole folder less the archive. Only `fix` writes.

    With `base`, a branch or a commit, only what differs from its merge base is reported.
    """
    project = Project.find_plans(directory) if fix else StillProject.find_plans(directory)
    kept = None if fix else KeptAnswers(project.root, "check.json")
    if base is not None:
        from sdd.checking.summary.fork import find_merge_base

        merge_base = find_merge_base(project, base)  # A bad one is refused before `fix` writes.
    code = CurrentCode(project)
    history = History(project)
    changes, specs = _changes_and_specs(project, names)
    if specs and base is not None:
        message = "--base compares all of the specs, so it doesn't go with a spec's name."
        raise UsageError("usage", message, "Leave out the name, or --base.")
    chosen = changes if names else None  # None stands for all of them.
    board = read_board(code, chosen)
    fixed = []
    if fix:
        fixed += _follow_moved_code(code, board)
        fixed += _record_all_bases(project, board, history)
        for path in follow_archived_folders(project, [row.name for row in board.changes]):
            fixed.append(f"{path}: followed a change into the archive.")
    if fix and (specs or not names):
        from sdd.evidence.link_mending import mend_links  # It is slow to import.

        fixed += mend_links(code, specs)
    if fixed:
        board = read_board(code, chosen)
    scope = CheckScope(
        code, board, history, with_main_specs=not names, named_specs=specs, kept=kept
    )
    findings = apply_rules(scope)
    if kept:
        kept.save()
    rows = [as_unmergeable(row) if scope.merges[row.name].errors else row for row in board.changes]
    board = replace(board, changes=rows)
    result = CheckResult(
        findings=findings, board=board, fixed=fixed, cited=frozenset(code.asked), project=project
    )
    result = replace(result, specs_checked=len(scope.spec_paths), links_checked=scope.links_checked)
    if base is None:
        return result
    from sdd.checking.summary.fork import read_fork
    from sdd.checking.summary.summarize import summarize

    fork = read_fork(project, base, merge_base)
    return _narrowed(result, summarize(project, fork, board, findings, history, chosen))


def _changes_and_specs(project: Project, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The changes' names and the specs' paths. An open change goes before a spec of its name."""
    changes = []
    specs = []
    for name in names:
        try:
            changes.append(project.require_open(name))
        except SddError as error:
            capability = spec_meant(project, name)
            if not capability or error.code not in ("no-such-change", "already-archived"):
                raise
            specs.append(project.specs()[capability])
    return changes, specs


def _narrowed(result: CheckResult, review: "Summary") -> CheckResult:
    """Only the changes that the work touches, and the findings that it has a part in."""
    folders = {change.path for change in review.changes}
    rows = [row for row in result.board.changes if row.path in folders]
    elsewhere = set(review.elsewhere)
    findings = [finding for finding in result.findings if finding not in elsewhere]
    findings = [review.softened.get(finding, finding) for finding in findings]
    board = replace(result.board, changes=rows)
    return replace(result, findings=findings, board=board, review=review)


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
    from sdd.specs.recording import record_bases  # Only `fix` needs it.

    fixed = []
    for row in board.changes:
        path = record_bases(Change(project, row.name), history)
        if path:
            fixed.append(f"{path}: recorded the text that the deltas were written against.")
    return fixed
