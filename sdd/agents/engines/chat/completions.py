"""A model behind a Chat Completions server: its history, its turns and what they cost."""

import json
from typing import Any

from sdd.agents.engines.api_faults import model_refused
from sdd.agents.engines.chat.answer import ChatAnswer, DraftCall, encodable
from sdd.agents.engines.chat.connection import ChatServer
from sdd.agents.engines.chat.window import Window
from sdd.agents.loop import ToolCall, Turn
from sdd.agents.run import EngineRun
from sdd.agents.toolbox import Outcome

CHARACTERS_PER_TOKEN = 4

_WHOLE = ("stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence")


class Completions:
    def __init__(self, server: ChatServer, run: EngineRun) -> None:
        self._server = server
        self._run = run
        self._history = run.transcript.history
        self._window = Window(server.host)
        self._has_estimated = False

    def tell(self, text: str) -> None:
        """Many a chat template refuses two messages in a row from the user."""
        if self._history and self._history[-1]["role"] == "user":
            self._history[-1]["content"] += f"\n\n{text}"
        else:
            self._history.append({"role": "user", "content": text})

    def request(self) -> Turn:
        transcript = self._run.transcript
        messages = [{"role": "system", "content": transcript.system}, *self._history]
        tools = [_function(definition) for definition in transcript.tools]
        request = {"model": transcript.model, "messages": messages, "tools": tools}

        answer = self._server.answer(request, self._run)
        self._count(request, answer)
        self._window.require_room(messages, answer)
        if answer.refusal or answer.finish_reason == "content_filter":
            raise model_refused(answer.refusal.rstrip(".") or "the server's content filter")
        if answer.finish_reason not in _WHOLE:
            return _cut(answer.finish_reason)
        answer.recover_calls([definition["name"] for definition in transcript.tools])
        return self._turn(answer)

    def record(self, turn: Turn, results: list[tuple[ToolCall, Outcome]]) -> None:
        if turn.text.strip() or turn.calls:
            self._history.append(turn.raw)
        for call, outcome in results:
            text = f"Error: {outcome.text}" if outcome.is_error else outcome.text
            self._history.append({"role": "tool", "tool_call_id": call.id, "content": text})

    def close(self) -> None:
        self._server.close()

    def _count(self, request: dict[str, Any], answer: ChatAnswer) -> None:
        """Where the server counts nothing, an estimate keeps --max-tokens working."""
        usage = self._run.usage
        usage.turns += 1
        if answer.prompt_tokens:
            usage.input_tokens += answer.prompt_tokens - answer.cached_tokens
            usage.cached_tokens += answer.cached_tokens
            usage.output_tokens += answer.completion_tokens
            return
        usage.input_tokens += len(json.dumps(request, ensure_ascii=False)) // CHARACTERS_PER_TOKEN
        usage.output_tokens += answer.characters // CHARACTERS_PER_TOKEN
        if not self._has_estimated and answer.finish_reason in _WHOLE:
            self._run.observer.note(f"{self._server.host} gave no token count, so sdd estimates.")
            self._has_estimated = True

    def _turn(self, answer: ChatAnswer) -> Turn:
        """The calls decide whether it goes on, since servers end a turn of calls with any word."""
        text = encodable(answer.text)
        taken = _call_ids(self._history)
        calls = []
        entries = []
        for draft in answer.calls:
            arguments = draft.parsed_arguments()
            if arguments is None or not draft.name:
                return _cut("a tool call was malformed")
            call = ToolCall(_unique_id(draft.id, taken), draft.name, arguments)
            taken.add(call.id)
            calls.append(call)
            entries.append(_call_entry(call, draft))

        message = {"role": "assistant", "content": text or None, **answer.reasoning}
        if entries:
            message["tool_calls"] = entries
        raw = json.loads(encodable(json.dumps(message, ensure_ascii=False)))
        return Turn(text, calls, "more" if calls else "done", answer.finish_reason, raw)


def _cut(reason: str) -> Turn:
    return Turn(text="", calls=[], stop="cut", stop_reason=reason, raw=None)


def _function(definition: dict[str, Any]) -> dict[str, Any]:
    function = {
        "name": definition["name"],
        "description": definition.get("description", ""),
        "parameters": definition.get("input_schema", {}),
    }
    return {"type": "function", "function": function}


def _call_entry(call: ToolCall, draft: DraftCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    entry = {"id": call.id, "type": "function", "function": function}
    if draft.extra_content:
        entry["extra_content"] = draft.extra_content
    return entry


def _call_ids(history: list[dict[str, Any]]) -> set[str]:
    return {message.get("tool_call_id", "") for message in history if message["role"] == "tool"}


def _unique_id(given: str, taken: set[str]) -> str:
    """Mistral's models take only nine letters and digits."""
    call_id = given
    number = len(taken)
    while not call_id or call_id in taken:
        call_id = f"call{number:05}"
        number += 1
    return call_id
