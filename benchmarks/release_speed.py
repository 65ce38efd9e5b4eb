"""Times `list`, `check` and the survey beside an earlier release's, interleaved. Unix only.

python benchmarks/release_speed.py OLD/bin/sdd NEW/bin/sdd OPENSPEC_CHECKOUT

Install both from their wheels, each in an environment of its own.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from board_speed import prepare
from timing import least_cost, timed

TOPIC = "archive a change and merge its delta specs"
# Each one's arguments, and whether the cache is deleted first.
CASES = {
    "list, warm": (["list"], False),
    "list, cold": (["list"], True),
    "check, warm": (["check"], False),
    "check, cold": (["check"], True),
    "survey, warm": (["survey", TOPIC], False),
    "survey, cold": (["survey", TOPIC], True),
}


def compare(programs, arguments, is_cold, project, rounds):
    """The least cost of each program. They take turns to go first."""
    costs = {program: [] for program in programs}
    for number in range(1 + rounds):
        order = programs if number % 2 else programs[::-1]
        for program in order:
            cache = project.parent / f"cache-{programs.index(program)}"
            os.environ["SDD_CACHE_DIR"] = str(cache)
            if is_cold:
                shutil.rmtree(cache, ignore_errors=True)
            costs[program].append(timed([program, *arguments], project, exit_codes=(0, 1)))
    return [least_cost(costs[program][1:]) for program in programs]  # The first round warms up.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the earlier release's sdd")
    parser.add_argument("new", type=Path)
    parser.add_argument("checkout", type=Path, help="a clone of Fission-AI/OpenSpec")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 11])
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    programs = [options.old.absolute(), options.new.absolute()]
    for copies in options.copies:
        with tempfile.TemporaryDirectory(prefix="sdd-benchmark-") as scratch:
            os.environ["HOME"] = scratch
            project = Path(scratch, "project")
            print(f"{prepare(options.checkout, project, copies)} changes")
            for title, (arguments, is_cold) in CASES.items():
                old, new = compare(programs, arguments, is_cold, project, options.rounds)
                print(
                    f"  {title:13} wall {old.wall:.3f} s, then {new.wall:.3f} s"
                    f"   ratio: wall {new.wall / old.wall:.2f}, CPU {new.cpu / old.cpu:.2f},"
                    f" memory {new.megabytes / old.megabytes:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
