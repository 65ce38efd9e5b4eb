"""The two worktrees of a delivery, both outside the user's checkout.

The agent's holds work, so nothing in it is ever reset. Checks and the archive run in a scratch
one, so that they see exactly what is committed and leave nothing in the work.
"""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sdd import disk, git
from sdd.backlog import claims
from sdd.delivery.base import Base
from sdd.delivery.clone import Clone, complaint
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change, is_exploration
from sdd.project.project import CHANGES, Project

# Marks the commit that archives a change, so that it can be found and undone.
ARCHIVE_TRAILER = "Sdd-Archive"
_PATHS_ON_STDIN = ("--pathspec-file-nul", "--pathspec-from-file=-")


class Worktree:
    """What both kinds can do. `top` is the top of the checkout, and `root` the project in it."""

    folder: str  # Where the worktrees of its kind live, in the clone's state folder.

    def __init__(self, base: Base, name: str) -> None:
        self.base = base
        self.clone = base.clone
        self.name = name
        key = claims.ref_key(base.project, name)
        state_folder = _state_folder(base.clone)
        self.branch = f"sdd/{key}"
        self.top = state_folder / self.folder / key
        self.root = self.top / base.project.prefix
        self.log = state_folder / "logs" / f"{key}.log"

    def git(self, *args: str, stdin: str = "") -> str:
        return self.clone.git(*args, cwd=self.top, stdin=stdin)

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
        return self.clone.paths("diff", "--name-only", "--diff-filter=U", cwd=self.top)

    def commit(self, message: str) -> str:
        """Commit all that is uncommitted, if anything is, and return the head."""
        self.git("add", "-A")
        merging = git.commit_id(self.top, "MERGE_HEAD")
        if merging or self.git("diff", "--cached", "--name-only", "--ignore-submodules=dirty"):
            self.git("commit", "-q", "--cleanup=whitespace", "-F", "-", stdin=message)
        return self.head

    def undo_archive(self) -> None:
        """Undo an earlier archive on the branch. It is made again, on the specs as they are now."""
        since_base = f"{self.base.now.commit}..HEAD"
        archive = self.git("rev-list", "-1", f"--grep=^{ARCHIVE_TRAILER}: ", since_base, "--")
        if archive and not self.change().document("proposal"):
            self.git("revert", "--no-edit", archive)

    def bring_in_base(self) -> list[str]:
        return self.bring_in(self.base.now.commit, str(self.base))

    def bring_in(self, commit: str, label: str) -> list[str]:
        """Merge a commit, and return the files that are left in conflict."""
        head = self.head
        if self.clone.contains(head, commit):
            return []
        self.clone.fork_point(head, commit)  # Deepens a shallow clone, or refuses unrelated work.
        subject = f"Merge {label} into {self.branch}"
        merge = ("merge", "-q", "--ff", "--no-verify-signatures", "-m", subject, commit)
        result = self.clone.attempt(*merge, cwd=self.top)
        conflicts = self.conflicts()
        if result.returncode and not conflicts:
            message = f"{label} can't be merged into {self.branch}: {complaint(result)}"
            raise SddError("git-failed", message, f"Mend it in {self.top}.")
        return conflicts

    @contextmanager
    def without_explorations(self) -> Iterator[None]:
        """Take them off the disk as a sparse checkout would, so that git sees no deletion."""
        tracked = self.clone.paths("ls-files", "--full-name", "--", CHANGES, cwd=self.root)
        explorations = {path for path in tracked if is_exploration(path)}
        paths = sorted(explorations - set(self.conflicts()))
        listing = "".join(f"{path}\0" for path in paths)
        self.git("update-index", "--skip-worktree", "-z", "--stdin", stdin=listing)
        try:
            for path in paths:
                (self.top / path).unlink(missing_ok=True)
            yield
        finally:
            if paths:
                self._restore_skipped(listing)

    def _restore_skipped(self, listing: str) -> None:
        # The files first, or a kill between the two would leave them looking deleted.
        restore = ("checkout", "--ignore-skip-worktree-bits", *_PATHS_ON_STDIN)
        result = self.clone.attempt(*restore, cwd=self.top, stdin=listing)
        if result.returncode == 0:
            self.git("update-index", "--no-skip-worktree", "-z", "--stdin", stdin=listing)


