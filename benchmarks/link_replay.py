"""Replays a project's last commits under `sdd check`, and marks it against an oracle.

python benchmarks/link_replay.py CHECKOUT '*.py' python $PWD/benchmarks/oracles/python_oracle.py

The oracle is a command that is given files, and prints each one's syntax trees by symbol. It
alone chooses the links and says which were edited, and it shares no code with sdd.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import sdd

SPEC = "openspec/specs/replay/spec.md"


class Replay:
    def __init__(self, root, options):
        self.root = root
        self.options = options
        self.random = random.Random(options.seed)
        self.trees = {}  # By path and symbol, at the commit that is checked out.
        self.links = {}  # By the requirement's name.
        self.counts = Counter()

    def git(self, *args):
        return subprocess.check_output(["git", "-C", self.root, *args], text=True).splitlines()

    def run(self):
        commits = self.git("rev-list", "--first-parent", f"-{self.options.commits + 1}", "HEAD")
        first, *later = reversed(commits)
        print(f"{len(later)} commits, from {first[:8]} to {later[-1][:8]}")
        self.git("sparse-checkout", "set", "--no-cone", "/*", "!/openspec")
        self.git("checkout", "-q", first)
        self.ask_oracle(self.git("ls-files", self.options.pattern))
        self.confirm(self.add_links())
        for commit in later:
            paths = self.git(
                "diff", "--name-only", "--no-renames", "HEAD", commit, "--", self.options.pattern
            )
            self.git("checkout", "-q", commit)
            self.mark(commit, paths)

    def ask_oracle(self, paths):
        self.trees = {key: tree for key, tree in self.trees.items() if key[0] not in paths}
        present = [path for path in paths if (self.root / path).is_file()]
        if present:
            answer = subprocess.check_output([*self.options.oracle, *present], cwd=self.root)
            for path, trees in json.loads(answer).items():
                self.trees |= {(path, symbol): tree for symbol, tree in trees.items()}

    def add_links(self):
        """Fill up with random definitions, write the spec, and return the new requirements."""
        taken = set(self.links.values())
        free = sorted(key for key in self.trees if key not in taken and "`" not in key[1])
        added = []
        for key in self.random.sample(free, min(len(free), self.options.links - len(self.links))):
            self.counts["links made"] += 1
            added.append(f"R{self.counts['links made']}")
            self.links[added[-1]] = key
        text = "## Requirements\n"
        for name, (path, symbol) in self.links.items():
            text += f"\n### Requirement: {name}\nIt SHALL work.\n\n- Code: `{path}::{symbol}`\n"
        (self.root / SPEC).parent.mkdir(parents=True, exist_ok=True)
        (self.root / SPEC).write_text(text, encoding="utf-8")
        return added

    def confirm(self, names):
        if names:
            sdd.confirm("replay", *names, directory=self.root)

    def mark(self, commit, paths):
        before = self.trees
        self.ask_oracle(paths)
        findings = sdd.check(directory=self.root).findings
        flagged = {re.search(r'"(R\d+)"', finding.message)[1] for finding in findings}
        for name, key in list(self.links.items()):
            is_edited = before[key] != self.trees.get(key)
            kinds = ["edited" if is_edited else "untouched"]
            if key[0] in paths and not is_edited:
                kinds.append("untouched, in a changed file")
            self.counts.update(kinds)
            self.counts.update(f"{kind}: flagged" for kind in kinds if name in flagged)
            if is_edited != (name in flagged):
                print("missed" if is_edited else "false alarm", commit[:8], *key, flush=True)
            if key not in self.trees:
                del self.links[name]
        self.confirm([*(flagged & self.links.keys()), *self.add_links()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--links", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("checkout")
    parser.add_argument("pattern", help="the files to link to, as git takes it")
    parser.add_argument("oracle", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sdd-benchmark-") as scratch:
        os.environ.update(SDD_CACHE_DIR=f"{scratch}/cache", SDD_STATE_DIR=f"{scratch}/state")
        root = Path(scratch, "project")
        subprocess.run(["git", "clone", "-q", "--shared", options.checkout, root], check=True)
        replay = Replay(root, options)
        replay.run()
    for kind in ("edited", "untouched", "untouched, in a changed file"):
        print(
            f"{kind}: {replay.counts[kind]}, of which {replay.counts[f'{kind}: flagged']} flagged"
        )


if __name__ == "__main__":
    main()
