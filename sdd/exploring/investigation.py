"""A run with a model: the explorer, perhaps a challenge, and then the proposer."""

from collections.abc import Sequence
from dataclasses import replace

from sdd.agents.options import Options
from sdd.agents.role import Submission
from sdd.agents.session import Session, perform
from sdd.documents.exploration import answered_by_hand, objection
from sdd.documents.exploration_edits import personal_edits
from sdd.documents.markdown import Document
from sdd.envelope import Envelope
from sdd.exploring.basis import fresh_basis, ticket_follows
from sdd.exploring.conversation import Conversation
from sdd.exploring.debate import debate
from sdd.exploring.explorer import EXPLORER, Exploration, Explorer
from sdd.exploring.filing import with_findings
from sdd.exploring.findings import Findings, earlier_exploration, findings_envelope
from sdd.exploring.material import Material, presented
from sdd.exploring.proposer import PROPOSER, Proposer, rehearse_ticket
from sdd.exploring.saved_runs import SavedRun, offering_resume, prune_runs
from sdd.project.stores import Store

MAX_SHOWN_TOPIC = 200


def investigate(
    store: Store, run: SavedRun, options: Options, answers: str, attached: Sequence[Material] = ()
) -> Envelope:
    """`answers` is what the person says to a run that they resume, and `attached` what they add."""
    specs = (EXPLORER, PROPOSER) if run.request.may_write_ticket else (EXPLORER,)
    prune_runs(run.root)
    with (
        offering_resume(run),
        Session(
            store.project, specs, options, transcript=run.transcript, checkpoint=run.save
        ) as session,
    ):
        envelope = _Investigation(session, store, run, answers).carry_out(attached)
    return replace(envelope, usage=session.usage)


class _Investigation:
    def __init__(self, session: Session, store: Store, run: SavedRun, answers: str) -> None:
        self.session = session
        self.store = store
        self.run = run
        self.request = run.request
        self.answers = answers

    def carry_out(self, attached: Sequence[Material]) -> Envelope:
        request = self.request
        resume_notice = ""
        if self.run.transcript.history:
            resume_notice = presented(self.store.project, attached) + self._announce_resuming()

        if request.findings:
            findings = self._as_edited(request.findings)
            has_seen_findings = findings == request.findings  # Nobody has edited them.
        else:
            findings = self._explore(resume_notice)
            has_seen_findings = not personal_edits(Document(findings.document))
            resume_notice = ""  # The model has had it.

        if not ticket_follows(self.store, request, findings):
            answer_command = f'{request.resume_command} "YOUR ANSWERS"'
            return findings_envelope(self.store, findings, answer_command)

        if not request.findings:  # From the next checkpoint on, a resumed run starts here.
            request.findings = findings
        proposer = Proposer(
            self.store, fresh_basis(self.store, request, findings), has_seen_findings
        )
        envelope = self._propose(proposer, resume_notice)
        self.run.discard()
        return with_findings(envelope, findings)

    def _announce_resuming(self) -> str:
        """Tell the person what is resumed, and return the notice for the model."""
        request = self.request
        observer = self.session.observer
        changed = self.session.reader.forget_changed_files()
        note = f"Resuming: {request.topic[:MAX_SHOWN_TOPIC]}."
        if changed:
            note += f" Changed since: {', '.join(changed)}."
        observer.note(note)
        if request.interactive and self.run.transcript.reply:
            observer.reply(f"{self.run.transcript.reply}\n")

        next_role = PROPOSER if request.findings else EXPLORER
        return self.session.toolbox.notice(
            "resume",
            changed=changed,
            words="\n\n".join(filter(None, [self._answers_in_file(), self.answers])),
            talking=request.interactive and not request.findings,
            tool=next_role.submit_tool,
        )

    def _answers_in_file(self) -> str:
        if self.request.findings:  # The proposer is shown the whole exploration.
            return ""
        document = earlier_exploration(self.store, self.request.change, self.request.overwrite)
        return answered_by_hand(document) if document else ""

    def _as_edited(self, findings: Findings) -> Findings:
        """The findings of a paused run, with what a person has done to their document since."""
        if self.store.backend == "none":
            return findings
        document = earlier_exploration(self.store, self.request.change)
        if not document or document.text.strip() == findings.document.strip():
            return findings
        return replace(findings, document=document.text, hold=objection(document))

    def _explore(self, resume_notice: str) -> Findings:
        request = self.request
        reader = self.session.reader
        explorer = Explorer(
            self.store,
            request.topic,
            request.change,
            request.overwrite,
            talking=request.interactive,
            ticket_follows=request.command == "new",
            material=request.material,
        )
        opening = resume_notice or explorer.brief(reader)
        if request.interactive:
            person_first = bool(resume_notice) and not self.answers
            submission = self._converse(explorer, opening, person_first)
        else:
            submission = self.session.ask(explorer, opening)
        findings = explorer.save(reader, submission)  # Now, so that it outlives a failed challenge.

        dispute = explorer.standing_dispute()
        if request.challenge and not findings.questions:
            submission, dispute = debate(self.session, explorer, submission)
            findings = explorer.save(reader, submission, dispute)

        # With no ticket to replace, overwriting is over, and later edits are safe again.
        if not (request.may_write_ticket and self.store.read(findings.name, "proposal")):
            request.overwrite = False
        # A person who asks for a ticket overrules the explorer's doubts, but not a blocker.
        if request.asked_for_ticket and not dispute.blocker:
            return replace(findings, hold="")
        return findings

    def _converse(
        self, explorer: Explorer, opening: str, person_first: bool
    ) -> Submission[Exploration]:
        submission, wish = Conversation(self.session, explorer).hold(opening, person_first)
        self.request.asked_for_ticket = wish.ending != "done"
        if wish.ending == "park":
            self.request.park = wish.words
        if wish.ending == "ticket" and not submission.report.questions:  # The person has decided.
            return replace(submission, report=submission.report.model_copy(update={"ready": True}))
        return submission

    def _propose(self, proposer: Proposer, resume_notice: str) -> Envelope:
        session = self.session
        if not self.run.transcript.declares(PROPOSER.submit_tool):
            # It began as a plain `explore`, and a conversation can't gain a tool midway.
            rehearse_ticket(session.project)
            newcomer = replace(proposer, has_seen_findings=False)
            return perform(newcomer, session.project, session.options, session.usage)

        parts = [resume_notice, PROPOSER.prompt(session.project), proposer.brief(session.reader)]
        submission = session.ask(proposer, "\n".join(parts).strip())
        return proposer.finish(session.reader, submission)
