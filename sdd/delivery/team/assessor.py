"""The risk assessor: a model that hasn't seen the review gives, or withholds, the second check."""

from dataclasses import dataclass
from typing import NamedTuple

from sdd.agents.citing import citation_problems, cites_lines
from sdd.agents.reader import Reader
from sdd.agents.reports import Area, Report
from sdd.agents.role import RoleSpec, Submission
from sdd.delivery.job import DeliveryJob
from sdd.delivery.team.review_brief import review_brief
from sdd.delivery.verification import Verification
from sdd.project.change import is_exploration


class RiskVerdict(Report):
    safe: bool
    why: str
    evidence: tuple[Area, ...] = ()


class Assessment(NamedTuple):
    is_safe: bool
    why: str


@dataclass(frozen=True)
class Assessor:
    job: DeliveryJob
    work: Verification

    spec = RoleSpec(
        name="assessor",
        submit_tool="submit_risk_verdict",
        report=RiskVerdict,
        model_key="reviewer",
        rules=("review", "verify"),
        withheld=is_exploration,
    )

    def brief(self, reader: Reader) -> str:
        return review_brief(self.job, self.work, risks=self.work.risks)

    def problems(self, reader: Reader, report: RiskVerdict) -> list[str]:
        problems = citation_problems(reader, report.evidence, report)
        if report.safe and not cites_lines(reader, report.evidence):
            problems.append("Cite the lines that show it to be safe.")
        return problems

    def finish(self, reader: Reader, submission: Submission[RiskVerdict]) -> Assessment:
        """A yes that failed its checks is a no."""
        is_safe = submission.report.safe and not submission.problems
        return Assessment(is_safe, " ".join([submission.report.why, *submission.problems]))
