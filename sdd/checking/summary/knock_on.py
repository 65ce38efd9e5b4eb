"""Clashes that a pull request causes in other open changes. They are those changes' to mend."""

from collections.abc import Collection
from dataclasses import replace

from sdd.checking.finding import Finding
from sdd.checking.summary.concerns import Concern
from sdd.checking.summary.pairing import folder_of

_CLASHES = ("clash", "base-unknown", "scenario-dropped", "spec-emptied")
# Whoever renames a requirement by hand can rename it in the deltas too. A delivery may not.
_OF_NAMES = ("requirement-missing", "requirement-exists")


def knock_ons(
    caused: list[Finding], touched: Collection[str], *, archives: bool
) -> dict[Finding, Finding]:
    """For each such finding, the note to show instead. `touched` are the work's own folders."""
    codes = _CLASHES + _OF_NAMES if archives else _CLASHES
    notes = {}
    for finding in caused:
        folder = folder_of(finding.path)
        if finding.code in codes and folder and folder not in touched:
            message = f"Once this is merged, {_name(finding)} will need an edit: {finding.message}"
            fix = f"That is for its author, after the merge. {finding.fix}"
            notes[finding] = replace(finding, level="note", message=message, fix=fix)
    return notes


def concerns_for(notes: Collection[Finding]) -> list[Concern]:
    """A note is folded away, and the reviewer should know."""
    message = "This pull request clashes with that open change, whose delta will need an edit."
    return [Concern(name, "clash-caused", message) for name in dict.fromkeys(map(_name, notes))]


def _name(finding: Finding) -> str:
    return folder_of(finding.path).rpartition("/")[2]
