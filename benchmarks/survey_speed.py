"""Times whole `sdd survey` processes against `git grep`, interleaved. Unix only."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import least_cost, timed

GREP = ["git", "grep", "-n", "-i", "-E", "queryset|migration|middleware"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--topic", default="queryset migration middleware")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--cap", type=int, metavar="MB", help="the survey's memory limit")
    options = parser.parse_args()
    survey = [sys.executable, "-m", "sdd", "survey", "--", options.topic]
    samples = {"git grep": [], "cold": [], "warm": []}
    with tempfile.TemporaryDirectory(prefix="sdd-benchmark-") as scratch:
        os.environ["SDD_CACHE_DIR"] = f"{scratch}/cache"
        for _ in range(options.rounds):
            samples["cold"].append(timed(survey, options.repository, options.cap))
            for _ in range(3):
                samples["git grep"].append(timed(GREP, options.repository, exit_codes=(0, 1)))
                samples["warm"].append(timed(survey, options.repository, options.cap))
            shutil.rmtree(f"{scratch}/cache")
    base_wall, base_cpu, _ = least_cost(samples["git grep"])
    for name, runs in samples.items():
        wall, cpu, memory = least_cost(runs)
        print(
            f"{name:9} wall {wall:.2f} s ({wall / base_wall:.1f}x)   "
            f"CPU {cpu:.2f} s ({cpu / base_cpu:.1f}x)   peak {memory:.0f} MB"
        )


if __name__ == "__main__":
    main()
