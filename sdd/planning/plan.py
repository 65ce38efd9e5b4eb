"""`plan`: the specs, the design and the tasks, each by a fresh role that starts from the ticket."""

import os
from dataclasses import dataclass
from typing import Any

from sdd.agents.brief import cited_code, orientation
from sdd.agents.citing import citation_problems, cite, pins_of, unmarked
from sdd.agents.engine import Options
from sdd.agents.reader import Reader
from sdd.agents.roles import Role
from sdd.agents.session import Session
from sdd.agents.toolbox import Submission
from sdd.backlog import gate
from sdd.backlog.gate import read_backlog
from sdd.documents.escape import code
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin, read_pins, without_pins
from sdd.documents.specs import read_spec
from sdd.envelope import Envelope
from sdd.errors import SddError, UsageError
from sdd.planning.delta_specs import delta_texts, save_deltas, specs_problems
from sdd.planning.planners import PLANNERS, Design, Plan, Specs, Tasks
from sdd.project.change import Change, is_exploration
from sdd.project.project import SPECS, Project, blaming
from sdd.project.record import read_record
from sdd.project.related import related
from sdd.usage import Usage
from sdd.wording import shell_name

SPECS_BUDGET = 16_000


def plan(
    name: str,
    *,
    directory: str | os.PathLike[str] = ".",
    only: str | None = None,
    overwrite: bool = False,
    options: Options | None = None,
) -> Envelope:
    """Write whichever are missing of the specs, the design and the tasks, or `only` one of them."""
    project, usage, done = Project.find(directory), Usage(), list[Envelope]()
    name = project.existing(name)
    for kind in wanted(project, name, only, overwrite):
        role = PLANNERS[kind]
        try:
            with Session(
                project, [role], options or Options(), usage=usage, withheld=is_exploration
            ) as session:
                session.options.observer.note(f"Planning the {kind}")
                job = Assignment.start(session.reader, name, kind, overwrite)
                done.append(job.save(session.ask(role, job.brief(), job.problems)))
        except SddError as error:
            if saved := [path for each in done for path in each.artifacts]:
                error.fix += f" Saved so far, and kept: {', '.join(saved)}."
            raise
    doubtful = any(each.status == "partial" for each in done)
    kept = f"{name} has its {only or 'specs, design and tasks'} already; --overwrite writes anew."
    return Envelope(
        status="partial" if doubtful else "success",
        executive_summary=" ".join(each.executive_summary for each in done) or kept,
        detailed_report="\n".join(filter(None, (each.detailed_report for each in done))),
        artifacts=[path for each in done for path in each.artifacts],
        next_recommended=_next(project, name, doubtful),
        risks=[risk for each in done for risk in each.risks],
        outcome="planned" if done else "unchanged",
        usage=usage,
    )


def wanted(
    project: Project, name: str, only: str | None = None, overwrite: bool = False
) -> list[str]:
    """The kinds of document still to write, in order. A blank file counts as missing."""
    if only and only not in PLANNERS:
        raise UsageError("usage", f"There is no document {only!r}.", f"Use {', '.join(PLANNERS)}.")
    change = Change(project, project.existing(name))
    if not change.ticket:
        fix = f"Write it with `sdd propose {shell_name(change.name)}`."
        raise SddError("no-ticket", f"{change.name} has no ticket to plan from.", fix)
    with blaming(change.path("proposal")):
        for fault in change.ticket.faults:
            raise fault
    skipped = ["specs"] * read_record(change).skip_specs
    present = [kind for kind in PLANNERS if _documents(change, kind)] + skipped
    return [kind for kind in ([only] if only else PLANNERS) if overwrite or kind not in present]


