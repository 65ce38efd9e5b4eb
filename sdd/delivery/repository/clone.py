"""The git that delivery needs: commits of its own, moving branches safely, and the remote."""

import os
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from sdd import git
from sdd.backlog import claims
from sdd.delivery.repository.checkout import (
    NETWORK_SECONDS,
    NO_EXTRAS,
    Checkout,
    as_options,
    complaint,
)
from sdd.delivery.repository.half_update import merge_with_journal, undo_half_update
from sdd.errors import OutsideError, SddError
from sdd.project.project import Project

DOCKETS = "refs/sdd/dockets/"
FETCHED_DOCKETS = "refs/sdd/fetched-dockets/"
_FETCH_ONLY_REFS = ("--no-write-fetch-head", "--no-recurse-submodules", "--no-tags")
# In a checkout's git folder, the files that name a branch which is detached only for the moment.
_BRANCH_IN_USE = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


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

    def checkout(self, top: Path | None = None, *, hooks: bool = False) -> Checkout:
        """The user's, or another. Hooks are off, since one that fails would strand the work."""
        checkout = Checkout(top or self.top, self.identity)
        if hooks:
            return checkout
        return checkout.with_settings(f"core.hooksPath={self.shared / 'sdd' / 'no-hooks'}")

    def attempt(
        self, *args: str, cwd: Path | None = None, stdin: str = "", hooks: bool = False
    ) -> subprocess.CompletedProcess[str]:
        return self.checkout(cwd, hooks=hooks).attempt(*args, stdin=stdin)

    def git(self, *args: str, cwd: Path | None = None, stdin: str = "") -> str:
        return self.checkout(cwd).git(*args, stdin=stdin)

    def ask(self, *args: str, cwd: Path | None = None) -> str:
        """The answer to a question, or "" if git has none."""
        return self.checkout(cwd).ask(*args)

    def paths(self, command: str, *args: str, cwd: Path | None = None) -> list[str]:
        """What a command lists when it is given `-z`."""
        return self.checkout(cwd).paths(command, *args)

    @cached_property
    def identity(self) -> dict[str, str]:
        """Someone to commit as, where git knows of nobody, as in a fresh CI job."""
        env = {}
        for role in ("AUTHOR", "COMMITTER"):
            if git.attempt(self.top, "var", f"GIT_{role}_IDENT").returncode:
                env[f"GIT_{role}_NAME"] = "sdd"
                env[f"GIT_{role}_EMAIL"] = "sdd@localhost"
        return env

    def require_committable(self) -> None:
        """Refuse if commits are to be signed, and signing doesn't work."""
        if self.git("config", "--bool", "--default=false", "commit.gpgSign") != "true":
            return
        git_folder = self.checkout().git_folder
        trial = ("commit-tree", "-S", "-m", "Try signing", self.git("mktree"))
        # Not from the checkout, since a key's relative path won't be found from a worktree.
        result = self.attempt(f"--git-dir={git_folder}", *trial, cwd=git_folder)
        if result.returncode:
            message = f"`commit.gpgSign` is on, and git can't sign a commit: {complaint(result)}"
            turn_off = self.checkout().command("config", "commit.gpgSign", "false")
            fix = f"Unlock the key or name it in `user.signingKey`, or else run `{turn_off}`."
            raise OutsideError("signing-failed", message, fix)

    # Files, commits and branches

    def changed(self, project: Project, start: str, *under: str) -> list[str]:
        """The files of a checkout that differ from a commit, be they committed, edited or new.

        They are named from the project's root, or with a leading slash if they lie outside it.
        """
        diff = ("diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", start)
        edited = self.paths(*diff, "--", *under, cwd=project.top)
        new = self.paths("ls-files", "-o", "--exclude-standard", "--", *under, cwd=project.top)
        return sorted({self.named_from_root(project, path) for path in edited + new})

    @staticmethod
    def named_from_root(project: Project, path_from_top: str) -> str:
        if path_from_top.startswith(project.prefix):
            return path_from_top.removeprefix(project.prefix)
        return f"/{path_from_top}"

    def commit_tree(self, tree: str, parents: list[str], message: str) -> str:
        """Make a commit, on no branch."""
        command = ["commit-tree"]
        if self.ask("config", "--bool", "commit.gpgSign") == "true":
            command.append("-S")  # Unlike `git commit`, it doesn't read that setting.
        for parent in parents:
            command += ["-p", parent]
        return self.git(*command, tree, stdin=message)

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
        return self.checkout().contains(commit, ancestor)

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
        """Fast-forward a local branch, with its files if it is checked out. Returns why not.

        With `expected` it must still be at that commit, or what was taken off it would return.
        """
        with self.lock:
            try:
                failure = self._fast_forward(branch, commit, expected)
            except SddError as error:
                failure = f"{error} {error.fix}"
        if self.contains(f"refs/heads/{branch}", commit):
            return ""
        return failure

    def _fast_forward(self, branch: str, commit: str, expected: str) -> str:
        """What to say if the branch turns out not to have moved."""
        ref = f"refs/heads/{branch}"
        undo_half_update(self.checkout())  # It may have left the branch since.
        checkout = self._checkout_of(ref)
        if checkout:
            undo_half_update(checkout)
        if expected and self.tip(branch) != expected:
            return f"{branch} is no longer at {expected[:12]}."
        if self._is_in_use(branch):
            return f"{branch} is in the middle of a rebase or a bisect."
        if not checkout:
            return complaint(self.attempt("fetch", *_FETCH_ONLY_REFS, ".", f"{commit}:{ref}"))

        options = ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash"]
        if not self.remote or branch.startswith("sdd/"):  # The commit is sdd's own.
            options.append("--no-verify-signatures")
        checkout = checkout.without_merge_options(branch)
        return complaint(merge_with_journal(checkout, commit, *options))

    def _checkout_of(self, ref: str) -> Checkout | None:
        """With its hooks, so that `post-merge` runs."""
        if self.ask("symbolic-ref", "HEAD") == ref:
            return self.checkout(hooks=True)
        # This may be a git folder: that of a bare repository, or of a checkout that is elsewhere.
        place = Path(self.git("for-each-ref", "--format=%(worktreepath)", ref))
        if not place.is_absolute() or not place.is_dir():
            return None
        top = self.ask("rev-parse", "--show-toplevel", cwd=place)
        if not top or self.ask("symbolic-ref", "HEAD", cwd=Path(top)) != ref:
            return None
        return self.checkout(Path(top), hooks=True)

    def _is_in_use(self, branch: str) -> bool:
        """Git before 2.35 would let a fetch move such a branch."""
        for git_folder in (self.shared, *self.shared.glob("worktrees/*")):
            for name in _BRANCH_IN_USE:
                with suppress(OSError):
                    named = os.fsdecode((git_folder / name).read_bytes()).strip()
                    if named.removeprefix("refs/heads/") == branch:
                        return True
        return False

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
        if failure := self._push_large_files(refspec):
            return failure
        nothing_else = ("--no-follow-tags", "--recurse-submodules=no")
        return self._over_network("push", *nothing_else, *options, self.remote, refspec)

    def push_branch(self, branch: str, commit: str) -> str:
        """Push, and note that in the branch's own settings, which go when the branch does."""
        failure = self.push(f"{commit}:refs/heads/{branch}")
        if not failure and self.tip(branch):
            with self.lock:
                self.attempt("config", f"branch.{branch}.sddPushed", commit)
        return failure

    def last_pushed(self, branch: str) -> str:
        return self.ask("config", f"branch.{branch}.sddPushed")

    def _push_large_files(self, refspec: str) -> str:
        """Git LFS leaves this to a hook, which is missing if only worktrees have used LFS."""
        commit, _, ref = refspec.removeprefix("+").partition(":")
        has_large_files = any(self.shared.glob("lfs/objects/*"))
        if not commit or not ref.startswith("refs/heads/") or not has_large_files:
            return ""
        if not self.ask("config", "filter.lfs.clean"):  # It has been uninstalled.
            return ""
        result = self.checkout(hooks=True).over_network("lfs", "push", self.remote, commit)
        return complaint(result) if result.returncode else ""

    def swap(self, ref: str, *, old: str, new: str) -> str:
        """Replace a ref on the remote only if it has the value `old`. "" stands for absent."""
        return self.push(f"{new}:{ref}", "--no-verify", f"--force-with-lease={ref}:{old}")

    def _over_network(self, command: str, *args: str) -> str:
        words = (*as_options(NO_EXTRAS), command, "-q", *args)
        # From the user's checkout, since the remote's address may be a relative path.
        with self.lock:
            result = git.attempt(self.top, *words, timeout=NETWORK_SECONDS)
        if result.returncode:
            return complaint(result)
        return ""
