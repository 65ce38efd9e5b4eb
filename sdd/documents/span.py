"""A range of lines."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# `7`, `10-24`, `10:24` or `L10-L24`.
_SPAN = re.compile(r"\s*L?(?P<start>\d{1,9})(?:\s*[-–:]\s*L?(?P<end>\d{1,9}))?\s*")


class Span(NamedTuple):
    """Lines `start` to `end`, inclusive, counted from 1."""

    start: int
    end: int

    @classmethod
    def parse(cls, text: str) -> "Span":
        if match := _SPAN.fullmatch(text):
            span = matched_span(match)
            if 0 < span.start <= span.end:
                return span
        raise ValueError(f'{text!r} is not a line range such as "10-24" or "7"')

    def of(self, lines: Sequence[str]) -> Sequence[str]:
        return lines[self.start - 1 : self.end]

    def __str__(self) -> str:
        if self.start == self.end:
            return str(self.start)
        return f"{self.start}-{self.end}"


def matched_span(match: re.Match[str]) -> Span:
    return Span(int(match["start"]), int(match["end"] or match["start"]))


def join_spans(spans: Iterable[Span], gap: int = 1) -> list[Span]:
    """In order, with those no further apart than `gap` made one."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start - joined[-1].end <= gap:
            last = joined.pop()
            span = Span(last.start, max(last.end, span.end))
        joined.append(span)
    return joined
