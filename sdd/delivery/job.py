"""One delivery under way: what its steps share, and keeping its claim up to date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sdd import disk
from sdd.agents.options import Options
from sdd.backlog.claims import Claim, Stage, local_note_path
from sdd.delivery import claiming
from sdd.delivery.claiming import MAX_NOTE_CHARACTERS
from sdd.delivery.coder.account import AgentAccount
from sdd.delivery.docket import Docket, DocketFile
from sdd.delivery.provenance import (
    dropped_push,
    known_secrets,
    leaked_variables,
    purged_base,
    unpushed_base,
)
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import AgentWorktree, last_archive_query
from sdd.documents.issue_references import without_closing
from sdd.documents.markdown import Document
from sdd.documents.pins import without_pins
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES
from sdd.scrub import scrub_for_git
from sdd.usage import Usage
from sdd.wording import shortened

_NOTED_COMMAND_CHARACTERS = 32


class Rejected(SddError):
    """The work isn't fit to merge, for a reason that the agent could mend."""

    report = ""  # Unlike `document`, it is fit to be committed.
    output = ""  # The end of what the failed checks printed.


class DeliveryJob:
    def __init__(self, base: Base, claim: Claim, options: Options, usage: Usage) -> None:
        self.base = base
        self.clone = base.clone
        self.claim = claim
        self.options = options
        self.usage = usage
        self.name = claim.name
        self.worktree = AgentWorktree(base, claim.name)
        self.branch = self.worktree.branch
        ticket = Change(base.now, claim.name).ticket
        # It goes into commit messages, and may come from a model or from an issue.
        self.title = without_closing(ticket.title if ticket and ticket.title else claim.name)
        self.account = AgentAccount()  # Of the agent's last run, until the person has been told.
        self.may_give_back = False  # Whether this command made the claim.
        self._was_given_back = False
        self._docket_file = DocketFile(base, claim.name)
        self.docket = self._docket_file.read()

    def tell(self, text: str) -> None:
        self.options.observer.note(f"{self.name}: {text}")

    def tell_account(self) -> None:
        """Tell of a run whose ending won't, because another run follows."""
        if str(self.account):
            self.options.observer.account(str(self.account))
        self.account = AgentAccount()

    def brief(self, template: str, change: Change, **values: Any) -> str:
        """A message for an agent or a role, with the change's documents and the base's settings."""
        return self.base.now.templates.render(
            f"prompts/{template}.md",
            change=change,
            documents=self._documents(change),
            config=self.base.now.config,
            **values,
        )

    def _documents(self, change: Change) -> dict[str, str]:
        """The terms as they were agreed on the base, and the plan as the work now has it."""
        agreed = Change(self.base.now, self.name)
        paths = agreed.paths_used_as("terms", "guidance")
        paths += change.paths_used_as("terms", "guidance")
        texts = {path: change.project.read(path) for path in paths}
        for path in agreed.paths_used_as("terms"):
            texts[path] = agreed.project.read(path)
        return {path: without_pins(Document(text)) for path, text in texts.items() if text}

    def amend(self, **changes: Any) -> None:
        """Change the claim in memory only. It is stored with whatever is recorded next."""
        self.claim = replace(self.claim, **changes)

    def record(self, **changes: Any) -> None:
        """Change the claim and store it. It fails if the claim was released or taken meanwhile."""
        self.claim = claiming.update(self.base, replace(self.claim, **changes))

    def remember(self, docket: Docket) -> None:
        """Store the docket. Should an objection not reach the remote now, it goes with the work."""
        if docket == self.docket:
            return
        has_news = docket.objections != self.docket.objections
        self.docket = self._docket_file.write(docket)
        if has_news:
            self._docket_file.share()

    def require_one_history(self, tip: str) -> None:
        if purged_base(self.base, self.docket, tip):
            message = f"{self.base} was rewritten, and the work holds commits that it has dropped."
            raise SddError("base-rewritten", message, "Resuming moves the work onto it.")
        if dropped_push(self.base, self.branch, tip):
            message = f"The work holds commits that were taken off {self.clone.label(self.branch)}."
            raise SddError("branch-rewritten", message, "Resuming sets them aside.")
        if unpushed := unpushed_base(self.base, self.branch, tip):
            message = f"The work holds commits of your {self.base.branch} that aren't pushed."
            rebase = self.worktree.checkout.command("rebase", "--onto", str(self.base), unpushed)
            raise SddError("unpushed-commits", message, f"Push them, or run `{rebase}`.")

    def note_secrets(self, tip: str) -> list[str]:
        """The secret variables that the work has held. One that is unset now may still be there."""
        known = dict(known_secrets(self.base))
        unset = [name for name in self.docket.exposed if name not in known]
        leaked = leaked_variables(self.base, tip, in_history=True)
        self.remember(replace(self.docket, exposed=(*unset, *leaked)))
        if unset:
            message = f"The work held the secret value of {unset[0]}, which isn't set here."
            raise SddError("secret-unknown", message, "Set it, so that sdd can look for it.")
        return leaked

    def push_branch(self, commit: str) -> str:
        """The one way in which a branch reaches the remote. Returns why it didn't."""
        base = self.base
        base.refresh()
        self.require_one_history(commit)
        if self.note_secrets(commit):
            return "it holds a secret"
        fork = self.clone.fork_point(commit, base.now.commit)
        self.docket = self._docket_file.write(replace(self.docket, base=fork))
        return self._docket_file.share() or self.clone.push_branch(self.branch, commit)

    @contextmanager
    def giving_back_on_failure(self) -> Iterator[None]:
        """For what is found out before any work: the ticket is then left as free as it was."""
        try:
            yield
        except SddError:
            if self.may_give_back and self.clone.contains(self.base.now.commit, self.worktree.head):
                self.clone.attempt("worktree", "remove", "--force", str(self.worktree.top))
                self.clone.attempt("branch", "-D", self.branch)
                self._docket_file.delete()
                claiming.drop(self.base, self.claim)
                self._was_given_back = True
            raise

    @contextmanager
    def recording_failure(self, how_to_go_on: str) -> Iterator[None]:
        """Whatever stops the block goes on the board, and the work to the remote if it answers."""
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            code = getattr(error, "code", "")
            note = "Interrupted." if isinstance(error, KeyboardInterrupt) else self._gist(error)
            if isinstance(error, SddError):
                self._add_account(error)
            if code == "claimed" or self._was_given_back:  # The claim is no longer ours to write.
                raise
            self._say_where_work_is(error, how_to_go_on)
            reachable = code != "remote-failed"
            was_stored = self._store_failure(note, self._gist(error) or note, reachable=reachable)
            if was_stored and reachable:
                self._push_unmerged_work()
            raise

    def _gist(self, error: BaseException) -> str:
        """The board has few rows for a note, and its row names the change already."""
        if isinstance(error, SddError) and error.path.startswith(f"{CHANGES}/{self.name}/"):
            return error.message
        return str(error)

    def _add_account(self, error: SddError) -> None:
        """The person sees what the agent said, though the claim never holds it."""
        last_line = self.account.last_words.rpartition("\n")[2]
        if error is self.account.failure and last_line:
            error.message += f" It said: {last_line[:MAX_NOTE_CHARACTERS]}"
        if error.page or not error.document:
            error.page = f"{error.page}\n{self.account}".strip()
        error.document = f"{error.document}\n{self.account}".strip()

    def _say_where_work_is(self, error: BaseException, how_to_go_on: str) -> None:
        place = self.branch
        is_named = str(self.worktree.top) in f"{error} {getattr(error, 'fix', '')}"
        if self.worktree.top.exists() and not is_named:
            place += f", in {self.worktree.top}"
        hint = f"The work is kept on {place}. {self._left_as_it_was()}{how_to_go_on}"
        error.add_note(hint)
        if isinstance(error, SddError):
            error.fix = f"{error.fix} {hint}".strip()

    def _left_as_it_was(self) -> str:
        """A sentence on what the reviewers have, if a failure kept new work from them."""
        clone = self.clone
        if not self.is_handed_over() or clone.contains(self._pushed_tip, clone.tip(self.branch)):
            return ""
        in_review = clone.label(self.branch)
        if self.claim.pull_request:
            in_review = f"the diff of its pull request ({self.claim.pull_request})"
        return f"It isn't pushed, so {in_review} is as it was. "

    @property
    def _pushed_tip(self) -> str:
        return self.clone.tip(self.branch, self.clone.remote) if self.clone.remote else ""

    def is_handed_over(self) -> bool:
        """Whether the remote's branch is archived, so that someone may merge it at any moment."""
        pushed = self._pushed_tip
        if not pushed:
            return False
        archive = self.clone.ask(*last_archive_query(self.base, pushed))
        ticket = f"{pushed}:{self.base.project.prefix}{CHANGES}/{self.name}/proposal.md"
        return bool(archive) and not self.clone.ask("rev-parse", "-q", "--verify", ticket)

    def _store_failure(self, note: str, local_note: str, *, reachable: bool) -> bool:
        """False if that was refused. It is then stored in this clone alone, if it can be."""
        note, local_note = self._with_short_commands(note), self._with_short_commands(local_note)
        if claiming.is_ours(self.base, self.claim):
            file = local_note_path(self.base.project, self.claim)
            disk.write_text(file, local_note[:MAX_NOTE_CHARACTERS])
        failed = replace(self.claim, stage=Stage.FAILED, note=note)
        try:
            claiming.update(self.base, failed, here_only=not reachable)
        except SddError:
            with suppress(SddError):
                claiming.update(self.base, failed, here_only=True)
            return False
        return True

    def _with_short_commands(self, note: str) -> str:
        """The board has few rows for a note, and a long command would crowd out how it ended."""
        for command in (*self.base.settings.setup, *self.base.settings.checks):
            # Scrubbed first, since a secret that is cut in two would not be recognised.
            short = shortened(scrub_for_git(command), _NOTED_COMMAND_CHARACTERS)
            note = note.replace(f"`{command}`", f"`{short}`")
        return note

    def _push_unmerged_work(self) -> None:
        """So that another machine can take it over. A branch in review gets only sound work."""
        clone = self.clone
        if not clone.remote or not claiming.is_ours(self.base, self.claim):
            return
        if self.claim.pull_request or self.is_handed_over():
            return
        tip = clone.tip(self.branch)
        if tip and not clone.contains(self.base.now.commit, tip):
            with suppress(SddError):  # The first failure is the one to report.
                self.push_branch(tip)
