"""The reviewer: it reads a team's work, and judges it against each acceptance criterion."""

from dataclasses import dataclass
from typing import Annotated, Literal

from sdd.agents.citing import citation_problems, cite, cites_lines
from sdd.agents.reader import Reader
from sdd.agents.reports import ANY_CASE, Area, Report, Texts
from sdd.agents.role import RoleSpec, Submission
from sdd.delivery.job import DeliveryJob
from sdd.delivery.team.review_brief import review_brief
from sdd.delivery.verification import CriterionFinding, Judged, JudgedCriterion, Verification
from sdd.errors import OutsideError
from sdd.project.change import is_exploration

MAX_PROBLEMS_SHOWN = 3


class CriterionVerdict(Report):
    criterion: int
    verdict: Annotated[Literal["met", "unmet", "unverifiable"], ANY_CASE]
    why: str
    evidence: tuple[Area, ...] = ()


class Review(Report):
    criteria: list[CriterionVerdict]
    requested_changes: Texts = []


@dataclass(frozen=True)
class Reviewer:
    job: DeliveryJob
    work: Verification

    spec = RoleSpec(
        name="reviewer",
        submit_tool="submit_review",
        report=Review,
        model_key="reviewer",
        rules=("review", "verify"),
        withheld=is_exploration,
    )

    def brief(self, reader: Reader) -> str:
        return review_brief(self.job, self.work, risks=[])

    def problems(self, reader: Reader, report: Review) -> list[str]:
        problems = []
        criteria_count = len(self.work.ticket.criteria)
        numbers = sorted(verdict.criterion for verdict in report.criteria)
        if numbers != list(range(1, criteria_count + 1)):
            problems.append(f"Give one finding for each criterion, 1 to {criteria_count}.")

        all_evidence = []
        for verdict in report.criteria:
            evidence = self._readable_evidence(verdict)
            all_evidence += evidence
            # A deletion can meet a criterion, and leaves no lines to cite.
            names_unreadable_file = len(evidence) < len(verdict.evidence)
            is_shown = cites_lines(reader, evidence) or names_unreadable_file
            if verdict.verdict == "met" and not is_shown:
                problems.append(f"Criterion {verdict.criterion} is met, but no lines show it.")
        return problems + citation_problems(reader, all_evidence, report)

    def finish(self, reader: Reader, submission: Submission[Review]) -> Judged:
        if submission.problems:
            problems = " ".join(submission.problems[:MAX_PROBLEMS_SHOWN])
            message = f"The review doesn't hold up: {problems}"
            raise OutsideError("review-unsound", message, "Try another --model.")

        judged = []
        for verdict in sorted(submission.report.criteria, key=lambda verdict: verdict.criterion):
            text = self.work.ticket.criteria[verdict.criterion - 1]
            finding = CriterionFinding(**dict(verdict))
            evidence = cite(reader, self._readable_evidence(verdict))
            judged.append(JudgedCriterion(text, finding, evidence))
        return Judged(judged, submission.report.requested_changes)

    def _readable_evidence(self, verdict: CriterionVerdict) -> list[Area]:
        return [area for area in verdict.evidence if not self._is_out_of_reach(area.path)]

    def _is_out_of_reach(self, path: str) -> bool:
        """Whether it is a file of the work that was deleted, or that lies outside the project."""
        if path not in self.work.paths:
            return False
        return path.startswith("/") or not (self.work.change.project.root / path).exists()
