"""The specifier: it reads code that exists, and its report becomes a change that records it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sdd.agents.citing import citation_problems
from sdd.agents.reader import Reader
from sdd.agents.role import Advice, RoleSpec, Submission
from sdd.documents.deltas import Edit, read_delta
from sdd.documents.markdown import Document
from sdd.documents.specs import Requirement, clean_name, read_spec
from sdd.documents.ticket import with_status
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.evidence.standing import DRIFTED
from sdd.planning.delta_specs import PlannedDeltas, folder_name
from sdd.planning.specs_planner import Specs
from sdd.project.change import Change, is_exploration
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.specifying.repairing import RepairingLinker, doubtful_links, successors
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
_DONE = {"modified": "corrected", "linked": "relinked", "confirmed": "reconfirmed"}


class Specifier:
    spec = SPECIFIER

    def __init__(
        self, project: Project, capability: str, paths: Sequence[str] = (), change: str = ""
    ) -> None:
        self.subject = settle_subject(Store(project), capability, paths, change)
        self._doubtful = doubtful_links(project, self.subject.capability)
        project.templates.load("documents/delta.md")
        self._ticket(project, Submission(Specs()), [], [])  # A broken override is met now.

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
            problems += self._deltas(reader, report, self._linker(reader)).problems()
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
            linker = self._linker(reader)
            deltas = self._deltas(reader, report, linker)
            changes = self._changes(deltas)
            risks += [f"Link removed: {removal}" for removal in linker.removals]
            document = "\n".join(deltas.texts.values())
            try:
                ticket = self._ticket(store.project, submission, changes, linker.removals)
                written = self._save(store, ticket, deltas)
            except SddError as error:
                error.document = "\n".join([document, *risks])
                raise

        name = shell_name(self.subject.change)
        summary = self._summary(changes, linker.removals)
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

    def _summary(self, changes: list[tuple[str, str]], removals: list[str]) -> str:
        """It counts the removals, since an editor's notice may show nothing else."""
        subject = self.subject
        if not subject.spec_text:
            count = counted(len(changes), "requirement")
            return f"Recorded {count} of {subject.capability} in {subject.change}."
        counts = Counter(_DONE.get(operation, operation) for operation, _ in changes)
        tally = ", ".join(f"{count} {done}" for done, count in counts.items())
        summary = f"Recorded the requirements of {subject.capability} in {subject.change}: {tally}."
        if removals:
            summary += f" It takes out {counted(len(removals), 'link')}, as its ticket says."
        return summary

    def _save(self, store: Store, ticket: str, deltas: PlannedDeltas) -> list[str]:
        """The ticket is last, so that a run which is killed leaves nothing that would archive."""
        name = self.subject.change
        try:
            written = deltas.save()
            record_as_seen(Change(store.project, name))
        except OSError as error:
            message = f"{name} could not be written: {error.strerror or error}."
            fix = "Check the permissions and the free space."
            raise SddError("write-failed", message, fix) from None
        return store.save({(name, "proposal"): ticket}) + written

    def _linker(self, reader: Reader) -> RepairingLinker:
        doubtful = doubtful_links(reader.project, self.subject.capability)  # Code may have changed.
        return RepairingLinker(reader, doubtful, successors(reader.project, doubtful))

    def _deltas(self, reader: Reader, report: Specs, linker: RepairingLinker) -> PlannedDeltas:
        change = Change(reader.project, self.subject.change)
        return PlannedDeltas(change, self.subject.main_specs, report.capabilities, linker)

    def _changes(self, deltas: PlannedDeltas) -> list[tuple[str, str]]:
        """What is done to each requirement, and its name."""
        existing = read_spec(self.subject.spec_text).by_name
        edits = [edit for text in deltas.texts.values() for edit in read_delta(text).edits]
        return [(_operation(edit, existing.get(edit.name)), edit.name) for edit in edits]

    def _ticket(
        self,
        project: Project,
        submission: Submission[Specs],
        changes: list[tuple[str, str]],
        removals: list[str],
    ) -> str:
        report = submission.report
        ticket = _FRONT_MATTER + project.templates.render(
            "documents/recorded.md",
            capability=self.subject.capability,
            is_new=not self.subject.spec_text,
            changes=changes,
            removals=removals,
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


def _operation(edit: Edit, old: Requirement | None) -> str:
    if edit.kind != "modified" or not old or old.words != edit.requirement.words:
        return edit.kind
    if set(old.links) != set(edit.requirement.links):
        return "linked"
    return "confirmed"


def _left_out(names: list[str], report: Specs) -> str:
    """Those of these requirements that the report doesn't settle, for a message."""
    settled = set()
    for capability in report.capabilities:
        for change in capability.requirements:
            if change.operation != "renamed" or change.restates:
                settled.add(clean_name(change.name))
    return join_names([f'"{name}"' for name in dict.fromkeys(names) if name not in settled])
