"""The board as a table. Laid out by hand, since importing rich's would double `sdd list`'s time."""

import shlex
import shutil
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from sdd.documents.escape import printable

if TYPE_CHECKING:
    from sdd.backlog.board import Row

_BOARD_HEADER = ["CHANGE", "STATE", "TASKS", "HOLDER", "DRIFT", "NEXT"]
_STATE_COLUMN = 1
_STATE_COLOURS = {"ready": "green", "blocked": "red", "waiting": "yellow", "claimed": "cyan"}
_GAP = 2  # Between columns. A column's width includes it.
_MIN_NAME_WIDTH = 12
_MAX_HOLDER_LENGTH = 12
_NOTE_INDENT = "  "
_MIN_NOTE_WIDTH = 20
_MAX_NOTE_LINES = 3


def print_board(changes: Sequence["Row"]) -> None:
    if not changes:
        click.echo('There are no open changes. Start one with `sdd new NAME "a topic"`.')
        return
    rows = [_cells(change) for change in changes]
    board_width = sum(_column_widths([_BOARD_HEADER, *rows])) - _GAP
    if board_width > shutil.get_terminal_size().columns:
        for cells in rows:
            cells[-1] = _without_name(cells[-1])
    notes = ["" if change.is_plain else change.reason for change in changes]
    print_table(_BOARD_HEADER, rows, notes)


def _cells(change: "Row") -> list[str]:
    holder = change.assigned_to or "-"
    if len(holder) > _MAX_HOLDER_LENGTH:
        holder = holder[: _MAX_HOLDER_LENGTH - 1] + "…"
    # The worst drift comes first: "1 gone, 2 moved" is shown as "1 gone+".
    drift, has_more, _ = change.drift_summary.partition(",")
    if has_more:
        drift += "+"
    return [change.name, change.state, str(change.tasks), holder, drift, change.next]


def _without_name(command: str) -> str:
    """`sdd deliver NAME --resume` less the name, which the row or the note under it gives."""
    is_quoted = "'" in command or '"' in command
    words = shlex.split(command) if is_quoted else command.split()  # shlex is slow.
    return " ".join(words[:2] + words[3:])


def print_table(header: list[str], rows: list[list[str]], notes: Sequence[str] = ()) -> None:
    """Fit the terminal by narrowing the first column. Each note goes under its row."""
    header = _single_lines(header)
    rows = [_single_lines(row) for row in rows]
    terminal_width = shutil.get_terminal_size().columns
    name_width, *other_widths = _column_widths([header, *rows])
    room_for_names = max(_MIN_NAME_WIDTH, terminal_width + _GAP - sum(other_widths))
    widths = [min(name_width, room_for_names), *other_widths]

    lines = _lay_out_row(header, widths)
    lines[-1] = click.style(lines[-1], bold=True)
    for position, row in enumerate(rows):
        lines += _lay_out_row(row, widths)
        if notes:
            lines += _lay_out_note(notes[position], terminal_width)
    click.echo("\n".join(lines))


def _lay_out_row(row: list[str], widths: list[int]) -> list[str]:
    """A first cell that is too long gets a line of its own: a name is never cut."""
    lines = []
    name, *other_cells = row
    if _display_width(name) + _GAP > widths[0]:
        lines.append(name)
        row = ["", *other_cells]
    cells = [_padded(cell, width) for cell, width in zip(row, widths, strict=True)]
    colour = _STATE_COLOURS.get(row[_STATE_COLUMN])
    if colour:
        cells[_STATE_COLUMN] = click.style(cells[_STATE_COLUMN], fg=colour)
    lines.append("".join(cells).rstrip())
    return lines


def _lay_out_note(note: str, terminal_width: int) -> list[str]:
    width = max(_MIN_NOTE_WIDTH, terminal_width - len(_NOTE_INDENT))
    lines = textwrap.wrap(one_line(note), width, max_lines=_MAX_NOTE_LINES)
    return [click.style(_NOTE_INDENT + line, dim=True) for line in lines]


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def _single_lines(cells: list[str]) -> list[str]:
    return [one_line(cell) for cell in cells]


def _column_widths(table: list[list[str]]) -> list[int]:
    return [max(map(_display_width, column)) + _GAP for column in zip(*table, strict=True)]


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _display_width(text))


def _display_width(text: str) -> int:
    """On a terminal an East Asian character takes two columns, and a combining accent none."""
    width = len(text)
    if text.isascii():
        return width
    for character in text:
        if unicodedata.east_asian_width(character) in ("W", "F"):
            width += 1
        if unicodedata.combining(character):
            width -= 1
    return width
