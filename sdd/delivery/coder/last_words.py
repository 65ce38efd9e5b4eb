"""The end of what an agent says, without any echo of its brief."""

import re
from collections import deque

from sdd.delivery.coder import admissions

_KEPT_LINES = 80
_MAX_LINE_CHARACTERS = 4000
_OPENING_LETTERS = 30
_SKIPPED_LETTERS = 2000  # How much of the brief an echo may leave out.
_NOT_LETTERS = re.compile(r"[\W_]+")


class LastWords:
    """`lines` has no blank ones. `earlier_marker` is an `UNFINISHED:` line from before them."""

    def __init__(self, brief: str) -> None:
        self._echo = _Echo(brief)
        self._lines: deque[str] = deque()
        self.earlier_marker = ""

    @property
    def lines(self) -> list[str]:
        return list(self._lines)

    def add(self, text: str) -> None:
        for line in text.split("\n"):
            if line.strip() and not self._echo.holds(line):
                self._lines.append(without_middle(line.rstrip(), _MAX_LINE_CHARACTERS))
            if len(self._lines) > _KEPT_LINES:
                self._forget_oldest()

    def start_again(self) -> None:
        while self._lines:
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        if "UNFINISHED" in self._lines[0] and admissions.giving_up(self.lines[:3]) == 0:
            self.earlier_marker = self._lines[0]
        self._lines.popleft()


def without_middle(text: str, length: int) -> str:
    """Without its middle, if it is longer than this."""
    if len(text) <= length:
        return text
    half = length // 2
    return f"{text[:half]} … {text[-half:]}"


class _Echo:
    """Follows a copy of the brief from its opening words, however it is wrapped or quoted.

    Being in the brief doesn't make a line an echo: the brief may quote what the last run said.
    """

    def __init__(self, brief: str) -> None:
        self._brief = _letters(brief)
        self._opening = self._brief[:_OPENING_LETTERS]
        self._position = len(self._brief)  # How far the copy has come.

    def holds(self, line: str) -> bool:
        letters = _letters(line)
        if self._opening and self._opening in letters:
            letters = letters[letters.index(self._opening) :]
            self._position = 0
        if self._position == len(self._brief):
            return False
        end = self._position + len(letters)
        if len(letters) >= _OPENING_LETTERS:  # A short line could be found anywhere.
            end += _SKIPPED_LETTERS
        start = self._brief.find(letters, self._position, end)
        if start < 0:
            return False
        self._position = start + len(letters)
        return True


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
