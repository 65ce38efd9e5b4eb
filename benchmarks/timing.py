"""Timing one whole process, for the benchmarks of speed. Unix only."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from statistics import median
from typing import NamedTuple

MEGABYTE = 2**20
# macOS counts peak memory in bytes, and Linux in kilobytes.
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    """Of a process and those that it starts."""

    wall: float
    cpu: float
    megabytes: float


def timed(command, folder, cap=None, exit_codes=(0,)):
    """Run a command, under a memory limit of `cap` megabytes if one is given."""

    def limit_memory():
        if cap:
            resource.setrlimit(resource.RLIMIT_DATA, (cap * MEGABYTE, cap * MEGABYTE))

    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, preexec_fn=limit_memory, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        errors.seek(0)
        complaint = errors.read().decode(errors="replace")
    # Findings exit 1, and so does a crash.
    if os.waitstatus_to_exitcode(status) not in exit_codes or "Traceback" in complaint:
        sys.exit(f"{command} failed:\n{complaint}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, usage.ru_maxrss * MAXRSS_UNIT / MEGABYTE)


def least_cost(costs):
    """Other work on the machine only ever adds to a time. Memory is the most that was used."""
    walls, cpus, megabytes = zip(*costs, strict=True)
    return Cost(min(walls), min(cpus), max(megabytes))


def median_cost(costs):
    return Cost(*map(median, zip(*costs, strict=True)))
