"""`--challenge`: a second role looks for evidence against the recommendation."""

from collections.abc import Callable
from dataclasses import dataclass

from sdd.agents.brief import cited_code, orientation
from sdd.agents.citing import citation_problems, cite
from sdd.agents.reports import Challenge, Exploration, Objection
from sdd.agents.roles import CHALLENGER, EXPLORER
from sdd.agents.session import Session
from sdd.agents.toolbox import Submission
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins, without_pins
from sdd.exploring.explorer import write_up

ROUNDS = 2


@dataclass(frozen=True)
class Point:
    objection: Objection
    outcome: str = "none"
    answer: str = ""

    def __str__(self) -> str:
        claim = self.objection.claim
        return f"{claim} (The explorer's answer: {self.answer})" if self.answer else claim


def debate(
    explorer: Session,
    topic: str,
    submission: Submission[Exploration],
    check: Callable[[Exploration], list[str]],
) -> tuple[Submission[Exploration], list[Point]]:
    """The final report, and what stays unsettled.

    A rebuttal settles a point only if the challenger, having read it, lets the point go.
    """
    points: list[Point] = []
    standing: dict[str, Point] = {}
    for number in range(1, ROUNDS + 1):
        explorer.options.observer.note(f"Challenge, round {number}")
        objections = _challenge(explorer, topic, submission, points)
        standing = {p.objection.claim: p for p in points if p.outcome == "open"}
        if not objections:
            break
        message = explorer.project.templates.render("prompts/objections.md", objections=objections)
        submission = explorer.ask(EXPLORER, message, check)
        answers = {a.objection: (a.outcome, a.answer) for a in submission.report.answers}
        points = [Point(o, *answers.get(at, ())) for at, o in enumerate(objections, 1)]
        standing |= {point.objection.claim: point for point in points}
    return submission, [point for point in standing.values() if point.outcome != "revised"]


def _challenge(
    explorer: Session, topic: str, submission: Submission[Exploration], earlier: list[Point]
) -> list[Objection]:
    document = Document(write_up(explorer.reader, submission).document)
    with Session(explorer.project, [CHALLENGER], explorer.options, usage=explorer.usage) as session:
        reader = session.reader

        def check(report: Challenge) -> list[str]:
            evidence = [area for objection in report.objections for area in objection.evidence]
            return citation_problems(reader, evidence, report)

        brief = session.project.templates.render(
            "prompts/challenger-brief.md",
            orientation=orientation(reader),
            topic=topic,
            exploration=without_pins(document),
            cited=cited_code(reader, read_pins(document).pins),
            earlier=earlier,
        )
        return [
            objection.model_copy(update={"claim": f"{objection.claim} (Evidence unverified.)"})
            if any(cited.problems for cited in cite(reader, objection.evidence))
            else objection
            for objection in session.ask(CHALLENGER, brief, check).report.objections
        ]
