"""Seeing what a command did to a checkout's tracked files, and undoing it."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.delivery.repository.clone import Clone
from sdd.delivery.repository.whole_checkout import make_writable
from sdd.wording import join_names

_STATUS = (
    *("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=no", "--ignore-submodules=untracked"),
)
# How many fields come before the path, for a changed file and for one in conflict.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10}
_PATHS_ON_STDIN = ("--pathspec-file-nul", "--pathspec-from-file=-")


class FileState(NamedTuple):
    mode: int  # 0 if it is missing.
    content: bytes = b""  # A link's target, or git's words for the state of a submodule.


class CheckoutState:
    """A checkout at one moment. It may be dirty, so what differs from the commit is kept."""

    def __init__(self, clone: Clone, top: Path) -> None:
        self._clone = clone
        self._top = top
        self.commit = ""
        self.branch = ""
        self.dirty: dict[str, FileState] = {}
        self.added: set[str] = set()  # Those of the dirty files that the commit lacks.
        for line in clone.paths("status", *_STATUS, cwd=top):
            self._take_in(line)

    def _take_in(self, line: str) -> None:
        if line.startswith("# branch.oid "):
            self.commit = line.split()[-1]
        elif line.startswith("# branch.head "):
            self.branch = line.split()[-1]
        elif line[0] in _FIELDS_BEFORE_PATH:
            _, letters, submodule, *_, path = line.split(" ", _FIELDS_BEFORE_PATH[line[0]])
            self.dirty[path] = _read(self._top / path)
            if submodule.startswith("S"):
                self.dirty[path] = FileState(stat.S_IFDIR, submodule.encode())
            if "A" in letters:
                self.added.add(path)

    def changes(self) -> str:
        """What has been done since, such as "changed tracked files (a.py)"; "" if nothing."""
        now = CheckoutState(self._clone, self._top)
        if now.branch != self.branch:
            return "switched to another branch"
        if now.commit != self.commit:
            return "made a commit or moved to another"
        paths = self._changed_paths(now)
        if paths:
            return f"changed tracked files ({join_names(paths)})"
        return ""

    def _changed_paths(self, now: "CheckoutState") -> list[str]:
        """Staging changes no file, and a new file is new even if it has been staged."""
        paths = now.dirty.keys() - self.dirty.keys() - now.added
        for path, before in self.dirty.items():
            if before != (now.dirty.get(path) or _read(self._top / path)):
                paths.add(path)
        return sorted(paths)

    def restore(self) -> None:
        """Put the branch and the tracked files back. New files stay, untracked."""
        now = CheckoutState(self._clone, self._top)
        if (now.branch, now.commit) != (self.branch, self.commit):
            self._git("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")
            self._git("reset", "-q", self.commit, "--")
            now = CheckoutState(self._clone, self._top)
        self._on_paths(now.added - self.dirty.keys(), "reset", "-q")
        changed = set(self._changed_paths(now))
        self._on_paths(changed - self.dirty.keys(), "checkout", "-q", self.commit)
        for path in changed & self.dirty.keys():
            _write(self._top / path, self.dirty[path])

    def _on_paths(self, paths: set[str], *command: str) -> None:
        if paths:
            self._git(*command, *_PATHS_ON_STDIN, stdin="\0".join(paths))

    def _git(self, *args: str, stdin: str = "") -> None:
        self._clone.git(*args, cwd=self._top, stdin=stdin)


def is_ignored(folder: Path, path: str) -> bool:
    """Whether git ignores a path, so that no fresh worktree has it."""
    env = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses to run with it.
    return git.attempt(folder, "check-ignore", "-q", "--", path, env=env).returncode == 0


def untracked_files(clone: Clone, top: Path) -> set[str]:
    """Those that git doesn't ignore. A repository among them is one entry, ending in a slash."""
    return set(clone.paths("ls-files", "--others", "--exclude-standard", cwd=top))


def remove_files(top: Path, paths: set[str]) -> list[str]:
    """The folders that this leaves empty go too. Returns the outermost of what has gone."""
    for path in paths:
        if path.endswith("/"):
            make_writable(top / path)  # On Windows, git's objects are read-only.
            shutil.rmtree(top / path)
        else:
            (top / path).unlink()
        with suppress(OSError):
            os.removedirs((top / path).parent)

    outermost = set()
    for path in paths:
        gone = [folder for folder in Path(path).parents if not (top / folder).exists()]
        outermost.add(f"{gone[-1].as_posix()}/" if gone else path)
    return sorted(outermost)


def _read(file: Path) -> FileState:
    if file.is_symlink():
        return FileState(stat.S_IFLNK, os.fsencode(os.readlink(file)))
    if file.is_file():
        return FileState(file.stat().st_mode, file.read_bytes())
    return FileState(mode=0)


def _write(file: Path, state: FileState) -> None:
    if file.is_dir() and not file.is_symlink():
        return
    file.unlink(missing_ok=True)
    if stat.S_ISLNK(state.mode):
        file.symlink_to(os.fsdecode(state.content))
    elif stat.S_ISREG(state.mode):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(state.content)
        file.chmod(state.mode)
