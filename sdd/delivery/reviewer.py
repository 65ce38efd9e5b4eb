"""The team's read-only roles: the reviewer of the criteria, and the assessor of the risk."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from sdd.agents.citing import citation_problems, cite
from sdd.agents.reader import Reader
from sdd.agents.reports import LOWER, Area, Report, Texts
from sdd.agents.roles import Role
from sdd.agents.session import Session
from sdd.delivery.job import DeliveryJob
from sdd.delivery.verification import (
    CriterionFinding,
    Judged,
    JudgedCriterion,
    Opinion,
    Verification,
)
from sdd.errors import OutsideError
from sdd.project.change import is_exploration
from sdd.project.project import Project

MAX_DIFF_CHARACTERS = 80_000
MAX_FILE_DIFF_CHARACTERS = MAX_DIFF_CHARACTERS // 2
MAX_PROBLEMS_SHOWN = 3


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


def review_once(job: DeliveryJob, work: Verification, earlier: Opinion | None) -> Opinion:
    """Each role judges a commit once, however often the base moves: an `earlier` answer stands."""
    opinion = earlier or Opinion(_review(job, work))
    reviewed = work.with_opinion(opinion)
    wants_assessment = job.base.settings.risk_review == "model" and reviewed.risks
    if not wants_assessment or reviewed.failures or opinion.assessment:
        return opinion

    is_safe, assessment = _assess(job, reviewed)
    if not is_safe:
        return Opinion(opinion.review, assessment)
    assessor = f"the risk assessor ({job.usage.model or job.usage.engine})"
    return Opinion(opinion.review, assessment, approver=assessor)


def _review(job: DeliveryJob, work: Verification) -> Judged:
    job.tell("reviewing")
    criteria = work.ticket.criteria
    unreadable = _unreadable_paths(work)
    with _session(job, work, REVIEWER) as session:
        check = partial(_review_problems, session.reader, len(criteria), unreadable)
        answer = session.ask(REVIEWER, _brief(job, work, risks=[]), check)
    if answer.problems:
        message = f"The review doesn't hold up: {' '.join(answer.problems[:MAX_PROBLEMS_SHOWN])}"
        raise OutsideError("review-unsound", message, "Try another --model.")

    judged = []
    for verdict in sorted(answer.report.criteria, key=lambda verdict: verdict.criterion):
        text = criteria[verdict.criterion - 1]
        finding = CriterionFinding(verdict.verdict, verdict.why)
        evidence = cite(session.reader, _readable_evidence(verdict, unreadable))
        judged.append(JudgedCriterion(text, finding, evidence))
    return Judged(judged, answer.report.requested_changes)


def _review_problems(
    reader: Reader, criteria_count: int, unreadable: set[str], report: Review
) -> list[str]:
    problems = []
    numbers = sorted(verdict.criterion for verdict in report.criteria)
    if numbers != list(range(1, criteria_count + 1)):
        problems.append(f"Give one finding for each criterion, 1 to {criteria_count}.")

    all_evidence = []
    for verdict in report.criteria:
        evidence = _readable_evidence(verdict, unreadable)
        all_evidence += evidence
        # A deletion can meet a criterion, and leaves no lines to cite.
        names_unreadable_file = len(evidence) < len(verdict.evidence)
        is_shown = _cites_lines(reader, evidence) or names_unreadable_file
        if verdict.verdict == "met" and not is_shown:
            problems.append(f"Criterion {verdict.criterion} is met, but no lines show it.")
    return problems + citation_problems(reader, all_evidence, report)


def _unreadable_paths(work: Verification) -> set[str]:
    """The files of the work that were deleted, or lie outside the project."""
    root = work.change.project.root
    return {path for path in work.paths if path.startswith("/") or not (root / path).exists()}


def _readable_evidence(verdict: CriterionVerdict, unreadable: set[str]) -> list[Area]:
    return [area for area in verdict.evidence if area.path not in unreadable]


def _cites_lines(reader: Reader, evidence: Iterable[Area]) -> bool:
    return any(area.pins for area in cite(reader, evidence))


def _assess(job: DeliveryJob, work: Verification) -> tuple[bool, str]:
    """Whether a model that hasn't seen the review accepts the risk, and why."""
    job.tell("assessing the risk")
    with _session(job, work, ASSESSOR) as session:
        check = partial(_assessment_problems, session.reader)
        answer = session.ask(ASSESSOR, _brief(job, work, risks=work.risks), check)
    is_safe = answer.report.safe and not answer.problems
    why = " ".join([answer.report.why, *answer.problems])
    return is_safe, why


def _assessment_problems(reader: Reader, report: RiskVerdict) -> list[str]:
    problems = citation_problems(reader, report.evidence, report)
    if report.safe and not _cites_lines(reader, report.evidence):
        problems.append("Cite the lines that show it to be safe.")
    return problems


def _session(job: DeliveryJob, work: Verification, role: Role[Any]) -> Session:
    project = work.change.project
    return Session(project, [role], job.options, usage=job.usage, withheld=is_exploration)


def _brief(job: DeliveryJob, work: Verification, risks: list[str]) -> str:
    """With `risks` it is the assessor's brief, and without them the reviewer's."""
    diff = ""
    omitted = []
    for path in work.paths:
        if len(diff) > MAX_DIFF_CHARACTERS:
            omitted.append(path)
            continue
        file_diff = _diff_to_show(job, work.change.project, path)
        if file_diff:
            diff += f"{file_diff}\n"
        else:
            omitted.append(path)
    return job.brief(
        "reviewer-brief", work.change, work=work, diff=diff, omitted=omitted, risks=risks
    )


def _diff_to_show(job: DeliveryJob, project: Project, path: str) -> str:
    """One file's diff, or "" if the file is withheld from models or its diff is too long."""
    if project.codebase.hidden(path) or is_exploration(path):
        return ""
    path_from_top = path[1:] if path.startswith("/") else project.prefix + path
    plain_diff = ("diff", "--no-color", "--no-ext-diff", job.base.now.commit, "HEAD")
    file_diff = job.clone.git(*plain_diff, "--", path_from_top, cwd=project.top)
    if len(file_diff) >= MAX_FILE_DIFF_CHARACTERS:
        return ""
    return file_diff