class AgentWorktree(Worktree):
    """Where the agent works, on the delivery's branch. It lasts until the change is done."""

    folder = "worktrees"

    def open(self) -> None:
        """Check the branch out, making it if need be. A worktree that is there stays as it is."""
        with self.clone.lock:
            if self.top.exists() and self.clone.attempt("status", cwd=self.top).returncode:
                # Left by a clone that has been deleted, and perhaps the only copy of its work.
                self.top.rename(f"{self.top}.{os.urandom(4).hex()}")
            if not self.top.exists():
                self._create()

    def _create(self) -> None:
        clone = self.clone
        if not clone.tip(self.branch):
            pushed = clone.tip(self.branch, clone.remote)
            clone.git("branch", "--no-track", self.branch, pushed or self.base.now.commit)
        # Moved into place when whole: half a checkout would pass for deleted files.
        draft = Path(f"{self.top}.new")
        _discard(clone, self.top)
        _discard(clone, draft)
        clone.git("worktree", "add", "-q", str(draft), self.branch)
        clone.git("worktree", "move", str(draft), str(self.top))

    def save(self, message: str) -> None:
        """Commit the work on the delivery's branch."""
        current = self.git("branch", "--show-current") or "no branch"
        if current != self.branch:
            switch = shlex.join(["git", "-C", str(self.top), "switch", self.branch])
            fix = f"See what was committed there, which nothing has checked. Then run `{switch}`."
            raise SddError("off-branch", f"The worktree has strayed to {current}.", fix)
        unresolved = [path for path in self.conflicts() if _has_markers(self.top / path)]
        if unresolved:
            fix = f"Resolve them in {self.top}, or let the agent try again."
            raise SddError("conflict", f"Conflicts remain in {', '.join(unresolved)}.", fix)
        self.commit(message)

    @contextmanager
    def following_head(self) -> Iterator[None]:
        """Take over a branch that the agent makes. An older one has other people's commits."""
        older_branches = self.clone.branches()
        try:
            yield
        finally:
            strayed = self.git("branch", "--show-current") not in older_branches
            if strayed and self.clone.contains(self.head, self.clone.tip(self.branch)):
                self.git("checkout", "-q", "-B", self.branch)


class ScratchWorktree(Worktree):
    """Where work is checked and archived, on no branch. Get one from `scratch_worktree`."""

    folder = "scratch"

    def reset(self, commit: str) -> None:
        """Hold just this commit. Ignored files stay, as caches."""
        # Not `git reset`, which would move any branch that a check had switched to.
        self.git("checkout", "-q", "--force", "--detach", commit)
        self.git("clean", "-qffd")

    def integrate(self, commit: str) -> list[str]:
        """Hold a commit's work on today's base. Returns the files that are in conflict."""
        self.reset(commit)
        self.undo_archive()
        return self.bring_in_base()

    def add_even_if_ignored(self, path: str) -> None:
        self.git("add", "-f", "--", str(self.root / path))


@contextmanager
def scratch_worktree(base: Base, name: str) -> Iterator[ScratchWorktree]:
    """An empty scratch worktree, which is removed afterwards."""
    clone = base.clone
    scratch = ScratchWorktree(base, name)
    try:
        with clone.lock:
            _discard(clone, scratch.top)
            add_empty = ("worktree", "add", "-q", "--detach", "--no-checkout")
            clone.git(*add_empty, str(scratch.top), base.now.commit)
        yield scratch
    finally:
        _discard(clone, scratch.top)


def tidy(base: Base) -> None:
    """Remove the worktrees and branches of finished changes, unless they hold anything unmerged."""
    clone = base.clone
    with clone.lock:
        for branch in clone.branches("sdd/"):
            name = claims.name_of(base.project, branch.removeprefix("sdd/"))
            if not base.now.is_done(name):
                continue
            _discard(clone, ScratchWorktree(base, name).top)
            worktree = AgentWorktree(base, name)
            if worktree.top != clone.top:  # The command may be running in it.
                # Git keeps a worktree with untracked files, unless a setting hides them.
                remove = ("worktree", "remove", str(worktree.top))
                clone.attempt("-c", "status.showUntrackedFiles=all", *remove)
            if clone.contains(base.now.commit, clone.tip(branch)):
                clone.attempt("branch", "-D", branch)


def _state_folder(clone: Clone) -> Path:
    """The same folder, whichever of the clone's worktrees the command runs in."""
    repository = clone.shared
    if repository.name == ".git":
        repository = repository.parent
    return disk.state_folder(repository).resolve()


def _discard(clone: Clone, top: Path) -> None:
    with clone.lock:
        clone.attempt("worktree", "remove", "--force", "--force", str(top))
        shutil.rmtree(top, ignore_errors=True)


def _has_markers(file: Path) -> bool:
    if not file.is_file():
        return False
    return bool(Document(file.read_text("utf-8", "replace")).conflict_line)
