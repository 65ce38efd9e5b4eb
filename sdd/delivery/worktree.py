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
from sdd.delivery.clone import said
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change, is_exploration
from sdd.project.project import CHANGES, Project

ARCHIVED = "Sdd-Archive"
_NAMES_ON_STDIN = ("--pathspec-file-nul", "--pathspec-from-file=-")


class Worktree:
    def __init__(self, base: Base, name: str, kind: str = "worktrees") -> None:
        self.base, self.clone, self.name = base, base.clone, name
        key = claims.key(base.project, name)
        self.branch = f"sdd/{key}"
        shared = self.clone.shared
        home = disk.state_folder(shared.parent if shared.name == ".git" else shared).resolve()
        self.top, self.log = home / kind / key, home / "logs" / f"{key}.log"
        self.root = self.top / base.project.prefix

    def git(self, *args: str, stdin: str = "") -> str:
        return self.clone.git(*args, cwd=self.top, stdin=stdin)

    @property
    def head(self) -> str:
        return self.git("rev-parse", "HEAD")

    def change(self) -> Change:
        """The change as the files now have it, under the base's configuration and templates."""
        project = Project(self.root)
        project.config, project.templates = self.base.now.config, self.base.now.templates
        return Change(project, self.name)

    def open(self) -> None:
        """Check the branch out, making it if need be. A worktree that is there stays as it is."""
        clone, draft = self.clone, Path(f"{self.top}.new")
        with clone.lock:
            if self.top.exists() and clone.attempt("status", cwd=self.top).returncode:
                # Left by a clone that has been deleted, and perhaps the only copy of its work.
                self.top.rename(f"{self.top}.{os.urandom(4).hex()}")
            if not self.top.exists():
                if not clone.tip(self.branch):
                    pushed = clone.tip(self.branch, clone.remote)
                    clone.git("branch", "--no-track", self.branch, pushed or self.base.now.commit)
                # Moved into place when whole: half a checkout would pass for deleted files.
                self.discard(self.top, draft)
                clone.git("worktree", "add", "-q", str(draft), self.branch)
                clone.git("worktree", "move", str(draft), str(self.top))

    @contextmanager
    def scratch(self) -> Iterator["Worktree"]:
        scratch = Worktree(self.base, self.name, "scratch")
        try:
            with self.clone.lock:
                self.discard(scratch.top)
                empty = ("--detach", "--no-checkout", str(scratch.top), self.base.now.commit)
                self.clone.git("worktree", "add", "-q", *empty)
            yield scratch
        finally:
            self.discard(scratch.top)

    def reset(self, commit: str) -> None:
        """Make a scratch worktree hold just this commit. Ignored files stay, as caches."""
        # Not `reset`, which would move any branch that a check had switched to.
        self.git("checkout", "-q", "--force", "--detach", commit)
        self.git("clean", "-qffd")

    def commit(self, message: str) -> str:
        """Commit all that is uncommitted, if anything is."""
        self.git("add", "-A")
        merging = git.commit_id(self.top, "MERGE_HEAD")
        if merging or self.git("diff", "--cached", "--name-only", "--ignore-submodules=dirty"):
            self.git("commit", "-q", "--cleanup=whitespace", "-F", "-", stdin=message)
        return self.head

    def save(self, message: str) -> None:
        """Commit the work on the delivery's branch."""
        if (now := self.git("branch", "--show-current")) != self.branch:
            back = shlex.join(["git", "-C", str(self.top), "switch", self.branch])
            fix = f"See what was committed there, which nothing has checked. Then run `{back}`."
            raise SddError("off-branch", f"The worktree has strayed to {now or 'no branch'}.", fix)
        if marked := [path for path in self.conflicts() if _has_markers(self.top / path)]:
            fix = f"Resolve them in {self.top}, or let the agent try again."
            raise SddError("conflict", f"Conflicts remain in {', '.join(marked)}.", fix)
        self.commit(message)

    @contextmanager
    def following_head(self) -> Iterator[None]:
        """Take over a branch that the agent makes. An older one has other people's commits."""
        older = self.clone.branches()
        try:
            yield
        finally:
            strayed = self.git("branch", "--show-current") not in older
            if strayed and self.clone.contains(self.head, self.clone.tip(self.branch)):
                self.git("checkout", "-q", "-B", self.branch)

    def conflicts(self) -> list[str]:
        return self.clone.paths("diff", "--name-only", "--diff-filter=U", cwd=self.top)

    def reopen(self) -> None:
        """Undo an earlier archive on the branch. It is made again, on the specs as they are now."""
        since = f"{self.base.now.commit}..HEAD"
        archive = self.git("rev-list", "-1", f"--grep=^{ARCHIVED}: ", since, "--")
        if archive and not self.change().document("proposal"):
            self.git("revert", "--no-edit", archive)

    def bring_in(self, commit: str, what: str) -> list[str]:
        """Merge a commit, and return the files that are left in conflict."""
        if self.clone.contains(head := self.head, commit):
            return []
        self.clone.fork_point(head, commit)
        how = ("-q", "--ff", "--no-verify-signatures", "-m", f"Merge {what} into {self.branch}")
        done = self.clone.attempt("merge", *how, commit, cwd=self.top)
        if not (conflicts := self.conflicts()) and done.returncode:
            message = f"{what} can't be merged into {self.branch}: {said(done)}"
            raise SddError("git-failed", message, f"Mend it in {self.top}.")
        return conflicts

    def integrate(self, commit: str) -> list[str]:
        """Make a scratch worktree hold a commit's work on today's base. Returns the conflicts."""
        self.reset(commit)
        self.reopen()
        return self.bring_in(self.base.now.commit, str(self.base))

    @contextmanager
    def without_explorations(self) -> Iterator[None]:
        """Take them off the disk as a sparse checkout would, so that git sees no deletion."""
        listed = self.clone.paths("ls-files", "--full-name", "--", CHANGES, cwd=self.root)
        paths = sorted(set(filter(is_exploration, listed)) - set(self.conflicts()))
        names = "".join(f"{path}\0" for path in paths)
        self.git("update-index", "--skip-worktree", "-z", "--stdin", stdin=names)
        try:
            for path in paths:
                (self.top / path).unlink(missing_ok=True)
            yield
        finally:
            # The files first, or a kill between the two would leave them looking deleted.
            restore = ("checkout", "--ignore-skip-worktree-bits", *_NAMES_ON_STDIN)
            if paths and not self.clone.attempt(*restore, cwd=self.top, stdin=names).returncode:
                self.git("update-index", "--no-skip-worktree", "-z", "--stdin", stdin=names)

    def discard(self, *places: Path) -> None:
        with self.clone.lock:
            for place in places:
                self.clone.attempt("worktree", "remove", "--force", "--force", str(place))
                shutil.rmtree(place, ignore_errors=True)


def tidy(base: Base) -> None:
    """Remove the worktrees and branches of finished changes, unless they hold anything unmerged."""
    clone = base.clone
    with clone.lock:
        for branch in clone.branches("sdd/"):
            name = claims.name_of(base.project, branch.removeprefix("sdd/"))
            if not base.now.is_done(name):
                continue
            ours = Worktree(base, name)
            ours.discard(Worktree(base, name, "scratch").top)
            if ours.top != clone.top:
                remove = ("worktree", "remove", str(ours.top))
                clone.attempt("-c", "status.showUntrackedFiles=all", *remove)
            if clone.contains(base.now.commit, clone.tip(branch)):
                clone.attempt("branch", "-D", branch)


def _has_markers(file: Path) -> bool:
    return file.is_file() and bool(Document(file.read_text("utf-8", "replace")).conflict)
