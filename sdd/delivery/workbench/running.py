"""Running the setup and the checks in turn, and watching what each does to the work."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sdd.activity import doing
from sdd.delivery import programs
from sdd.delivery.programs import ProgramResult
from sdd.delivery.workbench.environment import WorkEnvironment
from sdd.delivery.workbench.refusals import reaching_commands, reaching_files
from sdd.delivery.workbench.tracked import CheckoutState

_CHECK_ADVICE = (
    "A check must leave the work as it is: commit what it changed, or use a form that only "
    "looks, such as `--check` in place of `--fix`."
)
_SETUP_ADVICE = (
    "The setup must leave the work as it is: commit what it changed, or use a form that only "
    "installs, such as `npm ci` in place of `npm install`."
)


class CheckRun(NamedTuple):
    results: list[ProgramResult]  # One for each check that ran, or for a setup that failed.
    faults: list[str]  # Why the results can't be trusted, such as a check that edited the work.


class FailedSetup(NamedTuple):
    result: ProgramResult
    fault: str  # "" unless the command changed the work.


class _SpoiledResult(ProgramResult):
    """Of a command that exited with 0, but changed what it was run on."""

    @property
    def ending(self) -> str:
        return "changed the work"


def set_up_and_check(environment: WorkEnvironment, tell: Callable[[str], None]) -> CheckRun:
    """A failed check doesn't stop the next one. A fault does, since no later result would count."""
    faults = reaching_commands(environment)
    if faults:
        return CheckRun([], faults)
    before = CheckoutState(environment.base.clone, environment.top)
    log = _emptied(environment.log)
    failed_setup = run_setup(environment, before, tell, log)
    if failed_setup:
        fault = failed_setup.fault or "The setup failed on the work, so nothing has tested it."
        return CheckRun([failed_setup.result], [fault])

    results = []
    faults = reaching_files(environment)
    for command in environment.base.settings.checks:
        if faults:
            break
        tell(f"checking with {command}")
        result, changes = _run(command, environment, before, log)
        results.append(result)
        faults = reaching_files(environment)  # A check may install packages too.
        if changes:
            faults.append(f"The check `{command}` {changes}. {_CHECK_ADVICE}")
    return CheckRun(results, faults)


def _emptied(log: Path) -> Path | None:
    """None if it can't be written, as in an editor's sandbox. The checks can do without it."""
    try:
        with programs.open_log(log) as file:
            file.truncate(0)
    except OSError:
        return None
    return log


def run_setup(
    environment: WorkEnvironment,
    before: CheckoutState,
    tell: Callable[[str], None],
    log: Path | None = None,
) -> FailedSetup | None:
    for command in environment.setup:
        tell(f"setting up with {command}")
        result, changes = _run(command, environment, before, log)
        if changes:
            fault = f"The setup command `{command}` {changes}. {_SETUP_ADVICE}"
            return FailedSetup(result, fault)
        if result.code != 0:
            return FailedSetup(result, fault="")
    return None


def _run(
    command: str, environment: WorkEnvironment, before: CheckoutState, log: Path | None
) -> tuple[ProgramResult, str]:
    """The result, and what the command did to tracked files."""
    seconds = environment.base.settings.check_seconds
    env = environment.for_checks()
    runnable = environment.runnable(command)
    with doing(f"Running {command}"):
        result = programs.run(runnable, environment.root, seconds, env, log=log)
    result = replace(result, command=command)
    changes = before.changes()
    if changes and result.code == 0:
        result = _SpoiledResult(**vars(result))
    return result, changes