@dataclass(frozen=True)
class Assignment:
    """One planner's job, for the command line and the editor alike: brief, check, save.

    `known` is the main specs at the start, and `replaces` the documents that may give way.
    """

    reader: Reader
    change: Change
    kind: str
    known: dict[str, str]
    replaces: dict[str, str]

    @classmethod
    def start(cls, reader: Reader, name: str, kind: str, overwrite: bool = False) -> "Assignment":
        """The reader should withhold what `is_exploration` names."""
        project = reader.project
        change = Change(project, project.existing(name))
        project.templates.check(f"documents/{'delta' if kind == 'specs' else kind}.md")
        specs = project.specs() if kind == "specs" else {}
        known = {capability: project.read(path) or "" for capability, path in specs.items()}
        return cls(reader, change, kind, known, _documents(change, kind) if overwrite else {})

    @property
    def role(self) -> Role[Any]:
        return PLANNERS[self.kind]

    def brief(self) -> str:
        """The ticket, the other planning documents, and the code that they cite."""
        change, project = self.change, self.change.project
        kinds = ["proposal", *(kind for kind in PLANNERS if kind != self.kind)]
        texts = {path: text for kind in kinds for path, text in _documents(change, kind).items()}
        pins: list[Pin] = []
        for path, text in texts.items():
            with blaming(path):
                pins += read_pins(Document(text)).pins
        title = (change.ticket and change.ticket.title) or change.name.replace("-", " ")
        visible = {
            name: text
            for name, text in self.known.items()
            if not project.codebase.hidden(f"{SPECS}/{name}/spec.md")
        }
        names, room, shown = list(visible), SPECS_BUDGET, {}
        if sum(map(len, visible.values())) > room:
            names = [each.name for each in related(project, title, [p.path for p in pins]).specs]
        for name in names:
            if name in visible and len(visible[name]) <= room:
                shown[name], room = visible[name], room - len(visible[name])
        return project.templates.render(
            "prompts/planner-brief.md",
            name=change.name,
            kind=self.kind,
            orientation=orientation(self.reader, "" if pins else title),
            documents={path: without_pins(Document(text)) for path, text in texts.items()},
            cited=cited_code(self.reader, pins),
            purposes={name: read_spec(text).purpose for name, text in visible.items()},
            specs=shown,
        )

    def problems(self, report: Plan) -> list[str]:
        if isinstance(report, Specs):
            return specs_problems(self.change, self.known, report)
        areas = report.areas if isinstance(report, Design) else []
        return citation_problems(self.reader, areas, report)

    def save(self, submission: Submission[Any]) -> Envelope:
        """A report that failed its checks is saved too, and the envelope says what is wrong."""
        report, project, name = submission.report, self.change.project, self.change.name
        texts = self._texts(report, submission.problems)
        shown = "\n".join(f"# {code(p)}\n\n{without_pins(Document(t))}" for p, t in texts.items())
        try:
            change = Change(project, project.existing(name))
            if _documents(change, self.kind) not in ({}, self.replaces):
                fix = "Keep what you want of the new text, or plan again with --overwrite."
                raise SddError("plan-exists", f"Someone else wrote the {self.kind} meanwhile.", fix)
            written = self._write(change, report, texts)
        except SddError as error:
            error.document = shown
            raise
        doubts = [f"Unverified in the {self.kind}: {problem}" for problem in submission.problems]
        return Envelope(
            status="partial" if doubts else "success",
            executive_summary=_summary(report),
            detailed_report=shown,
            artifacts=written,
            next_recommended=_next(project, name, bool(doubts)),
            risks=[*report.risks, *doubts],
            outcome="planned",
        )

    def _texts(self, report: Plan, problems: tuple[str, ...]) -> dict[str, str]:
        if isinstance(report, Specs):
            return delta_texts(self.change, self.known, report)
        project = self.change.project
        areas = cite(self.reader, report.areas) if isinstance(report, Design) else []
        text = project.templates.render(
            f"documents/{self.kind}.md",
            **{**dict(report), "areas": areas},
            unverified=unmarked(problems, areas),
        )
        pins = f"\n{pins_of(project, areas).comment()}\n" if areas else ""
        return {self.change.path(self.kind): text + pins}

    def _write(self, change: Change, report: Plan, texts: dict[str, str]) -> list[str]:
        try:
            if isinstance(report, Specs):
                return save_deltas(change, self.known, report)
            for path, text in texts.items():
                change.project.write(path, text)
        except OSError as error:
            message = f"The {self.kind} could not be written: {error.strerror or error}."
            fix = "Check the permissions and the free space."
            raise SddError("write-failed", message, fix, path=change.folder) from None
        return list(texts)


def _documents(change: Change, kind: str) -> dict[str, str]:
    paths = change.spec_paths if kind == "specs" else [change.path(kind)]
    texts = {path: change.project.read(path) or "" for path in paths}
    return {path: text for path, text in texts.items() if text.strip("\ufeff \t\r\n")}


def _summary(report: Plan) -> str:
    if isinstance(report, Tasks):
        return f"Wrote the tasks ({sum(len(group.tasks) for group in report.groups)})."
    if isinstance(report, Specs):
        names = ", ".join(capability.name for capability in report.capabilities)
        return f"Specified {names}." if names else "Wrote no specs."
    return "Wrote the design."


def _next(project: Project, name: str, doubtful: bool) -> str:
    if doubtful or wanted(project, name):
        return f"sdd {'check' if doubtful else 'plan'} {shell_name(name)}"
    return gate.verdict_for(name, read_backlog(project)).next
