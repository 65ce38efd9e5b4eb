"""The roles that an editor can take: each is the workflow's own brief, checks and save."""

from dataclasses import replace
from typing import Any

from sdd.agents.reader import Reader
from sdd.agents.reports import Exploration, Tickets
from sdd.agents.roles import EXPLORER, PROPOSER, Role
from sdd.agents.toolbox import Submission
from sdd.codebase.topic import require_topic
from sdd.documents.markdown import Document
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.exploring import explorer, proposer
from sdd.planning import plan
from sdd.planning.planners import PLANNERS, Plan
from sdd.project.change import is_exploration
from sdd.project.stores import Store


class Job:
    """Made anew for each call. `briefed` is the one that gave this role its last brief."""

    refusals = 0

    def __init__(self, reader: Reader, change: str, briefed: "Job | None" = None) -> None:
        self.reader, self.store = reader, Store(reader.project)
        self.change: str = change or (briefed.change if briefed else "")
        self.briefed = briefed if briefed and briefed.change == self.change else None

    def _told(self, role: Role[Any], brief: str, **values: object) -> str:
        project = self.reader.project
        values |= {"role": role.name, "prompt": role.prompt(project), "change": self.change}
        return project.templates.render("editors/brief.md", brief=brief, **values)


class Exploring(Job):
    def brief(self, topic: str) -> str:
        topic = require_topic(topic or self.change.replace("-", " "))
        brief = explorer.explorer_brief(self.reader, topic, self.change, self._earlier())
        return self._told(EXPLORER, brief)

    def problems(self, report: Exploration) -> list[str]:
        return explorer.exploration_problems(self.reader, report)

    def save(self, submission: Submission[Exploration]) -> Envelope:
        found = explorer.write_up(self.reader, submission, self._earlier())
        return explorer.findings_envelope(self.store, explorer.keep(self.store, found, self.change))

    def _earlier(self) -> Document | None:
        if self.change:
            explorer.checked_name(self.reader.project, self.change)
        return explorer.earlier_exploration(self.store, self.change)


class Proposing(Job):
    def brief(self, topic: str) -> str:
        basis = self._basis(self.change)
        return self._told(PROPOSER, proposer.proposer_brief(self.reader, basis), basis=basis)

    def problems(self, report: Tickets) -> list[str]:
        return proposer.ticket_problems(self.reader, self.store, self._basis_of(report), report)

    def save(self, submission: Submission[Tickets]) -> Envelope:
        basis = self._basis_of(submission.report)
        return proposer.save_tickets(self.reader, self.store, basis, submission)

    def _basis_of(self, report: Tickets) -> proposer.Basis:
        explored = (t.name for t in report.tickets if t.name in self.reader.project.changes())
        return self._basis(self.change or next(explored, report.tickets[0].name))

    def _basis(self, name: str) -> proposer.Basis:
        try:
            return proposer.saved_basis(self.store, name)
        except SddError as error:
            if error.code != "no-exploration" or not self.reader.project.top:
                raise
        return proposer.Basis(name, "")  # The editor's conversation may have been enough.


class Planning(Job):
    known: dict[str, str] | None = None

    def brief(self, topic: str) -> str:
        if not (missing := self._missing()):
            raise self._planned("specs, design and tasks")
        job = self._assignment(missing[0])
        self.known = job.known
        return self._told(job.role, job.brief(), later=missing[1:])

    def problems(self, report: Plan) -> list[str]:
        return self._assignment_of(report).problems(report)

    def save(self, submission: Submission[Plan]) -> Envelope:
        return self._assignment_of(submission.report).save(submission)

    def _assignment_of(self, report: Plan) -> plan.Assignment:
        kind = next(kind for kind, role in PLANNERS.items() if role.report is type(report))
        if kind not in self._missing():
            raise self._planned(kind)
        job = self._assignment(kind)
        # Deltas rest on the specs that the planner was shown, even if those have moved on since.
        known = self.briefed.known if isinstance(self.briefed, Planning) else None
        return job if known is None else replace(job, known=known)

    def _assignment(self, kind: str) -> plan.Assignment:
        reader = Reader(self.reader.project, self.reader.ledger, is_exploration)
        return plan.Assignment.start(reader, self.change, kind)

    def _missing(self) -> list[str]:
        if not self.change:
            raise SddError("usage", "No change is named.", "Give `change`; `board` lists them.")
        return plan.wanted(self.reader.project, self.change)

    def _planned(self, what: str) -> SddError:
        message = f"{self.change} has its {what} already."
        return SddError("plan-exists", message, "The person can edit or delete the files.")


JOBS: dict[str, Any] = {"explorer": Exploring, "proposer": Proposing, "planner": Planning}
ROLES: list[Role[Any]] = [EXPLORER, PROPOSER, *PLANNERS.values()]
