"""Running the configured setup and checks, so that they test the work and nothing else."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from sdd import git
from sdd.delivery.coder.presets import AGENT_CHECKS_COMMAND
from sdd.delivery.repository.base import Base
from sdd.delivery.workbench import agent_checks, refusals
from sdd.delivery.workbench.agent_setup import set_up_if_due
from sdd.delivery.workbench.environment import WorkEnvironment
from sdd.delivery.workbench.running import CheckRun, set_up_and_check
from sdd.delivery.workbench.variables import put_first


class Workbench:
    """One checkout that holds work. `root` is the project's folder in it."""

    def __init__(self, base: Base, root: Path, name: str, tell: Callable[[str], None]) -> None:
        self._base = base
        self._root = root
        self._name = name
        self._tell = tell

    def prepare_for_agent(self) -> dict[str, str]:
        """Run the setup if it is due, and refuse checks that can't run. Returns the agent's env."""
        environment = self._environment(self._git_folder() / "sdd-bench", by_hand=False)
        refusals.refuse_reaching_commands(environment)
        is_set_up = set_up_if_due(environment, self._tell)
        if is_set_up:
            refusals.refuse_missing_programs(environment)
            refusals.refuse_reaching_files(environment)

        program = environment.folder / "bin" / AGENT_CHECKS_COMMAND
        settings = self._base.settings
        checks = [(check, environment.runnable(check)) for check in settings.checks]
        checks_env = environment.for_checks()
        agent_checks.write_program(program, checks, self._root, settings.check_seconds, checks_env)
        env = environment.for_agent()
        put_first(env, "PATH", program.parent)
        return env

    def run_checks(self, *, set_up: bool) -> CheckRun:
        """With `set_up`, the checkout is a fresh one of sdd's, and the setup runs first."""
        if not self._base.settings.checks:
            return CheckRun([], faults=[])
        parent = self._git_folder() if set_up else None
        with TemporaryDirectory(prefix="sdd-", dir=parent, ignore_cleanup_errors=True) as folder:
            environment = self._environment(Path(folder), by_hand=not set_up)
            return set_up_and_check(environment, self._tell)

    def _environment(self, folder: Path, *, by_hand: bool) -> WorkEnvironment:
        return WorkEnvironment(self._base, self._root, self._name, folder, by_hand=by_hand)

    def _git_folder(self) -> Path:
        """The worktree's own, so that what is kept there goes when the worktree does."""
        return self._base.clone.checkout(git.top_level(self._root)).git_folder
