"""The reviser: it edits a change's documents, so that they meet the feedback and agree."""

from contextlib import suppress
from dataclasses import replace

from sdd.agents.reader import Reader
from sdd.agents.role import RoleSpec, Submission
from sdd.backlog.stale_plans import current_ticket
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.stores import STORED_KINDS, Store
from sdd.revising.feedback import Feedback
from sdd.revising.kept_revision import KeptRevision, keep_revision
from sdd.revising.originals import Originals, read_originals
from sdd.revising.redraft import Grounds, Redraft
from sdd.revising.reviser_brief import write_brief
from sdd.revising.revision import Revision
from sdd.revising.revision_file import forget_revision
from sdd.revising.revision_report import WhatIsLeft, render_attempt, render_report, what_is_left
from sdd.wording import counted, join_names, shell_name

REVISER = RoleSpec(
    name="reviser",
    submit_tool="submit_revision",
    report=Revision,
    model_key="reviser",
    may_experiment=True,
    makes_edits=True,
)


class Reviser:
    """It refuses a change that can't be revised, so make it before any feedback is fetched."""

    spec = REVISER

    def __init__(self, store: Store, name: str, dry_run: bool = False) -> None:
        project = store.project
        store.recover()
        self._store = store
        self._dry_run = dry_run
        self._originals = read_originals(store, name)
        self.name = self._originals.name
        self._feedback = Feedback()
        change = self._originals.change(project)
        self._grounds = Grounds(
            ticket=current_ticket(change),
            plans=list(change.plan_paths()),
            main_specs={each: project.read(path) or "" for each, path in project.specs().items()},
            feedback="",
        )
        render_attempt(project, Revision(summary="x"))  # Meet a broken template before any cost.

    def hear(self, feedback: Feedback) -> None:
        self._feedback = feedback
        self._grounds = replace(self._grounds, feedback=feedback.text)

    def brief(self, reader: Reader) -> str:
        return write_brief(reader, self._originals, self._feedback)

    def problems(self, reader: Reader, report: Revision) -> list[str]:
        if self._feedback and not report.edits and not report.answers:
            return ["There is neither an edit nor an answer. Answer each point of the feedback."]
        redraft = Redraft(reader, self._originals, self._grounds, report)
        return redraft.problems or list(redraft.advice)

    def finish(self, reader: Reader, submission: Submission[Revision]) -> Envelope:
        """Unlike a new document, an edit that failed its checks is never written."""
        return self._carry_out(reader, submission.report, self._grounds)

    def apply(self, kept: KeptRevision) -> Envelope:
        """Make a kept revision's edits in the documents as they are now."""
        reader = Reader(self._store.project, kept.ledger)
        return self._carry_out(reader, kept.revision, kept.grounds)

    def _carry_out(self, reader: Reader, revision: Revision, grounds: Grounds) -> Envelope:
        project = reader.project
        redraft = Redraft(reader, self._originals, grounds, revision)
        if redraft.problems:
            raise self._failure(redraft.problems, render_attempt(project, revision))
        left = what_is_left(redraft.change, redraft.edited)
        envelope = self._envelope(reader, revision, redraft, left, "Would be pinned again")
        if not redraft.files:
            summary = f"{revision.summary} Nothing was edited."
            if left.standing and self._store.keeps_files:
                summary += f" {left.standing}"
            return replace(envelope, executive_summary=summary)

        try:
            keep_revision(project, self.name, KeptRevision(revision, grounds, reader.ledger))
        except SddError as error:
            error.document = envelope.detailed_report
            raise
        if self._dry_run:
            return replace(
                envelope,
                outcome="previewed",
                executive_summary=f"{revision.summary} Nothing is written yet.",
                next_recommended=self._apply_command,
            )
        try:
            artifacts = self._save(Store(project, self._store.backend), redraft.files)
        except SddError as error:
            error.document = envelope.detailed_report
            error.fix += f" The revision is kept: `{self._apply_command}` tries its edits again."
            raise
        forget_revision(project, self.name)
        envelope = self._envelope(reader, revision, redraft, left, "Read and pinned again")
        summary = revision.summary
        if self._store.keeps_files:
            summary = f"{summary} {left.standing}".strip()
        return replace(envelope, outcome="revised", artifacts=artifacts, executive_summary=summary)

    def _envelope(
        self, reader: Reader, revision: Revision, redraft: Redraft, left: WhatIsLeft, pinning: str
    ) -> Envelope:
        """Without its outcome. `pinning` says what becomes of the changed code that was read."""
        next_command = left.next_command
        if not self._store.keeps_files:
            next_command = f"sdd show {shell_name(self.name)} --store engram"
        repinned = [f"{pinning}: {drift}." for drift in redraft.repinned]
        notes = [*self._feedback.notes, *redraft.notes, *repinned, *left.notes]
        points = len(self._feedback.points) or int(bool(self._feedback))
        is_answered = len(revision.answers) >= points
        if not is_answered:
            answers = counted(len(revision.answers), "answer")
            notes.append(f"The reviser gave {answers} to {counted(points, 'point')} of feedback.")
        return Envelope(
            status="success" if is_answered else "partial",
            executive_summary=revision.summary,
            detailed_report=render_report(
                reader.project, self._originals, revision, redraft.files, notes
            ),
            next_recommended=next_command,
            risks=notes,
            outcome="unchanged",
        )

    def _save(self, store: Store, files: dict[str, str | None]) -> list[str]:
        """All or none. The change may have been claimed, archived or edited meanwhile."""
        originals = self._originals
        documents = {}
        others = {}
        for path, text in files.items():
            kind = originals.kinds.get(path)
            if text and kind in STORED_KINDS:
                documents[self.name, kind] = text
            else:
                others[path] = text
        with store.lock():
            _require_unedited(originals, read_originals(store, self.name), files)
            places = store.save(documents, others)
        deleted = [path for path, text in files.items() if text is None]
        for path in deleted:
            with suppress(OSError):  # OpenSpec would take an empty folder for a capability.
                store.project.path(path).parent.rmdir()
        return [place for place in places if place not in deleted]

    @property
    def _apply_command(self) -> str:
        command = f"sdd revise {shell_name(self.name)} --apply"
        if self._store.backend != self._store.project.config.sdd.store:
            command += f" --store {self._store.backend}"
        return command

    def _failure(self, problems: list[str], attempt: str) -> SddError:
        listed = "".join(f"\n  - {problem}" for problem in problems)
        message = f"The revision fails sdd's checks, so nothing was written.{listed}"
        command = f"sdd revise {shell_name(self.name)}"
        fix = f"Take what you want of it by hand, or run `{command}` again, with any feedback."
        error = SddError("revision-failed", message, fix)
        error.document = attempt
        return error


def _require_unedited(then: Originals, now: Originals, files: dict[str, str | None]) -> None:
    edited = [then.short(path) for path in files if then.texts.get(path) != now.texts.get(path)]
    if edited:
        message = f"Someone edited {join_names(edited)} meanwhile, so nothing was written."
        raise SddError("edited-meanwhile", message, "Read the diff beside their edit.")
