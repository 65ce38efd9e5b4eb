"""A loopback Messages server with a script. It refuses what the real API is documented to refuse.

A script step is a list of content blocks, a `Reply`, a `Failure`, or a function from the request
to one of those.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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


class Server:
    """`requests` has every body received; `violations` has why any was refused."""

    def __init__(self, strict=True):
        self.script, self.requests, self.violations = [], [], []
        self.strict = strict
        self._signed = {}
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def will(self, *steps):
        self.script += steps

    def told(self, request=-1):
        """All the text, tool results included, that a request added after the model's last turn."""
        messages = self.requests[request]["messages"]
        last = max((n for n, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
        return "\n".join(_text(message["content"]) for message in messages[last + 1 :])

    def results(self, request=-1):
        messages = self.requests[request]["messages"]
        last = max(n for n, m in enumerate(messages) if m["role"] == "assistant")
        return [b for b in _blocks(messages[last + 1]) if b["type"] == "tool_result"]

    def answer(self, body):
        self.requests.append(body)
        if violation := self.strict and next(self._violations(body), ""):
            self.violations.append(violation)
            return Failure(400, "invalid_request_error", violation)
        if not self.script:
            self.violations.append("the script ran out")
            return Failure(400, "invalid_request_error", "the script ran out")
        step = self.script.pop(0)
        step = step(body) if callable(step) else step
        if isinstance(step, Failure):
            return step
        reply = step if isinstance(step, Reply) else Reply(step)
        signature = f"signature-{len(self.requests)}"
        blocks = [{"type": "thinking", "thinking": "", "signature": signature}]
        for number, block in enumerate(reply.blocks):
            used = block["type"] == "tool_use"
            blocks.append(block | {"id": f"toolu_{len(self.requests)}_{number}"} if used else block)
        self._signed[signature] = (_context(body, len(body["messages"])), blocks)
        stop = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
        return Reply(blocks, reply.stop or stop, reply.fault, reply.input_tokens)

    def _violations(self, body):
        messages = body["messages"]
        if body.get("tool_choice", {}).get("type") in ("any", "tool"):
            yield "forced tool choice"
        if {"temperature", "top_p", "top_k"} & body.keys():
            yield "sampling parameters"
        if body.get("thinking", {}).get("type") in ("disabled", "enabled"):
            yield "thinking can't be switched or budgeted"
        if json.dumps(body).count('"cache_control": {') > 4:
            yield "more than four cache markers"
        if messages[0]["role"] != "user" or messages[-1]["role"] == "assistant":
            yield "the conversation must start with the user and not end in a prefill"
        pending = []
        for at, message in enumerate(messages):
            blocks = _blocks(message)
            if not blocks or any(b["type"] == "text" and not b["text"].strip() for b in blocks):
                yield "empty content"
            answered = [b["tool_use_id"] for b in blocks if b["type"] == "tool_result"]
            if sorted(answered) != sorted(pending):
                yield "orphan tool use or tool result"
            if any(block["type"] != "tool_result" for block in blocks[: len(answered)]):
                yield "tool results must come first"
            pending = [block["id"] for block in blocks if block["type"] == "tool_use"]
            if message["role"] == "assistant" and blocks:
                signed = self._signed.get(blocks[0].get("signature"))
                if not signed or signed[0] != _context(body, at):
                    yield "edited history"
                elif any(block not in signed[1] for block in _unmarked(blocks)):
                    yield "edited turn"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        reply = self.server.owner.answer(body)
        if isinstance(reply, Failure):
            error = {"type": "error", "error": {"type": reply.kind, "message": reply.message}}
            return self._send(reply.status, "application/json", json.dumps(error), reply.headers)
        events = "".join(
            f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(body, reply)
        )
        return self._send(200, "text/event-stream", events, {})

    def _send(self, status, kind, text, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # An interrupted client has hung up.
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def _events(body, reply):
    usage = {"input_tokens": reply.input_tokens, "cache_read_input_tokens": 7, "output_tokens": 1}
    message = {"id": "msg_" + reply.blocks[0]["signature"], "type": "message", "role": "assistant"}
    message |= {"model": body["model"], "content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, block in enumerate(reply.blocks):
        key, empty, kind, name = {
            "thinking": ("signature", "", "signature_delta", "signature"),
            "text": ("text", "", "text_delta", "text"),
            "tool_use": ("input", {}, "input_json_delta", "partial_json"),
        }[block["type"]]
        yield {"type": "content_block_start", "index": index, "content_block": block | {key: empty}}
        whole = json.dumps(block[key]) if key == "input" else block[key]
        middle = len(whole) if key == "signature" else len(whole) // 2
        for part in filter(None, (whole[:middle], whole[middle:])):
            yield {
                "type": "content_block_delta",
                "index": index,
                "delta": {"type": kind, name: part},
            }
            if reply.fault and key != "signature":
                if reply.fault == "error":
                    yield {
                        "type": "error",
                        "error": {"type": "overloaded_error", "message": "Busy"},
                    }
                return
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": reply.stop, "stop_sequence": None}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 20}}
    yield {"type": "message_stop"}


def _blocks(message):
    content = message["content"]
    return [say(content)] if isinstance(content, str) else content


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or _text(block.get("content", "")) for block in content)


def _unmarked(value):
    if isinstance(value, dict):
        return {key: _unmarked(inner) for key, inner in value.items() if key != "cache_control"}
    return [_unmarked(inner) for inner in value] if isinstance(value, list) else value


def _context(body, count):
    return _unmarked([body.get("system"), body.get("tools"), body["messages"][:count]])
