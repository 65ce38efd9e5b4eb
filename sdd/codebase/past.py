"""Asking git about the past: offline, in bounded time, and with no program of the repository's."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from sdd import git
from sdd.codebase.commit_log import SECONDS, showable_among
from sdd.codebase.view import Codebase
from sdd.errors import SddError

MAX_BYTES = 20_000_000
# Whatever the user's settings say.
PLAIN = ("--no-textconv", "--no-ext-diff", "--no-color", "--no-relative")
_MAX_RENAMES_IN_A_ROW = 30
_PAIRED_FILES = ("-r", "-z", "--raw", "--no-abbrev", "-M", "-l5000", *PLAIN)
_ORDINARY_MODES = ("000000", "100644", "100755")


class FileChange(NamedTuple):
    """Paths are from the root, or start with a slash if they are elsewhere in the repository."""

    status: str  # Git's letter, such as M or R.
    old_path: str
    path: str
    old_blob: str
    blob: str
    is_ordinary: bool  # It is no link and no submodule.


class Past:
    def __init__(self, codebase: Codebase, withheld: Callable[[str], bool]) -> None:
        if not codebase.top or not git.commit_id(codebase.root):
            raise SddError("no-history", "This project has no commits.", "Go on without them.")
        self.codebase = codebase
        self.withheld = withheld
        self._top = codebase.top
        self._prefix = "".join(f"{name}/" for name in codebase.root.relative_to(self._top).parts)

    def ask(self, *arguments: str, stdin: str = "") -> str:
        """Git's whole answer, from the top of the repository; or a refusal."""
        result = git.attempt(
            self._top,
            *arguments,
            stdin=stdin,
            env=git.OFFLINE,
            timeout=SECONDS,
            max_bytes=None if stdin else MAX_BYTES,
        )
        if result.returncode:
            complaint = result.stderr.strip().rpartition("\n")[2] or "there is too much of it"
            message = f"The history can't be read ({complaint})."
            raise SddError("git-failed", message, "Go on without it.")
        return result.stdout

    def from_top(self, path: str) -> str:
        return path[1:] if path.startswith("/") else self._prefix + path

    def from_root(self, path: str) -> str:
        if path.startswith(self._prefix):
            return path.removeprefix(self._prefix)
        return f"/{path}"

    def changes(self, commit: str, parent: str) -> list[FileChange]:
        """In the whole repository, since a file may have come from outside the root."""
        raw = self.ask("diff-tree", *_PAIRED_FILES, "--no-commit-id", parent or "--root", commit)
        return self._changes_in(raw)

    def showable(self, paths: Collection[str]) -> set[str]:
        inside = {path for path in paths if not path.startswith("/") and not self.withheld(path)}
        return showable_among(self.codebase, inside)

    def ever_hidden(self, paths: Collection[str], commit: str) -> set[str]:
        """Those that were renamed from or to a hidden file, at any time and by any steps."""
        kin = {path: {path} for path in paths}
        staged = self.ask("diff-index", "--cached", "--diff-filter=R", *_PAIRED_FILES, "HEAD", "--")
        renames = {(change.old_path, change.path) for change in self._changes_in(staged)}
        asked: set[str] = set()
        for _ in range(_MAX_RENAMES_IN_A_ROW):
            names = set().union(*kin.values())
            if names <= asked:
                hidden = self._hidden_among(names)
                return {path for path in paths if kin[path] & hidden}
            renames |= self._renames_of(names - asked, commit)
            asked = names
            for known in kin.values():
                known.update(*(pair for pair in renames if not known.isdisjoint(pair)))
        return set(paths)

    def _hidden_among(self, names: set[str]) -> set[str]:
        outside = {name for name in names if name.startswith("/")}
        hidden = names - outside - self.showable(names)
        return hidden | set(filter(self.codebase.hidden, outside))

    def _renames_of(self, paths: set[str], commit: str) -> set[tuple[str, str]]:
        """Pairing files is slow, so it is done only in the commits that added or removed these."""
        command = ["log", "--format=%H", "--full-history", "--diff-filter=AD", "--no-renames"]
        command += ["-c", "--name-status", "--no-follow", *PLAIN, "--branches", "HEAD", commit]
        listing = self.ask(*command, "--", *map(self.from_top, paths))
        commits = [line for line in listing.split("\n") if line.isalnum()]
        if not commits:
            return set()
        command = ["diff-tree", "--stdin", "-m", "--no-commit-id", "--diff-filter=R"]
        paired = self.ask(*command, *_PAIRED_FILES, stdin="\n".join(commits) + "\n")
        return {(change.old_path, change.path) for change in self._changes_in(paired)}

    def _changes_in(self, raw: str) -> list[FileChange]:
        """Each is ":MODE MODE BLOB BLOB STATUS" and its path, or for a rename both paths."""
        changes = []
        fields = iter(raw.split("\0")[:-1])
        for heading in fields:
            *modes, old_blob, blob, status = heading.removeprefix(":").split()
            old_path = path = self.from_root(next(fields))
            if status.startswith("R"):
                path = self.from_root(next(fields))
            is_ordinary = all(mode in _ORDINARY_MODES for mode in modes)
            changes.append(FileChange(status[0], old_path, path, old_blob, blob, is_ordinary))
        return changes
