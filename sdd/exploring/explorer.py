"""The explorer: it investigates a topic, and its report becomes `exploration.md`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from sdd.agents.brief import cited_code, orientation
from sdd.agents.citing import Cited, citation_problems, cite, pins_of, unmarked
from sdd.agents.reader import Reader
from sdd.agents.reports import ANY_CASE, Area, Report, Texts
from sdd.agents.role import RoleSpec, Submission
from sdd.agents.tools.surveying import take_survey
from sdd.documents import exploration
from sdd.documents.exploration_edits import personal_edits
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins, without_pins
from sdd.documents.runs import with_evidence
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.exploring.basis import require_no_ticket
from sdd.exploring.decisions import decisions_brief
from sdd.exploring.findings import (
    Findings,
    earlier_exploration,
    findings_envelope,
    keep_findings,
    require_unarchived,
)
from sdd.exploring.headline import name_of
from sdd.exploring.material import Material, issue_among, joined, presented, survey_words
from sdd.exploring.remarks import render_with_remarks
from sdd.exploring.requirements_brief import requirements_brief
from sdd.exploring.rivals import (
    Edition,
    edition_of,
    require_edition,
    require_still_there,
    saved_edition,
)
from sdd.project.project import Project
from sdd.project.stores import Store

MAX_EVIDENCE = 20

_CAPITALISED = BeforeValidator(lambda value: str(value).strip().capitalize())


class Approach(Report):
    name: str
    description: str = ""
    pros: Texts = []
    cons: Texts = []
    effort: Annotated[Literal["Low", "Medium", "High"], _CAPITALISED]


class Answer(Report):
    """The explorer's answer to a challenger's objection, which it names by number."""

    objection: int
    outcome: Annotated[Literal["revised", "rebutted", "open"], ANY_CASE]
    answer: str = ""


class Exploration(Report):
    title: str
    kind: Annotated[Literal["feature", "bug", "refactor", "question"], ANY_CASE] = "feature"
    summary: str
    current_state: str = ""
    cause: str = ""  # Of a bug.
    cause_seen: bool = False
    areas: list[Area] = []
    approaches: list[Approach] = []
    recommendation: str = ""
    assumptions: Texts = []
    risks: Texts = []
    dead_ends: Texts = []
    questions: Texts = []
    ready: bool
    name: str = ""  # A name to suggest for the change.
    change: str = ""  # An editor names the change here.
    # In a conversation, the ending that the person has asked for in their own words.
    ending: Annotated[Literal["none", "ticket", "park"], ANY_CASE] = "none"
    answers: list[Answer] = []
    evidence: list[int] = Field(default=[], max_length=MAX_EVIDENCE)  # The numbers of runs.


EXPLORER = RoleSpec(
    name="explorer",
    submit_tool="submit_exploration",
    report=Exploration,
    model_key="explorer",
    rules=("explore", "exploration"),
    may_experiment=True,
)


@dataclass(frozen=True)
class Dispute:
    """What a challenge left unsettled. `blocker` is an objection that stops the work."""

    objections: tuple[str, ...] = ()
    blocker: str = ""


UNDISPUTED = Dispute()


@dataclass
class Explorer:
    store: Store
    topic: str
    change: str = ""  # With none, nothing is written in the project.
    overwrite: bool = False  # Whether to discard a saved exploration, edits and all.
    talking: bool = False
    ticket_follows: bool = False
    material: Sequence[Material] = ()
    _edition: Edition = field(init=False)  # Of the exploration that this one may replace.

    spec = EXPLORER

    def __post_init__(self) -> None:
        if self.change:
            self.change = require_unarchived(self.store.project, self.change)
        self._edition = saved_edition(self.store, self.change)

    def brief(self, reader: Reader) -> str:
        existing = ""
        cited = ""
        edits = []
        earlier = earlier_exploration(self.store, self.change, self.overwrite)
        if earlier:
            reader.lab.recall(earlier)
            existing = without_pins(earlier)
            cited = cited_code(reader, read_pins(earlier).pins).strip()
            edits = [block.text for block in personal_edits(earlier)]
        words = survey_words(self.topic, self.material)
        survey = take_survey(reader, words, joined(self.material))
        # Outside the brief's template, so that no override of it can leave them out.
        preface = decisions_brief(reader.project, survey.relatives.folders, self.change, words)
        paths = [hit.path for hit in (*survey.ranking.files, *survey.ranking.tests)]
        preface += requirements_brief(reader.project, self.topic, paths)
        preface += presented(reader.project, self.material)
        return preface + reader.project.templates.render(
            "prompts/explorer-brief.md",
            topic=self.topic,
            change=self.change,
            talking=self.talking,
            orientation=orientation(reader, survey=survey),
            existing=existing,
            cited=cited,
            kept=edits,
        )

    def problems(self, reader: Reader, report: Exploration) -> list[str]:
        given = f"{self.topic}\n\n{joined(self.material)}"
        problems = citation_problems(reader, report.areas, report, given)
        for number in report.evidence:
            if not reader.lab.find(number):
                problems.append(f"evidence: {reader.lab.absence(number)}")
        if report.ready and report.questions:
            problems.append(
                "ready is true beside an open question. Set it to false, or, if the question "
                "doesn't block the work, state it under assumptions instead."
            )
        if report.ready and not (report.current_state or report.cause):
            problems.append("A report that is ready needs a current_state.")
        if report.ready and not report.recommendation:
            problems.append("A report that is ready needs a recommendation.")
        return problems

    def finish(self, reader: Reader, submission: Submission[Exploration]) -> Envelope:
        return findings_envelope(self.store, self.save(reader, submission))

    def save(
        self, reader: Reader, submission: Submission[Exploration], dispute: Dispute | None = None
    ) -> Findings:
        """Write the exploration, keeping a person's edits. A ticket may follow from the result.

        Without the `dispute` of a new challenge, what an earlier one left unsettled stays.
        """
        issue = issue_among(self.material)
        with self.store.lock():
            try:
                self._require_room()
                # Read it anew: a person may have edited it during the run.
                earlier = earlier_exploration(self.store, self.change, self.overwrite)
            except SddError as error:
                unsaved = write_up(reader, submission, dispute=dispute or UNDISPUTED, issue=issue)
                error.document = unsaved.document
                raise
            dispute = dispute or _dispute_in(earlier)
            findings = write_up(reader, submission, earlier, dispute, issue=issue)
            findings = keep_findings(self.store, findings, self.change)
        self._edition = edition_of(Document(findings.document))
        return findings

    def standing_dispute(self) -> Dispute:
        return _dispute_in(earlier_exploration(self.store, self.change, self.overwrite))

    def _require_room(self) -> None:
        """Another run may have come to this change, or to its end, while the model thought."""
        if not self.change:
            return
        require_unarchived(self.store.project, self.change)
        if self._edition:
            require_still_there(self.store, self.change)
        if self.ticket_follows:
            require_no_ticket(self.store, self.change, self.overwrite)
        require_edition(self.store, self.change, self._edition)


def _dispute_in(document: Document | None) -> Dispute:
    if not document:
        return UNDISPUTED
    objections = exploration.standing_objections(document)
    return Dispute(tuple(objections), exploration.blocking_objection(document))


def write_up(
    reader: Reader,
    submission: Submission[Exploration],
    earlier: Document | None = None,
    dispute: Dispute = UNDISPUTED,
    surveyed: bool = False,
    issue: Material | None = None,
) -> Findings:
    """The report as a document, with the edits in `earlier`. A `surveyed` one had no model."""
    project = reader.project
    report = submission.report
    areas = cite(reader, report.areas)
    ready = report.ready and not report.questions and not dispute.blocker
    evidence = list(filter(None, map(reader.lab.find, dict.fromkeys(report.evidence))))
    values = dict(
        report,
        areas=areas,
        ready=ready,
        cause_footing=_cause_footing(report, areas, was_run=bool(evidence)),
        unverified=unmarked(submission.problems, areas),
        disputed=list(dispute.objections),
        blocker=dispute.blocker,
        surveyed=surveyed,
    )
    text = render_with_remarks(project.templates, "documents/exploration.md", values)
    text = with_evidence(text, evidence)
    pins = replace(pins_of(project, areas), issue=issue.issue if issue else "")
    document = exploration.with_edits_and_pins(text, pins, earlier, project.prefix)

    merged = Document(document)
    is_overruled = not dispute.blocker and exploration.is_approved_by_hand(merged)
    if ready or surveyed or is_overruled:
        hold = exploration.objection(merged)  # A person's own "No" still stands.
    else:
        hold = dispute.blocker or " ".join(report.questions) or report.summary
    summary = report.summary
    if submission.problems:
        summary += " Some of it failed sdd's checks, and is marked unverified."
    if dispute.blocker:
        summary += (
            " An objection stands. To lift it, explore again with --challenge,"
            " or change the verdict in the exploration."
        )
    doubts = [f"Unverified: {problem}" for problem in submission.problems]
    return Findings(
        document=document,
        summary=summary,
        name=report.name or report.change or name_of(report.title),
        partial=surveyed or bool(submission.problems),
        hold=hold,
        questions=report.questions,
        risks=[*report.risks, *dispute.objections, *doubts],
    )


def _cause_footing(report: Exploration, areas: list[Cited], was_run: bool) -> str:
    """The model's word that it saw the cause counts only beside a real run, or lines it read."""
    if report.cause_seen and was_run:
        return "seen; the runs are below"
    if report.cause_seen and any(area.pins for area in areas):
        return "seen in the code, not run"
    return "inferred"


def rehearse_exploration(project: Project, earlier: Document | None = None) -> None:
    """Meet a broken template before any token is spent."""
    blank = Exploration(title="x", summary="x", ready=False)
    write_up(Reader(project), Submission(blank), earlier)
