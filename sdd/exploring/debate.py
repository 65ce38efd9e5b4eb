"""`--challenge`: a challenger objects, and the explorer answers, for two rounds at most."""

import re

from sdd.agents.reports import texts_of
from sdd.agents.role import Submission
from sdd.agents.session import Session, perform
from sdd.exploring.challenger import Challenger, Objection, Point
from sdd.exploring.explorer import Dispute, Exploration, Explorer, write_up

ROUNDS = 2


def debate(
    session: Session, explorer: Explorer, submission: Submission[Exploration]
) -> tuple[Submission[Exploration], Dispute]:
    """The final report, and what stays unsettled. The session is the explorer's.

    An answer settles a point only if the challenger, having read it, lets the point go.
    """
    reader = session.reader
    first_report = submission.report
    inherited = explorer.standing_dispute()
    read_points: list[Point] = []  # The challenger has seen these answers.
    points: list[Point] = []
    for number in range(1, ROUNDS + 1):
        session.observer.note(f"Challenge, round {number}")
        document = write_up(reader, submission, dispute=inherited).document
        challenger = Challenger(explorer.topic, document, points, explorer.material)
        objections = perform(challenger, session.project, session.options, session.usage)
        read_points += points
        points = list(map(Point, objections))
        if not objections:
            break

        # Now, so that the objections stand if the run ends before they are answered.
        explorer.save(reader, submission, _dispute(_still_open(read_points), points))
        message = session.project.templates.render("prompts/objections.md", objections=objections)
        objected_to = submission.report
        submission = session.ask(explorer, message)
        points = _answered(objections, objected_to, submission.report)

    if _findings_words(submission.report) == _findings_words(first_report):
        read_points = list(map(_as_if_unrevised, read_points))  # A later answer undid the revision.
    return submission, _dispute(_still_open(read_points), points)


def _answered(objections: list[Objection], before: Exploration, after: Exploration) -> list[Point]:
    """A revision counts by what it changed, and a rebuttal by its reasons, not by their labels."""
    answers = {answer.objection: answer for answer in after.answers}
    has_changed = _findings_words(before) != _findings_words(after)
    points = []
    for number, objection in enumerate(objections, 1):
        point = Point(objection)
        if number in answers:
            point = Point(objection, answers[number].outcome, answers[number].answer)
        if point.outcome == "rebutted" and not point.answer:
            point = Point(objection)
        if not has_changed:
            point = _as_if_unrevised(point)
        points.append(point)
    return points


def _as_if_unrevised(point: Point) -> Point:
    if point.outcome != "revised":
        return point
    return Point(point.objection)


def _still_open(points: list[Point]) -> list[Point]:
    return [point for point in points if point.outcome in ("open", "none")]


def _dispute(earlier: list[Point], latest: list[Point]) -> Dispute:
    """Of a claim that was made in both rounds, the later answer counts."""
    repeated = {_claim(point) for point in latest}
    standing = [point for point in earlier if _claim(point) not in repeated] + latest
    blockers = [point.objection.claim for point in standing if point.objection.blocking]
    objections = dict.fromkeys(map(str, standing))
    return Dispute(tuple(objections), blocker=next(iter(blockers), ""))


def _claim(point: Point) -> str:
    return _words([point.objection.claim])


def _findings_words(report: Exploration) -> str:
    """All but the report's labels, and its answers to the objections."""
    texts = [report.current_state, report.cause, report.recommendation]
    texts += sorted([*report.assumptions, *report.risks, *report.dead_ends, *report.questions])
    for part in (*report.approaches, *report.areas):
        texts += texts_of(part)
    return _words(texts)


def _words(texts: list[str]) -> str:
    """Without case, spacing and punctuation, in which a change is no revision."""
    return " ".join(re.findall(r"\w+", " ".join(texts).casefold()))
