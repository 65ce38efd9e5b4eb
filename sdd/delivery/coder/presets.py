"""How the coding agent is started: by a preset, or by the command that the user gave."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.errors import OutsideError
from sdd.process import find
from sdd.project.config import DeliverySettings

# The one command, on the agent's PATH, by which it runs the checks.
AGENT_CHECKS_COMMAND = "sdd-checks"

_SPARE_SECONDS = 120
_DAY_SECONDS = 86_400


class AgentCommand(NamedTuple):
    argv: list[str]
    env: dict[str, str]  # Added to this process's own.
    settings: str = ""  # JSON, for the file of `--settings`: it may not fit on Windows's line.

    @property
    def program(self) -> str:
        return self.argv[0]


def agent_command(settings: DeliverySettings, root: Path) -> AgentCommand:
    """How to start the coding agent. `root` is where a relative path must exist."""
    command = _configured_agent(settings, root)
    if not find(command.program, root):
        message = f"The coding agent `{command.program}` can't be found."
        fix = "Install it, or set `sdd.delivery.agent` to claude, opencode or an argv list."
        raise OutsideError("agent-missing", message, fix)
    return command


def _configured_agent(settings: DeliverySettings, root: Path) -> AgentCommand:
    """The setting is an argv list or one string: a preset's name, a path or a command line."""
    argv = list(settings.agent) or ["claude"]
    if len(argv) > 1:
        return AgentCommand(argv, env={})
    text = argv[0]
    preset = PRESETS.get(text.lower())
    if preset:
        return preset(settings, git.top_level(root) or root)
    if os.path.exists(root / text):
        return AgentCommand(argv, env={})
    return AgentCommand(_split_words(text) or argv, env={})


def _split_words(line: str) -> list[str]:
    is_posix = os.name == "posix"
    try:
        words = shlex.split(line, posix=is_posix)  # POSIX rules would eat Windows' backslashes.
    except ValueError:  # A stray quote: the whole line is then reported as not found.
        return []
    if is_posix:
        return words
    return [word.strip('"') for word in words]


def _allowed_commands(checks: Sequence[str]) -> list[str]:
    """What a preset may run in a shell: the checks, and git to remove or move a file."""
    allowed = []
    for check in (AGENT_CHECKS_COMMAND, *checks):
        # Both agents judge each command of a chain by itself.
        for part in check.split(" && "):
            command = part.strip()
            allowed += [command, f"{command} *"]
    return [*allowed, "git rm *", "git mv *"]


def _command_milliseconds(settings: DeliverySettings) -> str:
    """By themselves both agents give a command two minutes, and the checks may need more."""
    seconds = settings.check_seconds * max(len(settings.checks), 1) or _DAY_SECONDS
    return str(1000 * min(seconds + _SPARE_SECONDS, _DAY_SECONDS))


def _claude(settings: DeliverySettings, top: Path) -> AgentCommand:
    allowed = [f"Bash({command})" for command in _allowed_commands(settings.checks)]
    config = {"permissions": {"allow": allowed}}
    argv = ["claude", "-p", "--permission-mode", "acceptEdits", "--strict-mcp-config"]
    argv += ["--tools", "Read,Edit,Write,Glob,Grep,Bash"]
    argv += ["--add-dir", str(top), "--output-format", "stream-json", "--verbose"]
    env = {
        # Otherwise `@path` in a ticket would pull in any file on the machine.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "BASH_DEFAULT_TIMEOUT_MS": _command_milliseconds(settings),
    }
    return AgentCommand(argv, env, json.dumps(config))


def _opencode(settings: DeliverySettings, _top: Path) -> AgentCommand:
    """It finds the worktree's top by itself."""
    file_tools = dict.fromkeys(("read", "edit", "glob", "grep", "list"), "allow")
    shell = {"*": "deny", **dict.fromkeys(_allowed_commands(settings.checks), "allow")}
    permission = {"*": "deny", **file_tools, "bash": shell}
    config = {"share": "disabled", "agent": {"sdd": {"mode": "primary", "permission": permission}}}
    argv = ["opencode", "run", "--agent", "sdd", "--title", "sdd", "--format", "json"]
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": _command_milliseconds(settings),
    }
    return AgentCommand(argv, env)


PRESETS = {"claude": _claude, "opencode": _opencode}
