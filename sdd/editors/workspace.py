"""Which project the server works on: the one that its client has open, and never a home folder."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sdd import git
from sdd.errors import UsageError
from sdd.project.project import Project


@dataclass(frozen=True)
class Workspace:
    """`start` is where the server was started, or what `-C` named."""

    start: Path
    # -C names this project, so the client may only lead to its other worktrees.
    is_named: bool = False
    # -C names this very folder, whatever the client has open.
    is_fixed: bool = False

    def project(self, open_folders: Sequence[Path] = ()) -> Project:
        """An editor may start the server anywhere, and may move to a worktree afterwards."""
        for folder in self._candidates(open_folders):
            project = Project.find(folder)
            if not _holds_home(project.root):
                return project
        raise UsageError(
            "home-folder",
            f"sdd doesn't serve {project.root}, which is or holds your home folder.",
            "Open a project's own folder (with `git init` run in it, if it lies in your home), "
            "or have the editor start `sdd mcp -C DIR`.",
        )

    def _candidates(self, open_folders: Sequence[Path]) -> Iterator[Path]:
        """The best first."""
        folders = [folder.resolve() for folder in open_folders if os.path.isdir(folder)]
        if self.is_fixed or not folders:
            yield self.start
            return

        counterparts = {folder: self._counterpart_in(folder) for folder in folders}
        for folder in folders:
            if self.start.is_relative_to(folder) and not counterparts[folder]:
                yield self.start
        yield from filter(None, counterparts.values())
        if not self.is_named:
            yield from sorted(folders, key=_lacks_openspec)
        yield self.start

    def _counterpart_in(self, folder: Path) -> Path | None:
        """If the folder is in another worktree of this repository, where the project is there."""
        own_top = git.top_level(self.start)
        top = git.top_level(folder)
        if not own_top or not top or top == own_top:
            return None
        if _common_git_folder(top) != _common_git_folder(own_top):
            return None
        counterpart = top / self.start.relative_to(own_top)
        if counterpart.is_dir() and counterpart.is_relative_to(folder):
            return counterpart
        return folder


def _common_git_folder(top: Path) -> Path:
    answer = git.attempt(top, "rev-parse", "--git-common-dir")
    return (top / answer.stdout.rstrip("\n")).resolve()


def _lacks_openspec(folder: Path) -> bool:
    return not (Project.find(folder).root / "openspec").is_dir()


def _holds_home(folder: Path) -> bool:
    """The top of a drive counts too, wherever the home folder is."""
    if folder == folder.parent:
        return True
    home = Path(os.path.expanduser("~")).resolve()
    # By identity, since a file system may ignore letter case.
    return any(place.exists() and place.samefile(folder) for place in (home, *home.parents))
