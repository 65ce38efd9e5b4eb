"""Running a confined program to its end, or to the first limit that it passes."""

import os
import select
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sdd.process import spawn

MEGABYTE = 1 << 20

_LOOK_SECONDS = 0.1
_CHUNK_BYTES = 65_536


@dataclass(frozen=True)
class Limits:
    """For one command, with all that it starts. Sizes are in bytes."""

    seconds: float = 120
    memory: int = 2048 * MEGABYTE
    processes: int = 256
    output: int = 2 * MEGABYTE
    disk: int = 2048 * MEGABYTE
    scratch: int = 256 * MEGABYTE  # For /tmp, which is kept in memory.


class Ending(NamedTuple):
    code: int | None  # None if it was stopped.
    stopped: str  # Why.
    output: str


def supervise(argv: Sequence[str], env: Mapping[str, str], folder: Path, limits: Limits) -> Ending:
    """`folder` is where the program may write. Nothing that it started outlives this call."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    output = bytearray()
    with spawn(argv, cwd=folder, env=env, bufsize=0, **streams) as process:
        assert process.stdout
        meter = _Meter(process.pid, folder, limits)
        while True:
            has_ended = process.poll() is not None
            chunk = _read_ready(process.stdout.fileno())
            output += chunk
            if has_ended and not chunk:
                code, stopped = process.returncode, ""
                break
            if stopped := meter.excess(len(output)):
                code = None
                break
    return Ending(code, stopped, output.decode("utf-8", "replace"))


def _read_ready(pipe: int) -> bytes:
    """What comes within a moment."""
    ready, _, _ = select.select([pipe], [], [], _LOOK_SECONDS)
    if not ready:
        return b""
    chunk = os.read(pipe, _CHUNK_BYTES)
    if not chunk:  # The pipe has closed, and would be ready again at once.
        time.sleep(_LOOK_SECONDS / 10)
    return chunk


class _Meter:
    """The kernel's limits hold for one process at a time, and some of them not for root."""

    def __init__(self, pid: int, folder: Path, limits: Limits) -> None:
        self._pid = pid
        self._folder = folder
        self._limits = limits
        self._started = time.monotonic()
        self._started_on = time.time()
        self._last_look = self._started
        self._free_before = shutil.disk_usage(folder).free

    def excess(self, printed: int) -> str:
        """The limit that has been passed, or ""."""
        limits = self._limits
        if printed > limits.output:
            return f"it printed over {_size(limits.output)}"
        if time.monotonic() - self._started > limits.seconds:
            return f"it ran for over {limits.seconds:g} s"
        if time.monotonic() - self._last_look < _LOOK_SECONDS:
            return ""
        self._last_look = time.monotonic()
        sizes = self._memory_by_process()
        if len(sizes) > limits.processes:
            return f"it started over {limits.processes} processes"
        if sum(sizes) > limits.memory:
            return f"it took over {_size(limits.memory)} of memory"
        # The free space is quick to learn, but other programs use it up too.
        is_filling = self._free_before - shutil.disk_usage(self._folder).free > limits.disk
        if is_filling and self._written() > limits.disk:
            return f"it wrote over {_size(limits.disk)}"
        return ""

    def _memory_by_process(self) -> list[int]:
        import psutil

        sizes = []
        with suppress(psutil.Error):
            for process in psutil.Process(self._pid).children(recursive=True):
                with suppress(psutil.Error):  # It has just ended.
                    sizes.append(process.memory_info().rss)
        return sizes

    def _written(self) -> int:
        total = 0
        for folder, _, names in os.walk(self._folder):
            for name in names:
                with suppress(OSError):
                    status = os.lstat(os.path.join(folder, name))
                    if status.st_ctime >= self._started_on:
                        total += status.st_size
        return total


def _size(size: int) -> str:
    return f"{size / MEGABYTE:g} MB"
