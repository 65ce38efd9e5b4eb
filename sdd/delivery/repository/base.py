"""The base branch: the one source of tickets, configuration and templates for a delivery."""

import os
from functools import lru_cache, partial
from pathlib import Path

from sdd import git
from sdd.backlog import gate
from sdd.backlog.snapshot import Snapshot
from sdd.delivery.repository.clone import Clone
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.config import DeliverySettings
from sdd.project.project import CHANGES, Project
from sdd.project.record import read_record, record_path
from sdd.wording import as_sentence, shell_line

SNAPSHOTS_KEPT = 4
BASE_SETTING = "sddBase"  # Of a branch that sdd moved the checkout to: the base that it left.


class Base:
    """With a remote, the base is the remote's branch. `project` is the user's checkout.

    `now` is what `refresh` last saw of the base, and `at(commit)` reads any other commit.
    """

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.project = Project.find(directory)
        self.clone = Clone(self.project)
        self.at = lru_cache(maxsize=SNAPSHOTS_KEPT)(partial(Snapshot, self.project))

        # The files in the checkout only say where to look.
        local_settings = self.project.config.sdd.delivery
        remote = local_settings.remote
        self.branch = local_settings.base or _usual_base(self.clone, remote)
        commit = self.clone.tip(self.branch) or self.clone.tip(self.branch, remote)
        if commit:
            self.now = self.at(commit)
            remote = self.settings.remote
        self.clone.use_remote(remote)

        is_valid = self.clone.ask("check-ref-format", "--normalize", f"refs/heads/{self.branch}")
        may_exist = commit or remote  # The remote may have a branch that was never fetched.
        if not is_valid or not may_exist:
            message = f"There is no commit on a branch named {self.branch} to deliver to."
            raise SddError("no-base", message, "Make one, or name another in `sdd.delivery.base`.")

    def __str__(self) -> str:
        return self.clone.label(self.branch)

    @property
    def settings(self) -> DeliverySettings:
        return self.now.config.sdd.delivery

    def refresh(self) -> None:
        with self.clone.lock:
            if self.clone.remote:
                self.clone.fetch(self.clone.tracking_refspec(self.branch))
            self.now = self.at(self.clone.tip(self.branch, self.clone.remote))

    def use_newest_known_commit(self) -> None:
        """The remote is asked only if this clone has never seen the base."""
        clone = self.clone
        fetched = clone.tip(self.branch, clone.remote)
        local = clone.tip(self.branch)
        if not local and not fetched:
            self.refresh()
        elif fetched and (not local or clone.contains(fetched, local)):
            self.now = self.at(fetched)

    def require_open(self, name: str) -> str:
        """The name of a change that is open on the base, or a refusal that says why it isn't."""
        try:
            return self.now.require_open(name)
        except SddError as error:
            if error.code != "no-such-change":
                raise
        local_name = self.project.require_open(name)
        raise self.uncommitted_error(local_name)

    def admit(self, name: str, *, fresh: bool = False) -> None:
        """Pass the gate, as the base has the ticket. `fresh` work waits for the user's edits."""
        if fresh and name in self.edited_locally():
            raise self.uncommitted_error(name)
        verdict = gate.verdict_for(self.require_open(name), self.now.backlog)
        if verdict.state != "ready":
            message = f"{name} is {verdict.state} on {self}, not ready. {verdict.reason}"
            raise SddError("not-ready", message, f"Run `{verdict.next}`.")

    def ready(self) -> list[str]:
        """The changes that would be admitted as fresh work, whether claimed or not."""
        backlog = self.now.backlog
        edited = self.edited_locally()
        names = []
        for name in backlog.tickets:
            if gate.verdict_for(name, backlog).state == "ready" and name not in edited:
                names.append(name)
        return names

    def edited_locally(self) -> list[str]:
        """The changes whose ticket or plan has edits in this checkout that the base hasn't had."""
        project, clone = self.project, self.clone
        fork = clone.ask("merge-base", "HEAD", self.now.commit)
        since = fork or git.commit_id(clone.top) or self.now.commit
        changed = set(clone.changed(project, since, project.prefix + CHANGES))

        names = []
        for name in _changes_holding(changed):
            if self.now.is_done(name):
                continue
            change = Change(project, name)
            documents = change.paths_used_as("terms", "guidance")
            is_edited = any(path in changed and self._differs_locally(path) for path in documents)
            if is_edited or (record_path(change) in changed and self.is_settled_locally(name)):
                names.append(name)
        return names

    def is_settled_locally(self, name: str) -> bool:
        """Whether the change's record here lifts a refusal, and the base doesn't know yet."""
        return self._is_confirmed_locally(name) or self._is_accepted_locally(name)

    def _is_accepted_locally(self, name: str) -> bool:
        try:
            agreed = read_record(Change(self.now, name))
            local = read_record(Change(self.project, name))
        except SddError:  # `sdd check` reports it.
            return False
        retires = local.retire_capabilities and not agreed.retire_capabilities
        return retires or not set(local.accept) <= set(agreed.accept)

    def _is_confirmed_locally(self, name: str) -> bool:
        """Whether `sdd ready` has said here that the plan holds, and the base doesn't know yet."""
        agreed = Change(self.now, name).ticket
        local = Change(self.project, name).ticket
        return bool(agreed and agreed.stale_plans and local and not local.stale_plans)

    def _differs_locally(self, path: str) -> bool:
        """White space doesn't count."""
        local_text = self.project.read(path) or ""
        base_text = self.now.read(path) or ""
        return local_text.split() != base_text.split()

    def uncommitted_error(self, name: str) -> SddError:
        message = f"Delivery reads {name} from {self}, and your version isn't committed there."
        here = gate.verdict_for(name, gate.read_backlog(self.project))
        is_open = name in self.project.changes()
        ticket = Change(self.project, name).ticket
        drop = self.project.archived().drop_of(name)
        if drop and not is_open:
            message = f"{name} is dropped here, though not yet on {self}: {drop.reason}"
            fix = self._how_to_commit(name, f"Drop {name}")
        elif ticket and ticket.status == "blocked":
            message += f" It is blocked here: {as_sentence(here.reason)}"
            sharing = self._how_to_commit(name, f"Block {name}")
            fix = f"If it may go ahead, run `{here.next}`. If not, share the block. {sharing}"
        elif is_open and here.state in ("draft", "blocked"):  # A commit would be refused next.
            message += f" {as_sentence(here.reason)}"
            fix = f"Run `{here.next}`. Once it is ready, commit it and bring it to {self}."
        else:
            fix = self._how_to_commit(name, f"Propose {name}")
        return SddError("ticket-uncommitted", message, fix)

    def _how_to_commit(self, name: str, subject: str) -> str:
        commands = self._commands_to_commit(name, subject)
        if commands and self.clone.checkout().current_branch() == self.branch:
            return f"Run: {' && '.join(commands)}"
        return f"Commit it and bring it to {self}, or set `sdd.delivery.base` to your branch."

    def _commands_to_commit(self, name: str, subject: str) -> list[str]:
        """What to type, on the base branch, to bring a change and the configuration to the base."""
        root = self.project.root
        folder = f"{CHANGES}/{name}"
        head = git.commit_id(root)
        if head and set(self.at(head).changes()).difference(self.project.changes()):
            folder = CHANGES  # Half of a rename or a drop would leave the old ticket ready.
        uncommitted = []
        for path in (folder, self.project.config_path):
            status = ("status", "--porcelain", "--untracked-files=all", "--", path)
            if self.clone.git(*status, cwd=root):
                uncommitted.append(path)

        steps = []
        if uncommitted:
            steps.append(["add", *uncommitted])
            steps.append(["commit", "-m", subject, *uncommitted])
        if self.clone.remote:
            steps.append(["push", self.clone.remote, self.branch])
        program = ["git"]
        if root != Path.cwd():
            program += ["-C", str(root)]
        return [shell_line(program + step) for step in steps]


def _usual_base(clone: Clone, remote: str) -> str:
    """The remote's default branch, main or master if there is one, or else the current branch."""
    prefix = f"refs/remotes/{remote or 'origin'}/"
    remote_default = clone.ask("symbolic-ref", f"{prefix}HEAD").removeprefix(prefix)
    for name in (remote_default, "main", "master"):
        if name and (clone.tip(name) or clone.tip(name, remote)):
            return name
    current = clone.checkout().current_branch()
    return clone.ask("config", f"branch.{current}.{BASE_SETTING}") or current or "main"


def _changes_holding(paths: set[str]) -> list[str]:
    """The names in those paths that read `openspec/changes/<name>/...`."""
    names = set()
    for path in paths:
        _, _, inside = path.partition(f"{CHANGES}/")
        name, slash, _ = inside.partition("/")
        if slash:
            names.add(name)
    return sorted(names)
