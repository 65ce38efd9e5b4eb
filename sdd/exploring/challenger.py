"""The challenger: it looks for evidence against an exploration's recommendation."""

from collections.abc import Sequence
from dataclasses import dataclass

from sdd.agents.brief import cited_code, orientation
from sdd.agents.citing import citation_problems
from sdd.agents.reader import Reader
from sdd.agents.reports import Area, Report
from sdd.agents.role import RoleSpec, Submission
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins, without_pins
from sdd.exploring.material import Material, joined, presented


class Objection(Report):
    claim: str
    evidence: list[Area] = []
    blocking: bool = False


class Challenge(Report):
    objections: list[Objection]


CHALLENGER = RoleSpec(
    name="challenger", submit_tool="submit_challenge", report=Challenge, model_key="challenger"
)


@dataclass(frozen=True)
class Point:
    """An objection, and what the explorer made of it."""

    objection: Objection
    outcome: str = "none"
    answer: str = ""

    def __str__(self) -> str:
        text = self.objection.claim
        if self.answer:
            text += f" (The explorer's answer: {self.answer})"
        if self.outcome == "revised":
            text += " (The report was then revised, and the challenger has not seen that.)"
        return text


@dataclass(frozen=True)
class Challenger:
    topic: str
    exploration: str
    earlier: list[Point]  # From the round before.
    material: Sequence[Material] = ()

    spec = CHALLENGER

    @property
    def _given(self) -> str:
        return f"{self.topic}\n\n{joined(self.material)}"

    def brief(self, reader: Reader) -> str:
        document = Document(self.exploration)
        return presented(reader.project, self.material) + reader.project.templates.render(
            "prompts/challenger-brief.md",
            orientation=orientation(reader),
            topic=self.topic,
            exploration=without_pins(document),
            cited=cited_code(reader, read_pins(document).pins),
            earlier=self.earlier,
        )

    def problems(self, reader: Reader, report: Challenge) -> list[str]:
        evidence = []
        for objection in report.objections:
            evidence += objection.evidence
        return citation_problems(reader, evidence, report, self._given)

    def finish(self, reader: Reader, submission: Submission[Challenge]) -> list[Objection]:
        """The objections. One whose evidence failed the checks says so."""
        objections = []
        for objection in submission.report.objections:
            if citation_problems(reader, objection.evidence, objection, self._given):
                claim = f"{objection.claim} (Evidence unverified.)"
                objection = objection.model_copy(update={"claim": claim})
            objections.append(objection)
        return objections
