"""The `anthropic` engine: the Messages API, streamed and cached, on an append-only history."""

from contextlib import suppress
from time import sleep
from typing import Any, cast

import anthropic
from anthropic.types import Message

from sdd.agents.engine import EngineRun
from sdd.errors import OutsideError

DEFAULT_MODEL = "claude-sonnet-5-6"
MAX_OUTPUT_TOKENS = 32_000
ATTEMPTS = 4
LONGEST_WAIT = 60

_CACHE: Any = {"type": "ephemeral"}
_FAILURES = {
    401: ("unauthorized", "Check ANTHROPIC_API_KEY, or use --engine claude or --engine survey."),
    402: ("payment-required", "Add credit to the account."),
    403: ("forbidden", "Check that this key may use this model."),
    404: ("unknown-model", "Check --model, `sdd.model` and ANTHROPIC_BASE_URL."),
    413: ("context-full", "Narrow the topic."),
    429: ("rate-limited", "Wait a little."),
    529: ("overloaded", "Wait a little."),
}


def has_credentials() -> bool:
    client = _client()
    return bool(client.api_key or client.auth_token or client.credentials)


class Messages:
    def __init__(self, run: EngineRun) -> None:
        if not has_credentials():
            fix = "Set ANTHROPIC_API_KEY, or use --engine claude or --engine survey."
            raise OutsideError("no-credentials", "There are no Anthropic credentials.", fix)
        self.run, self.client = run, _client()
        self.model = run.usage.model = run.model or DEFAULT_MODEL
        self.sent = len(run.history)

    def send(self, message: str) -> str:
        run, cut = self.run, False
        self._tell(message)
        while True:
            run.checkpoint()
            run.check_limits()
            response = self._request()
            if response.stop_reason in ("max_tokens", "schema_enforcement_failed") and not cut:
                cut = True  # Its tool calls may be cut short too, so all of it is dropped.
                self._tell(run.toolbox.say("cut"))
                continue
            _refuse_bad_stop(response)
            cut = False
            self._answer(response)
            if run.toolbox.finished or response.stop_reason not in ("tool_use", "pause_turn"):
                return "".join(block.text for block in response.content if block.type == "text")

    def close(self) -> None:
        self.client.close()

    def _tell(self, text: str) -> None:
        history = self.run.history
        if len(history) == self.sent or history[-1]["role"] != "user":
            history.append({"role": "user", "content": []})
        history[-1]["content"].append({"type": "text", "text": text})

    def _answer(self, response: Message) -> None:
        """Append the model's turn and its tool results together, so that neither is an orphan."""
        blocks = [
            block
            for block in response.content
            if (block.type != "tool_use" or response.stop_reason == "tool_use")
            and (block.type != "text" or block.text.strip())
        ]
        calls = (block for block in blocks if block.type == "tool_use")
        # A report goes first: it can't rest on lines that the same turn only now asks for.
        ordered = sorted(calls, key=lambda call: not call.name.startswith("submit"))
        results = []
        for call in ordered:
            text, failed = self.run.call(call.name, call.input if type(call.input) is dict else {})
            result = {"type": "tool_result", "tool_use_id": call.id}
            results.append(result | {"content": text, "is_error": failed})
        turn = {"assistant": [b.to_dict(exclude_none=True) for b in blocks], "user": results}
        self.run.history += [{"role": role, "content": said} for role, said in turn.items() if said]

    def _request(self) -> Message:
        """One turn. We retry, not the SDK, which gives up on a stream and waits without limit."""
        self.sent, attempt = len(self.run.history), 0
        while True:
            try:
                return self._stream()
            except (anthropic.AnthropicError, _Cut) as error:
                attempt += 1
                wait, failure = _wait(error, attempt), _failure(error, self.client.base_url.host)
                if attempt == ATTEMPTS or wait is None or wait > LONGEST_WAIT:
                    raise failure from None
                self.run.options.observer.note(f"{failure} Trying again in {wait:g} s.")
                sleep(wait)

    def _stream(self) -> Message:
        run = self.run
        run.options.observer.step("thinking", run.usage)
        try:
            with self.client.messages.stream(
                model=self.model,
                max_tokens=MAX_OUTPUT_TOKENS,
                system=[{"type": "text", "text": run.system, "cache_control": _CACHE}],
                tools=cast(Any, run.tools),
                messages=run.history,
                cache_control=_CACHE,
            ) as stream:
                for text in stream.text_stream:
                    run.said(text)
                response = stream.get_final_message()
        except (ValueError, RuntimeError, AssertionError, LookupError, AttributeError) as error:
            raise _Cut from error  # How the SDK meets an empty or garbled stream.
        run.usage.count(response.usage.to_dict())
        if response.stop_reason is None:
            raise _Cut
        run.usage.turns += 1
        run.said("\n")
        return response


start = Messages


class _Cut(Exception):
    """The stream ended before the answer did."""


def _client() -> anthropic.Anthropic:
    try:
        return anthropic.Anthropic(max_retries=0)
    except Exception as error:  # Its HTTP library has errors of its own, as for a bad address.
        message = f"The Anthropic client can't start: {error}"
        fix = "Mend the ANTHROPIC_* and proxy variables or the profile, or use --engine survey."
        raise OutsideError("no-credentials", message, fix) from None


def _wait(error: Exception, attempt: int) -> float | None:
    """Seconds until another try, or None if one would fail in the same way."""
    if isinstance(error, anthropic.APIStatusError):
        if error.status_code not in (200, 408, 409, 429) and error.status_code < 500:
            return None
        with suppress(KeyError, ValueError):
            return max(0.0, float(error.response.headers["retry-after"]))
    elif not isinstance(error, anthropic.APIConnectionError | _Cut):
        return None
    return 2.0 ** (attempt - 2)


def _failure(error: Exception, host: str) -> OutsideError:
    if isinstance(error, anthropic.APIStatusError):
        body = error.body.get("error") if isinstance(error.body, dict) else None
        told = body if isinstance(body, dict) else {}
        status = 529 if told.get("type") == "overloaded_error" else error.status_code
        detail = str(told.get("message") or error.message)[:300].rstrip(".")
        full = "context_size" in str(told.get("type")) or "prompt is too long" in detail
        code, fix = _FAILURES.get(413 if full else status, ("api-error", "Try again later."))
        return OutsideError(code, f"{host} answered {status}: {detail}.", fix)
    if isinstance(error, anthropic.APIConnectionError | _Cut):
        message = f"The connection to {host} failed, or the answer was cut short."
        fix = "Check the network and ANTHROPIC_BASE_URL."
        return OutsideError("connection-failed", message, fix)
    return OutsideError("no-credentials", str(error), _FAILURES[401][1])


def _refuse_bad_stop(response: Message) -> None:
    stop = response.stop_reason
    if stop == "refusal":
        category = getattr(response.stop_details, "category", None)
        message = f"The model declined to answer{f' (category: {category})' if category else ''}."
        raise OutsideError("model-refused", message, "Reword the topic, or try another --model.")
    if stop == "model_context_window_exceeded":
        raise OutsideError("context-full", "The model's context is full.", "Narrow the topic.")
    if stop not in ("end_turn", "stop_sequence", "tool_use", "pause_turn"):
        message = f"The model's answer was unusable twice over ({stop})."
        raise OutsideError("answer-cut", message, "Narrow the topic, or try another --model.")
