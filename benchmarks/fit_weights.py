"""Fits the survey's weights, for files or for lines, to the runs that localisation.py saved."""

import argparse
import json
import math
from collections import Counter
from operator import mul
from pathlib import Path

from localisation import report

from sdd.codebase.line_ranking import Signals

FOLDS, STEPS, SHRINKAGE = 5, 150, 0.3


def fit(runs, size):
    """Softmax regression over each run's candidates, by gradient ascent with momentum."""
    # A repository with many instances must not decide the weights for all the others.
    sizes = Counter(run["repo"] for run in runs)
    cases = [
        (
            list(run["signals"].values()),
            [(path in run["gold"]) / len(run["gold"]) for path in run["signals"]],
            min(1, math.sqrt(40 / sizes[run["repo"]])),
        )
        for run in runs
    ]
    weights, velocity = [0.0] * size, [0.0] * size
    for _ in range(STEPS):
        slope = [-2 * SHRINKAGE * weight for weight in weights]
        for rows, wanted, say in cases:
            odds = [math.exp(sum(map(mul, row, weights))) for row in rows]
            scale = sum(wanted) / (sum(odds) or 1)
            errors = [say * (want - odd * scale) for want, odd in zip(wanted, odds, strict=True)]
            for at, column in enumerate(zip(*rows, strict=True)):
                slope[at] += sum(map(mul, column, errors))
        velocity = [0.9 * v + 3 * s / len(cases) for v, s in zip(velocity, slope, strict=True)]
        weights = [weight + v for weight, v in zip(weights, velocity, strict=True)]
    return weights


def fit_lines(runs):
    """The candidates are the pieces of the leading files. No held-out repository has a say."""
    cases = []
    for run in runs:
        gold = [place for place, (is_changed, _) in enumerate(run["pieces"]) if is_changed]
        if gold and run["topic"] == "whole text" and not run["held_out"]:
            signals = dict(enumerate(strengths for _, strengths in run["pieces"]))
            cases.append({"repo": run["repo"], "gold": gold, "signals": signals})
    for name, weight in zip(Signals._fields, fit(cases, len(Signals._fields)), strict=True):
        print(f"{name}={weight:.1f},")


def fit_files(runs, names):
    """It cross-validates by repository, and then fits to all."""
    repos = [repo for repo, _ in Counter(run["repo"] for run in runs).most_common()]
    for fold in range(FOLDS):
        held_out = repos[fold::FOLDS]
        weights = fit([run for run in runs if run["repo"] not in held_out], len(names))
        for run in runs:
            if run["repo"] in held_out:
                scores = {path: sum(map(mul, row, weights)) for path, row in run["signals"].items()}
                run["cross-validated"] = sorted(scores, key=scores.get, reverse=True)
    report(runs, ("cross-validated", "survey", "bm25"))
    for name, weight in zip(names, fit(runs, len(names)), strict=True):
        print(f"signals.{name}: {weight:.1f},")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("saved", type=Path)
    parser.add_argument("--lines", action="store_true", help="fit those of line_ranking.py")
    options = parser.parse_args()
    saved = json.loads(options.saved.read_bytes())
    if options.lines:
        fit_lines(saved["runs"])
    else:
        fit_files(saved["runs"], saved["signals"])


if __name__ == "__main__":
    main()
