"""`--challenge`: a challenger objects, and the explorer answers, for two rounds at most."""

from sdd.agents.role import Submission
from sdd.agents.session import Session, perform
from sdd.exploring.challenger import Challenger, Objection, Point
from sdd.exploring.explorer import Dispute, Exploration, Explorer, write_up

ROUNDS = 2


def debate(
    session: Session, explorer: Explorer, submission: Submission[Exploration]
) -> tuple[Submission[Exploration], Dispute]:
    """The final report, and what stays unsettled. The session is the explorer's.

    A rebuttal settles a point only if the challenger, having read it, lets the point go.
    """
    points: list[Point] = []
    standing: list[Point] = []
    for number in range(1, ROUNDS + 1):
        session.observer.note(f"Challenge, round {number}")
        document = write_up(session.reader, submission).document
        challenger = Challenger(explorer.topic, document, earlier=points)
        objections = perform(challenger, session.project, session.options, session.usage)

        standing = [point for point in points if point.outcome == "open"]
        if not objections:
            break
        message = session.project.templates.render("prompts/objections.md", objections=objections)
        submission = session.ask(explorer, message)
        points = _answered(objections, submission.report)
        standing += points
    return submission, _dispute(standing)


def _answered(objections: list[Objection], report: Exploration) -> list[Point]:
    answers = {answer.objection: answer for answer in report.answers}
    points = []
    for number, objection in enumerate(objections, 1):
        if number in answers:
            points.append(Point(objection, answers[number].outcome, answers[number].answer))
        else:
            points.append(Point(objection))
    return points


def _dispute(points: list[Point]) -> Dispute:
    """Of a claim that was made twice, the later answer counts."""
    latest = {point.objection.claim: point for point in points}
    objections = []
    blocker = ""
    for claim, point in latest.items():
        if point.outcome == "revised":
            continue
        objections.append(str(point))
        if point.objection.blocking and not blocker:
            blocker = claim
    return Dispute(tuple(objections), blocker)
