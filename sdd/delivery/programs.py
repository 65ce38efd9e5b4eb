"""The programs that a delivery runs: the coding agent, the checks and `gh`."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sdd.process import spawn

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


def run(
    command: Sequence[str] | str,
    cwd: Path,
    seconds: int,
    env: Mapping[str, str],
    *,
    stdin: str = "",
    log: Path | None = None,
) -> ProgramResult:
    """Run to the end or the time limit (0 for none), and leave no process behind.

    `env` is the whole environment.
    """
    env = {**env, "PWD": str(cwd)}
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
