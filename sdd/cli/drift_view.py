"""`sdd show --drift`: each drifted citation with its diff and its commits."""

import posixpath
from collections import defaultdict

import click

from sdd.backlog.drift_advice import drift_advice
from sdd.backlog.drift_diffs import DriftDiff
from sdd.backlog.manage import Shown
from sdd.cli.output import echo, fitted, print_diff, say
from sdd.cli.table import one_line

_SHORT_ID = 7


def print_drift(shown: Shown) -> None:
    """Lines that several documents cite are shown once."""
    if not shown.change or not shown.diffs:
        say(f"No pinned citation of {shown.name} has drifted.")
        return
    by_pin = defaultdict(list)
    for diff in shown.diffs:
        by_pin[diff.drift.pin].append(diff)
    for pin in sorted(by_pin, key=lambda pin: (pin.path, pin.span)):
        _print_citation(by_pin[pin])
        say("")
    say(drift_advice(shown.drift, shown.change.state), err=True)


def _print_citation(diffs: list[DriftDiff]) -> None:
    first = diffs[0]
    echo(click.style(fitted(one_line(f"{first.drift}.")), bold=True))
    places = [f"{posixpath.basename(each.drift.document)}:{each.drift.line}" for each in diffs]
    say(f"Cited at {one_line(', '.join(dict.fromkeys(places)))}.")
    if first.uncommitted:
        say("  (not committed yet)")
    for commit in first.commits:
        say(one_line(f"  {commit.id[:_SHORT_ID]} {commit.date} {commit.author}: {commit.subject}"))
    if first.remark:
        say(first.remark)
    print_diff(first.diff)
