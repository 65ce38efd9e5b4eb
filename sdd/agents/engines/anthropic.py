"""The `anthropic` engine: the Messages API, streamed and cached, on an append-only history."""

from time import sleep
from typing import Any, Literal, cast

import anthropic
from anthropic.types import Message

from sdd.agents.engines import api_faults
from sdd.agents.loop import ToolCall, Turn, TurnLoop, unusable_answer
from sdd.agents.run import Engine, EngineRun
from sdd.agents.toolbox import Outcome
from sdd.errors import OutsideError

DEFAULT_MODEL = "claude-sonnet-5-6"
MAX_OUTPUT_TOKENS = 32_000

_CACHE: Any = {"type": "ephemeral"}
_STOPS: dict[str, Literal["done", "more", "cut"]] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "more",
    "pause_turn": "more",
    "max_tokens": "cut",
    "schema_enforcement_failed": "cut",
}
_THINKING = ("thinking", "redacted_thinking")
_STATUS_BY_KIND = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_CHECK_THE_KEY = "Check ANTHROPIC_API_KEY, or use --engine claude or --engine survey."
_CODE_AND_FIX = api_faults.CODE_AND_FIX | {
    401: ("unauthorized", _CHECK_THE_KEY),
    404: ("unknown-model", "Check --model, `sdd.model` and ANTHROPIC_BASE_URL."),
    413: ("context-full", "Narrow the topic."),
}


def available() -> bool:
    return _has_credentials(_client())


def require_access() -> None:
    """Listing the models is free. Many a gateway can't do it, so other errors prove nothing."""
    with _client_with_credentials() as client:
        try:
            client.with_options(max_retries=1, timeout=api_faults.PROBE_SECONDS).models.list(
                limit=1
            )
        except (anthropic.AuthenticationError, anthropic.APIConnectionError) as error:
            raise _failure(error, client.base_url.host) from None
        except (anthropic.AnthropicError, ValueError, AttributeError):
            return


def start(run: EngineRun) -> Engine:
    return TurnLoop(Messages(_client_with_credentials(), run), run)


class _BrokenStream(Exception):
    """The stream ended before the answer did."""


class Messages:
    def __init__(self, client: anthropic.Anthropic, run: EngineRun) -> None:
        self._client = client
        self._run = run
        self._history = run.transcript.history
        _mend_last_turn(self._history)
        self._messages_sent = len(self._history)
        self._model = run.transcript.model or DEFAULT_MODEL
        run.usage.model = self._model

    def tell(self, text: str) -> None:
        """The text joins the last message if that is the user's and has not been sent yet."""
        all_sent = len(self._history) == self._messages_sent
        if all_sent or self._history[-1]["role"] != "user":
            self._history.append({"role": "user", "content": []})
        self._history[-1]["content"].append({"type": "text", "text": text})

    def request(self) -> Turn:
        self._messages_sent = len(self._history)
        return _turn(self._stream_with_retries())

    def record(self, turn: Turn, results: list[tuple[ToolCall, Outcome]]) -> None:
        if turn.raw:
            self._history.append({"role": "assistant", "content": turn.raw})
        if results:
            blocks = [_result_block(call, outcome) for call, outcome in results]
            self._history.append({"role": "user", "content": blocks})

    def close(self) -> None:
        self._client.close()

    def _stream_with_retries(self) -> Message:
        """We retry, not the SDK, which gives up on a stream and waits without limit."""
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._stream()
            except (anthropic.AnthropicError, _BrokenStream) as error:
                failure = _failure(error, self._client.base_url.host)
                if not _is_transient(error):
                    raise failure from None
                headers = _headers(error)
                sleep(api_faults.announce_retry(failure, attempt, headers, self._run.observer))

    def _stream(self) -> Message:
        run = self._run
        run.show_step("thinking")
        try:
            with self._client.messages.stream(
                model=self._model,
                max_tokens=MAX_OUTPUT_TOKENS,
                system=[{"type": "text", "text": run.transcript.system, "cache_control": _CACHE}],
                tools=cast(Any, run.transcript.tools),
                messages=self._history,
                cache_control=_CACHE,
            ) as stream:
                for text in stream.text_stream:
                    run.show_reply(text)
                response = stream.get_final_message()
        except (ValueError, RuntimeError, AssertionError, LookupError, AttributeError) as error:
            raise _BrokenStream from error  # How the SDK meets an empty or garbled stream.
        run.usage.count(response.usage.to_dict())
        if response.stop_reason is None:
            raise _BrokenStream
        run.usage.turns += 1
        run.show_reply("\n")
        return response


def _client() -> anthropic.Anthropic:
    try:
        return anthropic.Anthropic(max_retries=0)
    except Exception as error:  # Its HTTP library has errors of its own, as for a bad address.
        message = f"The Anthropic client can't start: {error}"
        fix = "Mend the ANTHROPIC_* and proxy variables or the profile, or use --engine survey."
        raise OutsideError("no-credentials", message, fix) from None


