"""What is known of a piece of work (its faults, risks, checks and review), and finding it out.

`sdd verify` and every delivery share this. What follows from it is for `decision.py` to say.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from sdd.delivery.base import Base
from sdd.delivery.checks import Workbench
from sdd.delivery.leftovers import leftovers
from sdd.delivery.programs import ProgramResult
from sdd.delivery.risks import find_risks
from sdd.delivery.terms import forbidden_edits
from sdd.documents.ticket import Ticket
from sdd.project.change import Change
from sdd.project.project import CHANGES

if TYPE_CHECKING:  # They would import pydantic.
    from sdd.agents.citing import Cited
    from sdd.agents.reports import Area

REPORT = "verify-report.md"


class CriterionFinding(NamedTuple):
    """The reviewer's own words. Templates may use any of them."""

    criterion: int
    verdict: str  # met, unmet or unverifiable
    why: str
    evidence: tuple["Area", ...]


class JudgedCriterion(NamedTuple):
    """Templates unpack it, so it keeps these three parts in this order."""

    text: str
    finding: CriterionFinding
    evidence: list["Cited"]


@dataclass(frozen=True)
class Judged:
    """A review that passed its checks: the ticket's criteria in order, and what it asks for."""

    criteria: list[JudgedCriterion]
    requests: list[str]

    @property
    def failures(self) -> list[str]:
        failures = []
        for text, finding, _ in self.criteria:
            if finding.verdict == "unmet":
                failures.append(f'The criterion "{text}" is not met: {finding.why}')
        for request in self.requests:
            failures.append(f"The reviewer asks: {request}")
        return failures


@dataclass(frozen=True)
class Opinion:
    """What the team's reviewer and risk assessor make of a commit."""

    review: Judged
    assessment: str = ""  # The assessor's reasons, if it was asked.
    approver: str = ""  # The assessor's name, if it accepts the risk.


@dataclass(frozen=True)
class Verification:
    """Templates know it as `work`, so its attributes are public."""

    change: Change
    ticket: Ticket
    paths: list[str]  # From the project's root, or with a leading slash if they lie outside it.
    faults: list[str]  # What is wrong with the diff itself. With any, no check is run.
    risks: list[str]  # The reasons for a second check.
    results: list[ProgramResult]  # One for each check that ran.
    review: Judged | None = None
    assessment: str = ""

    @property
    def failures(self) -> list[str]:
        failures = list(self.faults)
        for result in self.results:
            if result.code != 0:
                failures.append(f"The check `{result.command}` {result.ending}.")
        if self.review:
            failures += self.review.failures
        return failures

    @property
    def path(self) -> str:
        """Where its report goes."""
        return f"{self.change.folder}/{REPORT}"

    def with_opinion(self, opinion: Opinion) -> "Verification":
        return replace(self, review=opinion.review, assessment=opinion.assessment)

    def report(self, base: Base, approver: str = "", approved_report: str = "") -> str:
        """A report that has been approved stands as it is, and gains the approval."""
        templates = base.now.templates
        values = {"base": base, "work": self, "approver": approver, "again": bool(approved_report)}
        text = approved_report or templates.render(f"documents/{REPORT}", **values)
        if approved_report or self.risks:
            text += "\n" + templates.render("documents/second-check.md", **values)
        return text


def verify_work(
    base: Base, change: Change, tell: Callable[[str], None], *, by_hand: bool = False
) -> Verification:
    """Judge what the change's checkout has gained over the base, by the rules on the base."""
    if by_hand:
        paths, faults = _inspect_work_by_hand(base, change)
    else:
        paths, faults = _inspect_delivered_work(base, change)
    if not paths:
        faults.append("The diff is empty: nothing has changed outside the change's own folder.")

    agreed = Change(base.now, change.name)
    if not agreed.ticket:  # Work done by hand may come before its ticket reaches the base.
        agreed = change
    ticket = agreed.with_scenarios(agreed.ticket or Ticket())
    risks = find_risks(base, agreed, change, paths)

    results: list[ProgramResult] = []
    if not faults:
        workbench = Workbench(base, change.project.root, change.name, tell)
        results, faults = workbench.run_checks(set_up=not by_hand)
    return Verification(change, ticket, paths=paths, faults=faults, risks=risks, results=results)


def _inspect_delivered_work(base: Base, change: Change) -> tuple[list[str], list[str]]:
    """The paths that changed outside the change's own folder, and the faults of the diff."""
    changed = base.clone.changed(change.project, base.now.commit)
    before = Change(base.now, change.name)
    faults = forbidden_edits(before, change, changed, by_hand=False)
    faults += leftovers(base, change.project)
    paths = [path for path in changed if not path.startswith(f"{change.folder}/")]
    return paths, faults


def _inspect_work_by_hand(base: Base, change: Change) -> tuple[list[str], list[str]]:
    """The paths that changed outside every change's folder, and the faults of the diff."""
    clone, project = base.clone, change.project
    fork = clone.fork_point("HEAD", base.now.commit)
    changed = clone.changed(project, fork)
    before = Change(base.at(fork), change.name)
    faults = forbidden_edits(before, change, changed, by_hand=True)
    if clone.git("branch", "--show-current") == base.branch:
        # Work committed straight to the base differs only from the time when its ticket came.
        last_added = ("log", "-1", "--format=%H", "--diff-filter=A")
        proposed = clone.git(*last_added, "--", change.path("proposal"), cwd=project.root)
        changed = clone.changed(project, proposed or fork)
    paths = [path for path in changed if not path.startswith(f"{CHANGES}/")]
    return paths, faults
