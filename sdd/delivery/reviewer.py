"""The team's read-only roles: the reviewer of the criteria, and the assessor of the risk."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from sdd.agents.citing import Cited, citation_problems, cite
from sdd.agents.reports import LOWER, Area, Report, Texts
from sdd.agents.roles import Role
from sdd.agents.session import Session
from sdd.delivery.job import DeliveryJob
from sdd.delivery.verification import Verification
from sdd.errors import OutsideError
from sdd.project.change import is_exploration

MAX_DIFF = 80_000


class CriterionVerdict(Report):
    criterion: int
    verdict: Annotated[Literal["met", "unmet", "unverifiable"], LOWER]
    why: str
    evidence: tuple[Area, ...] = ()


class Review(Report):
    criteria: list[CriterionVerdict]
    requested_changes: Texts = Field(default_factory=list)


class RiskVerdict(Report):
    safe: bool
    why: str
    evidence: tuple[Area, ...] = ()


REVIEWER = Role("reviewer", "submit_review", Review, ("review", "verify"))
ASSESSOR = Role("assessor", "submit_risk_verdict", RiskVerdict, ("review", "verify"), "reviewer")


@dataclass(frozen=True)
class Judged:
    """A review that passed its checks: each criterion's text, finding and citations, in order."""

    criteria: list[tuple[str, CriterionVerdict, list[Cited]]]
    requests: list[str]

    @property
    def failures(self) -> list[str]:
        unmet = [(text, found) for text, found, _ in self.criteria if found.verdict == "unmet"]
        failures = [f'The criterion "{text}" is not met: {found.why}' for text, found in unmet]
        return failures + [f"The reviewer asks: {request}" for request in self.requests]


def judge(job: DeliveryJob, work: Verification, last: Verification) -> None:
    """Judge a commit once, however often the base moves. The assessor's yes is the second check."""
    work.review, work.assessment = last.review or _review(job, work), last.assessment
    wanted = job.base.settings.risk_review == "model" and work.risks
    if wanted and not work.failures and not work.assessment:
        safe, work.assessment = _assess(job, work)
        if safe:
            approver = f"the risk assessor ({job.usage.model or job.usage.engine})"
            job.claim = replace(job.claim, approver=approver)


def _review(job: DeliveryJob, work: Verification) -> Judged:
    job.tell("reviewing")
    criteria, project = work.ticket.criteria, work.change.project
    deleted = {path for path in work.paths if path[0] == "/" or not (project.root / path).exists()}

    def readable(found: CriterionVerdict) -> list[Area]:
        return [area for area in found.evidence if area.path not in deleted]

    def check(report: Review) -> list[str]:
        problems = []
        if sorted(f.criterion for f in report.criteria) != list(range(1, len(criteria) + 1)):
            problems.append(f"Give one finding for each criterion, 1 to {len(criteria)}.")
        for found in report.criteria:
            cited = any(area.pins for area in cite(session.reader, readable(found)))
            if found.verdict == "met" and not cited and len(readable(found)) == len(found.evidence):
                problems.append(f"Criterion {found.criterion} is met, but no lines show it.")
        areas = [area for found in report.criteria for area in readable(found)]
        return problems + citation_problems(session.reader, areas, report)

    with _session(job, work, REVIEWER) as session:
        answer = session.ask(REVIEWER, _brief(job, work, []), check)
    if answer.problems:
        message = f"The review doesn't hold up: {' '.join(answer.problems[:3])}"
        raise OutsideError("review-unsound", message, "Try another --model.")
    findings = sorted(answer.report.criteria, key=lambda found: found.criterion)
    judged = [(criteria[f.criterion - 1], f, cite(session.reader, readable(f))) for f in findings]
    return Judged(judged, answer.report.requested_changes)


def _assess(job: DeliveryJob, work: Verification) -> tuple[bool, str]:
    """Whether a model that hasn't seen the review accepts the risk, and why."""
    job.tell("assessing the risk")

    def check(report: RiskVerdict) -> list[str]:
        problems = citation_problems(session.reader, report.evidence, report)
        if report.safe and not any(area.pins for area in cite(session.reader, report.evidence)):
            problems.append("Cite the lines that show it to be safe.")
        return problems

    with _session(job, work, ASSESSOR) as session:
        answer = session.ask(ASSESSOR, _brief(job, work, work.risks), check)
    why = " ".join((answer.report.why, *answer.problems))
    return answer.report.safe and not answer.problems, why


def _session(job: DeliveryJob, work: Verification, role: Role[Any]) -> Session:
    project = work.change.project
    return Session(project, [role], job.options, usage=job.usage, withheld=is_exploration)


def _brief(job: DeliveryJob, work: Verification, risks: list[str]) -> str:
    project, diff, omitted = work.change.project, "", []
    for path in work.paths:
        whole = path[1:] if path[0] == "/" else project.prefix + path
        how = ("--no-color", "--no-ext-diff", job.base.now.commit, "HEAD", "--", whole)
        withheld = len(diff) > MAX_DIFF or project.codebase.hidden(path) or is_exploration(path)
        piece = "" if withheld else job.clone.git("diff", *how, cwd=project.top)
        if piece and len(piece) < MAX_DIFF // 2:
            diff += f"{piece}\n"
        else:
            omitted.append(path)
    values = {"work": work, "diff": diff, "omitted": omitted, "risks": risks}
    return job.brief("reviewer-brief", work.change, **values)
