"""Whether the setup and the checks could run in a fresh worktree, judged without running them."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from sdd.delivery.shell.shell_text import missing_programs, relative_programs
from sdd.delivery.workbench.checkouts import Checkouts
from sdd.delivery.workbench.command_paths import reached_paths
from sdd.delivery.workbench.tracked import is_ignored
from sdd.editors import stack
from sdd.errors import SddError
from sdd.process import find
from sdd.project.project import Project

# By the program that installs them: the checks that need those dependencies. Bundler is absent,
# since it keeps its gems outside the project.
_NEEDS_DEPENDENCIES = {
    "npm|pnpm|yarn|bun": r"\b(?:npm|npx|pnpm|yarn|bunx?|node|node_modules)\b",
    "poetry": r"\bpoetry run\b",
    "pdm": r"\bpdm run\b",
    "pipenv": r"\bpipenv run\b",
    "composer": r"\b(?:composer|php|vendor/bin)\b",
    "mix": r"\bmix\b",
}
_VENV_SCRIPTS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts")


class Trouble(NamedTuple):
    problem: str
    fix: str


def setup_trouble(project: Project) -> list[Trouble]:
    setup = project.config.sdd.delivery.setup
    troubles = _unfound(project, missing_programs(setup, project.root, os.environ), "setup")
    troubles += _paths_into_checkout(project, setup)
    return troubles + _script_trouble(project, setup[:1], has_setup=False)


def check_trouble(project: Project) -> list[Trouble]:
    """Each check is looked at alone, for a doubt is worth telling here."""
    settings = project.config.sdd.delivery
    programs = []
    for check in settings.checks:
        programs += missing_programs([check], project.root, os.environ)
    troubles = _unfound(project, programs, "checks")
    troubles += _paths_into_checkout(project, settings.checks)
    return troubles + _script_trouble(project, settings.checks, has_setup=bool(settings.setup))


def command_warnings(project: Project) -> list[str]:
    """For `sdd init`, whose guesses go by the project's files and not by what is installed."""
    try:
        troubles = setup_trouble(project) + check_trouble(project)
    except SddError:  # `sdd doctor` and `sdd check` report a broken configuration.
        return []
    fixes = {trouble.problem: trouble.fix for trouble in troubles}
    place = project.config_path
    return [f"A command in {place} can't run: {problem}. {fix}" for problem, fix in fixes.items()]


def needed_setup(project: Project) -> list[str]:
    """The commands that would install what the checks use, and don't install themselves."""
    checks = "\n".join(project.config.sdd.delivery.checks)
    needed = []
    for command in stack.detect(project).setup:
        for installers, use in _NEEDS_DEPENDENCIES.items():
            is_used = re.match(installers, command) and re.search(use, checks)
            installing = rf"(?m)\b(?:{installers}) (?:ci|i|install|sync|deps\.get)\b|^yarn$"
            if is_used and not re.search(installing, checks):
                needed.append(command)
    return needed


def _unfound(project: Project, programs: list[str], key: str) -> list[Trouble]:
    troubles = []
    for program in dict.fromkeys(programs):
        fix = f"Install it, or correct `sdd.delivery.{key}`."
        for folder in _VENV_SCRIPTS:
            if find(f"{folder}/{program}", project.root):
                fix = f"It is in {folder}: activate that environment before you run sdd."
        troubles.append(Trouble(f"`{program}` is not found", fix))
    return troubles


def _paths_into_checkout(project: Project, commands: Sequence[str]) -> list[Trouble]:
    """Delivery gives a variable the work's path in place of this checkout's, so none counts."""
    no_work_yet = os.path.realpath(os.devnull)
    checkouts = Checkouts(no_work_yet, [os.path.realpath(project.top or project.root)])
    env = {"HOME": os.path.expanduser("~")}
    troubles = []
    for path in reached_paths("\n".join(commands), project.root, env, checkouts):
        if os.path.isabs(path):
            fix = f"Write `{os.path.relpath(path, project.root)}`: commands run in the work's root."
            troubles.append(Trouble(f"`{path}` is in this checkout, and not in the work", fix))
    return troubles


def _script_trouble(project: Project, commands: Sequence[str], has_setup: bool) -> list[Trouble]:
    troubles = []
    for command in commands:
        for path in relative_programs(command):
            troubles += _trouble_with(project, path, has_setup)
    return list(dict.fromkeys(troubles))


def _trouble_with(project: Project, path: str, has_setup: bool) -> list[Trouble]:
    if is_ignored(project.root, path):
        fix = "Give `sdd.delivery.setup` the commands that make it."
        ignored = Trouble(f"git ignores `{path}`, so it is not found in a fresh worktree", fix)
        return [] if has_setup else [ignored]
    if find(path, project.root):
        return []
    if os.path.isfile(project.root / path):
        return [Trouble(f"`{path}` is not executable", f"Run `chmod +x {path}`, and commit that.")]
    return [Trouble(f"`{path}` is not found", "Correct the path, unless it is still to be made.")]
