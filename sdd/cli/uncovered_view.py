"""The end of `sdd list --specs`: the main parts of the code that no spec covers."""

import shlex
from typing import Any

from sdd.cli.output import print_next, say
from sdd.cli.table import print_table
from sdd.evidence.uncovered import UncoveredPart, uncovered_parts
from sdd.project.project import Project


def with_uncovered(listing: dict[str, Any], directory: str) -> dict[str, Any]:
    parts = uncovered_parts(Project.find_plans(directory))
    if parts is None:
        return listing | {"uncovered": None}
    return listing | {"uncovered": [part._asdict() for part in parts]}


def print_uncovered(listing: dict[str, Any]) -> None:
    parts = [UncoveredPart(**part) for part in listing["uncovered"] or ()]
    if not parts:
        return
    rows = [[part.path, str(part.files), f"{max(1, part.bytes // 1000):,} KB"] for part in parts]
    say("")
    print_table(["NO SPEC LINKS TO", "FILES", "SIZE"], rows)
    # A spec without links may be about that very code.
    unlinked = [spec for spec in listing["specs"] if spec["requirements"] and not spec["linked"]]
    arguments = [unlinked[0]["name"]] if unlinked else [parts[0].capability, parts[0].path]
    if any(argument.startswith("-") for argument in arguments):
        arguments.insert(0, "--")
    print_next(f"sdd specify {shlex.join(arguments)}")
