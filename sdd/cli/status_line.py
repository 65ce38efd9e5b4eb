"""The line at the foot of a terminal that says what a slow step is doing. A pipe gets none.

Rich's would redraw itself over a password prompt of ssh's, and costs quick commands its import.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from sdd import activity
from sdd.activity import Activity
from sdd.cli import screen
from sdd.cli.wrapping import cut, display_width
from sdd.documents.escape import printable
from sdd.wording import counted

DELAY_SECONDS = 0.5  # What is over sooner is not shown.
_FRAME_SECONDS = 0.1
_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class StatusLine:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._shown: Activity | None = None
        self._detail = ""
        self._drawn_width = 0
        self._is_announced = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Show the activities of one command."""
        if not screen.is_terminal(err=True):
            yield
            return
        is_over = threading.Event()
        activity.watchers.append(self._follow)
        threading.Thread(target=self._animate, args=(is_over,), daemon=True).start()
        try:
            yield
        finally:
            is_over.set()
            activity.watchers.remove(self._follow)

    @contextmanager
    def out_of_the_way(self) -> Iterator[None]:
        """While something else is printed."""
        with self._lock:
            self._draw("")
            yield

    def add_detail(self, detail: str) -> None:
        """How far the present activity has come."""
        self._detail = detail

    def show_indexing(self, done: int, total: int) -> None:
        self.add_detail(f"{done} of {counted(total, 'file')}")

    def _follow(self) -> None:
        with self.out_of_the_way():
            self._shown = activity.under_way[-1] if activity.under_way else None
            self._detail = ""
            self._is_announced = False
            if self._shown and self._shown.may_prompt and screen.is_redrawable(err=True):
                self._draw(f"{self._shown.text}… ")  # Once, so that a prompt stays readable.

    def _animate(self, is_over: threading.Event) -> None:
        while not is_over.wait(_FRAME_SECONDS):
            with self._lock:
                if self._shown and not self._shown.may_prompt:
                    self._refresh(self._shown)

    def _refresh(self, shown: Activity) -> None:
        seconds = time.monotonic() - shown.began
        if seconds < DELAY_SECONDS:
            return
        if screen.is_redrawable(err=True):
            frame = _FRAMES[int(seconds / _FRAME_SECONDS) % len(_FRAMES)]
            clock = f"{seconds // 60:.0f}:{int(seconds % 60):02}"
            self._draw(" · ".join(filter(None, [f"{frame} {clock} {shown.text}", self._detail])))
        elif not self._is_announced:
            self._is_announced = True
            _write(f"{_fitted(f'{shown.text}...')}\n")

    def _draw(self, text: str) -> None:
        line = _fitted(text) if text else ""
        if line or self._drawn_width:
            leftover = " " * (self._drawn_width - display_width(line))
            _write(f"\r{line}{leftover}" if line else f"\r{leftover}\r")
        self._drawn_width = display_width(line)


def _fitted(text: str) -> str:
    line = printable(text).replace("\n", " ").replace("\t", " ")
    return cut(line, screen.columns(err=True) - 1)


def _write(text: str) -> None:
    with suppress(OSError):  # The terminal has gone, which is no reason to stop the work.
        click.echo(text, nl=False, err=True)


status_line = StatusLine()
