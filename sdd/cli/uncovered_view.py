"""The end of `sdd list --specs`: the code that no spec covers, and what the specs need next."""

from typing import Any

from sdd.checking.spec_advice import with_advice
from sdd.cli import screen
from sdd.cli.output import print_next, say
from sdd.evidence.uncovered import UncoveredPart
from sdd.project.project import Project
from sdd.wording import counted


def with_uncovered(listing: dict[str, Any], directory: str) -> dict[str, Any]:
    return with_advice(listing, Project.find_plans(directory))


def print_uncovered(listing: dict[str, Any]) -> None:
    """On stderr, so that the table stays all that a pipe gets."""
    parts = [UncoveredPart(**part) for part in listing["uncovered"] or ()]
    if parts:
        say("\nThe largest parts of the code that no spec links to:", err=True)
    for part in parts:
        size = f"{max(1, part.bytes // 1000):,} KB"
        if part.path.endswith("/"):
            size += f" in {counted(part.files, 'file')}"
        if part.links:
            size += f" besides {counted(part.links, 'link')}"
        say(f"  {part.path} ({size})", err=True)
    if notes := _notes(listing):
        say("\n" + "\n".join(notes), err=True)
    if listing["next"]:
        print_next(listing["next"])


def _notes(listing: dict[str, Any]) -> list[str]:
    notes = []
    if drifted := sum(spec["drifted"] or 0 for spec in listing["specs"]):
        notes.append(f"`sdd check` shows the drift of {counted(drifted, 'requirement')}.")
    for spec in listing["specs"]:
        if spec["unresolved"]:
            count = counted(spec["unresolved"], "requirement")
            notes.append(f"{spec['name']} has {count} with an unconfirmed link that leads nowhere.")
    for record in listing["records"]:
        notes.append(f"{record['change']} records {record['spec']}, and is not archived yet.")
    if listing["next"].startswith("sdd specify ") and screen.is_terminal(err=True):
        notes.append(
            "`sdd specify` needs a model, or type /sdd-specify in an editor. With neither, write"
            " openspec/specs/NAME/spec.md and its links by hand."
        )
    return notes
