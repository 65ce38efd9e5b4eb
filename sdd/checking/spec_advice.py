"""What to do next for the main specs, as `sdd check` and `sdd list --specs` both advise it."""

from contextlib import suppress
from typing import Any

from sdd.errors import SddError
from sdd.evidence.uncovered import UncoveredPart, uncovered_parts
from sdd.project.project import Project
from sdd.specs.open_records import OpenRecord, open_records
from sdd.wording import shell_line, shell_name


def with_advice(listing: dict[str, Any], project: Project) -> dict[str, Any]:
    """Add the open `records`, the `uncovered` parts of the code, and the `next` command."""
    records = list(open_records(project).values())
    edits = [edit for record in records for edit in record.edits]
    parts = uncovered_parts(project, [link for edit in edits for link in edit.requirement.links])
    return listing | {
        "records": [{"change": each.change.name, "spec": each.capability} for each in records],
        "uncovered": None if parts is None else [part._asdict() for part in parts],
        "next": _next_step(listing["specs"], records, parts or []),
    }


def record_step(record: OpenRecord) -> str:
    """Its archive, or the command that shows what would stop that."""
    from sdd.checking.listing import show  # Few projects have an open record.

    name = record.change.name
    with suppress(SddError):  # A merge base may have a record that is gone by now.
        row = show(name, directory=record.change.project.root).change
        if row and row.next.startswith(("sdd archive ", "sdd check ")):
            return row.next
    return f"sdd show {shell_name(name)}"


def spec_command(verb: str, *arguments: str) -> str:
    if any(argument.startswith("-") for argument in arguments):
        arguments = ("--", *arguments)
    return shell_line(["sdd", verb, *arguments])


def _next_step(
    specs: list[dict[str, Any]], records: list[OpenRecord], parts: list[UncoveredPart]
) -> str:
    """What is begun comes first, then what is wrong, and then what is missing."""
    if records:
        return record_step(records[0])
    if any(spec["drifted"] or spec["unresolved"] != 0 for spec in specs):
        return "sdd check"
    if not parts:
        return ""
    # A spec without links may be about that very code.
    if unlinked := [spec for spec in specs if spec["requirements"] and not spec["linked"]]:
        return spec_command("specify", unlinked[0]["name"])
    return spec_command("specify", parts[0].capability, parts[0].path)
