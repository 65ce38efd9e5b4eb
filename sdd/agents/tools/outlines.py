"""Definitions as a model is told of them: by a name that `read` takes, and their lines."""

from collections.abc import Sequence

from sdd.agents.tools.limits import join_within
from sdd.codebase.syntax.definition import FUNCTIONS, TITLED, VALUES, Definition
from sdd.codebase.syntax.outlined import OutlinedFile

ROOM = 6000
ROOM_WITH_VALUES = 2500  # A longer outline leaves out the constants and fields
MIN_LINES_OF_VALUE = 10  # that have fewer lines than this.
LONG_FUNCTION_LINES = 150  # What is defined inside a shorter one is no part of an outline.
NAME_WIDTH = 120


def short_name(definition: Definition) -> str:
    """A title, or the last two names: `Loan.renew`."""
    names = definition.names[-2:]
    if definition.kind in TITLED or (definition.parent and definition.parent.kind in TITLED):
        names = names[-1:]
    return ".".join(names)[:NAME_WIDTH]


def label(definition: Definition) -> str:
    return f"[{short_name(definition)} {definition.span}]"


def listed_members(file: OutlinedFile, definition: Definition) -> list[Definition]:
    """The members that are worth listing."""
    if definition.kind in FUNCTIONS + VALUES and definition.length <= LONG_FUNCTION_LINES:
        return []
    return file.members(definition)


def outline_of(
    file: OutlinedFile, definitions: Sequence[Definition], outer: Definition | None = None
) -> str:
    """With as much detail as there is room for."""
    text = "\n".join(_rows(file, definitions, outer, levels=3))
    if len(text) <= ROOM_WITH_VALUES:
        return text

    has_values_only = all(definition.kind in VALUES for definition in definitions)
    left_out = () if has_values_only else VALUES
    for levels in (3, 2, 1):
        rows = _rows(file, definitions, outer, levels, left_out)
        if len("\n".join(rows)) <= ROOM:
            break
    return join_within(ROOM, rows, "\n")


def _rows(
    file: OutlinedFile,
    definitions: Sequence[Definition],
    outer: Definition | None,
    levels: int,
    left_out: Sequence[str] = (),
) -> list[str]:
    """One for each definition. Its members are below it, indented."""
    rows = []
    for definition in definitions:
        if definition.kind in left_out and definition.length < MIN_LINES_OF_VALUE:
            continue
        rows.append(f"{definition.span} {definition.name_within(outer)[:NAME_WIDTH]}")
        if levels > 1:
            members = listed_members(file, definition)
            inner = _rows(file, members, definition, levels - 1, left_out)
            rows += [f" {row}" for row in inner]
    return rows
