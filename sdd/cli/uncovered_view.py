"""The end of `sdd list --specs`: the main parts of the code that no spec covers."""

import shlex
from typing import Any

from sdd.cli.output import print_next, say
from sdd.evidence.uncovered import UncoveredPart, uncovered_parts
from sdd.project.project import Project
from sdd.wording import counted


def with_uncovered(listing: dict[str, Any], directory: str) -> dict[str, Any]:
    parts = uncovered_parts(Project.find_plans(directory))
    if parts is None:
        return listing | {"uncovered": None}
    return listing | {"uncovered": [part._asdict() for part in parts]}


def print_uncovered(listing: dict[str, Any]) -> None:
    """On stderr, so that the table stays all that a pipe gets."""
    parts = [UncoveredPart(**part) for part in listing["uncovered"] or ()]
    if not parts:
        return
    say("\nThe largest parts of the code that no spec links to:", err=True)
    for part in parts:
        size = f"{max(1, part.bytes // 1000):,} KB"
        if part.path.endswith("/"):
            size += f" in {counted(part.files, 'file')}"
        say(f"  {part.path} ({size})", err=True)
    # A spec without links may be about that very code.
    unlinked = [spec for spec in listing["specs"] if spec["requirements"] and not spec["linked"]]
    arguments = [unlinked[0]["name"]] if unlinked else [parts[0].capability, parts[0].path]
    if any(argument.startswith("-") for argument in arguments):
        arguments.insert(0, "--")
    print_next(f"sdd specify {shlex.join(arguments)}")
