"""The git that delivery needs: commits of its own, moving branches safely, and the remote."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from sdd import git
from sdd.backlog import claims
from sdd.errors import OutsideError, SddError
from sdd.project.project import Project

NETWORK_SECONDS = 600
# Each would outlive the command, or do more than it was asked.
_OFF = ("gc.auto=0", "maintenance.auto=false", "submodule.recurse=false", "rerere.enabled=false")
_PLAIN = tuple(word for setting in _OFF for word in ("-c", setting))
_FETCH = ("--no-write-fetch-head", "--no-recurse-submodules", "--no-tags")


class Clone:
    """The repository around a project. `remote` is "" when this clone is the only one."""

    def __init__(self, project: Project) -> None:
        if not project.top:
            message = f"{project.root} is not in a git repository, and delivery needs one."
            raise SddError("no-repository", message, "Run `git init`, and commit the project.")
        self.top, self.remote = project.top, ""
        self.shared = claims.git_folders(project)[1]
        # Git's lists of worktrees and fetched refs aren't safe to change from two processes.
        self.lock = FileLock(self.shared / "sdd" / "clone")

    def attempt(
        self, *args: str, cwd: Path | None = None, stdin: str = "", hooks: bool = False
    ) -> subprocess.CompletedProcess[str]:
        """A local command. Hooks are off, since one that fails would strand the agent's work."""
        settings = () if hooks else ("-c", f"core.hooksPath={self.shared / 'sdd' / 'no-hooks'}")
        with _uninterrupted():
            words = (*_PLAIN, *settings, *args)
            return git.attempt(cwd or self.top, *words, stdin=stdin, env=self.identity)

    def git(self, *args: str, cwd: Path | None = None, stdin: str = "") -> str:
        if (done := self.attempt(*args, cwd=cwd, stdin=stdin)).returncode:
            message = f"git {args[0]} failed in {cwd or self.top}: {complaint(done)}"
            raise OutsideError("git-failed", message, "Mend what git reports, then try again.")
        return done.stdout.removesuffix("\n")

    def ask(self, *args: str, cwd: Path | None = None) -> str:
        """The answer to a question, or "" if git has none."""
        return self.attempt(*args, cwd=cwd).stdout.strip()

    def paths(self, command: str, *args: str, cwd: Path | None = None) -> list[str]:
        return self.git(command, "-z", *args, cwd=cwd).split("\0")[:-1]

    def changed(self, project: Project, start: str, *under: str) -> list[str]:
        """The files of a checkout that differ from a commit, be they committed, edited or new.

        They are named from the project's root, or with a leading slash if they lie outside it.
        """
        diff = ("diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", start)
        found = self.paths(*diff, "--", *under, cwd=project.top)
        found += self.paths("ls-files", "-o", "--exclude-standard", "--", *under, cwd=project.top)
        prefix = project.prefix
        return sorted({p.removeprefix(prefix) if p.startswith(prefix) else f"/{p}" for p in found})

    @cached_property
    def identity(self) -> dict[str, str]:
        """Someone to commit as, where git knows of nobody, as in a fresh CI job."""
        return {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            if git.attempt(self.top, "var", f"GIT_{role}_IDENT").returncode
            for part, value in (("NAME", "sdd"), ("EMAIL", "sdd@localhost"))
        }

    def branches(self, under: str = "") -> list[str]:
        found = self.git("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{under}")
        return found.splitlines()

    def label(self, branch: str) -> str:
        return f"{self.remote}/{branch}" if self.remote else branch

    def tip(self, branch: str, remote: str = "") -> str:
        """Where a branch is here, or was on the remote when last fetched; "" if it is absent."""
        ref = f"refs/remotes/{remote}/{branch}" if remote else f"refs/heads/{branch}"
        return git.commit_id(self.top, ref)

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.attempt("merge-base", "--is-ancestor", ancestor, commit).returncode

    def fork_point(self, one: str, other: str) -> str:
        shallow = (self.shared / "shallow").exists()
        if shallow and self.remote and not self.ask("merge-base", one, other):
            self.fetch("--unshallow")
        if found := self.ask("merge-base", one, other):
            return found
        fix = "Run `git fetch --unshallow`." if shallow else "Check `sdd.delivery.base`."
        raise SddError("unrelated", "The work and the base have no commit in common.", fix)

    def advance(self, branch: str, commit: str) -> str:
        """Fast-forward a local branch, with its files if it is checked out. Returns why not."""
        ref = f"refs/heads/{branch}"
        with self.lock:
            place = Path(self.git("for-each-ref", "--format=%(worktreepath)", ref))
            if self.ask("symbolic-ref", "HEAD") == ref:
                place = self.top  # Git misplaces a checkout whose git folder is elsewhere.
            if place.is_absolute() and place.is_dir():
                careful = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash")
                done = self.attempt("merge", "-q", *careful, commit, cwd=place, hooks=True)
            else:
                # Unlike update-ref, this refuses a branch in the middle of a rebase or a bisect.
                done = self.attempt("fetch", *_FETCH, ".", f"{commit}:{ref}")
        return "" if self.contains(ref, commit) else complaint(done)

    def fetch(self, *args: str) -> None:
        specs = (f"+{claims.REFS}*:{claims.REFS}*", self.tracking("sdd/*"), *args)
        if failure := self._network("fetch", *_FETCH, "--prune", "--refmap=", self.remote, *specs):
            message = f"Fetching from {self.remote} failed: {failure}"
            fix = f"Check that `git fetch {self.remote}` works, and that the base is pushed there."
            raise OutsideError("remote-failed", message, fix)

    def tracking(self, branch: str) -> str:
        return f"+refs/heads/{branch}:refs/remotes/{self.remote}/{branch}"

    def push(self, spec: str, *options: str) -> str:
        """Returns git's words if the push failed, or seemed to."""
        alone = ("--no-follow-tags", "--recurse-submodules=no")
        return self._network("push", *alone, *options, self.remote, spec)

    def swap(self, ref: str, old: str, new: str) -> str:
        """Replace a ref on the remote only if it has the value `old`. "" stands for absent."""
        return self.push(f"{new}:{ref}", "--no-verify", f"--force-with-lease={ref}:{old}")

    def _network(self, command: str, *args: str) -> str:
        # From the user's checkout, since the remote's address may be a relative path.
        with self.lock:
            done = git.attempt(self.top, *_PLAIN, command, "-q", *args, timeout=NETWORK_SECONDS)
        return complaint(done) if done.returncode else ""


def complaint(done: subprocess.CompletedProcess[str]) -> str:
    lines = (done.stderr.strip() or done.stdout).splitlines()
    words = [word for line in lines if not line.startswith("hint:") for word in line.split()]
    return " ".join(words) or "git refused"


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back, from git too: stopped halfway, it leaves half a checkout and a lock."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
