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

_COLOURS = {"ready": "green", "blocked": "red", "waiting": "yellow", "claimed": "cyan"}
_EXPLAINED = ("blocked", "waiting", "claimed")
_HEADER = ["CHANGE", "STATE", "TASKS", "HOLDER", "DRIFT", "NEXT"]
_MAX_HOLDER = 12
_GAP = 2


def print_board(changes: Sequence["Row"]) -> None:
    if not changes:
        click.echo('There are no open changes. Start one with `sdd new NAME "a topic"`.')
        return
    rows = [_cells(row) for row in changes]
    if sum(_widths([_HEADER, *rows])) - _GAP > shutil.get_terminal_size().columns:
        # Each command ends in a name, which the row or the line under it already gives.
        for cells in rows:
            words = shlex.split(cells[-1])
            cells[-1] = " ".join(words[:2] + words[3:])
    notes = [row.reason if row.state in _EXPLAINED else "" for row in changes]
    print_table(_HEADER, rows, notes)


def print_table(header: list[str], rows: list[list[str]], notes: Sequence[str] = ()) -> None:
    """A first cell that is too long gets a line of its own: a name is never cut."""
    table = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths, columns, lines = _widths(table), shutil.get_terminal_size().columns, []
    widths[0] = min(widths[0], max(12, columns + _GAP - sum(widths[1:])))
    for number, row in enumerate(table):
        if _width(row[0]) + _GAP > widths[0]:
            lines.append(row[0])
            row = ["", *row[1:]]
        cells = [cell + " " * (widths[at] - _width(cell)) for at, cell in enumerate(row)]
        if colour := _COLOURS.get(row[1]):
            cells[1] = click.style(cells[1], fg=colour)
        line = "".join(cells).rstrip()
        lines.append(line if number else click.style(line, bold=True))
        if number and notes:
            wrapped = textwrap.wrap(one_line(notes[number - 1]), max(20, columns - 2), max_lines=3)
            lines += [click.style(f"  {text}", dim=True) for text in wrapped]
    click.echo("\n".join(lines))


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def _cells(row: "Row") -> list[str]:
    holder = row.assigned_to or "-"
    holder = holder if len(holder) <= _MAX_HOLDER else f"{holder[: _MAX_HOLDER - 1]}…"
    worst = row.drift_summary.partition(",")[0] + "+" * ("," in row.drift_summary)
    return [row.name, row.state, str(row.tasks), holder, worst, row.next]


def _widths(table: list[list[str]]) -> list[int]:
    return [max(map(_width, column)) + _GAP for column in zip(*table, strict=True)]


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)
