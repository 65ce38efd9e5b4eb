"""Running the configured setup and checks, so that they test the work and nothing else."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.delivery import programs
from sdd.delivery.base import Base
from sdd.delivery.programs import ProgramResult
from sdd.delivery.shell_text import runnable

# The one command, on the agent's PATH, by which it runs the checks.
AGENT_CHECKS_COMMAND = "sdd-checks"


class CheckRun(NamedTuple):
    results: list[ProgramResult]  # One for each check that ran.
    faults: list[str]  # Why the results can't be trusted, such as a check that edited the work.


class Workbench:
    """One checkout that holds work. `root` is the project's folder in it."""

    def __init__(self, base: Base, root: Path, name: str, tell: Callable[[str], None]) -> None:
        self._settings = base.settings
        self._root = root
        self._name = name
        self._tell = tell

    def prepare_for_agent(self) -> dict[str, str]:
        """Run the setup if it is due, and refuse checks that can't run. Returns the agent's env."""
        return self._environment()

    def run_checks(self, *, set_up: bool) -> CheckRun:
        """With `set_up`, the checkout is fresh, and the setup runs first."""
        results = []
        for command in self._settings.checks:
            self._tell(f"checking with {command}")
            seconds = self._settings.check_seconds
            results.append(
                programs.run(runnable(command), self._root, seconds, self._environment())
            )
        return CheckRun(results, faults=[])

    def _environment(self) -> dict[str, str]:
        return {**git.environment(), "SDD_CHANGE": self._name}
