"""`sdd check` as text, and the board that `--watch` keeps within one screen."""

import math
import shutil
import textwrap
from typing import TYPE_CHECKING

import click

from sdd.cli import screen
from sdd.cli.output import LEVEL_COLOURS, echo, error_text, fitted, say
from sdd.cli.table import NO_CHANGES, board_blocks, one_line, print_board
from sdd.cli.wrapping import display_width
from sdd.documents.escape import printable
from sdd.errors import SddError
from sdd.wording import counted

if TYPE_CHECKING:
    from sdd.checking.check import CheckResult
    from sdd.checking.finding import Finding

_WATCHING = "Watching. Ctrl-C stops."


def print_findings(result: "CheckResult") -> None:
    for fixed in result.fixed_once:
        say(f"Fixed {one_line(fixed)}")
    for finding in result.causes:
        echo(_laid_out(finding))
    say(result.summary)


def _laid_out(finding: "Finding") -> str:
    """It ends in a blank line. A path often fills a terminal's row, so there it stands alone."""
    where = one_line(f"{finding.path}:{finding.line}")
    label = f"{finding.level} [{finding.code}]"
    body = f"{finding.message.rstrip()}\nfix: {finding.fix}\n"
    if not screen.is_terminal():
        return f"{where}: {label}\n{textwrap.indent(printable(body), '  ')}"
    body = fitted(textwrap.indent(f"{label} {body}", "  "))
    level = click.style(finding.level, fg=LEVEL_COLOURS[finding.level], bold=True)
    return f"{click.style(where, bold=True)}\n{body.replace(finding.level, level, 1)}"


def print_round(result: "CheckResult | SddError") -> None:
    """One round of `--watch`. Where nothing can be cleared, a blank line parts the rounds."""
    if screen.is_redrawable():
        click.clear()
        echo(_one_screen(result))
        return
    if isinstance(result, SddError):
        say(error_text(result))
    else:
        print_board(result.board.changes)
        say("")
        print_findings(result)
    say(f"{_WATCHING}\n", err=True)


def _one_screen(result: "CheckResult | SddError") -> str:
    """The worst findings come first, and have up to two thirds of the room."""
    if isinstance(result, SddError):
        return fitted(f"{error_text(result)}\n{_WATCHING}")
    footer = fitted(f"{result.summary}\n{_WATCHING}")
    room = shutil.get_terminal_size().lines - _height([footer]) - 2  # A gap, and the cursor's row.

    worst_first = sorted(result.causes, key=lambda each: list(LEVEL_COLOURS).index(each.level))
    findings = [_laid_out(finding) for finding in worst_first]
    board_room = max(room // 3, room - _height(findings))
    board = _board_within(result, board_room)
    findings = _within(findings, room - _height(board), "finding", "sdd check")
    return "\n".join([*board, "", *findings, footer])


def _board_within(result: "CheckResult", room: int) -> list[str]:
    changes = result.board.changes
    if not changes:
        return [fitted(NO_CHANGES)]
    whole = board_blocks(changes)
    if _height(whole) <= room:
        return whole
    header, *rows = board_blocks(changes, with_notes=False)
    return [header, *_within(rows, room - _height([header]), "change", "sdd list")]


def _within(blocks: list[str], room: int, noun: str, command: str) -> list[str]:
    """The first blocks that fit whole, and a row that counts the rest."""
    if _height(blocks) <= room:
        return blocks
    kept: list[str] = []
    for block in blocks:
        room -= _height([block])
        if room < 1:
            break
        kept.append(block)
    left_out = counted(len(blocks) - len(kept), f"more {noun}" if kept else noun)
    return [*kept, click.style(f"… {left_out}: `{command}`", dim=True)]


def _height(blocks: list[str]) -> int:
    """In the terminal's rows, of which a very long word takes several."""
    width = screen.columns()
    lines = [line for block in blocks for line in click.unstyle(block).split("\n")]
    return sum(max(1, math.ceil(display_width(line) / width)) for line in lines)
