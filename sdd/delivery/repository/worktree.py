"""The two worktrees of a delivery, both outside the user's checkout.

The agent's holds work, so nothing in it is ever reset. Checks and the archive run in a scratch
one, so that they see exactly what is committed and leave nothing in the work.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sdd import disk
from sdd.backlog import claims
from sdd.delivery.repository import (
    agent_history,
    places,
    submodule_work,
    unfinished,
    whole_checkout,
)
from sdd.delivery.repository.agent_history import RunStart
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.checkout import Checkout
from sdd.delivery.repository.half_update import undo_half_update
from sdd.delivery.repository.merging import merge_commit
from sdd.delivery.repository.rewording import reword_closing_commits
from sdd.delivery.repository.staging import stage_everything
from sdd.delivery.repository.submodules import (
    Submodule,
    empty_used_submodules,
    place_submodules,
    submodules,
)
from sdd.errors import SddError
from sdd.project.change import Change, is_exploration
from sdd.project.project import CHANGES, Project

# Marks the commit that archives a change, so that it can be found and undone.
ARCHIVE_TRAILER = "Sdd-Archive"


def last_archive_query(base: Base, tip: str) -> tuple[str, ...]:
    """Git's arguments for the newest archive commit that the tip has and the base lacks."""
    return "rev-list", "-1", f"--grep=^{ARCHIVE_TRAILER}: ", f"{base.now.commit}..{tip}", "--"


class Worktree:
    """What both kinds can do. `top` is the top of the checkout, and `root` the project in it."""

    folder: str  # Where the worktrees of its kind live, in the clone's state folder.

    def __init__(self, base: Base, name: str) -> None:
        self.base = base
        self.clone = base.clone
        self.name = name
        key = claims.ref_key(base.project, name)
        state_folder = places.clone_state_folder(base.clone)
        self.branch = f"sdd/{key}"
        self.top = state_folder / self.folder / key
        self.log = state_folder / "logs" / f"{key}.log"
        self._hidden: set[str] = set()  # The explorations, while they are off the disk.

    @property
    def root(self) -> Path:
        return self.top / self.base.project.prefix

    @property
    def checkout(self) -> Checkout:
        confined = self.clone.checkout().confined(self.top)
        return confined.with_settings(*whole_checkout.disk_settings(self.top))

    def git(self, *args: str, stdin: str = "") -> str:
        return self.checkout.git(*args, stdin=stdin)

    @property
    def head(self) -> str:
        return self.git("rev-parse", "HEAD")

    def change(self) -> Change:
        """The change as the files now have it, under the base's configuration and templates."""
        project = Project(self.root)
        project.config = self.base.now.config
        project.templates = self.base.now.templates
        return Change(project, self.name)

    def conflicts(self) -> list[str]:
        return self.checkout.conflicts()

    def submodules(self) -> list[Submodule]:
        return submodules(self.clone, self.checkout)

    def commit(self, message: str) -> str:
        """Commit all that is uncommitted, if anything is, and return the head."""
        checkout = self.checkout
        stage_everything(self.clone, checkout, hidden=self._hidden)
        if unfinished.awaits_commit(checkout) or checkout.differences("--cached"):
            checkout.git("commit", "-q", "--allow-empty", "-F", "-", stdin=message)
        return self.head

    def undo_archive(self) -> None:
        """Undo an earlier archive on the branch. It is made again, on the specs as they are now."""
        archive = self.git(*last_archive_query(self.base, "HEAD"))
        if archive and not self.change().document("proposal"):
            self.git("revert", "--no-edit", archive)

    def bring_in_base(self) -> list[str]:
        return self.bring_in(self.base.now.commit, str(self.base))

    def bring_in(self, commit: str, label: str) -> list[str]:
        """Merge a commit, and return the files that are left in conflict."""
        conflicts = []
        if not self.checkout.contains("HEAD", commit):
            checkout = self.checkout
            conflicts = merge_commit(self.clone, checkout, commit, label=label, branch=self.branch)
        if ".gitmodules" not in conflicts:
            self._place_submodules()
        return conflicts

    def _place_submodules(self) -> None:
        place_submodules(self.submodules(), sources=[self.clone.top])

    @contextmanager
    def without_explorations(self) -> Iterator[None]:
        """Take them off the disk as a sparse checkout would, so that git sees no deletion."""
        tracked = self.checkout.index_entries("--", self.base.project.prefix + CHANGES)
        self._hidden = {path for path in tracked if is_exploration(path)}
        self.checkout.apply_to(self._hidden, "update-index", "--skip-worktree")
        try:
            for path in self._hidden:
                (self.top / path).unlink(missing_ok=True)
            yield
        finally:
            hidden, self._hidden = self._hidden, set()
            if hidden:
                with suppress(SddError):  # The next commit tries again.
                    whole_checkout.make_whole(self.checkout, overwriting=hidden)


