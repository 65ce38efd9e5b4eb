"""The engine seam: send a message, get back a reply or a report, many times over."""

import importlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from sdd.errors import OutsideError, UsageError
from sdd.usage import Usage

if TYPE_CHECKING:
    from sdd.agents.toolbox import Outcome, Toolbox
    from sdd.agents.transcript import Transcript

ENGINES = ("auto", "anthropic", "claude", "opencode", "survey")
CONVERSING = ("anthropic", "claude")
MAX_REPEATS = 4


class Observer:
    """Is told what a run is doing. This one ignores it all; subclass it to show progress."""

    def note(self, text: str) -> None:
        """Something that the person should know, such as which engine was taken."""

    def step(self, text: str, usage: Usage) -> None:
        """What the model is doing now."""

    def reply(self, text: str) -> None:
        """The next piece of the model's answer, in a conversation."""

    def listen(self) -> str | None:
        """The person's next message in a conversation; None when they have left."""
        return None

    def indexing(self, done: int, total: int) -> None:
        """How far the survey's index has come."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to think. Both limits are for each phase; tokens read from the cache don't count."""

    engine: str = ""
    model: str = ""
    max_turns: int = 30
    max_tokens: int = 500_000
    observer: Observer = field(default_factory=Observer)


class Engine(Protocol):
    """Each engine's module names its class `start`, and that takes a `Run`."""

    def send(self, message: str) -> str:
        """Let the model work until it stops talking or the report is in; return what it said."""

    def close(self) -> None: ...


class EngineRun:
    """All that an engine works with. It keeps what it needs to resume in `history`, as JSON."""

    def __init__(
        self,
        saved: "Transcript",
        toolbox: "Toolbox",
        options: Options,
        usage: Usage,
        checkpoint: Callable[[], None],
    ) -> None:
        self.system, self.tools, self.model = saved.system, saved.tools, saved.model
        self.history, self.checkpoint = saved.history, checkpoint
        self.toolbox, self.options, self.usage = toolbox, options, usage
        self.talking = False
        self._last_turn = self._last_token = self._repeats = 0
        self._answers: dict[str, Outcome] = {}

    def begin_phase(self, talking: bool) -> None:
        self._last_turn = self.usage.turns + self.options.max_turns
        self._last_token = self._spent + self.options.max_tokens
        self.talking, self._repeats = talking, 0

    @property
    def turns_left(self) -> int:
        return self._last_turn - self.usage.turns

    def check_limits(self) -> None:
        """Call before each turn."""
        if self.turns_left > 0:
            return
        if self._repeats >= MAX_REPEATS:
            message = "The model kept repeating the same calls, and gave no report."
            raise OutsideError("model-looping", message, "Try another --model, or a sharper topic.")
        limit = "tokens" if self._dear else "turns"
        message = f"The model ran out of {limit} before it gave a report."
        raise OutsideError(f"out-of-{limit}", message, f"Raise --max-{limit}, or narrow the topic.")

    def call(self, name: str, arguments: Mapping[str, Any]) -> "Outcome":
        """Run a tool. Near a limit, the answer also asks for the report."""
        reads, key = not name.startswith("submit"), repr((name, arguments))
        detail = " ".join(map(str, arguments.values())) if reads else ""
        self.options.observer.step(f"{name} {detail}".strip(), self.usage)
        outcome = self.toolbox.call(name, arguments)
        if outcome.is_error and not reads:
            self.options.observer.step("(sent back for repair)", self.usage)
        if reads and self._answers.get(key) == outcome:
            self._repeats += 1
            outcome = outcome._replace(text=self.toolbox.say("repeated"))
        else:
            self._answers[key], self._repeats = outcome, 0
        return outcome._replace(text=outcome.text + self.warning())

    def warning(self) -> str:
        if self._dear or self._repeats >= MAX_REPEATS:
            over = self._spent >= self._last_token
            self._last_turn = min(self._last_turn, self.usage.turns + (1 if over else 2))
        if self.toolbox.finished or self.turns_left > min(3, self.options.max_turns // 4 + 1):
            return ""
        return "\n\n" + self.toolbox.say("limit", turns=self.turns_left, talking=self.talking)

    def said(self, text: str) -> None:
        """Call with each piece of the model's text as it streams."""
        if self.talking:
            self.options.observer.reply(text)

    @property
    def _spent(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens

    @property
    def _dear(self) -> bool:
        return self._last_token - self._spent <= self.options.max_tokens // 5


def choose(options: Options) -> str:
    """The engine to use. `auto` is settled once, aloud, and a failure never changes it."""
    name = (options.engine or os.environ.get("SDD_ENGINE") or "auto").lower()
    if name not in ENGINES:
        raise UsageError("usage", f"There is no engine {name!r}.", f"Use {', '.join(ENGINES)}.")
    if name != "auto":
        return name
    if module("anthropic").has_credentials():
        name, why = "anthropic", "found Anthropic credentials"
    elif module("claude").logged_in():
        name, why = "claude", "found a logged-in claude"
    else:
        name, why = "survey", "no Anthropic credentials and no logged-in claude, so no model"
    options.observer.note(f"Engine: {name} ({why})")
    return name


def module(engine: str) -> Any:
    """Imported on demand, because the SDKs take a second to load."""
    return importlib.import_module(f"sdd.agents.engines.{engine}")
