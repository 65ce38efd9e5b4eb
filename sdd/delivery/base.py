"""The base branch: the one source of tickets, configuration and templates for a delivery."""

import os
import shlex
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from sdd import git
from sdd.backlog import gate
from sdd.delivery.clone import Clone
from sdd.errors import SddError
from sdd.project.change import Change, open_changes
from sdd.project.config import DeliverySettings
from sdd.project.project import CHANGES, MAX_DOCUMENT_BYTES, Project, undated


@dataclass(frozen=True)
class _Entry:
    """As much of os.DirEntry as a Project uses."""

    name: str
    folder: bool

    def is_dir(self, follow_symlinks: bool = True) -> bool:
        return self.folder


class Snapshot(Project):
    """The project's `openspec/` folder as one commit has it. Links are left out."""

    def __init__(self, project: Project, commit: str) -> None:
        super().__init__(project.root)
        self.commit = commit
        self._blobs: dict[str, str] = {}
        self._texts: dict[str, bytes] = {}
        self._folders: dict[str, dict[str, bool]] = defaultdict(dict)
        listing = git.git(self.root, "ls-tree", "-r", "-t", "-l", "-z", commit, "--", "openspec")
        for line in listing.split("\0")[:-1]:
            details, _, path = line.partition("\t")
            mode, kind, blob, size = details.split()
            folder, _, name = path.rpartition("/")
            if mode.startswith("100") and int(size) <= MAX_DOCUMENT_BYTES:
                self._blobs[path] = blob
            if (path in self._blobs or kind == "tree") and not name.startswith("."):
                self._folders[folder][name] = kind == "tree"

    def entries(self, folder: str) -> list[Any]:
        return [_Entry(*entry) for entry in sorted(self._folders[folder].items())]

    def read(self, path: str) -> str | None:
        if path not in self._blobs:
            return None
        self._load([path])
        try:
            return self._texts[path].decode()
        except UnicodeDecodeError:
            message = "The committed file is not UTF-8 text."
            raise SddError("not-utf8", message, "Save it as UTF-8.", path=path) from None

    @cached_property
    def backlog(self) -> gate.Backlog:
        """The gate's view of the commit, with no claims."""
        changes = open_changes(self)
        self._load([change.path("proposal") for change in changes.values()])
        tickets = {name: change.ticket for name, change in changes.items()}
        return gate.Backlog(tickets, self.archived(), {})

    def is_done(self, name: str) -> bool:
        return name not in self.changes() and undated(name) in self.archived()

    def _load(self, paths: list[str]) -> None:
        wanted = [path for path in paths if path in self._blobs and path not in self._texts]
        texts = git.blobs(self.root, [self._blobs[path] for path in wanted])
        self._texts |= {path: text or b"" for path, text in zip(wanted, texts, strict=True)}


class Base:
    """With a remote, the base is the remote's branch. `now` is what `refresh` last saw of it."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.project = Project.find(directory)
        self.clone = clone = Clone(self.project)
        self.at = lru_cache(maxsize=4)(partial(Snapshot, self.project))
        # The files in the checkout only say where to look.
        asked = self.project.config.sdd.delivery
        self.branch = asked.base or _usual_base(clone, asked.remote)
        if commit := clone.tip(self.branch) or clone.tip(self.branch, asked.remote):
            self.now = self.at(commit)
            asked = self.settings
        if asked.remote and asked.remote not in clone.git("remote").split("\n"):
            message = f"`sdd.delivery.remote` is {asked.remote}, and this clone has no such remote."
            raise SddError("no-such-remote", message, "Add it with `git remote add`.")
        clone.remote = asked.remote
        valid = clone.ask("check-ref-format", "--normalize", f"refs/heads/{self.branch}")
        if not valid or not (commit or clone.remote):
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
                self.clone.fetch(self.clone.tracking(self.branch))
            self.now = self.at(self.clone.tip(self.branch, self.clone.remote))

    def existing(self, name: str) -> str:
        """The name of a change that is open on the base, or a refusal that says why it isn't."""
        try:
            return self.now.existing(name)
        except SddError as error:
            if error.code != "no-such-change":
                raise
        raise self.uncommitted(self.project.existing(name))

    def admit(self, name: str, fresh: bool = False) -> None:
        """Pass the gate, as the base has the ticket. `fresh` work waits for the user's edits."""
        if fresh and name in self.ahead():
            raise self.uncommitted(name)
        verdict = gate.verdict_for(self.existing(name), self.now.backlog)
        if verdict.state != "ready":
            message = f"{name} is {verdict.state} on {self}, not ready. {verdict.reason}"
            raise SddError("not-ready", message, f"Run `{verdict.next}`.")

    def ready(self) -> list[str]:
        backlog, ahead = self.now.backlog, self.ahead()
        ready = (
            name for name in backlog.tickets if gate.verdict_for(name, backlog).state == "ready"
        )
        return [name for name in ready if name not in ahead]

    def ahead(self) -> list[str]:
        """The changes whose ticket or plan has edits in this checkout that the base hasn't had."""
        project, now, clone = self.project, self.now, self.clone
        fork = clone.ask("merge-base", "HEAD", now.commit) or git.commit_id(clone.top) or now.commit
        edited = set(clone.changed(project, fork, project.prefix + CHANGES))

        def is_new(path: str) -> bool:
            return (project.read(path) or "").split() != (now.read(path) or "").split()

        names = {path.split("/")[2] for path in edited if path.count("/") > 2}
        changes = (Change(project, name) for name in sorted(names) if not now.is_done(name))
        return [
            c.name
            for c in changes
            if any(p in edited and is_new(p) for p in c.paths_used_as("terms", "guidance"))
        ]

    def uncommitted(self, name: str) -> SddError:
        root, steps = self.project.root, []
        status = ("status", "--porcelain", "--untracked-files=all", "--")
        ours = (f"{CHANGES}/{name}", self.project.config_path)
        if paths := [path for path in ours if self.clone.git(*status, path, cwd=root)]:
            steps += [["add", *paths], ["commit", "-m", f"Propose {name}", *paths]]
        if self.clone.remote:
            steps.append(["push", self.clone.remote, self.branch])
        program = ["git"] if root == Path.cwd() else ["git", "-C", str(root)]
        fix = f"Run: {' && '.join(shlex.join(program + step) for step in steps)}"
        if not steps or self.clone.git("branch", "--show-current") != self.branch:
            fix = f"Commit it and bring it to {self}, or set `sdd.delivery.base` to your branch."
        message = f"Delivery reads {name} from {self}, and your version isn't committed there."
        return SddError("ticket-uncommitted", message, fix)


def _usual_base(clone: Clone, remote: str) -> str:
    theirs = f"refs/remotes/{remote or 'origin'}/"
    names = (clone.ask("symbolic-ref", f"{theirs}HEAD").removeprefix(theirs), "main", "master")
    known = (name for name in names if name and (clone.tip(name) or clone.tip(name, remote)))
    return next(known, "") or clone.git("branch", "--show-current") or "main"
