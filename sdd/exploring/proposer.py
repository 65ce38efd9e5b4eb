"""The proposer: it turns an exploration into one ticket, or into several."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from sdd.agents.brief import cited_code, orientation, project_context, unread_pins
from sdd.agents.citing import citation_problems, cite, pins_of, unmarked
from sdd.agents.reader import Reader
from sdd.agents.reports import ANY_CASE, Area, Report, Texts, texts_of
from sdd.agents.role import Advice, RoleSpec, Submission
from sdd.backlog import gate
from sdd.documents.exploration import is_partly_unverified
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins, without_pins
from sdd.documents.runs import reproduction_section
from sdd.documents.ticket import Ticket
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.exploring.basis import Basis
from sdd.exploring.filing import backlog_with, file_tickets, front_matter, with_pins
from sdd.exploring.pointing_back import pointer_back
from sdd.exploring.remarks import render_with_remarks
from sdd.project.project import Project, slug
from sdd.project.stores import Store


class Proposal(Report):
    name: str
    title: str
    problem: str = ""
    changes: Texts = []
    conclusion: str = ""
    approach: str = ""
    areas: list[Area] = []
    acceptance: Texts = []
    out_of_scope: Texts = []
    rejected: Texts = []
    assumptions: Texts = []
    risks: Texts = []
    rollback: str = ""
    reversible: bool = True
    blast_radius: Annotated[Literal["low", "wide"], ANY_CASE] = "low"
    blocked_reason: str = ""
    blocked_by: Texts = []
    reproduction: int = 0  # The number of a run.


class Proposals(Report):
    tickets: list[Proposal] = Field(min_length=1, max_length=50)
    change: str = ""  # An editor names the change here.


PROPOSER = RoleSpec(
    name="proposer",
    submit_tool="submit_tickets",
    report=Proposals,
    model_key="proposer",
    rules=("proposal",),
    may_experiment=True,
)


@dataclass(frozen=True)
class Proposer:
    store: Store
    basis: Basis
    has_seen_findings: bool = False  # If so, it needn't be shown them, or their code, again.

    spec = PROPOSER

    def brief(self, reader: Reader) -> str:
        material = {"exploration": "", "orientation": "", "cited": ""}
        if not self.has_seen_findings:
            document = Document(self.basis.exploration)
            reader.lab.recall(document)
            material["exploration"] = without_pins(document)
            # In an editor it may be the conversation that explored, and knows its way about.
            orient = project_context if reader.ledger.shown else orientation
            material["orientation"] = orient(reader)
            material["cited"] = cited_code(reader, unread_pins(reader, read_pins(document).pins))
        return reader.project.templates.render(
            "prompts/proposer-brief.md",
            name=self.basis.name,
            park=self.basis.hold,
            others=[name for name in reader.project.changes() if name != self.basis.name],
            **material,
        )

    def problems(self, reader: Reader, report: Proposals) -> list[str]:
        proposals = self._named_proposals(report)
        names = []
        areas = []
        tickets = {}
        for proposal in proposals:
            names.append(proposal.name)
            areas += proposal.areas
            tickets[proposal.name] = Ticket(blocked_by=tuple(proposal.blocked_by))

        problems = citation_problems(reader, areas, report, self._checked_findings())
        if self.basis.name and self.basis.name not in names:
            problems.append(f"One ticket must be named {self.basis.name}.")
        backlog = backlog_with(reader.project, tickets)
        for proposal in proposals:
            for problem in self._proposal_problems(proposal, names, backlog):
                problems.append(f"{proposal.name}: {problem}")
            problems += _pointers_back(proposal)
            try:
                _reproduction(reader, proposal)
            except SddError as error:
                problems.append(f"{proposal.name}: reproduction: {error} {error.fix}".strip())
        return problems

    def finish(self, reader: Reader, submission: Submission[Proposals]) -> Envelope:
        """Tickets that failed their checks are saved too, as drafts."""
        texts: dict[str, str] = {}
        risks = []
        with self.store.lock():
            for proposal in self._named_proposals(submission.report):
                name = proposal.name
                if name in texts or not self._is_free(name):
                    name = self.store.free_name(name, besides=[*texts, self.basis.name])
                texts[name] = render_ticket(
                    reader, proposal, self.basis.hold, submission.problems, self.basis.issue
                )
                risks += proposal.risks
            envelope = file_tickets(self.store, self.basis, texts)

        if submission.problems:
            summary = f"Some of it failed sdd's checks. {envelope.executive_summary}"
            envelope = replace(envelope, status="partial", executive_summary=summary)
            risks += [f"Unverified: {problem}" for problem in submission.problems]
        return replace(envelope, risks=risks)

    def _checked_findings(self) -> str:
        """A ticket may repeat the places outside the project that a sound exploration names."""
        if is_partly_unverified(self.basis.exploration):
            return ""
        return self.basis.exploration

    def _named_proposals(self, report: Proposals) -> list[Proposal]:
        """A lone ticket is the change's own, whatever the model called it."""
        if self.basis.name and len(report.tickets) == 1:
            return [report.tickets[0].model_copy(update={"name": self.basis.name})]
        return report.tickets

    def _proposal_problems(
        self, proposal: Proposal, names: list[str], backlog: gate.Backlog
    ) -> list[str]:
        problems = [f"{error} {error.fix}" for error in gate.obstacles(proposal.name, backlog)]
        if names.count(proposal.name) > 1 or not self._is_free(proposal.name):
            better = self.store.free_name(proposal.name, besides=names)
            problems.append(f"The name is taken or malformed. Try {better}.")

        if not proposal.problem:
            problems.append("problem is empty.")
        is_parked = self.basis.hold or proposal.blocked_reason
        if not is_parked and not (proposal.approach or proposal.changes):
            problems.append("approach is empty.")
        if not is_parked and not proposal.acceptance:
            problems.append("acceptance is empty.")
        return problems

    def _is_free(self, name: str) -> bool:
        if name == self.basis.name:
            return True
        return name == slug(name) and not self.store.taken(name)


