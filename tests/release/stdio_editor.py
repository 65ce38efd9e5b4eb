"""An editor that speaks MCP to the real `sdd mcp`, in a fixed version of the protocol."""

import json
import subprocess
from contextlib import contextmanager

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "editor", "version": "1"},
}


class StdioEditor:
    def __init__(self, process):
        self._process = process
        self._last_id = 0
        self._ask("initialize", HELLO)
        self._send({"method": "notifications/initialized"})

    def tools(self):
        return self._ask("tools/list", {})["tools"]

    def call(self, tool, /, **arguments):
        """The text of a call that must succeed."""
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        text = result["content"][0]["text"]
        assert not result.get("isError"), text
        return text

    def _ask(self, method, params):
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        for line in self._process.stdout:
            message = json.loads(line)
            if message.get("id") == self._last_id:
                assert "result" in message, message
                return message["result"]
        raise AssertionError(f"The server ended without answering {method}.")

    def _send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)


@contextmanager
def open_editor(repo):
    with repo.spawn("mcp", stdin=subprocess.PIPE, stderr=None) as process:
        try:
            yield StdioEditor(process)
        finally:
            process.kill()
