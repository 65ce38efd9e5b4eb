"""The board as a table. Laid out by hand, since importing rich's would double `sdd list`'s time."""

import shlex
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from sdd.cli import screen
from sdd.cli.output import echo, say
from sdd.cli.wrapping import cut, display_width, wrapped_line
from sdd.documents.escape import printable

if TYPE_CHECKING:
    from sdd.backlog.board import Row

NO_CHANGES = 'There are no open changes. Start one with `sdd new NAME "a topic"`.'

_BOARD_HEADER = ["CHANGE", "STATE", "TASKS", "HOLDER", "DRIFT", "NEXT"]
_STATE_COLUMN = 1
_STATE_COLOURS = {"ready": "green", "blocked": "red", "waiting": "yellow", "claimed": "cyan"}
_GAP = 2  # Between columns. A column's width includes it.
_MIN_NAME_WIDTH = 12
_MAX_HOLDER_LENGTH = 12
_MIN_CUT_WIDTH = 10
_NOTE_INDENT = "  "
_MIN_NOTE_WIDTH = 20
_MAX_NOTE_LINES = 3


def print_board(changes: Sequence["Row"]) -> None:
    if changes:
        echo("\n".join(board_blocks(changes)))
    else:
        say(NO_CHANGES)


def board_blocks(changes: Sequence["Row"], with_notes: bool = True, err: bool = False) -> list[str]:
    """The header, and then each change's lines. A terminal is spared the columns that are empty."""
    table = [_BOARD_HEADER, *map(_cells, changes)]
    is_read = screen.is_terminal(err)
    if is_read:
        columns = [column for column in zip(*table, strict=True) if set(column[1:]) != {"-"}]
        table = [list(row) for row in zip(*columns, strict=True)]
    header, *rows = table
    if sum(_column_widths(table)) - _GAP > screen.columns(err):
        for cells in rows:
            cells[-1] = _without_name(cells[-1], ["NAME"] if is_read else [])
    notes = ["" if change.is_plain else change.reason for change in changes]
    return _table_blocks(header, rows, notes if with_notes else (), err)


def _cells(change: "Row") -> list[str]:
    holder = change.assigned_to or "-"
    if len(holder) > _MAX_HOLDER_LENGTH:
        holder = holder[: _MAX_HOLDER_LENGTH - 1] + "…"
    return [change.name, change.state, str(change.tasks), holder, change.drift_summary, change.next]


def _without_name(command: str, placeholder: list[str]) -> str:
    """`sdd deliver NAME --resume` less the name, which the row or the note under it gives."""
    is_quoted = "'" in command or '"' in command
    words = shlex.split(command) if is_quoted else command.split()  # shlex is slow.
    if len(words) < 3 or words[0] != "sdd":
        return command
    return " ".join(words[:2] + placeholder + words[3:])


def print_table(header: list[str], rows: list[list[str]], notes: Sequence[str] = ()) -> None:
    echo("\n".join(_table_blocks(header, rows, notes)))


def _table_blocks(
    header: list[str], rows: list[list[str]], notes: Sequence[str], err: bool = False
) -> list[str]:
    """Fit the terminal by narrowing the first column. Each note goes under its row."""
    header = _single_lines(header)
    rows = [_single_lines(row) for row in rows]
    terminal_width = screen.columns(err)
    is_read = screen.is_terminal(err)
    name_width, *other_widths = _column_widths([header, *rows])
    if is_read:
        room = terminal_width + _GAP - min(name_width, _MIN_NAME_WIDTH)
        other_widths = _narrowed(other_widths, room)
    room_for_names = max(_MIN_NAME_WIDTH, terminal_width + _GAP - sum(other_widths))
    widths = [min(name_width, room_for_names), *other_widths]

    blocks = [click.style("\n".join(_lay_out_row(header, widths)), bold=True)]
    for position, row in enumerate(rows):
        lines = _lay_out_row(row, widths)
        if notes and notes[position]:
            lines += _lay_out_note(notes[position], terminal_width, is_read)
        blocks.append("\n".join(lines))
    return blocks


def _narrowed(widths: list[int], room: int) -> list[int]:
    """The widest give way first. The last never does, since it may hold a command."""
    *others, last = widths
    while others and sum(others) + last > room and max(others) > _MIN_CUT_WIDTH:
        others[others.index(max(others))] -= 1
    return [*others, last]


def _lay_out_row(row: list[str], widths: list[int]) -> list[str]:
    """A first cell that is too long gets a line of its own: a name is never cut."""
    lines = []
    name, *other_cells = row
    if display_width(name) + _GAP > widths[0]:
        lines.append(name)
        row = ["", *other_cells]
    cells = [_padded(cell, width) for cell, width in zip(row, widths, strict=True)]
    colour = _STATE_COLOURS.get(row[_STATE_COLUMN])
    if colour:
        cells[_STATE_COLUMN] = click.style(cells[_STATE_COLUMN], fg=colour)
    lines.append("".join(cells).rstrip())
    return lines


def _lay_out_note(note: str, terminal_width: int, is_read: bool) -> list[str]:
    width = max(_MIN_NOTE_WIDTH, terminal_width - len(_NOTE_INDENT))
    if is_read:
        lines = wrapped_line(one_line(note), width)
        if len(lines) > _MAX_NOTE_LINES:
            last = " ".join(lines[_MAX_NOTE_LINES - 1 :])
            lines[_MAX_NOTE_LINES - 1 :] = [f"{wrapped_line(last, width - 2)[0]} …"]
    else:
        lines = textwrap.wrap(one_line(note), width, max_lines=_MAX_NOTE_LINES)
    return [click.style(_NOTE_INDENT + line, dim=True) for line in lines]


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def _single_lines(cells: list[str]) -> list[str]:
    return [one_line(cell) for cell in cells]


def _column_widths(table: list[list[str]]) -> list[int]:
    return [max(map(display_width, column)) + _GAP for column in zip(*table, strict=True)]


def _padded(text: str, width: int) -> str:
    text = cut(text, width - _GAP)
    return text + " " * (width - display_width(text))
