"""The feedback for a revision: a person's own words, and the review of a pull request."""

from dataclasses import dataclass, field

from sdd.codebase.topic import MAX_CHARACTERS
from sdd.documents.escape import printable
from sdd.errors import UsageError
from sdd.project.project import Project
from sdd.revising.review_points import ReviewPoint, read_review


@dataclass(frozen=True)
class Feedback:
    """With neither words nor points, the job is to bring the documents up to date."""

    words: str = ""
    points: list[ReviewPoint] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What was left out of the review, and why.

    def __bool__(self) -> bool:
        return bool(self.words or self.points)

    @property
    def text(self) -> str:
        remarks = [remark.text for point in self.points for remark in point.remarks]
        return "\n\n".join([self.words, *remarks]).strip()


class NoFeedback(UsageError):
    """A review was asked for, and nothing in it is open."""


def gather_feedback(
    project: Project, name: str, words: str, pr: int | None, all_comments: bool = False
) -> Feedback:
    if len(words) > MAX_CHARACTERS:
        message = f"The feedback is longer than {MAX_CHARACTERS:,} characters."
        raise UsageError("too-large", message, "Give it in parts, one run for each.")
    words = printable(words).removeprefix("\ufeff").strip()
    if not pr:
        return Feedback(words)

    points, notes = read_review(project, name, pr, all_comments)
    if not points and not words:
        message = " ".join([f"Pull request {pr} has no open feedback for {name}.", *notes])
        raise NoFeedback("no-feedback", message, "Give the feedback in your own words, if any.")
    if sum(point.size for point in points) > MAX_CHARACTERS:
        message = f"The review of pull request {pr} is longer than {MAX_CHARACTERS:,} characters."
        fix = "Resolve the threads that are settled, or give the feedback in your own words."
        raise UsageError("too-large", message, fix)
    return Feedback(words, points, notes)
