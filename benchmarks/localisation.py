"""How often the survey finds the files and lines that a fix changed. See docs/benchmarks.md."""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from sdd import git
from sdd.codebase.index import consult
from sdd.codebase.inquiry import Inquiry, best
from sdd.codebase.line_ranking import LEADERS, weigh_pieces
from sdd.codebase.ranking import WEIGHTS, rank, read_leaders, weigh
from sdd.codebase.topic import read_topic
from sdd.codebase.view import Codebase

# The weights and the method for lines are tuned without these.
HELD_OUT = {
    "astral-sh/ruff",
    "briannesbitt/carbon",
    "caddyserver/caddy",
    "gohugoio/hugo",
    "javaparser/javaparser",
    "matplotlib/matplotlib",
    "pytest-dev/pytest",
    "redis/redis",
    "scikit-learn/scikit-learn",
    "sphinx-doc/sphinx",
    "tokio-rs/tokio",
    "vuejs/core",
}


def checkouts(instances, clones, scratch):
    """Each instance, with a work tree at its base commit. Oldest first, so few files differ."""
    by_repo = defaultdict(list)
    for instance in instances:
        by_repo[instance["repo"].replace("/", "__")].append(instance)
    for name, group in by_repo.items():
        tree = scratch / name
        if not (clones / name).exists():
            print(f"Skipped {len(group)} instances: no {clones / name}", file=sys.stderr)
            continue
        git.git(scratch, "clone", "-q", "--shared", "--no-checkout", str(clones / name), name)
        dates = {
            commit: int(git.git(tree, "log", "-1", "--format=%ct", commit))
            for commit in {instance["base_commit"] for instance in group}
        }
        for instance in sorted(group, key=lambda instance: dates[instance["base_commit"]]):
            # It reports a failure, and carries on, if the clone lacks some large file.
            git.attempt(tree, "checkout", "-qf", "--detach", instance["base_commit"])
            git.git(tree, "clean", "-qffdx")
            if git.commit_id(tree) != instance["base_commit"]:
                sys.exit(f"{instance['instance_id']} could not be checked out")
            yield instance, Codebase(tree)


def measure(codebase, topic, gold_lines):
    """The survey's ranking and lines, BM25's ranking of the same files, and the signals."""

    def is_changed(path, span):
        return any(span.start <= line <= span.end for line in gold_lines.get(path, ()))

    def ask(index):
        inquiry = Inquiry(index, read_topic(topic))
        evidence = weigh(inquiry)
        pieces = weigh_pieces(read_leaders(codebase, inquiry), inquiry.topic, inquiry.weights)
        return {
            "pieces": [(is_changed(file.path, span), signals) for file, span, signals in pieces],
            "bm25": best(index.search("code", inquiry.topic.weights), 10),
            "signals": {
                path: [round(found.strengths.get(path, 0), 4) for found in evidence]
                for path in best(inquiry.scores, 20)
            },
        }

    files = rank(codebase, topic).files
    spans = [(hit.path, span) for hit in files[:LEADERS] for span in hit.lines]
    return {
        "survey": [hit.path for hit in files],
        "lines": sum(span.end - span.start + 1 for _, span in spans),
        "holds_change": any(is_changed(path, span) for path, span in spans),
        **consult(codebase, ask),
    }


def accuracy(runs, ranker):
    shares = (sum(set(run["gold"]) <= set(run[ranker][:k]) for run in runs) for k in (1, 5, 10))
    return " / ".join(f"{100 * share / len(runs):.1f}" for share in shares)


def report(runs, rankers):
    groups = defaultdict(list)
    for run in runs:
        groups[f"{run['data']}, {run['topic']}"].append(run)
        if run["held_out"]:
            groups[f"{run['data']}, {run['topic']}, held out"].append(run)
        if len(run["gold"]) > 1:
            groups[f"{run['data']}, {run['topic']}, several files"].append(run)
    print("Acc@1 / 5 / 10; how often the top five's lines hold a changed one; how many they are")
    for name, group in sorted(groups.items()):
        figures = "   ".join(f"{ranker} {accuracy(group, ranker)}" for ranker in rankers)
        held = 100 * mean(run["holds_change"] for run in group)
        lines = mean(run["lines"] for run in group)
        print(f"{name} ({len(group)}): {figures}   by line {held:.1f} in {lines:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", type=Path, nargs="+", help="JSONL files")
    parser.add_argument("--clones", type=Path, required=True, help="holds OWNER__NAME clones")
    parser.add_argument("--save", type=Path, help="write every run here, for fit_weights.py")
    options = parser.parse_args()
    instances = [
        json.loads(line) | {"data": file.stem}
        for file in options.instances
        for line in file.read_bytes().splitlines()
    ]
    runs = []
    with tempfile.TemporaryDirectory(prefix="sdd-benchmark-") as scratch:
        os.environ["SDD_CACHE_DIR"] = f"{scratch}/cache"
        for instance, codebase in checkouts(instances, options.clones.resolve(), Path(scratch)):
            print(instance["instance_id"], file=sys.stderr)
            text = instance["problem_statement"].strip()
            facts = {key: instance[key] for key in ("instance_id", "repo", "data")}
            facts |= {"gold": instance["gold_files"], "held_out": instance["repo"] in HELD_OUT}
            for name, topic in (("whole text", text), ("title", text.partition("\n")[0])):
                measured = measure(codebase, topic, instance.get("gold_lines", {}))
                runs.append(facts | {"topic": name} | measured)
    report(runs, ("survey", "bm25"))
    if options.save:
        names = [signal.__name__ for signal in WEIGHTS]
        options.save.write_text(json.dumps({"signals": names, "runs": runs}))


if __name__ == "__main__":
    main()
