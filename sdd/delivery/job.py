"""One delivery under way: its claim, its branch, and the ways in which the branch ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sdd.agents.engine import Options
from sdd.backlog.claims import Claim
from sdd.delivery import claiming, programs
from sdd.delivery.base import Base
from sdd.delivery.clone import NETWORK_SECONDS
from sdd.delivery.worktree import Worktree
from sdd.documents.markdown import Document
from sdd.documents.pins import without_pins
from sdd.errors import OutsideError, SddError
from sdd.project.change import Change
from sdd.usage import Usage
from sdd.wording import shell_name

MAX_NOTE = 400
MAX_BODY = 60_000


class DeliveryJob:
    def __init__(self, base: Base, claim: Claim, options: Options, usage: Usage) -> None:
        self.base, self.clone, self.claim = base, base.clone, claim
        self.options, self.usage = options, usage
        self.name, self.word = claim.name, shell_name(claim.name)
        self.worktree = Worktree(base, claim.name)
        self.branch = self.worktree.branch
        ticket = Change(base.now, claim.name).ticket
        self.title = (ticket and ticket.title) or claim.name

    def tell(self, text: str) -> None:
        self.options.observer.note(f"{self.name}: {text}")

    def brief(self, template: str, change: Change, **values: Any) -> str:
        """A message for an agent or a role: the ticket as agreed, and the plan as it now is."""
        agreed = Change(self.base.now, self.name)
        texts = {
            path: change.project.read(path)
            for path in (
                *agreed.paths_used_as("terms", "guidance"),
                *change.paths_used_as("terms", "guidance"),
            )
        }
        texts |= {path: agreed.project.read(path) for path in agreed.paths_used_as("terms")}
        documents = {path: without_pins(Document(text)) for path, text in texts.items() if text}
        values |= {"change": change, "documents": documents, "config": self.base.now.config}
        return self.base.now.templates.render(f"prompts/{template}.md", **values)

    def record(self, **changes: Any) -> None:
        """Update the claim. It fails if the claim has been released or taken meanwhile."""
        self.claim = claiming.update(self.base, replace(self.claim, **changes))

    @contextmanager
    def recording_failure(self, again: str) -> Iterator[None]:
        """Whatever stops the block goes on the board, and the work to the remote if it answers."""
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            if (code := getattr(error, "code", "")) == "claimed":
                raise
            note = "Interrupted." if isinstance(error, KeyboardInterrupt) else str(error)
            failed = replace(self.claim, stage="failed", note=note[:MAX_NOTE])
            place = f", in {self.worktree.top}" if self.worktree.top.exists() else ""
            hint = f"The work is kept on {self.branch}{place}. {again}"
            error.add_note(hint)
            if isinstance(error, SddError):
                error.fix = f"{error.fix} {hint}".strip()
            self._leave(failed, reachable=code != "remote-failed")
            raise

    def _leave(self, failed: Claim, reachable: bool) -> None:
        try:
            claiming.update(self.base, failed, here_only=not reachable)
        except SddError:
            with suppress(SddError):
                claiming.update(self.base, failed, here_only=True)
        else:
            tip, ours = self.clone.tip(self.branch), claiming.is_ours(self.base, failed)
            unmerged = tip and not self.clone.contains(self.base.now.commit, tip)
            if reachable and self.clone.remote and ours and unmerged:
                self.clone.push(f"{tip}:refs/heads/{self.branch}")

    def publish(self, commit: str) -> None:
        """Fast-forward the delivery's branch, here and on the remote."""
        failure = ""
        if not self.clone.remote or claiming.is_ours(self.base, self.claim):
            failure = self.clone.advance(self.branch, commit)
        if self.clone.remote and not failure:
            failure = self.clone.push(f"{commit}:refs/heads/{self.branch}")
        if failure:
            message = f"{self.branch} can't be updated: {failure}"
            raise OutsideError("push-failed", message, "Mend what git reports.")

    def land(self, commit: str) -> bool:
        """Merge a commit that holds the base. False if the base has moved since."""
        base, clone, before = self.base, self.clone, self.base.now.commit
        message = f"Merge {self.branch}: {self.title}\n\nDelivered-by: {self.claim.owner}\n"
        if self.claim.approver:
            message += f"Approved-by: {self.claim.approver}\n"
        sign = ["-S"] if clone.ask("config", "--bool", "commit.gpgSign") == "true" else []
        shape = (*sign, "-p", before, "-p", commit, f"{commit}^{{tree}}")
        merge = clone.git("commit-tree", *shape, stdin=message)
        self.record(note="Merging.")
        if clone.remote:
            failure = clone.push(f"{merge}:refs/heads/{base.branch}")
        else:
            failure = clone.advance(base.branch, merge)
        base.refresh()
        if (landed := clone.contains(base.now.commit, merge)) or base.now.commit != before:
            return landed
        if clone.remote:
            fix = "If the branch is protected, set `sdd.delivery.finish` to pr."
            raise OutsideError("push-failed", f"{base} refused the merge: {failure}", fix)
        fix = "Commit or move the edits that are in the way; sdd has left them as they were."
        raise SddError("base-busy", f"{base} can't be fast-forwarded: {failure}", fix)

    def open_pull_request(self, body: str) -> str:
        """Returns its address."""
        argv = ["gh", "pr", "create", f"--base={self.base.branch}", f"--head={self.branch}"]
        argv += [f"--title={self.title}", "--body-file=-"]
        done = programs.run(argv, self.clone.top, NETWORK_SECONDS, {}, stdin=body[:MAX_BODY])
        if done.code != 0 and "already exists" not in done.tail:
            message = f"gh {done.ending}: {' '.join(done.tail.split())}"
            raise OutsideError("gh-failed", message, "See `gh auth status`.")
        return next((word for word in reversed(done.tail.split()) if "://" in word), self.branch)
