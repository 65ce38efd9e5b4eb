"""The checkout that holds the work, and the others that a command might reach in its place."""

import os
from dataclasses import dataclass
from pathlib import Path

from sdd import git
from sdd.delivery.repository.clone import Clone
from sdd.delivery.workbench.import_hook import is_tool, locate

_BUILD_FOLDERS = {"build", "_build", ".build", "dist", "out", "target", "obj", "bin"}


@dataclass
class Checkouts:
    """Each is named by the real path of its top."""

    work: str
    others: list[str]

    def twin(self, path: str | Path) -> str:
        """The twin of a path in another checkout, which may not exist; "" for any other path."""
        if not os.path.isabs(path):
            return ""
        _, twin = locate(str(path), self.work, self.others)
        return twin

    def is_tool(self, path: str | Path) -> bool:
        """Whether a path in another checkout is in a `.venv`, `node_modules` or the like."""
        top, _ = locate(str(path), self.work, self.others)
        return bool(top) and is_tool(str(path), top, self.work)

    def is_other_code(self, path: str | Path) -> bool:
        """Whether git tracks it in another checkout, or it was built there. A `.env` is neither."""
        twin = self.twin(path)
        if not twin or self.is_tool(path):
            return False
        if _BUILD_FOLDERS.intersection(Path(twin).relative_to(self.work).parts):
            return True
        return _is_tracked(Path(path).resolve()) or _is_tracked(Path(twin))

    def add(self, top: Path) -> None:
        real_top = os.path.realpath(top)
        if real_top != self.work and real_top not in self.others:
            self.others.append(real_top)


def list_checkouts(clone: Clone, work: Path) -> Checkouts:
    with clone.lock:
        listing = clone.git("worktree", "list", "--porcelain")
    checkouts = Checkouts(os.path.realpath(work), [])
    checkouts.add(clone.top)  # Git misplaces a checkout whose git folder is elsewhere.
    for entry in listing.split("\n\n"):
        lines = entry.splitlines()
        if lines and "bare" not in lines:
            checkouts.add(Path(lines[0].removeprefix("worktree ")))
    return checkouts


def _is_tracked(path: Path) -> bool:
    """A folder is, if any file under it is."""
    if os.path.isdir(path):
        return bool(git.attempt(path, "ls-files").stdout)
    if os.path.exists(path):
        return bool(git.attempt(path.parent, "ls-files", "--", path.name).stdout)
    return False
