"""Times commands and tools on an input of size N and of 10N, and prints the ratios. Unix only.

python benchmarks/scaling.py --size 100
python benchmarks/scaling.py --size 30 drop rename

It exits 1 if time or memory grew faster than the input. Start-up is part of each figure, so a small
N flatters. No model is asked.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import scaling_inputs as inputs
from timing import least_cost, timed

FACTOR = 10
NOISE = 1.25
SDD = [sys.executable, "-m", "sdd"]
# Calls tools as an editor does, and fails if one of them refuses.
TOOL_CALLER = """
import json, sys
from sdd.editors.editor_tools import EditorTools
from sdd.project.project import Project
tools = EditorTools()
for name, arguments in json.loads(sys.argv[1]):
    outcome = tools.call(Project.find("."), name, arguments, 48_000, False)
    if outcome.is_error:
        sys.exit(outcome.text)
"""


def tool_calls(*calls):
    return [sys.executable, "-c", TOOL_CALLER, json.dumps(calls)]


def brief(role, **arguments):
    return "brief", {"role": role, **arguments}


EDIT = {"document": "proposal.md", "old": "14 days", "new": "7 days"}
REVISE = tool_calls(
    brief("reviser", change="first", feedback="Make it 7 days."),
    ("submit_revision", {"change": "first", "summary": "It is 7 days.", "edits": [EDIT]}),
)
SPECIFY = tool_calls(brief("specifier", topic="wide src"))
ATTACH = [*SDD, "explore", "why does it fail?", "--attach", "error.log", "--engine", "survey"]
# What grows, and the command.
CASES = {
    "revise": (inputs.long_ticket, REVISE),
    "drop": (inputs.waiting_changes, [*SDD, "drop", "first", "It isn't wanted."]),
    "rename": (inputs.waiting_changes, [*SDD, "rename", "first", "second"]),
    "show --drift": (inputs.drifted_files, [*SDD, "show", "first", "--drift"]),
    "show --drift, one file": (inputs.drifted_lines, [*SDD, "show", "first", "--drift"]),
    "list --branches": (inputs.branches, [*SDD, "list", "--branches"]),
    "list --specs": (inputs.linked_specs, [*SDD, "list", "--specs"]),
    "check --base": (inputs.edited_branch, [*SDD, "check", "--base", "main"]),
    "confirm": (inputs.long_spec, [*SDD, "confirm", "wide"]),
    "specify's brief": (inputs.long_spec, SPECIFY),
    "apply": (inputs.waiting_changes, [*SDD, "apply", "first"]),
    "--attach": (inputs.long_log, ATTACH),
    "read": (inputs.code, tool_calls(("read", {"symbol": "rule_1"}))),
    "references": (inputs.code, tool_calls(("references", {"symbol": "shared"}))),
    "history": (inputs.long_history, tool_calls(("history", {"symbol": "rule_1"}))),
}


def measure(build, command, sizes, rounds, scratch):
    """The least cost at each size. Every run has a fresh copy of its project, and no cache."""
    for size in sizes:
        build(inputs.new_project(scratch / str(size)), size)
    costs = {size: [] for size in sizes}
    run = scratch / "run"
    os.environ.update(SDD_CACHE_DIR=f"{run}/cache", SDD_STATE_DIR=f"{run}/state")
    for _ in range(rounds):
        for size in sizes:
            project = shutil.copytree(scratch / str(size), run / "project")
            inputs.git(project, "update-index", "--refresh")
            costs[size].append(timed(command, project))
            shutil.rmtree(run)
    return [least_cost(costs[size]) for size in sizes]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--size", type=int, default=100, metavar="N")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)!r}")
    sizes = (options.size, options.size * FACTOR)
    too_steep = []
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory(prefix="sdd-benchmark-") as scratch:
            os.environ["HOME"] = scratch
            small, large = measure(*CASES[name], sizes, options.rounds, Path(scratch))
        cpu, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
        print(
            f"{name:23} CPU {small.cpu:.2f} s, then {large.cpu:.2f} s ({cpu:.1f}x)   "
            f"peak {small.megabytes:.0f} MB, then {large.megabytes:.0f} MB ({memory:.1f}x)",
            flush=True,
        )
        if max(cpu, memory) > FACTOR * NOISE:
            too_steep.append(name)
    if too_steep:
        sys.exit(f"These grew faster than their input: {', '.join(too_steep)}")


if __name__ == "__main__":
    main()
