"""The `claude` engine: Claude Code, headless, on the user's own login."""

import json
from dataclasses import replace
from typing import Any

from sdd.agents.engines.headless import Command, Event, Headless, Launch, query, require_program
from sdd.agents.run import Engine, EngineRun
from sdd.errors import OutsideError

DEFAULT_MODEL = ""

_TOOL_TIMEOUT = 600_000  # Milliseconds. An experiment may take minutes.
_ONLY_OUR_TOOLS = (
    *("--print", "--tools", "", "--strict-mcp-config", "--allowedTools", "mcp__sdd"),
    *("--permission-mode", "dontAsk", "--disable-slash-commands"),
    *("--setting-sources", "user"),  # They may hold the provider, or the way to get a key.
)
_AS_EVENTS = ("--output-format", "stream-json", "--verbose", "--include-partial-messages")
_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Else `@path` in a topic reads that file.
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "ENABLE_TOOL_SEARCH": "false",
}


def available() -> bool:
    """Whether Claude Code is installed and has a login."""
    return query("claude", "auth", "status").get("loggedIn") is True


def require_access() -> None:
    require_program("claude")
    if query("claude", "auth", "status").get("loggedIn") is False:
        raise OutsideError("logged-out", "claude is not logged in.", "Run `claude auth login`.")


def start(run: EngineRun) -> Engine:
    return ClaudeCode(run)


class ClaudeCode(Headless):
    program = "claude"
    login_command = "claude auth login"

    def prepare(self, launch: Launch) -> Command:
        self._usage_before = replace(self.run.usage)
        self._message_id: str | None = ""

        servers_file = launch.scratch / "mcp.json"
        server = {"type": "http", "url": launch.url, "alwaysLoad": True, "timeout": _TOOL_TIMEOUT}
        servers_file.write_text(json.dumps({"mcpServers": {"sdd": server}}))
        settings_file = launch.scratch / "settings.json"
        settings_file.write_text(json.dumps({"disableAllHooks": True}))

        arguments = [*_ONLY_OUR_TOOLS, *_AS_EVENTS]
        arguments += ["--mcp-config", str(servers_file)]
        arguments += ["--settings", str(settings_file)]
        arguments += ["--system-prompt-file", str(launch.system_prompt)]
        arguments += ["--max-turns", str(self.run.turns_left)]
        if self.model:
            arguments.append(f"--model={self.model}")
        if launch.session:
            arguments += ["--resume", launch.session]
        return Command(arguments, _ENVIRONMENT)

    def hear(self, event: Event) -> None:
        match event:
            case {"subtype": "init", "mcp_servers": servers}:
                self._hear_start(servers, event.get("model", self.model))
            case {"subtype": "api_retry", "error": cause, "attempt": attempt}:
                self._hear_retry(cause, attempt)
            case {"type": "assistant", "error": "authentication_failed"}:
                raise self.failure("logged-out")
            case {"type": "assistant", "message": message} | {"event": {"message": message}}:
                self._hear_message(message, event)
            case {"event": {"delta": {"type": "text_delta", "text": text}}}:
                self.reply += text
                self.run.show_reply(text)
            case {"event": {"type": "message_delta", "usage": usage}}:
                self.run.usage.output_tokens += usage.get("output_tokens") or 0
                self.run.show_reply("\n")
            case {"type": "result"}:
                self._hear_result(event)

    def _hear_start(self, servers: list[dict[str, str]], model: str) -> None:
        statuses = {server["name"]: server["status"] for server in servers}
        status = statuses.get("sdd", "")
        if status != "connected":
            raise self.failure("server-not-connected", status)
        self.connected = True
        self.run.usage.model = model

    def _hear_retry(self, cause: str, attempt: int) -> None:
        if cause == "authentication_failed" and attempt > 1:  # One retry renews a login.
            raise self.failure("logged-out", "its credentials were refused")
        self.run.observer.note(f"claude's request failed ({cause}). It is trying again.")

    def _hear_message(self, message: dict[str, Any], event: Event) -> None:
        """One answer is told several times, and Claude Code makes up some messages itself."""
        if message.get("id") == self._message_id or message.get("model") == "<synthetic>":
            return
        self._message_id = message.get("id")
        self.begin_turn(event["session_id"])
        self.run.usage.count(message.get("usage", {}) | {"output_tokens": 0})

    def _hear_result(self, event: Event) -> None:
        run = self.run
        if "usage" in event:
            self._recount(event["usage"])
        if event.get("subtype") == "error_max_turns":
            run.usage.turns += max(0, run.turns_left)
            run.check_limits()
        if event.get("is_error"):
            self._fail(event)
        if not self.reply and event.get("result"):  # The answer wasn't streamed.
            self.reply = event["result"]
            run.show_reply(f"{self.reply}\n")
        if event.get("stop_reason") == "tool_use" and not run.toolbox.finished:
            run.check_limits()
        self.done = True

    def _recount(self, total: dict[str, Any]) -> None:
        """Its own total for this message replaces our running one."""
        usage = self.run.usage
        usage.input_tokens = self._usage_before.input_tokens
        usage.cached_tokens = self._usage_before.cached_tokens
        usage.output_tokens = self._usage_before.output_tokens
        usage.count(total)

    def _fail(self, result: Event) -> None:
        explanation = result.get("result") or " ".join(result.get("errors", []))
        if result.get("startup_failure_reason") == "resume_target_not_found":
            raise self.failure("session-lost", explanation)
        if "/login" in explanation:
            raise self.failure("logged-out", explanation)
        raise self.failure("engine-failed", explanation)
