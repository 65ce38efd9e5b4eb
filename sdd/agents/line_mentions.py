"""Finding the lines of code that prose points at, in the ways that people and programs spell it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sdd.documents.text_blocks import CodeBlock, TextLine, read_blocks

# With the brackets of `app/(shop)/[id].tsx`, but not those of `lend(Loans.java:12)`.
_PATH_PIECE = r"[\w./\\@+~%$-]|\[[\w.]{1,60}\](?=[./])|\(\w{1,60}\)(?=/)"
_PATH = rf"(?<![\w./\\@+~%$-])(?P<path>(?:[A-Za-z]:(?=[/\\])|\w+://|node:(?=\w+/))?(?:{_PATH_PIECE}){{1,300}}+)"
_QUOTES = r"[`'\"*”’]{0,3}"
_LINE_WORD = r"(?i:lines?|l[ií]neas?)\s+"
# No version or tag, such as `3.11` or `7-alpine`.
_NUMBER = r"L?\d{1,9}(?:C\d+)?(?!\w|\.\d|-(?!L\d)[A-Za-z])"
_RANGE = rf"{_NUMBER}(?:(?:[-–—]|\.\.| [-–] | to | through ){_NUMBER})?"
# After a space, a number that has a word behind it begins a clause: "a.py:8, 14 days later".
_LIST_ENDS = r"(?! (?!(?:and|or|in|of|for|where|which)\b)\w)"
_LINES = (
    rf"(?P<lines>{_RANGE}(?:,{_RANGE}|(?:,? (?:and|or|&)|,) `?:?{_RANGE}{_LIST_ENDS}){{0,100}})"
)
_LINES_AFTER_PATH = re.compile(
    rf"{_PATH}{_QUOTES}"
    rf"(?:(?P<colon>:)|#(?=L)|\((?=\d+,\d+\):)"
    rf"|[,:]?\s+(?:[(—–-] ?)?(?:(?:at|on|in|near|around|from|see) )?(?:{_LINE_WORD}|(?=L\d)))"
    rf"{_LINES}"
)
_LINES_BEFORE_PATH = re.compile(
    rf"\b{_LINE_WORD}{_LINES}\s+(?:of|in|de) (?:the file )?{_QUOTES}{_PATH}"
)
_ONE_RANGE = re.compile(_RANGE)
_DIGITS = re.compile(r"(?<![C\d])\d+")
# What stands before or behind a path in a traceback, or in a program's message.
_FRAME_START = re.compile(r"(?:File \"|\bat [\w$/]+\.[\w.$<>]+\(|\n\s*at .*\(|\n\s*(?:at|-->) )\Z")
_FRAME_END = re.compile(r"(?::\d+)?(?:: ?in |: \w*(?:Error|Exception|Warning|error|warning)| \+0x)")
_COMMENT_START = re.compile(r"(?:#|//|--) ?\Z")
_MESSAGE = re.compile(r"(?::\d+)?: \S")
_FRAME_START_LENGTH = 300


class LineMention(NamedTuple):
    """`ranges` are as in "8-11". What `is_quoted` is a program's output, not the writer's claim."""

    path: str
    ranges: tuple[str, ...]
    is_quoted: bool
    may_be_port: bool  # Or an image's tag, or the minutes of a time.


def line_mentions(text: str) -> list[LineMention]:
    """Whatever has the form of one. Only the project's files can tell if its path is a path."""
    mentions: list[LineMention] = []
    prose = []
    for block in read_blocks(text):
        if isinstance(block, CodeBlock):
            mentions += _mentions_in(block.text, is_code=True)
        elif isinstance(block, TextLine):
            prose.append(block.text)
        else:
            prose += [" | ".join(row) for row in block.rows]
    mentions += _mentions_in("\n".join(["", *prose]), is_code=False)
    return mentions


def _mentions_in(text: str, is_code: bool) -> Iterator[LineMention]:
    text = text.replace(r"\_\_", "__")  # As it stands in a document that sdd wrote.
    for pattern in (_LINES_AFTER_PATH, _LINES_BEFORE_PATH):
        for match in pattern.finditer(text):
            ranges = _ranges(match)
            yield LineMention(
                path=match["path"].replace("\\", "/").rstrip("."),
                ranges=ranges,
                is_quoted=_is_output(match, is_code),
                may_be_port=bool(match.groupdict().get("colon")) and match["lines"].isdigit(),
            )


def _ranges(match: re.Match[str]) -> tuple[str, ...]:
    ranges = []
    for written in _ONE_RANGE.findall(match["lines"]):
        ranges.append("-".join(_DIGITS.findall(written)))
    if match.string.startswith("(", match.end("path")):  # In `a.ts(8,15):`, 15 is the column.
        del ranges[1:]
    return tuple(ranges)


def _is_output(match: re.Match[str], is_code: bool) -> bool:
    text = match.string
    before = text[max(0, match.start() - _FRAME_START_LENGTH) : match.start()]
    if is_code:  # A comment there tells where an excerpt is from, and is the writer's own.
        return not _COMMENT_START.search(before)
    if _FRAME_START.search(before) or _FRAME_END.match(text, match.end()):
        return True
    return before.endswith(("`", '"', "“")) and bool(_MESSAGE.match(text, match.end()))
