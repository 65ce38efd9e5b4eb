"""The table of engines, and the choice of an engine and a model for a run.

A flag beats the environment, which beats the configuration. Nothing else reads `SDD_ENGINE` or
`SDD_MODEL`.
"""

import importlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, cast

from sdd.activity import doing
from sdd.agents.options import Options
from sdd.errors import SddError, UsageError

if TYPE_CHECKING:
    from sdd.agents.run import Engine, EngineRun
    from sdd.project.config import Settings


class EngineModule(Protocol):
    """What each module that the table names provides."""

    DEFAULT_MODEL: str  # Empty where the engine has a default of its own, or needs one named.

    def available(self) -> bool: ...

    def require_access(self) -> None:
        """Fail as a run would, if that can be known without spending anything."""

    def start(self, run: "EngineRun") -> "Engine": ...


@dataclass(frozen=True)
class EngineSpec:
    module: str
    converses: bool  # Whether it can stream a reply, as a conversation needs.
    fix: str  # What to do when it isn't available.
    auto_finds: str = ""  # What `auto` has found when it takes this engine. Empty: it never does.
    needs_model: bool = False  # Whether it has no default, so that a model must be named.
    may_be_available: Callable[[], bool] = lambda: True  # A no spares `auto` the import.

    def load(self) -> EngineModule:
        """Import it only now, because an SDK takes a second to load."""
        return cast(EngineModule, importlib.import_module(self.module))


def _has_anthropic_settings() -> bool:
    """The SDK finds credentials only in its variables and its folder of profiles."""
    if any(name.startswith("ANTHROPIC_") for name in os.environ):
        return True
    windows_home = os.environ.get("APPDATA") or "~/AppData/Roaming"
    folders = ("~/.config/anthropic", f"{windows_home}/Anthropic")
    return any(os.path.lexists(os.path.expanduser(folder)) for folder in folders)


# `auto` tries them in this order.
ENGINES = {
    "anthropic": EngineSpec(
        "sdd.agents.engines.anthropic",
        converses=True,
        fix="Set ANTHROPIC_API_KEY.",
        auto_finds="Anthropic credentials",
        may_be_available=_has_anthropic_settings,
    ),
    "claude": EngineSpec(
        "sdd.agents.engines.claude",
        converses=True,
        fix="Install it, and run `claude auth login`.",
        auto_finds="a logged-in claude",
    ),
    "opencode": EngineSpec("sdd.agents.engines.opencode", converses=False, fix="Install opencode."),
    "openai": EngineSpec(
        "sdd.agents.engines.openai",
        converses=True,
        fix="Set OPENAI_API_KEY or, for a local server, OPENAI_BASE_URL.",
        auto_finds="OPENAI_API_KEY or OPENAI_BASE_URL, and a model's name",
        needs_model=True,
    ),
}
NO_MODEL = "survey"  # To the user it is an engine, but it runs no role.
ENGINE_NAMES = ("auto", *ENGINES, NO_MODEL)

# A project that names one of these did so for another engine than `openai`.
_CLAUDE_MODEL = re.compile(r"claude|(?:sonnet|opus|haiku)\b", re.IGNORECASE)


def choose_engine(options: Options, settings: "Settings | None" = None, key: str = "") -> str:
    """The engine's name. `auto` is settled once, aloud, and a failure never changes it."""
    name = (options.engine or os.environ.get("SDD_ENGINE") or "auto").lower()
    if name not in ENGINE_NAMES:
        fix = f"Use {', '.join(ENGINE_NAMES)}."
        raise UsageError("usage", f"There is no engine {name!r}.", fix)
    if name != "auto":
        return name
    with doing("Looking for a model"):
        name, reason = _first_available(choose_model(options, settings, key))
    options.observer.note(f"Engine: {name} ({reason})")
    return name


def choose_model(options: Options, settings: "Settings | None", key: str) -> str:
    """The model for a role, whose key under `sdd.models` is given; "" leaves it to the engine."""
    configured = ""
    if settings:
        configured = settings.models.get(key) or settings.model
    return options.model or os.environ.get("SDD_MODEL") or configured


def require_model(engine: str, model: str) -> None:
    if ENGINES[engine].needs_model and not model:
        message = f"The {engine} engine has no default model, and none is named."
        fix = "Name the server's model with --model, SDD_MODEL or `sdd.model`."
        raise SddError("needs-model", message, fix)


def converses(engine: str) -> bool:
    return engine in ENGINES and ENGINES[engine].converses


def _first_available(model: str) -> tuple[str, str]:
    for name, spec in ENGINES.items():
        if spec.needs_model and (not model or _CLAUDE_MODEL.match(model)):
            continue
        if spec.auto_finds and spec.may_be_available() and spec.load().available():
            return name, f"found {spec.auto_finds}"
    return NO_MODEL, "no Anthropic credentials and no logged-in claude, so no model"
