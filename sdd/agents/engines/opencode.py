"""The `opencode` engine: OpenCode, headless, on whichever provider the user gave it."""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from sdd.agents.engines.headless import Headless, query

_AGENT = "sdd-engine"


class OpenCode(Headless):
    program, login = "opencode", "opencode auth login"

    @cached_property
    def _other_servers(self) -> list[str]:
        """The user's own MCP servers, which can be switched off only by name."""
        return list(query(self.program, "debug", "config", "--pure").get("mcp") or ())

    def command(self, url: str, scratch: Path, session: str) -> tuple[list[str], dict[str, str]]:
        model = self.run.model
        model = f"anthropic/{model}" if model.startswith("claude-") else model
        agent = {
            "mode": "primary",
            # Given inline, a repository's rules could use `{file:...}` themselves.
            "prompt": f"{{file:{(scratch / 'system').as_posix()}}}",
            "permission": {"*": "deny"} | {f"sdd_{t['name']}": "allow" for t in self.run.tools},
        }
        server = {"type": "remote", "url": url, "oauth": False, "enabled": True, "timeout": 600_000}
        config = {
            "snapshot": False,
            "share": "disabled",
            "autoupdate": False,
            "tool_output": {"max_lines": 100_000, "max_bytes": 200_000},  # Ours is bounded already.
            "mcp": {name: {"enabled": False} for name in self._other_servers} | {"sdd": server},
            "agent": {_AGENT: agent},
        }
        with suppress(KeyError, ValueError, TypeError):
            config = json.loads(os.environ["OPENCODE_CONFIG_CONTENT"]) | config
        arguments = [
            *("run", "--pure", "--agent", _AGENT, "--title", "sdd", "--format", "json"),
            *([f"--model={model}"] if model else []),
            *(["--session", session] if session else []),
        ]
        return arguments, {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config, ensure_ascii=False),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        }

    def hear(self, event: dict[str, Any]) -> None:
        run = self.run
        match event:
            case {"type": "step_start", "sessionID": session}:
                self.turn(session)
            case {"type": "text", "part": {"text": text}}:
                self.reply += text
            case {"type": "step_finish", "part": {"tokens": tokens, "reason": reason}}:
                cache = tokens.get("cache", {})
                run.usage.input_tokens += tokens["input"] + cache.get("write", 0)
                run.usage.cached_tokens += cache.get("read", 0)
                run.usage.output_tokens += tokens["output"] + tokens.get("reasoning", 0)
                self.done = reason != "tool-calls"
                if not self.done and not run.toolbox.finished:
                    run.check_limits()
            case {"type": "error", "error": error}:
                told = error.get("data", {})
                out = error.get("name") == "ProviderAuthError" or told.get("statusCode") == 401
                code = "logged-out" if out else "engine-failed"
                raise self.failure(code, told.get("message") or error.get("name"))


start = OpenCode
