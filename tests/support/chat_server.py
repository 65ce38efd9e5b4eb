"""A loopback Chat Completions server with a script, which can play the ways that servers differ.

It refuses what any of them is known to refuse. A script step is a list of the blocks in
`messages.py`, a `Said`, a `Raw`, or a function from the request to one of those.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from messages import POLL_SECONDS

KEY = "made-up-key"
SETTINGS = {"model", "messages", "tools", "stream", "stream_options"}
LIMITS = {"max_tokens", "max_completion_tokens"}


@dataclass
class Said:
    """`finish` replaces the usual reason, and None ends the stream without one."""

    blocks: list
    finish: str | None = ""
    tokens: tuple = ()  # Of the prompt and of the answer, in place of the server's own counts.
    more: dict = field(default_factory=dict)  # A first delta, such as one of reasoning.


@dataclass
class Raw:
    body: str
    status: int = 200
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)


@dataclass
class Habits:
    """The defaults are OpenAI's."""

    ids: str = "unique"  # Or "none", or "reused" in every turn.
    indexes: str = "own"  # Or "none", or "shared".
    calls_finish: str = "tool_calls"
    calls_as_text: bool = False
    streams: bool = True
    counts: bool = True
    refuses: dict = field(default_factory=dict)  # For a setting, the words of its 400.
    alternates: bool = False
    window: int = 0  # It reads no more tokens than this, and doesn't say so.