def _pointers_back(proposal: Proposal) -> list[Advice]:
    """No pattern can tell for certain whether such words are about the product."""
    subject = " ".join([proposal.name, proposal.title, *(area.path for area in proposal.areas)])
    pointers = dict.fromkeys(pointer_back(text, subject) for text in texts_of(proposal))
    remark = (
        "points at something that the developer won't have. "
        "If it is about the product itself, submit it again as it is."
    )
    return [Advice(f'{proposal.name}: "{pointer}" {remark}') for pointer in pointers if pointer]


def render_ticket(
    reader: Reader, proposal: Proposal, hold: str, problems: tuple[str, ...], issue: str = ""
) -> str:
    front = front_matter(
        status="draft" if problems else "ready",
        hold=hold or proposal.blocked_reason,
        blocked_by=proposal.blocked_by,
        reversible=proposal.reversible,
        blast_radius=proposal.blast_radius,
        issue=issue,
    )
    areas = cite(reader, proposal.areas)
    values = dict(proposal, areas=areas, unverified=unmarked(problems, areas))
    body = render_with_remarks(reader.project.templates, "documents/proposal.md", values)
    with suppress(SddError):  # It is among the problems, then.
        body += _reproduction(reader, proposal)
    return with_pins(front + body, pins_of(reader.project, areas))


def _reproduction(reader: Reader, proposal: Proposal) -> str:
    """The section to append to the ticket, if the proposal names a run."""
    if not proposal.reproduction:
        return ""
    replay = reader.lab.reproduce(reader.project.codebase, reader.withheld, proposal.reproduction)
    return f"\n{reproduction_section(replay)}"


def rehearse_ticket(project: Project) -> None:
    """Meet a broken template before any token is spent."""
    PROPOSER.prompt(project)
    render_ticket(Reader(project), Proposal(name="x", title="x"), hold="", problems=())
