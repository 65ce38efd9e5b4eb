"""A loopback Messages server with a script. It refuses what the real API is documented to refuse.

A script step is a list of content blocks, a `Reply`, a `Failure`, or a function from the request
to one of those.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

POLL_SECONDS = 0.01  # How long closing a server can take.
MAX_CACHE_MARKERS = 4


def say(text):
    return {"type": "text", "text": text}


def call(tool, /, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


@dataclass
class Reply:
    """`fault` breaks the stream midway: "cut" ends it cleanly, "error" sends an error event."""

    blocks: list
    stop: str = ""
    fault: str = ""
    input_tokens: int = 100


@dataclass
class Failure:
    status: int
    kind: str = "api_error"
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


class _SignedTurn(NamedTuple):
    """A turn of the model's, and all that came before it. Neither may come back edited."""

    context: list
    blocks: list


class Server:
    """`requests` has every body received; `violations` has why any was refused."""

    def __init__(self, strict=True):
        self.strict = strict
        self.script = []
        self.requests = []
        self.violations = []
        self._turns_by_signature = {}
        self.key_is_valid = True
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def will(self, *steps):
        self.script += steps

    def told(self, request=-1):
        """All the text, tool results included, that a request added after the model's last turn."""
        return "\n".join(_text(message["content"]) for message in self._added_by(request))

    def results(self, request=-1):
        """The results that a request gave for the tool calls of the model's last turn."""
        return _of_type("tool_result", _blocks(self._added_by(request)[0]))

    def _added_by(self, request):
        added = []
        for message in self.requests[request]["messages"]:
            if message["role"] == "assistant":
                added.clear()
            else:
                added.append(message)
        return added

    def answer(self, body):
        """The next step of the script, as a `Failure` or a complete `Reply`."""
        self.requests.append(body)
        if self.strict:
            violation = _bad_setting(body) or _bad_order(body) or self._edit_of_history(body)
            if violation:
                return self._refuse(violation)
        if not self.script:
            return self._refuse("the script ran out")
        step = self.script.pop(0)
        if callable(step):
            step = step(body)
        if isinstance(step, Failure):
            return step
        if not isinstance(step, Reply):
            step = Reply(step)
        return self._complete(step, body)

    def _refuse(self, violation):
        self.violations.append(violation)
        return Failure(400, "invalid_request_error", violation)

    def _complete(self, reply, body):
        """Add what a script leaves out: signed thinking, the ids of calls, and why it stopped."""
        turn = len(self.requests)
        signature = f"signature-{turn}"
        blocks = [{"type": "thinking", "thinking": "", "signature": signature}]
        stop = "end_turn"
        for number, block in enumerate(reply.blocks):
            if block["type"] == "tool_use":
                block = block | {"id": f"toolu_{turn}_{number}"}
                stop = "tool_use"
            blocks.append(block)
        context = _context(body, len(body["messages"]))
        self._turns_by_signature[signature] = _SignedTurn(context, blocks)
        return replace(reply, blocks=blocks, stop=reply.stop or stop)

    def _edit_of_history(self, body):
        for position, message in enumerate(body["messages"]):
            if message["role"] != "assistant":
                continue
            blocks = _blocks(message)
            signed = self._turns_by_signature.get(blocks[0].get("signature"))
            if not signed or signed.context != _context(body, position):
                return "edited history"
            if any(block not in signed.blocks for block in _without_cache_markers(blocks)):
                return "edited turn"
        return ""


def _bad_setting(body):
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        return "forced tool choice"
    if {"temperature", "top_p", "top_k"} & body.keys():
        return "sampling parameters"
    if body.get("thinking", {}).get("type") in ("disabled", "enabled"):
        return "thinking can't be switched or budgeted"
    if json.dumps(body).count('"cache_control": {') > MAX_CACHE_MARKERS:
        return "more than four cache markers"
    return ""


def _bad_order(body):
    messages = body["messages"]
    if messages[0]["role"] != "user" or messages[-1]["role"] == "assistant":
        return "the conversation must start with the user and not end in a prefill"
    unanswered = []
    for message in messages:
        blocks = _blocks(message)
        if not blocks or any(not block["text"].strip() for block in _of_type("text", blocks)):
            return "empty content"
        results = _of_type("tool_result", blocks)
        if sorted(result["tool_use_id"] for result in results) != sorted(unanswered):
            return "orphan tool use or tool result"
        if blocks[: len(results)] != results:
            return "tool results must come first"
        unanswered = [block["id"] for block in _of_type("tool_use", blocks)]
    return ""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """The list of models, by which sdd tries a key."""
        if self.server.owner.key_is_valid:
            self._send(200, "application/json", json.dumps({"data": [], "has_more": False}), {})
        else:
            error = json.dumps(_error("authentication_error", "invalid x-api-key"))
            self._send(401, "application/json", error, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        reply = self.server.owner.answer(body)
        if isinstance(reply, Failure):
            error = json.dumps(_error(reply.kind, reply.message))
            self._send(reply.status, "application/json", error, reply.headers)
            return
        stream = ""
        for event in _events(body["model"], reply):
            stream += f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
        self._send(200, "text/event-stream", stream, {})

    def _send(self, status, content_type, text, headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # An interrupted client has hung up.
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def _events(model, reply):
    """A reply as a stream. A fault ends it after the first piece of a text or a tool call."""
    usage = {"input_tokens": reply.input_tokens, "cache_read_input_tokens": 7, "output_tokens": 1}
    message = {
        "id": "msg_" + reply.blocks[0]["signature"],
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "stop_reason": None,
        "usage": usage,
    }
    yield {"type": "message_start", "message": message}
    for index, block in enumerate(reply.blocks):
        opening, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            if reply.fault and block["type"] != "thinking":
                if reply.fault == "error":
                    yield _error("overloaded_error", "Busy")
                return
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": reply.stop, "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 20}}
    yield {"type": "message_stop"}


def _in_pieces(block):
    """A block with its content taken out, and the deltas that put it back."""
    if block["type"] == "thinking":
        deltas = [{"type": "signature_delta", "signature": block["signature"]}]
        return block | {"signature": ""}, deltas
    if block["type"] == "text":
        deltas = [{"type": "text_delta", "text": half} for half in _halves(block["text"])]
        return block | {"text": ""}, deltas
    halves = _halves(json.dumps(block["input"]))
    deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves]
    return block | {"input": {}}, deltas


def _halves(text):
    middle = len(text) // 2
    return [half for half in (text[:middle], text[middle:]) if half]


def _error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


def _blocks(message):
    content = message["content"]
    if isinstance(content, str):
        return [say(content)]
    return content


def _of_type(kind, blocks):
    return [block for block in blocks if block["type"] == kind]


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or _text(block.get("content", "")) for block in content)


def _context(body, message_count):
    """All that the model had been given when it answered this many messages."""
    given = [body.get("system"), body.get("tools"), body["messages"][:message_count]]
    return _without_cache_markers(given)


def _without_cache_markers(value):
    if isinstance(value, list):
        return [_without_cache_markers(item) for item in value]
    if isinstance(value, dict):
        keys = [key for key in value if key != "cache_control"]
        return {key: _without_cache_markers(value[key]) for key in keys}
    return value
