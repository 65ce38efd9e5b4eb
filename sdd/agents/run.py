"""The engine seam. Every engine calls tools through an `EngineRun`, which applies the limits."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from sdd.agents.options import Options
from sdd.agents.toolbox import Outcome, Toolbox
from sdd.agents.transcript import Transcript
from sdd.errors import OutsideError
from sdd.usage import Usage

MAX_REPEATS = 4
MAX_WARNED_TURNS = 3


class Engine(Protocol):
    def send(self, message: str) -> str:
        """Let the model work until it stops talking or the report is in; return what it said."""

    def close(self) -> None: ...


class EngineRun:
    """All that an engine works with. `checkpoint` saves the transcript, where it is kept."""

    def __init__(
        self,
        transcript: Transcript,
        toolbox: Toolbox,
        options: Options,
        usage: Usage,
        checkpoint: Callable[[], None],
    ) -> None:
        self.transcript = transcript
        self.toolbox = toolbox
        self.observer = options.observer
        self.usage = usage
        self.checkpoint = checkpoint
        self._options = options
        self._talking = False
        self._turn_limit = 0
        self._token_limit = 0
        self._repeats = 0
        self._outcomes_by_call: dict[str, Outcome] = {}

    def begin_phase(self, talking: bool) -> None:
        """Start the limits afresh. While `talking`, the model's text streams to the person."""
        self._talking = talking
        self._turn_limit = self.usage.turns + self._options.max_turns
        self._token_limit = self._tokens_spent + self._options.max_tokens
        self._repeats = 0

    @property
    def turns_left(self) -> int:
        return self._turn_limit - self.usage.turns

    def check_limits(self) -> None:
        """Call before each turn."""
        if self.turns_left > 0:
            return
        if self._is_looping:
            message = "The model kept repeating the same calls, and gave no report."
            raise OutsideError("model-looping", message, "Try another --model, or a sharper topic.")
        limit = "tokens" if self._is_low_on_tokens else "turns"
        message = f"The model ran out of {limit} before it gave a report."
        raise OutsideError(f"out-of-{limit}", message, f"Raise --max-{limit}, or narrow the topic.")

    def call(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        """Run a tool. Near a limit, the answer also asks for the report."""
        if self.toolbox.effect(name) == "submits":
            outcome = self._submit(name, arguments)
        else:
            outcome = self._look(name, arguments)
        self.tighten_limits()
        return outcome._replace(text=self.with_warning(outcome.text))

    def tighten_limits(self) -> None:
        """A model that is low on tokens, or that goes in circles, gets a last turn or two."""
        if self._tokens_spent >= self._token_limit:
            self._turn_limit = min(self._turn_limit, self.usage.turns + 1)
        elif self._is_low_on_tokens or self._is_looping:
            self._turn_limit = min(self._turn_limit, self.usage.turns + 2)

    def with_warning(self, text: str) -> str:
        """A message for the model, with how many turns it has left once they are few."""
        warned_turns = min(MAX_WARNED_TURNS, self._options.max_turns // 4 + 1)
        if self.toolbox.finished or self.turns_left > warned_turns:
            return text
        warning = self.toolbox.notice("limit", turns=self.turns_left, talking=self._talking)
        return f"{text}\n\n{warning}"

    def show_step(self, text: str) -> None:
        self.observer.step(text, self.usage)

    def show_reply(self, text: str) -> None:
        """Call with each piece of the model's text as it streams."""
        if self._talking:
            self.observer.reply(text)

    def _submit(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        self.show_step(name)
        outcome = self.toolbox.call(name, arguments)
        if outcome.is_error:
            self.show_step("(sent back for repair)")
        self._repeats = 0
        return outcome

    def _look(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        """A call that tells the model nothing new gets a short notice in place of its result."""
        detail = " ".join(map(str, arguments.values()))
        self.show_step(f"{name} {detail}".strip())
        outcome = self.toolbox.call(name, arguments)

        call = repr((name, arguments))
        if self._outcomes_by_call.get(call) == outcome:
            self._repeats += 1
            return outcome._replace(text=self.toolbox.notice("repeated"))
        self._outcomes_by_call[call] = outcome
        self._repeats = 0
        return outcome

    @property
    def _tokens_spent(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens

    @property
    def _is_low_on_tokens(self) -> bool:
        return self._token_limit - self._tokens_spent <= self._options.max_tokens // 5

    @property
    def _is_looping(self) -> bool:
        return self._repeats >= MAX_REPEATS
