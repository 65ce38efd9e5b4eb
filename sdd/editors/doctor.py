"""`sdd doctor`: what is in effect in this project, and what is missing."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from sdd import git
from sdd.agents import engine
from sdd.agents.roles import EXPLORER
from sdd.agents.session import model_for
from sdd.delivery import programs
from sdd.editors.install import installed
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.project.stores import Store


@dataclass(frozen=True)
class Diagnosis:
    """`missing` is something that sdd can do without; `broken` stops a command that is set up."""

    name: str
    value: str
    state: Literal["ok", "missing", "broken"] = "ok"
    fix: str = ""


def doctor(*, directory: str | os.PathLike[str] = ".") -> list[Diagnosis]:
    """Look at the set-up. It calls no model, and runs nothing that the repository names."""
    project = Project.find(directory)
    probes: list[tuple[str, Callable[[Project], list[Diagnosis]]]] = [
        ("git", _git),
        ("config", _config),
        ("engine", _engine),
        ("store", lambda project: [Diagnosis("store", Store(project).kind)]),
        ("agent", _delivery),
        ("editors", _editors),
    ]
    found = [Diagnosis("root", str(project.root))]
    for name, probe in probes:
        try:
            found += probe(project)
        except SddError as error:
            if all(str(error) != earlier.value for earlier in found):
                found.append(Diagnosis(name, str(error), "broken", error.fix))
    return found


def _git(project: Project) -> list[Diagnosis]:
    found = Diagnosis("git", git.git(project.root, "version").strip())
    if project.top:
        return [found]
    fix = "Tickets need one: `git init`."
    return [replace(found, value="no repository here", state="missing", fix=fix)]


def _config(project: Project) -> list[Diagnosis]:
    rules = sum(map(len, project.config.rules.values()))
    path = project.config_path
    if project.read(path) is None:
        return [
            Diagnosis("config", "none; the defaults apply", "missing", "`sdd init` writes one.")
        ]
    return [Diagnosis("config", f"{path} ({rules} rules)")]


def _engine(project: Project) -> list[Diagnosis]:
    options = engine.Options()
    name, model = engine.choose(options), model_for(project, EXPLORER, options)
    if name == "survey":
        fix = "For a model, set ANTHROPIC_API_KEY, log in to claude, or set SDD_ENGINE=opencode."
        return [Diagnosis("engine", "survey (no model)", "missing", fix)]
    if name == "anthropic":
        model = model or engine.module(name).DEFAULT_MODEL
        usable, fix = engine.module(name).has_credentials(), "Set ANTHROPIC_API_KEY."
    elif name == "claude":
        usable, fix = engine.module(name).logged_in(), "Install it, and run `claude auth login`."
    else:
        usable, fix = bool(shutil.which(name)), f"Install {name}."
    return [
        Diagnosis("engine", name) if usable else Diagnosis("engine", name, "broken", fix),
        Diagnosis("model", model or f"{name}'s own default"),
    ]


def _delivery(project: Project) -> list[Diagnosis]:
    settings = project.config.sdd.delivery
    agent = Diagnosis("agent", " ".join(settings.agent))
    try:
        programs.agent(settings, project.root)
    except SddError as error:
        agent = replace(agent, value=f"{agent.value} (not found)", state="missing", fix=error.fix)
    fix = "Set `sdd.delivery.checks`; without any, delivery stops at the branch."
    checks = Diagnosis("checks", "; ".join(settings.checks))
    return [agent, checks if settings.checks else Diagnosis("checks", "none", "missing", fix)]


def _editors(project: Project) -> list[Diagnosis]:
    if not (names := ", ".join(installed(project))):
        return [Diagnosis("editors", "none", "missing", "`sdd init --editor claude`, for example.")]
    if not shutil.which("sdd"):
        return [Diagnosis("editors", names, "broken", "They start `sdd mcp`: put sdd on the PATH.")]
    return [Diagnosis("editors", names)]
