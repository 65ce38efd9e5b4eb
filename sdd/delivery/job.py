"""One delivery under way: what its steps share, and keeping its claim up to date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sdd.agents.options import Options
from sdd.backlog.claims import Claim, Stage
from sdd.delivery import claiming
from sdd.delivery.base import Base
from sdd.delivery.worktree import AgentWorktree
from sdd.documents.markdown import Document
from sdd.documents.pins import without_pins
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.usage import Usage

MAX_NOTE_CHARACTERS = 400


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
        self.title = ticket.title if ticket and ticket.title else claim.name

    def tell(self, text: str) -> None:
        self.options.observer.note(f"{self.name}: {text}")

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

    @contextmanager
    def recording_failure(self, how_to_go_on: str) -> Iterator[None]:
        """Whatever stops the block goes on the board, and the work to the remote if it answers."""
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            code = getattr(error, "code", "")
            if code == "claimed":  # The claim is no longer ours to write.
                raise
            note = "Interrupted." if isinstance(error, KeyboardInterrupt) else str(error)
            self._say_where_work_is(error, how_to_go_on)
            reachable = code != "remote-failed"
            was_stored = self._store_failure(note, reachable=reachable)
            if was_stored and reachable:
                self._push_unmerged_work()
            raise

    def _say_where_work_is(self, error: BaseException, how_to_go_on: str) -> None:
        place = self.branch
        if self.worktree.top.exists():
            place += f", in {self.worktree.top}"
        hint = f"The work is kept on {place}. {how_to_go_on}"
        error.add_note(hint)
        if isinstance(error, SddError):
            error.fix = f"{error.fix} {hint}".strip()

    def _store_failure(self, note: str, *, reachable: bool) -> bool:
        """False if that was refused. It is then stored in this clone alone, if it can be."""
        failed = replace(self.claim, stage=Stage.FAILED, note=note[:MAX_NOTE_CHARACTERS])
        try:
            claiming.update(self.base, failed, here_only=not reachable)
        except SddError:
            with suppress(SddError):
                claiming.update(self.base, failed, here_only=True)
            return False
        return True

    def _push_unmerged_work(self) -> None:
        """So that another machine can take it over."""
        clone = self.clone
        if not clone.remote or not claiming.is_ours(self.base, self.claim):
            return
        tip = clone.tip(self.branch)
        if tip and not clone.contains(self.base.now.commit, tip):
            clone.push(f"{tip}:refs/heads/{self.branch}")
