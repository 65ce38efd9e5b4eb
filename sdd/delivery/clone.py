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
DOCKETS = "refs/sdd/dockets/"
FETCHED_DOCKETS = "refs/sdd/fetched-dockets/"
# Each of these would outlive the command, or do more than it was asked.
_NO_EXTRAS = (
    *("-c", "gc.auto=0"),
    *("-c", "maintenance.auto=false"),
    *("-c", "submodule.recurse=false"),
    *("-c", "rerere.enabled=false"),
)
_FETCH_ONLY_REFS = ("--no-write-fetch-head", "--no-recurse-submodules", "--no-tags")


class Clone:
    """The repository around a project. `remote` is "" when this clone is the only one.

    `git` raises if a command fails, `ask` gives "" instead, and `attempt` gives the whole result.
    """

    def __init__(self, project: Project) -> None:
        if not project.top:
            message = f"{project.root} is not in a git repository, and delivery needs one."
            raise SddError("no-repository", message, "Run `git init`, and commit the project.")
        self.top = project.top
        self.remote = ""
        _, self.shared = claims.git_folders(project)  # The git folder that all worktrees share.
        # Git's lists of worktrees and fetched refs aren't safe to change from two processes.
        self.lock = FileLock(self.shared / "sdd" / "clone")

    # Running git here

    def attempt(
        self, *args: str, cwd: Path | None = None, stdin: str = "", hooks: bool = False
    ) -> subprocess.CompletedProcess[str]:
        """A local command. Hooks are off, since one that fails would strand the agent's work."""
        settings = list(_NO_EXTRAS)
        if not hooks:
            settings += ["-c", f"core.hooksPath={self.shared / 'sdd' / 'no-hooks'}"]
        with _uninterrupted():
            return git.attempt(cwd or self.top, *settings, *args, stdin=stdin, env=self.identity)

    def git(self, *args: str, cwd: Path | None = None, stdin: str = "") -> str:
        result = self.attempt(*args, cwd=cwd, stdin=stdin)
        if result.returncode:
            message = f"git {args[0]} failed in {cwd or self.top}: {complaint(result)}"
            raise OutsideError("git-failed", message, "Mend what git reports, then try again.")
        return result.stdout.removesuffix("\n")

    def ask(self, *args: str, cwd: Path | None = None) -> str:
        """The answer to a question, or "" if git has none."""
        return self.attempt(*args, cwd=cwd).stdout.strip()

    def paths(self, command: str, *args: str, cwd: Path | None = None) -> list[str]:
        """What a command lists when it is given `-z`."""
        return self.git(command, "-z", *args, cwd=cwd).split("\0")[:-1]

    @cached_property
    def identity(self) -> dict[str, str]:
        """Someone to commit as, where git knows of nobody, as in a fresh CI job."""
        env = {}
        for role in ("AUTHOR", "COMMITTER"):
            if git.attempt(self.top, "var", f"GIT_{role}_IDENT").returncode:
                env[f"GIT_{role}_NAME"] = "sdd"
                env[f"GIT_{role}_EMAIL"] = "sdd@localhost"
        return env

    # Files, commits and branches

    def changed(self, project: Project, start: str, *under: str) -> list[str]:
        """The files of a checkout that differ from a commit, be they committed, edited or new.

        They are named from the project's root, or with a leading slash if they lie outside it.
        """
        diff = ("diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", start)
        edited = self.paths(*diff, "--", *under, cwd=project.top)
        new = self.paths("ls-files", "-o", "--exclude-standard", "--", *under, cwd=project.top)
        paths = set()
        for path in edited + new:
            if path.startswith(project.prefix):
                paths.add(path.removeprefix(project.prefix))
            else:
                paths.add(f"/{path}")
        return sorted(paths)

    def branches(self, under: str = "") -> list[str]:
        listing = self.git("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{under}")
        return listing.splitlines()

    def label(self, branch: str) -> str:
        """`origin/main`, or `main` if there is no remote."""
        if self.remote:
            return f"{self.remote}/{branch}"
        return branch

    def tip(self, branch: str, remote: str = "") -> str:
        """Where a branch is here, or was on the remote when last fetched; "" if it is absent."""
        if remote:
            return git.commit_id(self.top, f"refs/remotes/{remote}/{branch}")
        return git.commit_id(self.top, f"refs/heads/{branch}")

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", ancestor, commit).returncode == 0

    def fork_point(self, one: str, other: str) -> str:
        """The last commit that two have in common. A shallow clone is deepened to find it."""
        is_shallow = (self.shared / "shallow").exists()
        if is_shallow and self.remote and not self.ask("merge-base", one, other):
            self.fetch("--unshallow")
        fork = self.ask("merge-base", one, other)
        if not fork:
            fix = "Run `git fetch --unshallow`." if is_shallow else "Check `sdd.delivery.base`."
            raise SddError("unrelated", "The work and the base have no commit in common.", fix)
        return fork

    def advance(self, branch: str, commit: str, expected: str = "") -> str:
        """Fast-forward a local branch, with its files if it is checked out. Returns why not."""
        ref = f"refs/heads/{branch}"
        with self.lock:
            checkout = self._checkout_of(ref)
            if checkout:
                careful = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash")
                result = self.attempt("merge", "-q", *careful, commit, cwd=checkout, hooks=True)
            else:
                # Unlike update-ref, this refuses a branch in the middle of a rebase or a bisect.
                result = self.attempt("fetch", *_FETCH_ONLY_REFS, ".", f"{commit}:{ref}")
        if self.contains(ref, commit):
            return ""
        return complaint(result)

    def _checkout_of(self, ref: str) -> Path | None:
        checkout = Path(self.git("for-each-ref", "--format=%(worktreepath)", ref))
        if self.ask("symbolic-ref", "HEAD") == ref:
            checkout = self.top  # Git misplaces a checkout whose git folder is elsewhere.
        if checkout.is_absolute() and checkout.is_dir():
            return checkout
        return None

    # The remote

    def use_remote(self, remote: str) -> None:
        if remote and remote not in self.git("remote").split("\n"):
            message = f"`sdd.delivery.remote` is {remote}, and this clone has no such remote."
            raise SddError("no-such-remote", message, "Add it with `git remote add`.")
        self.remote = remote

    def fetch(self, *args: str) -> None:
        """Fetch the claims, the dockets, the deliveries' branches, and what `args` ask for."""
        refspecs = (
            f"+{claims.REFS}*:{claims.REFS}*",
            f"+{DOCKETS}*:{FETCHED_DOCKETS}*",
            self.tracking_refspec("sdd/*"),
        )
        options = (*_FETCH_ONLY_REFS, "--prune", "--refmap=")
        failure = self._over_network("fetch", *options, self.remote, *refspecs, *args)
        if failure:
            message = f"Fetching from {self.remote} failed: {failure}"
            fix = f"Check that `git fetch {self.remote}` works, and that the base is pushed there."
            raise OutsideError("remote-failed", message, fix)

    def tracking_refspec(self, branch: str) -> str:
        return f"+refs/heads/{branch}:refs/remotes/{self.remote}/{branch}"

    def push(self, refspec: str, *options: str) -> str:
        """Returns git's complaint if the push failed, or seemed to."""
        nothing_else = ("--no-follow-tags", "--recurse-submodules=no")
        return self._over_network("push", *nothing_else, *options, self.remote, refspec)

    def swap(self, ref: str, *, old: str, new: str) -> str:
        """Replace a ref on the remote only if it has the value `old`. "" stands for absent."""
        return self.push(f"{new}:{ref}", "--no-verify", f"--force-with-lease={ref}:{old}")

    def _over_network(self, command: str, *args: str) -> str:
        words = (*_NO_EXTRAS, command, "-q", *args)
        # From the user's checkout, since the remote's address may be a relative path.
        with self.lock:
            result = git.attempt(self.top, *words, timeout=NETWORK_SECONDS)
        if result.returncode:
            return complaint(result)
        return ""


def complaint(result: subprocess.CompletedProcess[str]) -> str:
    """What a failed git command said, on one line and without its hints. It is never empty."""
    output = result.stderr.strip() or result.stdout
    words = []
    for line in output.splitlines():
        if not line.startswith("hint:"):
            words += line.split()
    return " ".join(words) or "git refused"


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back, from git too: stopped halfway, it leaves half a checkout and a lock."""
    if sys.platform == "win32":
        yield
    else:
        old_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, old_mask)