def _client_with_credentials() -> anthropic.Anthropic:
    client = _client()
    if not _has_credentials(client):
        fix = "Set ANTHROPIC_API_KEY, or use --engine claude or --engine survey."
        raise OutsideError("no-credentials", "There are no Anthropic credentials.", fix)
    return client


def _has_credentials(client: anthropic.Anthropic) -> bool:
    return bool(client.api_key or client.auth_token or client.credentials)


def _turn(response: Message) -> Turn:
    stop_reason = str(response.stop_reason)
    if stop_reason not in _STOPS:
        raise _stop_failure(response)

    text = ""
    calls = []
    blocks = []
    for block in response.content:
        if block.type == "text":
            text += block.text
            if not block.text.strip():
                continue  # The API refuses a blank text in the history.
        if block.type == "tool_use":
            if stop_reason != "tool_use":
                continue  # The call may be unfinished, and gets no result.
            arguments = block.input if isinstance(block.input, dict) else {}
            calls.append(ToolCall(block.id, block.name, arguments))
        blocks.append(block.to_dict(exclude_none=True))

    stop = _STOPS[stop_reason]
    if stop_reason == "tool_use" and not calls:
        stop = "done"  # With no result to add, asking again would end in the model's own turn.
    return Turn(text, calls, stop, stop_reason, raw=_without_last_thoughts(blocks))


def _without_last_thoughts(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The API refuses a turn that ends in thinking. One that is all thinking comes to nothing."""
    kept = list(blocks)
    while kept and kept[-1]["type"] in _THINKING:
        kept.pop()
    return kept


def _mend_last_turn(history: list[Any]) -> None:
    """An older sdd may have saved such a turn. Any before the last were accepted, and must stay."""
    for position, message in reversed(list(enumerate(history))):
        if message["role"] == "assistant":
            message["content"] = _without_last_thoughts(message["content"])
            if not message["content"]:
                del history[position]
            return


def _result_block(call: ToolCall, outcome: Outcome) -> dict[str, Any]:
    return {
        "type": "tool_result",
        "tool_use_id": call.id,
        "content": outcome.text,
        "is_error": outcome.is_error,
    }


def _stop_failure(response: Message) -> OutsideError:
    if response.stop_reason == "refusal":
        category = getattr(response.stop_details, "category", None)
        return api_faults.model_refused(f"category: {category}" if category else "")
    if response.stop_reason == "model_context_window_exceeded":
        return OutsideError("context-full", "The model's context is full.", "Narrow the topic.")
    return unusable_answer(str(response.stop_reason))


def _is_transient(error: Exception) -> bool:
    if isinstance(error, anthropic.APIStatusError):
        return api_faults.may_pass(_status_meant(error), error.response.headers)
    return isinstance(error, anthropic.APIConnectionError | _BrokenStream)


def _headers(error: Exception) -> api_faults.Headers:
    if isinstance(error, anthropic.APIStatusError):
        return error.response.headers
    return {}


def _failure(error: Exception, host: str) -> OutsideError:
    if isinstance(error, anthropic.APIStatusError):
        return _status_failure(error, host)
    if isinstance(error, anthropic.APIConnectionError | _BrokenStream):
        message = f"The connection to {host} failed, or the answer was cut short."
        fix = "Check the network and ANTHROPIC_BASE_URL."
        return OutsideError("connection-failed", message, fix)
    return OutsideError("no-credentials", str(error), _CHECK_THE_KEY)


def _status_failure(error: anthropic.APIStatusError, host: str) -> OutsideError:
    kind, explanation = _kind_and_explanation(error)
    code, fix = _CODE_AND_FIX.get(_status_meant(error), api_faults.OTHER_CODE_AND_FIX)
    if "context_size" in kind or "prompt is too long" in explanation:
        code, fix = _CODE_AND_FIX[413]
    status = error.status_code
    if status == 200:
        status = _STATUS_BY_KIND.get(kind, status)
    return OutsideError(code, f"{host} answered {status}: {explanation}.", fix)


def _status_meant(error: anthropic.APIStatusError) -> int:
    """The status that stands for this failure, which isn't always the one that it came with."""
    kind, _ = _kind_and_explanation(error)
    status = error.status_code
    if status == 200 or kind == "overloaded_error":
        status = _STATUS_BY_KIND.get(kind, status)
    if api_faults.lacks_money(status, error.body, error.response.headers):
        return 402
    return status


def _kind_and_explanation(error: anthropic.APIStatusError) -> tuple[str, str]:
    match error.body:
        case {"error": dict() as details}:
            kind = str(details.get("type"))
            explanation = str(details.get("message") or error.message)
        case _:
            kind = ""
            explanation = error.message
    return kind, explanation[: api_faults.MAX_EXPLANATION].rstrip(".")
