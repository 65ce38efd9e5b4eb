"""The connection to a server: one request, tried again while that may help."""

import json
from collections.abc import Iterator
from time import sleep
from typing import Any

import openai

from sdd.agents.engines import api_faults
from sdd.agents.engines.chat.answer import ChatAnswer, encodable
from sdd.agents.engines.chat.dialect import Dialect
from sdd.agents.engines.chat.refusal import Refusal
from sdd.agents.run import EngineRun
from sdd.errors import OutsideError

SILENCE_SECONDS = 900  # On a laptop, a model may read a long prompt for minutes.
CONNECT_SECONDS = 10
# A weak model may never stop, and a server may ignore the limit that it was given.
MAX_ANSWER_CHARACTERS = 250_000
MAX_CHUNKS = 100_000

_THIS_MACHINE = ("localhost", "127.0.0.1", "0.0.0.0", "[::1]")
_CHECK_THE_SERVER = "Check that the server is running, and OPENAI_BASE_URL with its /v1."


class _BrokenAnswer(Exception):
    """What came was not a whole answer."""


class ChatServer:
    def __init__(self, address: str, key: str) -> None:
        self._client = _client(address, key)
        self._dialect = Dialect()
        self.host = self._client.base_url.netloc.decode()

    def close(self) -> None:
        self._client.close()

    def probe(self) -> None:
        """Listing the models is free. Not every server can do it, so other errors prove nothing."""
        with self._client as client:
            try:
                client.with_options(max_retries=1, timeout=api_faults.PROBE_SECONDS).models.list()
            except openai.AuthenticationError as error:
                raise Refusal(error.status_code, error.body).failure(self.host) from None
            except openai.APIConnectionError as error:
                raise self._connection_failure(error) from None
            except (openai.OpenAIError, ValueError, AttributeError):
                return

    def answer(self, request: dict[str, Any], run: EngineRun) -> ChatAnswer:
        """We retry, not the SDK, which gives up on a stream."""
        attempt = 0
        while True:
            headers: api_faults.Headers = {}
            try:
                return self._stream(self._dialect.phrase(request), run)
            except Refusal as refusal:
                if self._dialect.learn_from(refusal):
                    continue
                failure = refusal.failure(self.host)
                headers = refusal.headers
                may_pass = refusal.may_pass
            except (openai.APIConnectionError, _BrokenAnswer) as error:
                failure = self._connection_failure(error)
                may_pass = not isinstance(error, openai.APITimeoutError)
            if not may_pass:
                raise failure
            attempt += 1
            sleep(api_faults.announce_retry(failure, attempt, headers, run.observer))

    def _stream(self, request: dict[str, Any], run: EngineRun) -> ChatAnswer:
        run.show_step("thinking")
        answer = ChatAnswer()
        try:
            with self._client.chat.completions.create(**request, stream=True) as stream:
                for count, chunk in enumerate(_chunks(stream)):
                    run.show_reply(encodable(answer.add(chunk)))
                    if answer.is_stuck:
                        answer.finish_reason = "it kept repeating itself"
                        break
                    if answer.characters > MAX_ANSWER_CHARACTERS or count > MAX_CHUNKS:
                        answer.finish_reason = "it never ended"
                        break
        except openai.APIStatusError as error:
            raise Refusal(error.status_code, error.body, error.response.headers) from None
        except openai.APIConnectionError:
            raise
        except openai.APIError as error:
            raise Refusal(200, error.body) from None
        except (ValueError, AttributeError, RecursionError):
            raise _BrokenAnswer("what came is not a chat completion") from None
        finally:
            if answer.text:
                run.show_reply("\n")
        if answer.finish_reason in ("", "error"):
            raise _BrokenAnswer("the answer was cut short")
        return answer

    def _connection_failure(self, error: Exception) -> OutsideError:
        reason = str(error.__cause__ or error).rstrip(".")
        message = f"The connection to {self.host} failed: {reason}."
        return OutsideError("connection-failed", message, _CHECK_THE_SERVER)


def _client(address: str, key: str) -> openai.OpenAI:
    """What is meant for this machine goes through no proxy."""
    unproxied = {f"all://{host}": None for host in _THIS_MACHINE}
    try:
        return openai.OpenAI(
            base_url=address,
            api_key=key,
            max_retries=0,
            timeout=openai.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
            http_client=openai.DefaultHttpxClient(mounts=unproxied),
        )
    except Exception as error:  # Its HTTP library has errors of its own, as for a bad port.
        message = f"The OpenAI client can't start: {error}"
        fix = "Mend OPENAI_BASE_URL, or the proxy variables."
        raise OutsideError("no-credentials", message, fix) from None


def _chunks(stream: openai.Stream[Any]) -> Iterator[object]:
    """A server may ignore `stream`, and send its answer or its error in one piece."""
    if "event-stream" not in stream.response.headers.get("content-type", ""):
        body = _whole_body(stream)
        if not body.startswith(b"data:"):
            whole = json.loads(body)
            if whole.get("error"):
                raise Refusal(200, whole["error"])
            yield whole
            return
    for chunk in stream:
        yield chunk.to_dict(warnings=False)


def _whole_body(stream: openai.Stream[Any]) -> bytes:
    try:
        return stream.response.read().lstrip()
    except Exception as error:  # The SDK translates its HTTP library's errors only in a stream.
        raise _BrokenAnswer("the answer was cut short") from error
