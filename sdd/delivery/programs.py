"""The programs that a delivery runs: the coding agent, the checks and `gh`."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from sdd import git
from sdd.errors import OutsideError
from sdd.process import find, spawn
from sdd.project.config import DeliverySettings

TAIL_BYTES = 6000
TAIL_LINES = 60


@dataclass(frozen=True)
class ProgramResult:
    """`code` is None after a time-out; `tail` is the end of what the program printed."""

    command: str
    code: int | None
    seconds: float
    tail: str

    @property
    def ending(self) -> str:
        if self.code is None:
            return f"timed out after {self.seconds:.0f} s"
        if self.code:
            return f"failed with exit code {self.code}"
        return "passed"


class AgentCommand(NamedTuple):
    argv: list[str]
    env: dict[str, str]  # Added to this process's own.

    @property
    def program(self) -> str:
        return self.argv[0]


def run(
    command: Sequence[str] | str,
    cwd: Path,
    seconds: int,
    env: Mapping[str, str],
    *,
    stdin: str = "",
    log: Path | None = None,
) -> ProgramResult:
    """Run to the end or the time limit (0 for none), and leave no process behind."""
    env = {**git.environment(), "PWD": str(cwd), **env}
    # Files, because a pipe blocks on a program that doesn't read, or on a child that stays.
    with tempfile.TemporaryFile() as source, _open_output(log) as output:
        source.write(stdin.encode("utf-8", "replace"))
        source.seek(0)
        output_start = output.tell()  # A log also holds the earlier runs.
        start_time = time.monotonic()
        with spawn(
            command, cwd=cwd, env=env, stdin=source, stdout=output, stderr=output
        ) as process:
            try:
                code = process.wait(seconds or None)
            except subprocess.TimeoutExpired:
                code = None
            elapsed = time.monotonic() - start_time
        tail = _read_tail(output, output_start)
    command_line = command if isinstance(command, str) else shlex.join(command)
    return ProgramResult(command_line, code, elapsed, tail)


def _open_output(log: Path | None) -> IO[bytes]:
    if not log:
        return tempfile.TemporaryFile()
    log.parent.mkdir(exist_ok=True)
    return log.open("a+b")


def _read_tail(output: IO[bytes], start: int) -> str:
    end = output.seek(0, os.SEEK_END)
    output.seek(max(start, end - TAIL_BYTES))
    lines = output.read().decode("utf-8", "replace").rstrip().splitlines()
    return "\n".join(lines[-TAIL_LINES:])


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
    preset = _PRESETS.get(text.lower())
    if preset:
        return preset(_allowed_commands(settings.checks))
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
    for check in checks:
        # Both agents judge each command of a chain by itself.
        for part in check.split(" && "):
            command = part.strip()
            allowed += [command, f"{command} *"]
    return [*allowed, "git rm *", "git mv *"]


def _claude(allowed: list[str]) -> AgentCommand:
    settings = {"permissions": {"allow": [f"Bash({command})" for command in allowed]}}
    argv = ["claude", "-p", "--permission-mode", "acceptEdits", "--strict-mcp-config"]
    argv += ["--tools", "Read,Edit,Write,Glob,Grep,Bash", "--settings", json.dumps(settings)]
    # Otherwise `@path` in a ticket would pull in any file on the machine.
    return AgentCommand(argv, env={"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})


def _opencode(allowed: list[str]) -> AgentCommand:
    file_tools = dict.fromkeys(("read", "edit", "glob", "grep", "list"), "allow")
    shell = {"*": "deny", **dict.fromkeys(allowed, "allow")}
    permission = {"*": "deny", **file_tools, "bash": shell}
    config = {"share": "disabled", "agent": {"sdd": {"mode": "primary", "permission": permission}}}
    argv = ["opencode", "run", "--agent", "sdd", "--title", "sdd"]
    return AgentCommand(argv, env={"OPENCODE_CONFIG_CONTENT": json.dumps(config)})


_PRESETS = {"claude": _claude, "opencode": _opencode}
