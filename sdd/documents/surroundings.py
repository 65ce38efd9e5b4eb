"""What stands around some lines of code, which tells them from others that read the same."""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdd.documents.span import Span

_MAX_COMPARED = 50  # Finding a place's scope may take a pass over the file.
_DISTINCTIVE_LINES = 3
_DISTINCTIVE_WORDS = 10
_WORD = re.compile(r"\w+")
_STATEMENT = re.compile(r"""[\w"'<-]""")  # No comment, and no bracket that closes or opens.
_BRANCH = re.compile(r"(?:if|elif|else|for|while|do|try|except|catch|finally|with|switch|match)\b")
# From `(` on, in `def renew(loan):`. In `it("renews", ...` the name is still to come.
_PARAMETERS = re.compile(r"""(?<=\w)\((?!["'`]).*""")
_MODIFIERS = re.compile(r"(?:(?:async|export|default|pub|public|protected|private|static) +)*+")


class Surroundings(NamedTuple):
    """Hashes of the enclosing definitions, and of the nearest lines with words; "" for none.

    The counts are of the places with the same text, this one included: 1, or 2 for more.
    """

    scope: str = ""
    above: str = ""
    below: str = ""
    in_file: int = 1
    in_scope: int = 1

    @classmethod
    def of(cls, span: Span, lines: Sequence[str], places: Iterable[Span]) -> "Surroundings":
        """`places` are all that hold the span's text, nearest first."""
        scope = scope_of(span, lines)
        twins = [place for place in places if place != span]
        shares_scope = any(scope_of(twin, lines) == scope for twin in twins[:_MAX_COMPARED])
        return cls(
            scope=scope,
            above=line_above(span, lines),
            below=line_below(span, lines),
            in_file=2 if twins else 1,
            in_scope=2 if shares_scope else 1,
        )

    @classmethod
    def parse(cls, text: str) -> "Surroundings":
        scope, above, below, in_file, in_scope = text.split(",")
        return cls(scope, above, below, int(in_file), int(in_scope))

    def __str__(self) -> str:
        return ",".join(map(str, self))

    def neighbours_at(self, span: Span, lines: Sequence[str]) -> int:
        """How many of the two recorded lines stand beside this place."""
        return (line_above(span, lines) == self.above) + (line_below(span, lines) == self.below)

    def fit_in_place(self, span: Span, lines: Sequence[str]) -> bool:
        """Whether the same text on the same line numbers is beyond doubt the same code."""
        neighbours = self.neighbours_at(span, lines)
        if self.in_file == 1 and neighbours == 2:
            return True
        has_no_rival = self.in_scope == 1 or neighbours == 2
        return has_no_rival and scope_of(span, lines) == self.scope

    def pick(self, places: Sequence[Span], lines: Sequence[str]) -> Span | None:
        """Which of the places that hold the text is the recorded one; None if none is sure."""
        if self.in_file == 1 and len(places) == 1 and is_distinctive(places[0].of(lines)):
            return places[0]
        neighbours = {place: self.neighbours_at(place, lines) for place in places}
        likeliest = sorted(places, key=neighbours.__getitem__, reverse=True)[:_MAX_COMPARED]
        in_scope = [place for place in likeliest if scope_of(place, lines) == self.scope]
        if not in_scope:
            return None
        best, *others = in_scope
        if others and neighbours[others[0]] == neighbours[best]:
            return None
        # A twin may share one neighbour, and be all that is left when the cited text has gone.
        if self.in_scope > 1 and neighbours[best] < (1 if others else 2):
            return None
        return best


def is_distinctive(cited: Sequence[str]) -> bool:
    """Whether there is so much text that nobody would write it again by chance."""
    worded = [line for line in cited if _WORD.search(line)]
    words = set(_WORD.findall(" ".join(worded)))
    return len(worded) >= _DISTINCTIVE_LINES and len(words) >= _DISTINCTIVE_WORDS


def scope_of(span: Span, lines: Sequence[str]) -> str:
    """The functions, classes or keys that the lines open or stand under, in any language."""
    indexes = range(len(lines))[span.start - 1 : span.end]
    filled = [index for index in indexes if lines[index].strip()][:2]
    if not filled:
        return ""
    inner = max(filled, key=lambda index: _indent(lines[index]))
    depth = _indent(lines[inner])
    names = []
    for index in reversed(range(inner)):
        if not depth:
            break
        text = lines[index].strip()
        if _indent(lines[index]) >= depth or not _STATEMENT.match(text):
            continue
        depth = _indent(lines[index])
        header = _MODIFIERS.sub("", text, count=1)
        if not _BRANCH.match(header):
            names.append(_PARAMETERS.sub("", header))
    return mark(" ".join(names))


def line_above(span: Span, lines: Sequence[str]) -> str:
    return _first_worded(reversed(lines[max(0, span.start - 1 - _MAX_COMPARED) : span.start - 1]))


def line_below(span: Span, lines: Sequence[str]) -> str:
    return _first_worded(lines[span.end : span.end + _MAX_COMPARED])


def mark(line: str) -> str:
    """A short hash of a line's words, so that spacing and quotes don't count; "" if it has none."""
    words = " ".join(_WORD.findall(line))
    if not words:
        return ""
    return f"{zlib.crc32(words.encode()):08x}"[:6]


def _first_worded(lines: Iterable[str]) -> str:
    for line in lines:
        if hashed := mark(line):
            return hashed
    return ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
