"""The `claude` engine: Claude Code, headless, on the user's own login."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from sdd.agents.engines.headless import Headless, query

_LOCKED = (
    *("--print", "--tools", "", "--strict-mcp-config", "--allowedTools", "mcp__sdd"),
    *("--permission-mode", "dontAsk", "--disable-slash-commands"),
    *("--setting-sources", "user"),  # They may hold the provider, or the way to get a key.
    *("--output-format", "stream-json", "--verbose", "--include-partial-messages"),
)
_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Else `@path` in a topic reads that file.
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "ENABLE_TOOL_SEARCH": "false",
}


def logged_in() -> bool:
    """Whether Claude Code is installed and has a login."""
    return query("claude", "auth", "status").get("loggedIn") is True


class ClaudeCode(Headless):
    program, login = "claude", "claude auth login"

    def command(self, url: str, scratch: Path, session: str) -> tuple[list[str], dict[str, str]]:
        self._before, self._message = replace(self.run.usage), ""
        server = {"type": "http", "url": url, "alwaysLoad": True}
        (scratch / "mcp.json").write_text(json.dumps({"mcpServers": {"sdd": server}}))
        (scratch / "settings.json").write_text(json.dumps({"disableAllHooks": True}))
        arguments = [
            *_LOCKED,
            *("--mcp-config", str(scratch / "mcp.json")),
            *("--settings", str(scratch / "settings.json")),
            *("--system-prompt-file", str(scratch / "system")),
            *("--max-turns", str(self.run.turns_left)),
            *([f"--model={self.run.model}"] if self.run.model else []),
            *(["--resume", session] if session else []),
        ]
        return arguments, _ENVIRONMENT

    def hear(self, event: dict[str, Any]) -> None:
        run = self.run
        match event:
            case {"subtype": "init", "mcp_servers": servers}:
                states = {server["name"]: server["status"] for server in servers}
                if states.get("sdd") != "connected":
                    raise self.failure("server-not-connected", states.get("sdd", ""))
                self.connected, run.usage.model = True, event.get("model", run.model)
            case {"subtype": "api_retry", "error": cause, "attempt": attempt}:
                if cause == "authentication_failed" and attempt > 1:  # One retry renews a login.
                    raise self.failure("logged-out", "its credentials were refused")
                run.options.observer.note(f"claude's request failed ({cause}). It is trying again.")
            case {"type": "assistant", "error": "authentication_failed"}:
                raise self.failure("logged-out")
            case {"type": "assistant", "message": message} | {"event": {"message": message}}:
                if message.get("id") != self._message and message.get("model") != "<synthetic>":
                    self._message = message.get("id")
                    self.turn(event["session_id"])
                    run.usage.count(message.get("usage", {}) | {"output_tokens": 0})
            case {"event": {"delta": {"type": "text_delta", "text": text}}}:
                self.reply += text
                run.said(text)
            case {"event": {"type": "message_delta", "usage": usage}}:
                run.usage.output_tokens += usage.get("output_tokens") or 0
                run.said("\n")
            case {"type": "result"}:
                self._result(event)

    def _result(self, event: dict[str, Any]) -> None:
        run, usage, before = self.run, self.run.usage, self._before
        if "usage" in event:  # Its own total replaces our running one.
            usage.input_tokens, usage.cached_tokens = before.input_tokens, before.cached_tokens
            usage.output_tokens = before.output_tokens
            usage.count(event["usage"])
        if event.get("subtype") == "error_max_turns":
            usage.turns += max(0, run.turns_left)
            run.check_limits()
        if event.get("is_error"):
            told = event.get("result") or " ".join(event.get("errors", []))
            lost = event.get("startup_failure_reason") == "resume_target_not_found"
            code = "logged-out" if "/login" in told else "engine-failed"
            raise self.failure("session-lost" if lost else code, told)
        if not self.reply and (text := event.get("result")):  # The answer wasn't streamed.
            self.reply = text
            run.said(f"{text}\n")
        if event.get("stop_reason") == "tool_use" and not run.toolbox.finished:
            run.check_limits()
        self.done = True


start = ClaudeCode
