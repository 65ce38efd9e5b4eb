"""Times a warm `sdd check` of the same specs with 1,000 links and with none. Unix only.

python benchmarks/link_speed.py DJANGO_CHECKOUT
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from oracles.python_oracle import trees_in
from timing import median_cost, timed

SDD = [sys.executable, "-m", "sdd"]
REQUIREMENTS_IN_SPEC = 20


def random_links(root, pattern, count, chance):
    """Each is in a file of its own while files last, which is the costly case."""
    listing = subprocess.check_output(["git", "ls-files", pattern], cwd=root, text=True)
    paths = listing.splitlines()
    chance.shuffle(paths)
    links = []
    while len(links) < count:
        for path in paths:
            if len(links) < count and "syntax_error" not in path:
                symbols = list(trees_in(root / path))
                links += [f"{path}::{chance.choice(symbols)}"] if symbols else []
    return links


def write_specs(root, pairs, with_links):
    """Returns their names. A requirement has one link to code and one to a test."""
    names = []
    for start in range(0, len(pairs), REQUIREMENTS_IN_SPEC):
        text = "## Purpose\nWhat this part does.\n\n## Requirements\n"
        for number, (code, test) in enumerate(pairs[start : start + REQUIREMENTS_IN_SPEC], start):
            text += f"\n### Requirement: Rule {number}\nThe system SHALL follow rule {number}.\n"
            text += f"\n- Code: `{code}`\n- Tests: `{test}`\n" if with_links else ""
            text += "\n#### Scenario: Usual\n- **WHEN** it is asked\n- **THEN** it answers\n"
        names.append(f"part-{start}")
        folder = root / "openspec" / "specs" / names[-1]
        folder.mkdir(parents=True)
        (folder / "spec.md").write_text(text, encoding="utf-8")
    return names


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    parser.add_argument("--links", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sdd-benchmark-") as scratch:
        os.environ.update(HOME=scratch, PYTHONPYCACHEPREFIX=f"{scratch}/bytecode")
        os.environ.update(SDD_CACHE_DIR=f"{scratch}/cache")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        plain, linked = Path(scratch, "plain"), Path(scratch, "linked")
        for root in (plain, linked):
            subprocess.run(["git", "clone", "-q", "--shared", options.checkout, root], check=True)
        chance = random.Random(1)
        code = random_links(linked, "django/*.py", options.links // 2, chance)
        tests = random_links(linked, "tests/*/test*.py", options.links // 2, chance)
        pairs = list(zip(code, tests, strict=True))
        write_specs(plain, pairs, with_links=False)
        for name in write_specs(linked, pairs, with_links=True):
            timed([*SDD, "confirm", name], linked)

        command = [*SDD, "check", "--strict"]
        timed(command, plain)
        costs = {"cold": timed(command, linked)}
        rounds = [(timed(command, plain), timed(command, linked)) for _ in range(options.rounds)]
        costs["none"], costs["warm"] = map(median_cost, zip(*rounds, strict=True))
    files = {link.partition("::")[0] for link in code + tests}
    print(f"{len(code + tests)} links, in {len(files)} files")
    for name, cost in costs.items():
        ratios = (
            f"{cost.wall / costs['none'].wall:.2f}x wall, {cost.cpu / costs['none'].cpu:.2f}x CPU"
        )
        print(f"{name}: {cost.wall:.3f} s wall, {cost.cpu:.3f} s CPU; {ratios}")


if __name__ == "__main__":
    main()
