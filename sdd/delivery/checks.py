"""Running the configured setup and checks, so that they test the work and nothing else."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from sdd.delivery.repository.base import Base
from sdd.delivery.workbench import agent_checks
from sdd.delivery.workbench.agent_setup import set_up_if_due
from sdd.delivery.workbench.environment import WorkEnvironment
from sdd.delivery.workbench.private_folder import private_folder, remove_unused_folders
from sdd.delivery.workbench.refusals import refuse_missing_programs, refuse_reaching_commands
from sdd.delivery.workbench.running import CheckRun, set_up_and_check
from sdd.delivery.workbench.variables import put_first

__all__ = ["AGENT_CHECKS_COMMAND", "CheckRun", "Workbench"]

# The one command, on the agent's PATH, by which it runs the checks.
AGENT_CHECKS_COMMAND = "sdd-checks"


class Workbench:
    """One checkout that holds work. `root` is the project's folder in it."""

    def __init__(self, base: Base, root: Path, name: str, tell: Callable[[str], None]) -> None:
        self._base = base
        self._root = root
        self._name = name
        self._tell = tell

    def prepare_for_agent(self) -> dict[str, str]:
        """Run the setup if it is due, and refuse checks that can't run. Returns the agent's env."""
        remove_unused_folders(self._base.clone)
        environment = self._environment(by_hand=False)
        refuse_reaching_commands(environment)
        is_set_up = set_up_if_due(environment, self._tell)
        if is_set_up:
            refuse_missing_programs(environment)

        settings = self._base.settings
        checks = [(check, environment.runnable(check)) for check in settings.checks]
        program = environment.folder / "bin" / AGENT_CHECKS_COMMAND
        checks_env = environment.for_checks()
        agent_checks.write_program(program, checks, self._root, settings.check_seconds, checks_env)
        env = environment.for_agent()
        put_first(env, "PATH", program.parent)
        return env

    def run_checks(self, *, set_up: bool) -> CheckRun:
        """With `set_up`, the checkout is fresh, and the setup runs first."""
        if not self._base.settings.checks:
            return CheckRun([], faults=[])
        folder = self._folder(by_hand=not set_up)
        shutil.rmtree(folder)  # A run that was killed may have installed something there.
        try:
            return set_up_and_check(self._environment(by_hand=not set_up), self._tell)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _environment(self, *, by_hand: bool) -> WorkEnvironment:
        folder = self._folder(by_hand=by_hand)
        return WorkEnvironment(self._base, self._root, self._name, folder, by_hand=by_hand)

    def _folder(self, *, by_hand: bool) -> Path:
        # `sdd verify` may be run twice at once, or in an agent's worktree.
        purpose = f"verify-{os.getpid()}" if by_hand else "deliver"
        return private_folder(self._base.clone, self._root, purpose)
