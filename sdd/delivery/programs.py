"""The programs that a delivery runs: the coding agent and the checks."""

import math
import os
import queue
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sdd.process import spawn
from sdd.scrub import safe_text as safe_text

TAIL_CHARACTERS = 6000
TAIL_LINES = 60

_KEPT_BYTES = 100_000  # Far more than the tail, so that a secret across its edge is seen whole.
_CHUNK_BYTES = 65_536
_QUEUED_CHUNKS = 16
_POLL_SECONDS = 0.05
_PARTING_SECONDS = 2

# Is given each piece of output as it comes, and says whether the program may go on.
Listener = Callable[[bytes], bool]


@dataclass(frozen=True)
class ProgramResult:
    """`code` is None if it was stopped; `tail` is the end of what it printed, scrubbed."""

    command: str
    code: int | None
    seconds: float
    tail: str
    log: Path | None = None  # It has all the output.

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
    listener: Listener | None = None,
) -> ProgramResult:
    """Run to the end or the time limit (0 for none), and leave no process behind.

    `env` is the whole environment. `log` gains all the output, as it was printed.
    """
    env = {**env, "PWD": str(cwd)}
    with ExitStack() as stack:
        # A file, because a pipe blocks on a program that doesn't read.
        source = stack.enter_context(tempfile.TemporaryFile())
        source.write(stdin.encode("utf-8", "replace"))
        source.seek(0)
        log_file = stack.enter_context(open_log(log)) if log else None
        output = _ProgramOutput(log_file, listener)
        start_time = time.monotonic()
        streams = {"stdin": source, "stdout": output.inlet, "stderr": output.inlet}
        with output.inlet, spawn(command, cwd=cwd, env=env, **streams) as process:
            output.inlet.close()  # The pipe then ends when the program does.
            code = output.follow(process, start_time + (seconds or math.inf))
            elapsed = time.monotonic() - start_time
        output.take_rest()
    command_line = command if isinstance(command, str) else shlex.join(command)
    return ProgramResult(command_line, code, elapsed, output.tail(), log)


def open_log(path: Path) -> IO[bytes]:
    """For adding to, unbuffered, and readable by the user alone."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch()
    path.chmod(0o600)
    return path.open("ab", buffering=0)


class _ProgramOutput:
    """A pipe, of which only the end is kept. A file would be emptied by `echo > /dev/stderr`."""

    def __init__(self, log: IO[bytes] | None, listener: Listener | None) -> None:
        self._log = log
        self._listener = listener
        self._kept = b""
        self._has_ended = False
        self._chunks: queue.Queue[bytes] = queue.Queue(_QUEUED_CHUNKS)
        outlet, inlet = os.pipe()
        self.inlet = os.fdopen(inlet, "wb")
        threading.Thread(target=self._pump, args=(outlet,), daemon=True).start()

    def follow(self, process: "subprocess.Popen[bytes]", deadline: float) -> int | None:
        """Take the output until the program ends. None if it has to be stopped."""
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(queue.Empty, subprocess.TimeoutExpired):
                if self._has_ended:
                    process.wait(_POLL_SECONDS)
                elif not self._take_next(_POLL_SECONDS):
                    return None
        return process.poll()

    def take_rest(self) -> None:
        """A process that nothing could end may hold the pipe open, and even go on writing."""
        deadline = time.monotonic() + _PARTING_SECONDS
        with suppress(queue.Empty):
            for _ in range(4 * _QUEUED_CHUNKS):
                if self._has_ended:
                    return
                self._take_next(max(_POLL_SECONDS, deadline - time.monotonic()))

    def tail(self) -> str:
        text = safe_text(self._kept.decode("utf-8", "replace"))
        if len(self._kept) == _KEPT_BYTES and len(text) < 2 * TAIL_CHARACTERS:
            text = text.partition("\n")[2]  # It has shrunk so much that its cut edge could show.
        lines = text.rstrip()[-TAIL_CHARACTERS:].split("\n")
        return "\n".join(lines[-TAIL_LINES:])

    def _pump(self, outlet: int) -> None:
        with os.fdopen(outlet, "rb", buffering=0) as pipe:
            while chunk := pipe.read(_CHUNK_BYTES):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def _take_next(self, seconds: float) -> bool:
        """Returns whether the program may go on."""
        chunk = self._chunks.get(timeout=seconds)
        self._has_ended = not chunk
        self._kept = (self._kept + chunk)[-_KEPT_BYTES:]
        if self._log:
            self._log.write(chunk)
        return not self._listener or self._listener(chunk)
