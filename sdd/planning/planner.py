"""What the planners share. Each starts from the ticket, and never sees the exploration."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Generic, TypeVar

from sdd.agents.brief import cited_code, orientation
from sdd.agents.reader import Reader
from sdd.agents.reports import Report, Texts
from sdd.agents.role import RoleSpec, Submission
from sdd.backlog.stale_plans import current_ticket, record_plans, unrecorded_plans
from sdd.documents.escape import code
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin, read_pins, without_pins
from sdd.documents.ticket import read_ticket
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.planning.missing import existing_texts, next_command, with_commit_reminder
from sdd.planning.schema_guidance import describe_artifacts, rule_keys, withheld_by
from sdd.project.change import Change, is_exploration
from sdd.project.project import Project, blaming
from sdd.project.record import patch_record, read_record
from sdd.wording import shell_name


class Plan(Report):
    risks: Texts = []
    change: str = ""


P = TypeVar("P", bound=Plan)


def planner_spec(kind: str, report: type[P]) -> RoleSpec[P]:
    return RoleSpec(
        name=f"{kind}-planner",
        submit_tool=f"submit_{kind}",
        report=report,
        model_key="planner",
        rules=(kind,),
        withheld=is_exploration,
    )


class Planner(ABC, Generic[P]):
    """A role that writes one kind of document for the change that is named."""

    kind: str
    template: str
    spec: RoleSpec[P]

    def __init__(self, project: Project, name: str, overwrite: bool = False) -> None:
        self.name = project.require_open(name)
        project.templates.load(self.template)
        change = Change(project, self.name)
        rules = rule_keys(change.schema.kind(self.kind))
        self.spec = replace(self.spec, rules=rules, withheld=withheld_by(change))
        self._asked = _what_is_asked(Change(project, self.name))
        # The plan is for the ticket as it is now, even if that is edited meanwhile.
        self._ticket = current_ticket(Change(project, self.name))
        self._replaceable: dict[str, str] = {}
        if overwrite:
            self._replaceable = existing_texts(Change(project, self.name), self.kind)

    @abstractmethod
    def problems(self, reader: Reader, report: P) -> list[str]: ...

    @abstractmethod
    def render(self, reader: Reader, submission: Submission[P]) -> dict[str, str]:
        """The text of each file to write, by path."""

    @abstractmethod
    def summary(self, report: P) -> str: ...

    def write(self, change: Change, report: P, texts: dict[str, str]) -> list[str]:
        """Write what was rendered, and return the paths."""
        for path, text in texts.items():
            change.project.write(path, text)
        return list(texts)

    def main_specs_shown(
        self, project: Project, title: str, pins: list[Pin]
    ) -> tuple[dict[str, str], dict[str, str]]:
        """For the brief: the purposes of the main specs, and the whole text of some, by name."""
        return {}, {}

    def change(self, reader: Reader) -> Change:
        return Change(reader.project, self.name)

    def brief(self, reader: Reader) -> str:
        """The ticket, the other plans, and the code that they cite."""
        change = self.change(reader)
        texts = existing_texts(change, "proposal")
        for kind in change.schema.kinds:
            is_groundwork = kind.timing == "before-ticket" and kind.in_delivery == "guidance"
            if kind.id != self.kind and (kind.is_plan or is_groundwork):
                texts |= existing_texts(change, kind.id)

        documents = {}
        pins: list[Pin] = []
        for path, text in texts.items():
            document = Document(text)
            with blaming(path):
                pins += read_pins(document).pins
            documents[path] = without_pins(document)

        title = _title(change)
        topic_to_survey = "" if pins else title  # Cited code is a better start than a survey.
        purposes, specs = self.main_specs_shown(reader.project, title, pins)
        brief = reader.project.templates.render(
            "prompts/planner-brief.md",
            name=self.name,
            kind=self.kind,
            orientation=orientation(reader, topic_to_survey),
            documents=documents,
            cited=cited_code(reader, pins),
            purposes=purposes,
            specs=specs,
        )
        return brief + describe_artifacts(change, change.schema.kind(self.kind))

    def finish(self, reader: Reader, submission: Submission[P]) -> Envelope:
        """A report that failed its checks is saved too, and the envelope says what is wrong."""
        report = submission.report
        texts = self.render(reader, submission)
        try:
            written = self._save(reader.project, report, texts)
        except SddError as error:
            error.document = _readable(texts)
            raise
        doubts = [f"Unverified in the {self.kind}: {problem}" for problem in submission.problems]
        envelope = Envelope(
            status="partial" if doubts else "success",
            executive_summary=self.summary(report),
            detailed_report=_readable(texts),
            artifacts=written,
            next_recommended=next_command(reader.project, self.name, doubtful=bool(doubts)),
            risks=[*report.risks, *doubts],
            outcome="planned",
        )
        return with_commit_reminder(envelope, self.change(reader))

    def _save(self, project: Project, report: P, texts: dict[str, str]) -> list[str]:
        change = Change(project, project.require_open(self.name))  # It may be archived by now.
        present = existing_texts(change, self.kind)
        if present and present != self._replaceable:
            fix = "Keep what you want of the new text, or plan again with --overwrite."
            raise SddError("plan-exists", f"Someone else wrote the {self.kind} meanwhile.", fix)
        if _what_is_asked(change) != self._asked:
            message = f"The ticket's title or criteria changed as its {self.kind} was planned."
            fix = f"Plan from the new ticket with `sdd plan {shell_name(self.name)}`."
            raise SddError("ticket-changed", message, fix)
        try:
            written = self.write(change, report, texts)
            saved = Change(project, self.name)
            written += record_plans(saved, [self.kind, *unrecorded_plans(saved)], self._ticket)
            written += _note_lack_of_specs(saved)
        except OSError as error:
            message = f"The {self.kind} could not be written: {error.strerror or error}."
            fix = "Check the permissions and the free space."
            raise SddError("write-failed", message, fix, path=change.folder) from None
        return list(dict.fromkeys(written))


def _note_lack_of_specs(change: Change) -> list[str]:
    """OpenSpec's validation wants deltas or this flag, even under a schema that has no specs."""
    if "specs" in change.schema.plans or change.spec_paths or read_record(change).skip_specs:
        return []
    return [patch_record(change, {"skip_specs": True})]


def _what_is_asked(change: Change) -> tuple[str, ...]:
    """A new status or a citation that is pinned again leaves it as it is."""
    ticket = read_ticket(change.document("proposal") or Document(""))
    return (ticket.title, *ticket.criteria)


def _title(change: Change) -> str:
    if change.ticket and change.ticket.title:
        return change.ticket.title
    return change.name.replace("-", " ")


def _readable(texts: dict[str, str]) -> str:
    sections = []
    for path, text in texts.items():
        sections.append(f"# {code(path)}\n\n{without_pins(Document(text))}")
    return "\n".join(sections)