class AgentWorktree(Worktree):
    """Where the agent works, on the delivery's branch. It lasts until the change is done."""

    folder = "worktrees"

    def open(self) -> None:
        """Check the branch out, making it if need be. What a kill left there is put in order."""
        half_made = Path(f"{self.top}.unfinished")  # Half a checkout would pass for deleted files.
        with self.clone.lock:
            if self.top.exists() and not half_made.exists():
                if self.checkout.succeeds("rev-parse", "HEAD"):
                    undo_half_update(self.checkout)
                    self._settle_run()
                    return
                # Left by a clone that has been deleted, and perhaps the only copy of its work.
                self.top.rename(f"{self.top}.{os.urandom(4).hex()}")
            disk.write_text(half_made, "")
            self._create()
            half_made.unlink()
        self._place_submodules()

    def _create(self) -> None:
        clone = self.clone
        if not clone.tip(self.branch):
            pushed = clone.tip(self.branch, clone.remote)
            clone.git("branch", "--no-track", self.branch, pushed or self.base.now.commit)
        whole_checkout.discard_worktree(clone, self.top)
        whole_checkout.add_empty_worktree(clone, self.top, self.branch)
        self.git("read-tree", "--reset", "-u", "HEAD")
        whole_checkout.calm_false_edits(self.checkout)

    def save(self, message: str) -> None:
        """Commit the work on the delivery's branch, then refuse if some can't be committed."""
        self._settle_run()
        if obstacle := self._obstacle():
            raise obstacle
        self.commit(message)
        agent_history.require_no_stash(self.checkout)
        submodule_work.require_no_stray_repository(self.checkout)
        self._place_submodules()
        modules = self.submodules()
        submodule_work.require_committed(modules, self.branch)
        submodule_work.require_published(modules, self.base.now.commit, self.branch)

    def _obstacle(self) -> SddError | None:
        """Why what the worktree holds must not be committed."""
        checkout = self.checkout
        if half_done := unfinished.unfinished_operation(checkout):
            return half_done
        current = self.checkout.current_branch() or "no branch"
        if current != self.branch:
            switch = checkout.command("switch", self.branch)
            fix = f"See what was committed there, which nothing has checked. Then run `{switch}`."
            return SddError("off-branch", f"The worktree has strayed to {current}.", fix)
        return unfinished.unresolved_conflicts(checkout)

    @contextmanager
    def following_head(self) -> Iterator[None]:
        """Whatever the agent does with git, the branch moves only forward from where it is now."""
        checkout = self.checkout
        start = agent_history.stored_start(checkout)
        if not start:
            tip = self.clone.tip(self.branch)
            fork = self.clone.fork_point(tip, self.base.now.commit)
            start = RunStart(tip, fork, self.clone.branches(), [*agent_history.stashes(checkout)])
            start.store(checkout)
        try:
            yield
        finally:
            # Its processes have ended, so this is from a git command that was cut off.
            (checkout.git_folder / "index.lock").unlink(missing_ok=True)
            with suppress(SddError):  # `save` tries again, and says what is wrong.
                self._settle_run()

    def _settle_run(self) -> None:
        """Put the branch in order after a run of the agent's. It waits for any obstacle to go."""
        checkout = self.checkout
        start = agent_history.stored_start(checkout)
        if not start:
            return
        agent_history.note_stashes(checkout, start, self.branch)
        if not unfinished.unfinished_operation(checkout):
            agent_history.take_over_branch(checkout, start, self.branch)
        if self._obstacle():
            return
        others = [f"refs/heads/{name}" for name in start.branches if name != self.branch]
        reword_closing_commits(checkout, older=[start.tip, self.base.now.commit, *others])
        if not checkout.contains("HEAD", start.tip):
            self._graft(start)
        agent_history.forget_start(checkout)

    def _graft(self, start: RunStart) -> None:
        """Put the agent's final files on top of the history that it rewrote."""
        self.commit(f"Work on {self.name}")
        conflicts = []
        if agent_history.has_dropped_base(self.checkout, start.fork):
            # Otherwise the work would undo other people's commits.
            conflicts = self.bring_in(start.fork, str(self.base))
        agent_history.reopen_on(self.checkout, start.tip)
        if not conflicts:
            self.commit(f"Take in the agent's rewritten history of {self.name}")

    def remove_if_spent(self) -> None:
        """It stays if it holds anything that isn't committed on a branch, or pushed."""
        if self.top.exists():
            try:
                if unfinished.holds_loose_work(self.checkout, self.base.now.commit):
                    return
                if any(map(submodule_work.holds_own_work, self.submodules())):
                    return
            except SddError:
                return
        # Without --force, git keeps any worktree that has a submodule.
        self.clone.attempt("worktree", "remove", "--force", str(self.top))