def refusal(status, message, code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw(json.dumps({"error": {"message": message, "code": code}}), status, headers=headers)


def stream_of(*chunks):
    events = [f"data: {json.dumps(chunk)}\n\n" for chunk in chunks]
    text = ": waiting\n\n" + "".join(events) + "data: [DONE]\n\n"
    return Raw(text, content_type="text/event-stream")


def delta(finish=None, **parts):
    return {"choices": [{"index": 0, "delta": parts, "finish_reason": finish}]}


class ScriptedChat:
    """`requests` has each body that reached the script; `violations` has what none should send."""

    def __init__(self):
        self.habits = Habits()
        self.key = KEY  # None takes any.
        self.script = []
        self.requests = []
        self.violations = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _ChatHandler)
        self._http.owner = self
        self.host = f"127.0.0.1:{self._http.server_port}"
        self.url = f"http://{self.host}/v1"
        threading.Thread(target=self._http.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def will(self, *steps):
        self.script += steps

    def sent(self, role, request=-1):
        messages = self.requests[request]["messages"]
        return [message for message in messages if message["role"] == role]

    def answer(self, body):
        for setting in body.keys() & self.habits.refuses.keys():
            return refusal(400, self.habits.refuses[setting])
        roles = " ".join(message["role"] for message in body["messages"])
        if self.habits.alternates and "tool user" in roles:
            return refusal(400, "Unexpected role 'user' after role 'tool'")

        self.requests.append(body)
        violation = _violation(body, roles) or (not self.script and "the script ran out")
        if violation:
            self.violations.append(violation)
            return refusal(400, violation)
        step = self.script.pop(0)
        if callable(step):
            step = step(body)
        if isinstance(step, list):
            step = Said(step)
        if isinstance(step, Said):
            step = self._play(step, body)
        return step

    def _play(self, said, body):
        text, calls = self._text_and_calls(said.blocks)
        finish = said.finish
        if finish == "":
            finish = self.habits.calls_finish if calls else "stop"
        usage = self._usage(said, body)
        if not self.habits.streams:
            message = {"content": text, "tool_calls": calls, **said.more}
            choice = {"message": message, "finish_reason": finish}
            return Raw(json.dumps({"choices": [choice], "usage": usage}))

        chunks = [{"choices": []}, delta(role="assistant", **said.more)]
        chunks += [delta(content=half) for half in _cut_in_two(text)]
        for call in calls:
            function = call["function"]
            chunks.append(delta(tool_calls=[call | {"function": function | {"arguments": ""}}]))
            for half in _cut_in_two(function["arguments"]):
                piece = {"index": call["index"], "function": {"arguments": half}}
                chunks.append(delta(tool_calls=[piece]))
        if finish:
            chunks.append(delta(finish))
        if finish and "stream_options" in body:
            chunks.append({"choices": [], "usage": usage})
        return stream_of(*chunks)

    def _text_and_calls(self, blocks):
        habits = self.habits
        text = ""
        calls = []
        for number, block in enumerate(blocks):
            if block["type"] == "text":
                text += block["text"]
            elif habits.calls_as_text:
                written = json.dumps({"name": block["name"], "arguments": block["input"]})
                text += f"<tool_call>\n{written}\n</tool_call>"
            else:
                ids = {"unique": f"id_{len(self.requests)}_{number}", "reused": f"id_{number}"}
                index = {"own": number, "shared": 0}.get(habits.indexes)
                arguments = block.get("as_written") or json.dumps(block["input"])
                function = {"name": block["name"], "arguments": arguments}
                calls.append({"index": index, "id": ids.get(habits.ids), "function": function})
        return text, calls

    def _usage(self, said, body):
        if not self.habits.counts:
            return None
        read = len(json.dumps([body["messages"], body["tools"]])) // 4
        prompt, answer = said.tokens or (min(read, self.habits.window or read), 20)
        cached = {"cached_tokens": 7}
        return {
            "prompt_tokens": prompt,
            "completion_tokens": answer,
            "prompt_tokens_details": cached,
        }


def _violation(body, roles):
    if body.keys() - SETTINGS - LIMITS or body.keys() >= LIMITS:
        return "a setting that some server refuses"
    if any(tool["function"]["parameters"]["type"] != "object" for tool in body["tools"]):
        return "a tool without a schema"
    if not roles.startswith("system user") or roles.endswith("assistant"):
        return "the conversation must start with the user and not end in a prefill"
    if "user user" in roles or "assistant assistant" in roles:
        return "roles must alternate"
    return _bad_history(body["messages"])


def _bad_history(messages):
    ids = []
    unanswered = set()
    for message in messages:
        calls = message.get("tool_calls", [])
        if not (message["content"] or calls) or message.get("tool_calls") == []:
            return "empty content"
        if message["role"] == "tool" and message["tool_call_id"] in unanswered:
            unanswered.remove(message["tool_call_id"])
        elif message["role"] == "tool" or unanswered:
            return "orphan tool call or tool result"
        for call in calls:
            if not call["id"] or call["id"] in ids or not _is_object(call["function"]["arguments"]):
                return "malformed tool call"
            ids.append(call["id"])
            unanswered.add(call["id"])
    return "orphan tool call" if unanswered else ""


def _is_object(text):
    with suppress(ValueError):
        return isinstance(json.loads(text), dict)
    return False


def _cut_in_two(text):
    return filter(None, (text[:3], text[3:]))


class _ChatHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self._turn_away("/v1/models") or Raw('{"data": []}'))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(self._turn_away("/v1/chat/completions") or self.server.owner.answer(body))

    def _turn_away(self, path):
        key = self.server.owner.key
        if self.path != path:
            return Raw("404 page not found", 404, "text/plain")
        if key and self.headers["Authorization"] != f"Bearer {key}":
            return refusal(401, "Incorrect API key provided.", "invalid_api_key")
        return None

    def _send(self, raw):
        with suppress(ConnectionError):  # The client may have heard enough.
            self.send_response(raw.status)
            for name, value in (raw.headers | {"Content-Type": raw.content_type}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(raw.body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture(name="chat")
def chat_fixture(monkeypatch):
    """The scripted server, with the openai engine pointed at it. `waits` has each retry's pause."""
    server = ScriptedChat()
    server.waits = []
    monkeypatch.setattr("sdd.agents.engines.chat.connection.sleep", server.waits.append)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("SDD_ENGINE", "openai")
    monkeypatch.setenv("SDD_MODEL", "small")
    yield server
    server.close()
    assert not server.violations
