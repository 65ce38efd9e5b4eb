"""Running the program in a real pseudo-terminal."""

import os
import re
import select
from contextlib import contextmanager, suppress

import pytest

ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
PATIENCE_SECONDS = 120


class Screen:
    """`raw` is all that the program has written."""

    def __init__(self, process, descriptor):
        self.process = process
        self.raw = ""
        self._bytes = b""
        self._descriptor = descriptor

    def read(self, until=None):
        """Up to this text, or else to the program's end."""
        while until is None or until not in self.raw:
            assert select.select([self._descriptor], [], [], PATIENCE_SECONDS)[0], self.raw
            more = b""
            with suppress(OSError):  # As Linux says that the other end has closed.
                more = os.read(self._descriptor, 65536)
            if not more:
                assert until is None, self.raw
                self.process.wait()
                break
            self._bytes += more
            self.raw = self._bytes.decode(errors="replace")
        return self

    def type(self, line):
        os.write(self._descriptor, f"{line}\n".encode())

    @property
    def rows(self):
        """Without styles, and without what a carriage return wrote over."""
        lines = ESCAPE.sub("", self.raw).replace("\r\n", "\n").rstrip().split("\n")
        return [line.rpartition("\r")[2] for line in lines]


@contextmanager
def terminal(repo, *args, height=24, **variables):
    """80 columns wide."""
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (height, 80))
    env = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
    env |= {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | variables
    with repo.spawn(*args, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        try:
            yield Screen(process, ours)
        finally:
            process.kill()
            os.close(ours)


def shown(repo, *args, **variables):
    """The screen, once the command has ended."""
    with terminal(repo, *args, **variables) as screen:
        return screen.read()
