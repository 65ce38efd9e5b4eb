"""Times whole `sdd list` and `sdd check` processes beside OpenSpec's, interleaved. Unix only.

python benchmarks/board_speed.py OPENSPEC_CHECKOUT --openspec node_modules/.bin/openspec
python benchmarks/board_speed.py OPENSPEC_CHECKOUT --copies 114 --cap 100 --rounds 1
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from timing import least_cost, timed

from sdd.checking.stamps import SETTLING_SECONDS

PAIRS = {"list": ["list"], "check": ["validate", "--all", "--strict"]}
QUIET = {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CI": "1"}


def prepare(checkout, folder, copies):
    """A clone with its history, and each open change there `copies` times. Returns how many."""
    subprocess.run(["git", "clone", "-q", checkout, folder], check=True)
    changes = folder / "openspec" / "changes"
    originals = [path for path in changes.iterdir() if path.is_dir() and path.name != "archive"]
    for number in range(1, copies):
        for original in originals:
            copy = shutil.copytree(original, changes / f"{original.name}-{number}")
            # Each document and each requirement differs, or sdd would parse them all but once.
            for file in copy.rglob("*.md"):
                text = file.read_bytes().replace(b" SHALL ", b" SHALL (copy %d) " % number)
                file.write_bytes(text + b"\nCopy %d.\n" % number * (b" SHALL " not in text))
    git = ["git", "-C", folder, "-c", "user.name=benchmark", "-c", "user.email=b@example.invalid"]
    subprocess.run([*git, "add", "-A"], check=True)
    subprocess.run([*git, "-c", "gc.auto=0", "commit", "-qm", "Copy", "--allow-empty"], check=True)
    time.sleep(SETTLING_SECONDS)  # Nothing is cached about newer files.
    return len(originals) * copies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a clone of Fission-AI/OpenSpec")
    parser.add_argument("--openspec", type=Path, help="the program to compare with")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 11])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--cap", type=int, metavar="MB", help="sdd's memory limit")
    options = parser.parse_args()
    for copies in options.copies:
        with tempfile.TemporaryDirectory(prefix="sdd-benchmark-") as scratch:
            # An installed sdd has its bytecode, so each command first runs once, untimed.
            os.environ.update(QUIET, HOME=scratch, PYTHONPYCACHEPREFIX=f"{scratch}/bytecode")
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
            count = prepare(options.checkout, folder := Path(scratch, "project"), copies)
            for ours, theirs in PAIRS.items():
                report(f"{count} changes, {ours}", measure(ours, theirs, folder, options))


def measure(ours, theirs, folder, options):
    """The least cost of sdd with no cache, of sdd run again, and of OpenSpec."""
    cache = folder.parent / "cache"
    os.environ["SDD_CACHE_DIR"] = str(cache)
    runs = defaultdict(list)
    for _ in range(1 + options.rounds):
        shutil.rmtree(cache, ignore_errors=True)
        for name in ("cold", "warm"):
            command = [sys.executable, "-m", "sdd", ours]
            runs[name].append(timed(command, folder, options.cap, exit_codes=(0, 1)))
        if options.openspec:
            command = [options.openspec.absolute(), *theirs]
            runs["openspec"].append(timed(command, folder, exit_codes=(0, 1)))
    return {name: least_cost(costs[1:]) for name, costs in runs.items()}


def report(title, costs):
    print(title)
    theirs = costs.get("openspec")
    for name, (wall, cpu, memory) in costs.items():
        line = f"  {name:9} wall {wall:.2f} s   CPU {cpu:.2f} s   peak {memory:.0f} MB"
        if theirs:
            line += f"   ratio: wall {wall / theirs.wall:.2f}, CPU {cpu / theirs.cpu:.2f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
