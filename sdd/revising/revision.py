"""What the reviser submits: edits, not documents, so that all else stays byte for byte."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from sdd.agents.reports import ANY_CASE, Report, Texts

MAX_EDITS = 200


class TextEdit(Report):
    # Blanks are part of the text. And under a misspelt key, `new` would be empty, which deletes.
    model_config = ConfigDict(str_strip_whitespace=False, extra="forbid")

    document: str
    old: str = ""
    new: str = ""


class PointAnswer(Report):
    feedback: str
    answer: str


class Revision(Report):
    summary: str
    edits: list[TextEdit] = Field(default=[], max_length=MAX_EDITS)
    answers: list[PointAnswer] = []
    plan_holds: bool = False  # The plan's unedited documents agree with the ticket.
    reversible: bool = True
    blast_radius: Annotated[Literal["low", "wide"], ANY_CASE] = "low"
    blocked_by: Texts = []
    blocked_reason: str = ""
    change: str = ""  # An editor names the change here.
