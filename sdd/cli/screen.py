"""What standard output and standard error lead to: a pipe, or a terminal of some kind."""

import os
import shutil
import sys
from contextlib import suppress

MAX_TEXT_WIDTH = 100  # Longer rows are hard to read.


def is_terminal(err: bool = False) -> bool:
    stream = sys.stderr if err else sys.stdout
    return bool(stream) and stream.isatty()


def is_attended() -> bool:
    """Whether a person can be asked. A CI job may be given a terminal, with nobody at it."""
    can_answer = bool(sys.stdin) and sys.stdin.isatty()
    return can_answer and is_terminal() and not os.environ.get("CI")


def is_redrawable(err: bool = False) -> bool:
    return is_terminal(err) and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


def has_colour(err: bool = False) -> bool:
    return is_redrawable(err) and not os.environ.get("NO_COLOR")


def columns(err: bool = False) -> int:
    """`shutil` asks only standard output, which may be a pipe while standard error is not."""
    fallback = 80
    if err:
        with suppress(OSError, ValueError):
            fallback = os.get_terminal_size(sys.stderr.fileno()).columns or fallback
    return shutil.get_terminal_size((fallback, 24)).columns


def text_width(err: bool = False) -> int:
    return min(columns(err), MAX_TEXT_WIDTH)
