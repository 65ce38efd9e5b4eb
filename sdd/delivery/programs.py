"""The programs that a delivery runs: the coding agent, the checks and `gh`."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sdd import git
from sdd.errors import OutsideError
from sdd.process import find, spawn
from sdd.project.config import DeliverySettings

TAIL_BYTES, TAIL_LINES = 6000, 60


@dataclass(frozen=True)
class Result:
    """`code` is None after a time-out; `tail` is the end of what the program printed."""

    command: str
    code: int | None
    seconds: float
    tail: str

    @property
    def ending(self) -> str:
        if self.code is None:
            return f"timed out after {self.seconds:.0f} s"
        return f"failed with exit code {self.code}" if self.code else "passed"


def run(
    command: Sequence[str] | str,
    cwd: Path,
    seconds: int,
    env: Mapping[str, str],
    *,
    stdin: str = "",
    log: Path | None = None,
) -> Result:
    """Run to the end or the time limit (0 for none), and leave no process behind."""
    env = {**git.environment(), "PWD": str(cwd), **env}
    if log:
        log.parent.mkdir(exist_ok=True)
    # Files, because a pipe blocks on a program that doesn't read, or on a child that stays.
    with (
        tempfile.TemporaryFile() as given,
        log.open("a+b") if log else tempfile.TemporaryFile() as out,
    ):
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        start, began = out.tell(), time.monotonic()
        with spawn(command, cwd=cwd, env=env, stdin=given, stdout=out, stderr=out) as process:
            try:
                code = process.wait(seconds or None)
            except subprocess.TimeoutExpired:
                code = None
            took = time.monotonic() - began
        out.seek(max(start, out.seek(0, os.SEEK_END) - TAIL_BYTES))
        tail = out.read().decode("utf-8", "replace").rstrip().splitlines()[-TAIL_LINES:]
    words = command if isinstance(command, str) else shlex.join(command)
    return Result(words, code, took, "\n".join(tail))


def agent(settings: DeliverySettings, root: Path) -> tuple[list[str], dict[str, str]]:
    """The agent's argv and extra environment. `root` is where a relative path must exist."""
    argv, env = list(settings.agent) or ["claude"], dict[str, str]()
    if len(argv) == 1 and argv[0].lower() in _PRESETS:
        # Both agents judge each command of a chain by itself.
        commands = [part.strip() for check in settings.checks for part in check.split(" && ")]
        allowed = [form for command in commands for form in (command, f"{command} *")]
        argv, env = _PRESETS[argv[0].lower()]([*allowed, "git rm *", "git mv *"])
    elif len(argv) == 1 and not os.path.exists(root / argv[0]):
        with suppress(ValueError):  # A stray quote: it is then reported as not found.
            words = shlex.split(argv[0], posix=os.name == "posix")  # Or backslashes would go.
            argv = [word if os.name == "posix" else word.strip('"') for word in words] or argv
    if not find(argv[0], root):
        fix = "Install it, or set `sdd.delivery.agent` to claude, opencode or an argv list."
        raise OutsideError("agent-missing", f"The coding agent `{argv[0]}` can't be found.", fix)
    return argv, env


def _claude(commands: list[str]) -> tuple[list[str], dict[str, str]]:
    settings = {"permissions": {"allow": [f"Bash({command})" for command in commands]}}
    argv = [
        *("claude", "-p", "--permission-mode", "acceptEdits", "--strict-mcp-config"),
        *("--tools", "Read,Edit,Write,Glob,Grep,Bash", "--settings", json.dumps(settings)),
    ]
    # Otherwise `@path` in a ticket would pull in any file on the machine.
    return argv, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


def _opencode(commands: list[str]) -> tuple[list[str], dict[str, str]]:
    files = dict.fromkeys(("read", "edit", "glob", "grep", "list"), "allow")
    permission = {"*": "deny", **files, "bash": {"*": "deny", **dict.fromkeys(commands, "allow")}}
    config = {"share": "disabled", "agent": {"sdd": {"mode": "primary", "permission": permission}}}
    argv = ["opencode", "run", "--agent", "sdd", "--title", "sdd"]
    return argv, {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}


_PRESETS = {"claude": _claude, "opencode": _opencode}
