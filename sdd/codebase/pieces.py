"""A file, cut into pieces that can be read alone: definitions, and what stands between them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdd.codebase.syntax.definition import Definition
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.documents.span import Span

MAX_LINES = 40
_MIN_LINES_OF_PART = 8
_BLANK_LINE_WORTH = 2  # A cut after a blank line may be indented this much further than another.

_COMMENT_STARTS = ("# ", "#:", "##", "//", "/*", "* ", "*/", "-- ")
_PROSE_STARTS = (*_COMMENT_STARTS, '"""', 'r"""')
_CONTINUATION = re.compile(
    r"[)\]}{.?:&|+]|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure)\b"
)
_UNFINISHED_ENDS = (",", "(", "[", "\\", "=", "&&", "||")


class Piece(NamedTuple):
    span: Span
    owner: Definition | None  # The definition that it is, or is a part of.
    defined: list[str]  # The owner's name, and those of the definitions in the piece.
    code: list[str]  # Its lines less the comments, stripped.


def cut_into_pieces(file: OutlinedFile) -> list[Piece]:
    """In order. A long definition is cut around its members, and then between statements."""
    return list(_Cutter(file).pieces(None, Span(1, len(file.lines))))


class _Cutter:
    def __init__(self, file: OutlinedFile) -> None:
        self._file = file
        self._stripped = [line.strip() for line in file.lines]
        self._code = _without_prose(self._stripped)
        by_line = sorted(file.definitions, key=lambda definition: definition.line)
        self._names = [definition.name for definition in by_line]
        self._name_lines = [definition.line for definition in by_line]

    def pieces(self, owner: Definition | None, span: Span) -> Iterator[Piece]:
        start = span.start
        if not owner or owner.length > MAX_LINES:
            for member in self._file.members(owner):
                if member.length > 1 and start <= member.span.start <= member.span.end <= span.end:
                    yield from self._parts(owner, start, member.span.start - 1)
                    yield from self.pieces(member, member.span)
                    start = member.span.end + 1
        yield from self._parts(owner, start, span.end)

    def _parts(self, owner: Definition | None, start: int, end: int) -> Iterator[Piece]:
        while start <= end and not self._stripped[end - 1]:
            end -= 1
        while start <= end:
            if not self._stripped[start - 1]:
                start += 1
                continue
            following = end + 1
            if end - start >= MAX_LINES:
                latest = min(start + MAX_LINES, following - _MIN_LINES_OF_PART)
                following = min(range(latest, start + _MIN_LINES_OF_PART, -1), key=self._harm)
            yield self._piece(owner, start, following - 1)
            start = following

    def _harm(self, number: int) -> tuple[bool, int]:
        """How bad a cut above a line is: whether a thought goes on there, and how deep it is."""
        code = self._code[number - 1]
        above = self._stripped[number - 2]
        line = self._file.lines[number - 1]
        opens_comment = not above and self._stripped[number - 1].startswith(_COMMENT_STARTS)
        follows_comment = above.startswith(_COMMENT_STARTS)
        opens_statement = bool(code) and not _CONTINUATION.match(code) and not follows_comment
        is_start = opens_comment or (opens_statement and not above.endswith(_UNFINISHED_ENDS))
        depth = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        if not above:
            depth -= _BLANK_LINE_WORTH
        return not is_start, depth

    def _piece(self, owner: Definition | None, start: int, end: int) -> Piece:
        while not self._stripped[end - 1]:
            end -= 1
        span = Span(start, end)
        first = bisect_left(self._name_lines, start)
        defined = self._names[first : bisect_right(self._name_lines, end)]
        if owner:
            defined.append(owner.name)
        return Piece(span, owner, defined, list(filter(None, span.of(self._code))))


def _without_prose(stripped_lines: Sequence[str]) -> list[str]:
    """The lines, with those of comments and docstrings made empty."""
    code = []
    in_docstring = False
    for line in stripped_lines:
        quotes = line.count('"""')
        if in_docstring or line == "*" or line.startswith(_PROSE_STARTS):
            line = ""
        if quotes % 2:
            in_docstring = not in_docstring
        code.append(line)
    return code
