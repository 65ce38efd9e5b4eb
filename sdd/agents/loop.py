"""The turn loop, for every model that sdd calls itself. An agent CLI has a loop of its own."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from sdd.agents.run import EngineRun
from sdd.agents.toolbox import Outcome
from sdd.errors import OutsideError


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Turn:
    """One answer. It is `cut` if it broke off or was malformed, and so can't be acted on."""

    text: str
    calls: list[ToolCall]
    stop: Literal["done", "more", "cut"]
    stop_reason: str  # In the provider's words.
    raw: Any  # The provider's own message, for `record`.


class Model(Protocol):
    """A provider's side: it streams, counts tokens, retries, and keeps the history its own way."""

    def tell(self, text: str) -> None:
        """Add a message from the user to the history."""

    def request(self) -> Turn:
        """Ask for the next turn, and leave the history as it is."""

    def record(self, turn: Turn, results: list[tuple[ToolCall, Outcome]]) -> None:
        """Add a turn to the history together with its results, so that neither is an orphan."""

    def close(self) -> None: ...


class TurnLoop:
    """Makes an engine of a model."""

    def __init__(self, model: Model, run: EngineRun) -> None:
        self._model = model
        self._run = run

    def send(self, message: str) -> str:
        self._model.tell(message)
        while True:
            turn = self._request_whole_turn()
            results = []
            for call in self._reports_first(turn.calls):
                results.append((call, self._run.call(call.name, call.arguments)))
            self._model.record(turn, results)
            if self._run.toolbox.finished or turn.stop == "done":
                return turn.text

    def close(self) -> None:
        self._model.close()

    def _request_whole_turn(self) -> Turn:
        """A turn that was cut is dropped with its calls, and the model gets one more try."""
        turn = self._request_turn()
        if turn.stop == "cut":
            self._model.tell(self._run.toolbox.notice("cut"))
            turn = self._request_turn()
        if turn.stop == "cut":
            raise unusable_answer(turn.stop_reason)
        return turn

    def _request_turn(self) -> Turn:
        self._run.checkpoint()
        self._run.check_limits()
        return self._model.request()

    def _reports_first(self, calls: list[ToolCall]) -> list[ToolCall]:
        """A report must not rest on lines that the same turn only now asks for."""
        effect = self._run.toolbox.effect
        return sorted(calls, key=lambda call: effect(call.name) != "submits")


def unusable_answer(stop_reason: str) -> OutsideError:
    message = f"The model's answer was unusable twice over ({stop_reason})."
    return OutsideError("answer-cut", message, "Narrow the topic, or try another --model.")
