"""The `opencode` engine: OpenCode, headless, on whichever provider the user gave it."""

import json
import os
from functools import cached_property
from typing import Any

from sdd.agents.engines.headless import Command, Event, Headless, Launch, query, require_program
from sdd.agents.run import Engine, EngineRun
from sdd.process import find

DEFAULT_MODEL = ""

_AGENT = "sdd-engine"
_TOOL_TIMEOUT_MILLISECONDS = 600_000


def available() -> bool:
    return find("opencode") is not None


def require_access() -> None:
    require_program("opencode")


def start(run: EngineRun) -> Engine:
    return OpenCode(run)


class OpenCode(Headless):
    program = "opencode"
    login_command = "opencode auth login"

    def prepare(self, launch: Launch) -> Command:
        arguments = ["run", "--pure", "--agent", _AGENT, "--title", "sdd", "--format", "json"]
        if self.model.startswith("claude-"):
            arguments.append(f"--model=anthropic/{self.model}")
        elif self.model:
            arguments.append(f"--model={self.model}")
        if launch.session:
            arguments += ["--session", launch.session]

        config = _inherited_config() | self._config(launch)
        environment = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config, ensure_ascii=False),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        }
        return Command(arguments, environment)

    def hear(self, event: Event) -> None:
        match event:
            case {"type": "step_start", "sessionID": session}:
                self.begin_turn(session)
            case {"type": "text", "part": {"text": text}}:
                self.reply += text
            case {"type": "step_finish", "part": {"tokens": tokens, "reason": reason}}:
                self._count(tokens)
                self.done = reason != "tool-calls"
                if not self.done and not self.run.toolbox.finished:
                    self.run.check_limits()
            case {"type": "error", "error": error}:
                self._fail(error)

    def _config(self, launch: Launch) -> dict[str, Any]:
        return {
            "snapshot": False,
            "share": "disabled",
            "autoupdate": False,
            "tool_output": {"max_lines": 100_000, "max_bytes": 200_000},  # Ours is bounded already.
            "mcp": self._servers(launch.url),
            "agent": {_AGENT: self._agent(launch)},
        }

    def _servers(self, url: str) -> dict[str, Any]:
        servers: dict[str, Any] = {}
        for name in self._other_servers:
            servers[name] = {"enabled": False}
        servers["sdd"] = {
            "type": "remote",
            "url": url,
            "oauth": False,
            "enabled": True,
            "timeout": _TOOL_TIMEOUT_MILLISECONDS,
        }
        return servers

    def _agent(self, launch: Launch) -> dict[str, Any]:
        permissions = {"*": "deny"}
        for tool in self.run.transcript.tools:
            permissions[f"sdd_{tool['name']}"] = "allow"
        # Were the prompt given inline, a repository's rules could use `{file:...}` themselves.
        prompt = f"{{file:{launch.system_prompt.as_posix()}}}"
        return {"mode": "primary", "prompt": prompt, "permission": permissions}

    @cached_property
    def _other_servers(self) -> list[str]:
        """The user's own MCP servers, which can be switched off only by name."""
        config = query(self.program, "debug", "config", "--pure")
        return list(config.get("mcp") or ())

    def _count(self, tokens: dict[str, Any]) -> None:
        usage = self.run.usage
        cache = tokens.get("cache", {})
        usage.input_tokens += tokens["input"] + cache.get("write", 0)
        usage.cached_tokens += cache.get("read", 0)
        usage.output_tokens += tokens["output"] + tokens.get("reasoning", 0)

    def _fail(self, error: dict[str, Any]) -> None:
        details = error.get("data", {})
        explanation = details.get("message") or error.get("name")
        if error.get("name") == "ProviderAuthError" or details.get("statusCode") == 401:
            raise self.failure("logged-out", explanation)
        raise self.failure("engine-failed", explanation)


def _inherited_config() -> dict[str, Any]:
    """What the user gave OpenCode in the variable that we set too, such as their provider."""
    try:
        return {**json.loads(os.environ["OPENCODE_CONFIG_CONTENT"])}
    except (KeyError, ValueError, TypeError):
        return {}
