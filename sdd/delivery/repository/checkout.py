"""Running git in one checkout, so that no setting of the user's changes what a command means."""

import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.activity import doing
from sdd.backlog import claims
from sdd.errors import OutsideError
from sdd.project.project import Project
from sdd.wording import shell_line

NETWORK_SECONDS = 600
# Each of these would outlive the command, or do more than it was asked.
NO_EXTRAS = ("gc.auto=0", "maintenance.auto=false", "submodule.recurse=false")
_NO_SURPRISES = (
    "rerere.enabled=false",
    "core.safecrlf=false",  # It would refuse work, and sdd's own report, for their line ends.
    "core.useReplaceRefs=false",  # It is the real commits that are pushed.
    "commit.cleanup=whitespace",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "pull.twohead=recursive",  # The strategy of `git merge`. With `ours` it would drop a side.
    *("color.ui=false", "color.diff=false", "color.grep=false"),
    *("diff.noprefix=false", "diff.mnemonicPrefix=false", "diff.relative=false"),
    *("diff.autoRefreshIndex=true", "diff.submodule=short", "diff.ignoreSubmodules=untracked"),
    *("grep.patternType=basic", "grep.column=false", "grep.lineNumber=false"),
)
GITLINK_MODE = "160000"


class TreeEntry(NamedTuple):
    """What a tree or the index holds at one path."""

    mode: str
    id: str

    @property
    def exists(self) -> bool:
        return self.mode != "000000"

    @property
    def is_gitlink(self) -> bool:
        """Whether it is the commit of another repository, as a submodule is."""
        return self.mode == GITLINK_MODE

    @property
    def is_file(self) -> bool:
        return self.exists and not self.is_gitlink


class Difference(NamedTuple):
    old: TreeEntry
    new: TreeEntry


@dataclass(frozen=True)
class Checkout:
    """`git` raises if a command fails, `ask` gives "" instead, and `attempt` gives the result."""

    top: Path
    env: Mapping[str, str]
    options: tuple[str, ...] = ()

    def with_settings(self, *settings: str) -> "Checkout":
        return replace(self, options=(*self.options, *as_options(settings)))

    def without_merge_options(self, branch: str) -> "Checkout":
        """A branch's own options, such as `--squash` or `-s ours`, would apply to sdd's merges."""
        if "=" in branch:  # `-c` can't name it.
            return self
        return self.with_settings(f"branch.{branch}.mergeOptions=")

    def confined(self, top: Path) -> "Checkout":
        """A checkout that sdd made. Git uses no repository around it, and leaves no file out."""
        checkout = replace(self, top=top)
        if "--git-dir=.git" in self.options:
            return checkout
        checkout = replace(checkout, options=(*self.options, "--git-dir=.git", "--work-tree=."))
        return checkout.with_settings("core.sparseCheckout=false", "core.ignoreStat=false")

    def attempt(self, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        words = (*as_options(NO_EXTRAS + _NO_SURPRISES), *self.options, *args)
        with _uninterrupted():
            return git.attempt(self.top, *words, stdin=stdin, env=self.env)

    def over_network(self, *args: str) -> subprocess.CompletedProcess[str]:
        """Unlike a local command, it has a time limit and yields to Ctrl-C."""
        words = (*as_options(NO_EXTRAS), *self.options, *args)
        with doing(f"Waiting for git {args[0]}", may_prompt=True):
            return git.attempt(self.top, *words, env=self.env, timeout=NETWORK_SECONDS)

    def git(self, *args: str, stdin: str = "") -> str:
        result = self.attempt(*args, stdin=stdin)
        if result.returncode:
            message = f"git {args[0]} failed in {self.top}: {complaint(result)}"
            raise OutsideError("git-failed", message, "Mend what git reports, then try again.")
        return result.stdout.removesuffix("\n")

    def ask(self, *args: str) -> str:
        return self.attempt(*args).stdout.strip()

    def succeeds(self, *args: str, stdin: str = "") -> bool:
        return self.attempt(*args, stdin=stdin).returncode == 0

    def paths(self, command: str, *args: str) -> list[str]:
        """What a command lists when it is given `-z`."""
        return self.git(command, "-z", *args).split("\0")[:-1]

    def apply_to(self, paths: Iterable[str], *args: str) -> None:
        """Run a command that reads any number of paths from stdin, unless there are none."""
        listing = "".join(f"{path}\0" for path in paths)
        if listing:
            self.git(*args, "-z", "--stdin", stdin=listing)

    def stage_entries(self, entries: Mapping[str, TreeEntry]) -> None:
        """Write these straight into the index. One that doesn't exist is removed."""
        listing = "".join(f"{mode} {id_}\t{path}\0" for path, (mode, id_) in entries.items())
        if listing:
            self.git("update-index", "-z", "--index-info", stdin=listing)

    def index_entries(self, *options: str) -> dict[str, TreeEntry]:
        """The files in the index, but for those in conflict. `options` are those of `ls-files`."""
        entries = {}
        for line in self.paths("ls-files", "--stage", *options):
            details, _, path = line.partition("\t")
            mode, object_id, stage = details.split()
            if stage == "0":
                entries[path] = TreeEntry(mode, object_id)
        return entries

    def index_flags(self) -> tuple[set[str], set[str]]:
        """The files that are marked skip-worktree, and those marked assume-unchanged."""
        skipped, assumed = set(), set()
        for line in self.paths("ls-files", "-v"):
            tag, _, path = line.partition(" ")
            if tag.upper() == "S":
                skipped.add(path)
            if tag.islower():
                assumed.add(path)
        return skipped, assumed

    def differences(self, *revisions: str) -> dict[str, Difference]:
        """By path, what `git diff` finds. No submodule is ignored, and a rename is two paths."""
        raw = ("--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty")
        fields = self.paths("diff", *raw, *revisions, "--")
        differences = {}
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _status = details.removeprefix(":").split()
            differences[path] = Difference(TreeEntry(old_mode, old_id), TreeEntry(new_mode, new_id))
        return differences

    def diffstat(self, *revisions: str) -> str:
        return self.git("diff", "--stat=100", "--stat-count=30", *revisions, "--")

    def new_files(self) -> list[str]:
        """Those that could be work. A nested repository is one name, which ends in a slash."""
        litter = [f"--exclude={pattern}" for pattern in git.LITTER]
        return self.paths("ls-files", "--others", "--exclude-standard", *litter)

    def current_branch(self) -> str:
        """Empty if the head is detached."""
        return self.git("branch", "--show-current")

    def conflicts(self) -> list[str]:
        lines = self.paths("ls-files", "--unmerged")
        return sorted({line.partition("\t")[2] for line in lines})

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.succeeds("merge-base", "--is-ancestor", ancestor, commit)

    def commit_id(self, revision: str) -> str:
        """The commit that a revision names here, or "" if it names none."""
        return self.ask("rev-parse", "-q", "--verify", f"{revision}^{{commit}}")

    @property
    def git_folder(self) -> Path:
        """Where git keeps what is this checkout's alone, such as its index."""
        if not (self.top / ".git").exists():  # Or the repository around it would answer.
            return self.top / ".git"
        own, _shared = claims.git_folders(Project(self.top))
        return own

    def command(self, *args: str) -> str:
        """What a person types to run git here."""
        return shell_line(["git", "-C", str(self.top), *args])


def as_options(settings: Iterable[str]) -> list[str]:
    options = []
    for setting in settings:
        options += ["-c", setting]
    return options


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
