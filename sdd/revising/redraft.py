"""A revision carried out in memory: the new texts, and all that is wrong with them."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain

from sdd.agents.reader import Reader
from sdd.agents.role import Advice
from sdd.backlog.board import read_board
from sdd.backlog.drift import CurrentCode, Drift, pinned, repin, trace
from sdd.backlog.stale_plans import current_ticket, record_plans
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding
from sdd.checking.rules import apply_rules
from sdd.documents.markdown import Document
from sdd.documents.pins import with_pins_comment, without_pins
from sdd.documents.template_fit import misfits
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.planning.linking import Linker
from sdd.planning.schema_guidance import template_of
from sdd.project.change import Change
from sdd.project.files import MAX_DOCUMENT_BYTES
from sdd.revising.authorship import reworded_personal_blocks, written_after
from sdd.revising.carried_links import carry_links
from sdd.revising.delta_record import purpose_problems, record_new_bases
from sdd.revising.edit_guards import guard_problems
from sdd.revising.edited_citations import EditedCitations, Place
from sdd.revising.half_replaced import half_replaced
from sdd.revising.originals import Originals, is_markdown
from sdd.revising.overlay import Overlay
from sdd.revising.plan_renewal import PlanRenewal
from sdd.revising.raised_terms import raises_terms, refused_lowerings, with_raised_terms
from sdd.revising.revision import Revision, TextEdit
from sdd.revising.splicing import spliced
from sdd.specs.as_recorded import record_revised
from sdd.specs.history import History
from sdd.wording import join_names

# These findings say how the change stands, and not that an edit is wrong.
_NO_FAULT = (
    *("drift-moved", "drift-changed", "drift-gone"),
    *("plan-stale", "overlap", "record-outdated"),
)


@dataclass(frozen=True)
class Grounds:
    """What the model worked from. A kept revision may be applied when that has moved on."""

    ticket: str  # Its hash.
    plans: list[str]  # The kinds that had been written.
    main_specs: dict[str, str]  # By capability.
    feedback: str  # All of its text. With none, every drifted citation was to be looked at.


class Redraft:
    """Each step runs only if those before it found no problem, since it may be their effect."""

    def __init__(
        self, reader: Reader, originals: Originals, grounds: Grounds, revision: Revision
    ) -> None:
        self.problems: list[str] = []
        self.advice: list[Advice] = []  # For the model, if there is no problem.
        self.notes: list[str] = []  # For the person.
        self.repinned: list[str] = []  # The cited code that had changed, and was read again.
        self._reader = reader
        self._originals = originals
        self._grounds = grounds
        self._revision = revision
        self._before = originals.change(reader.project)
        self._project = Overlay(reader.project, originals.texts)
        self._edits: dict[str, list[TextEdit]] = defaultdict(list)
        self._quoted: dict[str, set[Place]] = defaultdict(set)
        steps = (self._make_edits, self._settle_documents, self._settle_change, self._check)
        for step in steps:
            try:
                step()
            except SddError as error:
                self.problems.append(f"{error} {error.fix}")
            if self.problems:
                break

    @property
    def change(self) -> Change:
        """The change as it stands after the steps so far."""
        return Change(self._project, self._originals.name)

    @property
    def edited(self) -> list[str]:
        """The documents that differ by the model's edits, and not only by their pins."""
        files = self.files
        return [path for path in self._edits if path in files]

    @property
    def files(self) -> dict[str, str | None]:
        """What differs, by path. A deleted file has no text."""
        earlier = self._before.project
        return {
            path: text for path, text in self._project.texts.items() if text != earlier.read(path)
        }

    def _make_edits(self) -> None:
        for number, edit in enumerate(self._revision.edits, 1):
            try:
                path = self._originals.path_meant(self._project, edit.document)
                document = Document(self._project.texts.get(path) or "")
                text = spliced(document, self._originals.kind_of(path), edit.old, edit.new)
                self._project.write(path, text)
            except SddError as error:
                self.problems.append(f"Edit {number}, in {edit.document}: {error} {error.fix}")
            else:
                self._edits[path].append(edit)

    def _settle_documents(self) -> None:
        for path in self._edits:
            before = Document(self._originals.texts.get(path, ""))
            after = Document(self._project.texts[path] or "")
            problems = self._settle_document(path, before, after)
            short = self._originals.short(path)
            self.problems += [f"{short}: {problem}" for problem in dict.fromkeys(problems)]

    def _settle_document(self, path: str, before: Document, after: Document) -> list[str]:
        """Bring its pins up to date, or return what stands in the way."""
        kind = self._originals.kind_of(path)
        if len(after.text.encode(errors="replace")) > MAX_DOCUMENT_BYTES:
            return ["It would be too large to read."]
        if not without_pins(after).strip():
            if kind != "specs":
                return ["It would be empty. Only a delta can be deleted."]
            self._project.texts[path] = None
            return []
        problems = self._new_misfits(path, before, after)
        if not is_markdown(path):
            return problems

        subject = f"{self._originals.name} {(self._before.ticket or Ticket()).title}"
        # A schema may track a document that it has another name for.
        guarded_as = "tasks" if kind != "proposal" and path in self._before.paths("tasks") else kind
        problems += guard_problems(before, after, guarded_as, self._project.prefix, subject)
        citations = EditedCitations(self._reader, before, after, self._edits[path])
        problems += citations.problems(given=self._grounds.feedback)
        if problems or kind not in self._before.schema.pinned:
            return problems

        pins = citations.pins()
        if kind == "exploration":
            pins = replace(pins, written=written_after(before, after))
            if reworded_personal_blocks(before, after):
                self.notes.append(
                    "The revision changes text that a person wrote in the exploration."
                )
        self._project.write(path, with_pins_comment(after, pins))
        self._quoted[path] = citations.quoted
        return []

    def _new_misfits(self, path: str, before: Document, after: Document) -> list[str]:
        """How the edits take a custom schema's plan further from its template."""
        kind = self._before.schema.kind(self._originals.kind_of(path))
        if not kind.is_plan or not kind.has_own_form:
            return []
        try:
            template = template_of(self._before, kind)
        except SddError as error:
            self.notes.append(f"{self._originals.short(path)} met no template. {error}")
            return []
        known = set(misfits(template, before, path))
        return [misfit for misfit in misfits(template, after, path) if misfit not in known]

    def _settle_change(self) -> None:
        self._raise_terms()
        self._follow_drift()
        if any(self._originals.kind_of(path) == "specs" for path in self._edits):
            specs = self._grounds.main_specs
            linker = Linker(self._reader)
            self.problems += carry_links(linker, self._before, self.change, specs)
            record_new_bases(self._before, self.change, specs)
            if self.change.is_record and not self.problems:
                record_revised(self._before, self.change, lambda link: not linker.problem(link))
        self._record_plans()
        self._note_unedited_plans()
        for sentence in half_replaced(self._before, self.change, self._revision.edits):
            self.notes.append(sentence)
            self.advice.append(Advice(f"{sentence} Edit it there too, unless it is meant to stay."))

    def _note_unedited_plans(self) -> None:
        """A stale one has a note of its own."""
        change = self.change
        if current_ticket(change) == current_ticket(self._before):
            return
        told = set(map(self._originals.short, self.edited))
        for version in (self._before, change):
            told.update((version.ticket or Ticket()).stale_plans)
        plans = map(self._originals.short, chain(*change.plan_paths().values()))
        if unedited := [name for name in plans if name not in told]:
            self.notes.append(
                f"The ticket changed, and the reviser left {join_names(unedited)} unedited. "
                "See that the plan still agrees with it."
            )

    def _raise_terms(self) -> None:
        change = self.change
        proposal = change.document("proposal")
        if proposal:
            for lowering in refused_lowerings(change, proposal, self._revision):
                self.advice.append(lowering.advice)
                self.notes.append(lowering.note)
        if not raises_terms(self._revision):
            return
        if proposal:
            self._project.write(
                change.path("proposal"), with_raised_terms(proposal, self._revision)
            )
        else:
            self.problems.append("There is no ticket yet whose risk or status could be set.")

    def _follow_drift(self) -> None:
        """Pin again what the model has looked at. The rest stays adrift."""
        code = CurrentCode(self._project)
        change = self.change
        drifts = []
        for drift in trace(code, pinned(change)):
            drifts.append(drift if self._was_looked_at(drift) else replace(drift, now=None))
        repinned = repin(code, change, drifts, "moved", "changed")
        changed = [str(drift) for drift in repinned if drift.state == "changed"]
        self.repinned = list(dict.fromkeys(changed))

    def _was_looked_at(self, drift: Drift) -> bool:
        is_quoted = (drift.path, drift.span) in self._quoted[drift.document]
        if not drift.now or (self._grounds.feedback and not is_quoted):
            return False
        if drift.state == "moved":
            return True
        file = self._reader.try_open(drift.now.path)
        return bool(file and not self._reader.ledger.unseen(file.path, drift.now.span, file.lines))

    def _record_plans(self) -> None:
        """A stale plan is renewed by updating it. That it holds as it is, only a person says."""
        before = self._before
        seen = self._grounds.ticket
        if before.planned_for and current_ticket(before) != seen:
            self.notes.append("The ticket has been edited since the reviser read it.")
            return
        change = self.change
        edited = self.edited
        holds = self._revision.plan_holds
        renewal = PlanRenewal(before, change, edited, self._grounds.feedback, holds)
        self.advice += renewal.advice()
        if not before.planned_for:
            return
        known = self._grounds.plans
        kinds = sorted(set(map(self._originals.kind_of, edited)).difference(known))
        if renewal.renews_all:
            kinds = [*known, *kinds]
            if renewal.unedited and holds:
                self.notes.append(
                    "The reviser left these stale documents unedited: "
                    f"{join_names(renewal.unedited)}. They count as fresh with the rest of the "
                    "plan, so see that they agree with the ticket."
                )
        elif renewal.edits_plan:
            self.notes.append("Nothing shows that the plan's edits follow the ticket's change.")
        elif holds:
            kinds = [kind for kind in known if before.planned_for.get(kind) == seen]
        unvouched = renewal.unvouched.values()
        # A plan with no record of its own would pass for fresh.
        record_plans(change, [kind for kind in unvouched if kind not in before.planned_for], seen)
        renewed = [kind for kind in kinds if kind not in unvouched]
        record_plans(self.change, renewed, current_ticket(change))

    def _check(self) -> None:
        """Whatever `sdd check` would find, and didn't before."""
        if not self.files:
            return
        after = self.change
        known = {_gist(finding) for finding in faults_of(self._before)}
        for finding in faults_of(after):
            if _gist(finding) not in known:
                place = f"{self._originals.short(finding.path)}:{finding.line}"
                self.problems.append(f"{place}: {finding.message} {finding.fix}")

        specs = self._grounds.main_specs
        lacked_purpose = set(purpose_problems(self._before, specs))
        self.problems += [
            each for each in purpose_problems(after, specs) if each not in lacked_purpose
        ]
        if self._before.ticket and after.ticket and not self.problems:
            lacked = self._before.with_scenarios(self._before.ticket).lacks
            for part in after.with_scenarios(after.ticket).lacks:
                if part not in lacked:
                    self.problems.append(f"The ticket would no longer state its {part}.")


def faults_of(change: Change) -> list[Finding]:
    """The errors and warnings of `sdd check` that an edit could cause or mend."""
    code = CurrentCode(change.project)
    board = read_board(code, [change.name])
    scope = CheckScope(code, board, History(change.project), with_main_specs=False)
    findings = [finding for finding in apply_rules(scope) if finding.level != "note"]
    return [finding for finding in findings if finding.code not in _NO_FAULT]


def _gist(finding: Finding) -> tuple[str, str, str]:
    """Without its numbers, since an edit moves the lines below it."""
    return finding.code, finding.path, re.sub(r"\d+", "", finding.message)