class ScratchWorktree(Worktree):
    """Where work is checked and archived, on no branch. Get one from `scratch_worktree`."""

    folder = "scratch"

    def create(self) -> None:
        """Empty, in place of whatever was there."""
        with self.clone.lock:
            whole_checkout.discard_worktree(self.clone, self.top)
            target = ("--detach", self.base.now.commit)
            whole_checkout.add_empty_worktree(self.clone, self.top, *target)

    def reset(self, commit: str) -> None:
        """Hold just this commit. Ignored files stay, as caches."""
        self._hold(commit)
        self._place_submodules()

    def integrate(self, commit: str) -> list[str]:
        """Hold a commit's work on today's base, as a fresh checkout. Returns the conflicts."""
        self._hold(commit, "-x")
        self.undo_archive()
        conflicts = self.bring_in_base()
        if not conflicts and whole_checkout.attributes_differ(self.checkout, commit, "HEAD"):
            integrated = self.head
            self.create()
            self.reset(integrated)
        return conflicts

    def _hold(self, commit: str, *clean_options: str) -> None:
        try:
            whole_checkout.force_checkout(self.checkout, commit, *clean_options)
        except SddError:  # A check has left a lock, say, or files that git can't remove.
            self.create()
            whole_checkout.force_checkout(self.checkout, commit)
        empty_used_submodules(self.submodules())

    def _place_submodules(self) -> None:
        """The agent's copies have the commits and the submodules that the work adds."""
        sources = [self.clone.top, AgentWorktree(self.base, self.name).top]
        place_submodules(self.submodules(), sources)

    def add_even_if_ignored(self, path: str) -> None:
        self.git("add", "-f", "--", str(self.root / path))


@contextmanager
def scratch_worktree(base: Base, name: str) -> Iterator[ScratchWorktree]:
    """An empty scratch worktree, which is removed afterwards."""
    scratch = ScratchWorktree(base, name)
    usual_top = scratch.top
    try:
        places.discard_scratch(base.clone, usual_top)
        scratch.top = places.choose_scratch_folder(base.clone, usual_top)
        scratch.create()
        yield scratch
    finally:
        places.discard_scratch(base.clone, usual_top)


def tidy(base: Base) -> None:
    """Remove the worktrees and branches of finished changes, unless they hold anything unmerged."""
    clone = base.clone
    with clone.lock:
        with suppress(SddError):  # `advance` says what is wrong, if it comes to that.
            undo_half_update(clone.checkout())
        for branch in clone.branches("sdd/"):
            name = claims.name_of(base.project, branch.removeprefix("sdd/"))
            if not base.now.is_done(name):
                continue
            places.discard_scratch(clone, ScratchWorktree(base, name).top)
            worktree = AgentWorktree(base, name)
            if worktree.top != clone.top:  # The command may be running in it.
                worktree.remove_if_spent()
            if clone.contains(base.now.commit, clone.tip(branch)):
                clone.attempt("branch", "-D", branch)
