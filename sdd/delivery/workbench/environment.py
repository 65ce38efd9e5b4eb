"""The environment in which commands see the work, and no other checkout."""

import os
import shutil
from pathlib import Path

from sdd import git
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import AgentWorktree, ScratchWorktree
from sdd.delivery.shell.shell_text import runnable
from sdd.delivery.workbench.checkouts import list_checkouts
from sdd.delivery.workbench.links import cover_linked_programs
from sdd.delivery.workbench.python_project import PythonProject
from sdd.delivery.workbench.variables import move_other_variables, move_search_paths
from sdd.project.project import Project

_LINK_MODE = "120000"


class WorkEnvironment:
    """Making one writes its files into `folder`. `root` is the project's folder in the work."""

    def __init__(self, base: Base, root: Path, name: str, folder: Path, *, by_hand: bool) -> None:
        self.base = base
        self.root = root
        self.top = git.top_level(root) or root
        self.folder = folder
        self.log = AgentWorktree(base, name).log.with_suffix(".checks.log")
        self.setup = () if by_hand else base.settings.setup
        self.checkouts = list_checkouts(base.clone, self.top)
        self._inherited = {**git.environment(), "SDD_CHANGE": name}
        self._index = base.clone.paths("ls-files", "--stage", cwd=self.top)
        self._python = self._prepare_python(name, by_hand=by_hand)

        path = move_search_paths(self._inherited, self.checkouts).get("PATH", "")
        shutil.rmtree(folder / "links", ignore_errors=True)
        self._covers = cover_linked_programs(path, self.checkouts, folder / "links")

    def _prepare_python(self, name: str, *, by_hand: bool) -> PythonProject | None:
        if not any(entry.endswith((".py", "pyproject.toml")) for entry in self._index):
            return None
        python = PythonProject(self.checkouts, self.root, self.setup + self.base.settings.checks)
        worktrees = (AgentWorktree(self.base, name), ScratchWorktree(self.base, name))
        python.add_related_checkouts([worktree.top.parent for worktree in worktrees])
        if not self.checkouts.others:
            return None
        python.prepare(self.folder, may_install=not by_hand, has_setup=bool(self.setup))
        if not by_hand:
            python.lend_version_files()
        return python

    @property
    def layer_names(self) -> list[str]:
        if not self._python:
            return []
        return [layer.folder.name for layer in self._python.layers]

    @property
    def holds_work(self) -> bool:
        """Whether it differs from the base in more than a plan."""
        changed = self.base.clone.changed(Project(self.root), self.base.now.commit)
        return any(not path.startswith("openspec/") for path in changed)

    @property
    def tracked_links(self) -> list[Path]:
        entries = [entry for entry in self._index if entry.startswith(_LINK_MODE)]
        return [self.top / entry.partition("\t")[2] for entry in entries]

    def for_checks(self) -> dict[str, str]:
        """Ask again for each command, since an earlier one may have made a twin."""
        env = move_search_paths(self._inherited, self.checkouts)
        env = move_other_variables(env, self.checkouts)
        entries = []
        for entry in env.get("PATH", os.defpath).split(os.pathsep):
            if entry in self._covers:
                entries.append(self._covers[entry])
            entries.append(entry)
        env["PATH"] = os.pathsep.join(entries)
        if self._python:
            self._python.apply(env)
        return env

    def for_agent(self) -> dict[str, str]:
        """The agent's own program and settings stay in reach, even in the user's checkout."""
        env = move_search_paths(self._inherited, self.checkouts)
        moved = env.get("PATH", os.defpath).split(os.pathsep)
        dropped = [entry for entry in os.get_exec_path() if entry not in moved]
        env["PATH"] = os.pathsep.join(moved + dropped)
        if self._python:
            self._python.apply(env)
        return env

    def runnable(self, command: str) -> str:
        if self._python:
            command = self._python.through_layers(command)
        return runnable(command)
