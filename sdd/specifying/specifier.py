"""The specifier: it reads code that exists, and its report becomes a change that records it."""

from collections.abc import Sequence
from dataclasses import replace

from sdd.agents.citing import citation_problems
from sdd.agents.reader import Reader
from sdd.agents.role import Advice, RoleSpec, Submission
from sdd.documents.deltas import read_delta
from sdd.documents.markdown import Document
from sdd.documents.specs import clean_name, read_spec
from sdd.documents.ticket import with_status
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.evidence.standing import DRIFTED
from sdd.planning.delta_specs import PlannedDeltas, folder_name
from sdd.planning.specs_planner import Specs
from sdd.project.change import Change, is_exploration
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.specifying.repairing import RepairingLinker, doubtful_links
from sdd.specifying.specifier_brief import specifier_brief
from sdd.specifying.subject import settle_subject
from sdd.specs.as_recorded import record_as_seen
from sdd.wording import counted, join_names, shell_name

SPECIFIER = RoleSpec(
    name="specifier",
    submit_tool="submit_specs",
    report=Specs,  # Its `risks` are what looks like a bug.
    model_key="specifier",
    rules=("specs",),
    withheld=is_exploration,
)

# No template has a say in it. An older sdd knows only that a draft isn't delivered.
_FRONT_MATTER = "---\nstatus: draft\nrecords_only: true\nreversible: true\n---\n"
_HELD = "Some of it failed sdd's checks. Settle what the ticket lists as unverified."


class Specifier:
    spec = SPECIFIER

    def __init__(
        self, project: Project, capability: str, paths: Sequence[str] = (), change: str = ""
    ) -> None:
        self.subject = settle_subject(Store(project), capability, paths, change)
        self._doubtful = doubtful_links(project, self.subject.capability)
        project.templates.load("documents/delta.md")
        self._ticket(project, Submission(Specs()), {})  # A broken override is met before the model.

    def brief(self, reader: Reader) -> str:
        return specifier_brief(reader, self.subject, self._doubtful)

    def problems(self, reader: Reader, report: Specs) -> list[str]:
        if report.skip_specs == bool(report.capabilities):
            return ["Give either capabilities, or skip_specs: true."]
        subject = self.subject
        problems = []
        for capability in report.capabilities:
            if folder_name(capability.name, subject.main_specs) != subject.capability:
                problems.append(f"Specify only {subject.capability}, and not {capability.name}.")
        if report.capabilities:
            problems += self._deltas(reader, report).problems()
        problems += citation_problems(reader, [], Specs(risks=report.risks))
        if drifted := self._left_adrift(report):
            advice = f"The code of {drifted} has drifted. Confirm, correct or remove each."
            problems.append(Advice(advice))
        return problems

    def finish(self, reader: Reader, submission: Submission[Specs]) -> Envelope:
        """A report that failed its checks is saved too, as a blocked change."""
        report = submission.report
        risks = [f"Possible bug: {' '.join(bug.split())}" for bug in report.risks]
        risks += self._left_undone(report)
        risks += [f"Unverified: {problem}" for problem in submission.problems]
        if not report.capabilities:
            return self._nothing_recorded(submission, risks)

        store = Store(reader.project)
        with store.lock():
            if store.taken(self.subject.change):  # Since the brief.
                self.subject = replace(self.subject, change=store.free_name(self.subject.change))
            deltas = self._deltas(reader, report)
            document = "\n".join(deltas.texts.values())
            try:
                written = self._save(store, submission, deltas)
            except SddError as error:
                error.document = "\n".join([document, *risks])
                raise

        name = shell_name(self.subject.change)
        count = counted(sum(len(each.requirements) for each in report.capabilities), "requirement")
        summary = f"Recorded {count} of {self.subject.capability} in {self.subject.change}."
        advice = _HELD if submission.problems else "Review it against the code, then archive it."
        return Envelope(
            status="partial" if submission.problems else "success",
            executive_summary=f"{summary} {advice}",
            detailed_report=document,
            artifacts=written,
            next_recommended=f"sdd show {name}" if submission.problems else f"sdd archive {name}",
            risks=risks,
            outcome="specified",
        )

    def _save(
        self, store: Store, submission: Submission[Specs], deltas: PlannedDeltas
    ) -> list[str]:
        """The ticket is last, so that a run which is killed leaves nothing that would archive."""
        name = self.subject.change
        ticket = self._ticket(store.project, submission, deltas.texts)
        try:
            written = deltas.save()
            record_as_seen(Change(store.project, name))
        except OSError as error:
            message = f"{name} could not be written: {error.strerror or error}."
            fix = "Check the permissions and the free space."
            raise SddError("write-failed", message, fix) from None
        return store.save({(name, "proposal"): ticket}) + written

    def _deltas(self, reader: Reader, report: Specs) -> PlannedDeltas:
        change = Change(reader.project, self.subject.change)
        doubtful = doubtful_links(reader.project, self.subject.capability)  # Code may have changed.
        linker = RepairingLinker(reader, doubtful)
        return PlannedDeltas(change, self.subject.main_specs, report.capabilities, linker)

    def _ticket(
        self, project: Project, submission: Submission[Specs], deltas: dict[str, str]
    ) -> str:
        report = submission.report
        existing = read_spec(self.subject.spec_text).by_name
        changes = []
        for text in deltas.values():
            for edit in read_delta(text).edits:
                old = existing.get(edit.name)
                is_as_it_was = (
                    edit.kind == "modified" and old and old.words == edit.requirement.words
                )
                changes.append(("linked" if is_as_it_was else edit.kind, edit.name))
        ticket = _FRONT_MATTER + project.templates.render(
            "documents/recorded.md",
            capability=self.subject.capability,
            is_new=not existing,
            changes=changes,
            bugs=report.risks,
            left=self._left_undone(report),
            unverified=submission.problems,
        )
        if submission.problems:
            return with_status(Document(ticket), "blocked", _HELD)
        return ticket

    def _nothing_recorded(self, submission: Submission[Specs], risks: list[str]) -> Envelope:
        capability = self.subject.capability
        is_sound = not submission.problems and not self._left_undone(submission.report)
        if self.subject.spec_text:
            summary = f"The specifier changed nothing in the spec of {capability}."
            step = "sdd check"
        else:
            summary = f"The specifier found no code for {capability}. Give its paths."
            step = "sdd list --specs"
        return Envelope(
            status="success" if is_sound and self.subject.spec_text else "partial",
            executive_summary=summary,
            next_recommended=step,
            risks=risks,
            outcome="unchanged",
        )

    def _left_undone(self, report: Specs) -> list[str]:
        requirements = read_spec(self.subject.spec_text).requirements
        unlinked = [each.name for each in requirements if not each.links]
        notes = []
        if drifted := self._left_adrift(report):
            notes.append(f"Still drifted: {drifted}.")
        if names := _left_out(unlinked, report):
            notes.append(f"Still without links: {names}.")
        return notes

    def _left_adrift(self, report: Specs) -> str:
        names = [each.requirement.name for each in self._doubtful if each.state in DRIFTED]
        return _left_out(names, report)


def _left_out(names: list[str], report: Specs) -> str:
    """Those of these requirements that the report doesn't settle, for a message."""
    settled = set()
    for capability in report.capabilities:
        for change in capability.requirements:
            if change.operation != "renamed" or change.restates:
                settled.add(clean_name(change.name))
    return join_names([f'"{name}"' for name in dict.fromkeys(names) if name not in settled])
