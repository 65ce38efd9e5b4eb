"""`sdd doctor`: what is in effect in this project, and what is missing."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sdd import git
from sdd.agents.choice import ENGINES, NO_MODEL, choose_engine, choose_model, require_model
from sdd.agents.options import Options
from sdd.delivery.coder.presets import agent_command
from sdd.editors.catalog import EDITORS
from sdd.editors.install import awaits_user, installed
from sdd.editors.runnability import Trouble, check_trouble, needed_setup, setup_trouble
from sdd.errors import SddError
from sdd.experiments.sandbox import are_experiments_on, find_sandbox
from sdd.project.pattern_notes import unmatched_patterns, unreadable_roots
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.wording import counted


@dataclass(frozen=True)
class Diagnosis:
    """`missing` is something that sdd can do without; `broken` stops a command that is set up.

    `is_advice` says that what is missing may well not be needed here.
    """

    name: str
    value: str
    state: Literal["ok", "missing", "broken"] = "ok"
    fix: str = ""
    is_advice: bool = False


def _advice(name: str, value: str, fix: str) -> Diagnosis:
    return Diagnosis(name, value, "missing", fix, is_advice=True)


def doctor(*, directory: str | os.PathLike[str] = ".") -> list[Diagnosis]:
    """Look at the set-up. It calls no model, and runs nothing that the repository names."""
    project = Project.find(directory)
    diagnoses = [Diagnosis("root", str(project.root))]
    for name, probe in _PROBES.items():
        try:
            diagnoses += probe(project)
        except SddError as error:
            # A broken configuration fails several probes, and is told once.
            if not any(earlier.value == str(error) for earlier in diagnoses):
                diagnoses.append(Diagnosis(name, str(error), "broken", error.fix))
    return diagnoses


def _git(project: Project) -> list[Diagnosis]:
    version = git.git(project.root, "version").strip()
    if not project.top:
        return [Diagnosis("git", "no repository here", "missing", "Tickets need one: `git init`.")]
    return [Diagnosis("git", version)]


def _config(project: Project) -> list[Diagnosis]:
    rule_count = sum(map(len, project.config.rules.values()))
    if project.read(project.config_path) is None:
        fix = "`sdd init` writes one."
        return [_advice("config", "none; the defaults apply", fix)]
    return [Diagnosis("config", f"{project.config_path} ({counted(rule_count, 'rule')})")]


def _engine(project: Project) -> list[Diagnosis]:
    name = choose_engine(Options(), project.config.sdd, "explorer")
    model = choose_model(Options(), project.config.sdd, "explorer")
    if name == NO_MODEL:
        fix = (
            "An editor's slash commands need no engine. For a model on the command line, "
            "set ANTHROPIC_API_KEY, log in to claude, or set SDD_ENGINE to openai or opencode."
        )
        return [_advice("engine", "survey (no model)", fix)]

    engine = ENGINES[name].load()
    diagnosis = Diagnosis("engine", name)
    if not engine.available():
        diagnosis = Diagnosis("engine", name, "broken", ENGINES[name].fix)
    try:
        require_model(name, model)
    except SddError as error:
        return [diagnosis, Diagnosis("model", "none", "broken", error.fix)]
    return [diagnosis, Diagnosis("model", model or engine.DEFAULT_MODEL or f"{name}'s own default")]


def _store(project: Project) -> list[Diagnosis]:
    return [Diagnosis("store", Store(project).backend)]


def _sandbox(project: Project) -> list[Diagnosis]:
    are_on = are_experiments_on(None)
    try:
        name = find_sandbox().name
    except SddError as error:
        value = f"none, so no experiments and no reproductions. {error}"
        if are_on:
            return [Diagnosis("sandbox", value, "broken", error.fix)]
        return [_advice("sandbox", value, error.fix)]
    if are_on:
        return [Diagnosis("sandbox", f"{name}; SDD_EXPERIMENTS turns experiments on")]
    return [Diagnosis("sandbox", f"{name}; --experiments turns experiments on")]


def _agent(project: Project) -> list[Diagnosis]:
    settings = project.config.sdd.delivery
    command = " ".join(settings.agent)
    try:
        agent_command(settings, project.root)
    except SddError as error:
        fix = f"`sdd deliver` needs it, and /sdd-apply doesn't. {error.fix}"
        return [_advice("agent", f"{command} (not found)", fix)]
    return [Diagnosis("agent", command)]


def _patterns(project: Project) -> list[Diagnosis]:
    diagnoses = []
    for unmatched in unmatched_patterns(project):
        value = f"{project.config_path}:{unmatched.line}: {unmatched.message}"
        diagnoses.append(Diagnosis("patterns", value, "missing", unmatched.fix))
    for error in unreadable_roots(project):
        fix = f"{error.fix} Until then, all of that package is hidden."
        diagnoses.append(Diagnosis("patterns", str(error), "missing", fix))
    return diagnoses


def _setup(project: Project) -> list[Diagnosis]:
    settings = project.config.sdd.delivery
    if settings.setup:
        return [_of_commands("setup", settings.setup, setup_trouble(project))]
    needed = needed_setup(project)
    if not needed:
        return []
    fix = (
        "A fresh worktree has no installed packages. If the checks need any, "
        f"add `setup: {json.dumps(needed)}` under `sdd.delivery`."
    )
    return [_advice("setup", "none", fix)]


def _checks(project: Project) -> list[Diagnosis]:
    checks = project.config.sdd.delivery.checks
    if not checks:
        fix = "Set `sdd.delivery.checks`; without any, delivery stops at the branch."
        return [Diagnosis("checks", "none", "missing", fix)]
    return [_of_commands("checks", checks, check_trouble(project))]


def _of_commands(name: str, commands: Sequence[str], troubles: list[Trouble]) -> Diagnosis:
    value = "; ".join(commands).replace("\n", "; ")
    if not troubles:
        return Diagnosis(name, value)
    problems = "; ".join(trouble.problem for trouble in troubles)
    fixes = dict.fromkeys(trouble.fix for trouble in troubles)
    return Diagnosis(name, f"{value} ({problems})", "missing", " ".join(fixes))


def _editors(project: Project) -> list[Diagnosis]:
    names = ", ".join(installed(project))
    if not names and any(awaits_user(project, editor) for editor in EDITORS.values()):
        fix = "sdd can't see your editor's own settings. `sdd init --editor NAME` prints its entry."
        return [_advice("editors", "commands only", fix)]
    if not names:
        return [_advice("editors", "none", "`sdd init --editor claude`, for example.")]
    if not shutil.which("sdd"):
        return [Diagnosis("editors", names, "broken", "They start `sdd mcp`: put sdd on the PATH.")]
    return [Diagnosis("editors", names)]


_PROBES = {
    "git": _git,
    "config": _config,
    "patterns": _patterns,
    "engine": _engine,
    "store": _store,
    "sandbox": _sandbox,
    "agent": _agent,
    "setup": _setup,
    "checks": _checks,
    "editors": _editors,
}
