"""Finding the lines of code that prose points at, in the ways that people and programs spell it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sdd.documents.text_blocks import CodeBlock, TextLine, TextTable, read_blocks

# With the brackets of `app/(shop)/[id].tsx`, but not those of `lend(Loans.java:12)`.
_PATH_PIECE = r"[\w./\\@+~%$-]|\[[\w.]{1,60}\](?=/|\.\w)|\(\w{1,60}\)(?=/)"
_PATH = rf"(?<![\w./\\@+~%$-])(?P<path>(?:[A-Za-z]:(?=[/\\])|\w+://|node:(?=\w+/)|dep:(?=[\w@]))?(?:{_PATH_PIECE}){{1,300}}+)"
_QUOTES = r"(?:[`'\"*”’]{0,3}|</code>|\]\([^\s()]{1,300}\))"
_LINE_WORD = r"(?i:(?:lines?|l[ií]neas?|lns?\.?):?\s+[#~]?|ll?\. ?)"
_NUMBER = r"L?\d{1,20}(?:C\d+|ff)?(?![A-Za-z\d%]|\.\d)"  # No version or measure: `3.11`, `20ms`.
# After a space, a number that has a word behind it begins a clause: "a.py:8, 14 days later".
_NO_CLAUSE = r"(?!-\w| (?!(?:and|or|in|of|for|where|which)\b)\w)"
_RANGE = rf"{_NUMBER}(?:(?:[-–—~→]|\.\.| to | through ){_NUMBER}| [-–] {_NUMBER}{_NO_CLAUSE})?"
_NEXT_RANGE = rf"[,;/]{_RANGE}|`?(?:,? (?:and|or|&)|,) (?:`?:{_RANGE}|`?{_RANGE}{_NO_CLAUSE})"
_LINES = rf"(?P<lines>{_RANGE}(?:{_NEXT_RANGE}){{0,100}})"
_LEAD_IN = r"(?:(?:at|on|in|near|around|about|approx\.?|from|see|between|starting) ){0,2}~?"
_SYMBOL = r"(?:`[\w.]{1,100}(?:\(\))?`|\w{1,100}\(\)),? "
_BEFORE_LINES = (
    r"(?P<colon>:)[`~]?"
    r"|::?[A-Za-z_][\w.]{0,100}(?:\(\))?:"  # a.py::lend:8
    r"|(?:\?plain=1)?#(?:(?=L)|lines-)"
    r"|\((?=\d+,\d+\):)"  # a.ts(8,15):
    rf"|(?: \(|: )(?=\d+[-–]\d++{_NO_CLAUSE})"  # a.py (8-11), where one number could be a count.
    rf"|(?:(?:[,:]|['’]s)?\s+|[:(])(?:[(—–-] ?)?(?:(?:in )?{_SYMBOL})?{_LEAD_IN}"
    rf"(?:{_LINE_WORD}|(?=L\d))"
    # These also spell an issue, a version, a call, an index or a count.
    r"|(?P<loose>#| :|[(\[](?=\d[\d,:–-]{0,40}[)\]])|: (?=\d++(?:[.,;)]?(?m:$)|[.,;)] )))"
)
_LINES_AFTER_PATH = re.compile(rf"{_PATH}{_QUOTES}(?:{_BEFORE_LINES}){_LINES}")
_LINES_BEFORE_PATH = re.compile(
    rf"\b(?:{_LINE_WORD}|(?=L\d)){_LINES}\s+"
    rf"(?:(?:of|in|from|de) (?:the )?(?:file )?|\((?=[^\s()]{{1,300}}\))){_QUOTES}{_PATH}"
)
_ONE_RANGE = re.compile(_RANGE)
_LINES_CELL = re.compile(r"(?i:line \d+|lines? \d+[-–]\d+)")  # Under "Lines", 900 may be a count.
_DIGITS = re.compile(r"(?<![C\d])\d+")
# What stands before or behind a path in a traceback, or in a program's message.
_FRAME_START = re.compile(r"(?:File \"|\bat [\w$/]+\.[\w.$<>]+\(|\n[ \t]+at (?:.*\()?|--> )\Z")
_FRAME_END = re.compile(r"(?::\d+)?(?:: ?in |: \w*(?:Error|Exception|Warning|error|warning)| \+0x)")
_COMMENT_START = re.compile(r"(?:#|//|--) ?\Z")
_MESSAGE = re.compile(r"(?::\d+)?: \S")
_FRAME_START_LENGTH = 300
_PLAIN_PUNCTUATION = str.maketrans("：，（）‐‑‒−", ":,()----")
# Chinese, Japanese and Korean put no space between a word and a path.
_UNSPACED_WORD = re.compile(r"(?<=[\u3040-\u9fff\uac00-\ud7af])(?=[A-Za-z])")
_UNDERSCORE_EMPHASIS = re.compile(r"(?<!\w)(_{1,2})(?P<words>\S{1,300}\d)\1(?!\w)")


class LineMention(NamedTuple):
    """`ranges` are as in "8-11". What `is_quoted` is a program's output, not the writer's claim."""

    path: str
    ranges: tuple[str, ...]
    is_quoted: bool
    may_be_port: bool  # Or an image's tag, or the minutes of a time.
    is_loose: bool  # Its form is no sign of a file, as that of `res.json(200)` isn't.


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
            prose += _table_lines(block)
    mentions += _mentions_in("\n".join(["", *prose]), is_code=False)
    return mentions


def _table_lines(table: TextTable) -> Iterator[str]:
    """Each row; and its first cell with any that its column shows to hold line numbers."""
    for row in table.rows:
        yield " | ".join(row)
        for heading, cell in zip(table.rows[0], row, strict=False):
            if _LINES_CELL.fullmatch(f"{heading} {cell}"):
                yield f"| {row[0]} line {cell} |"


def _mentions_in(text: str, is_code: bool) -> Iterator[LineMention]:
    text = plainly_spelt(text)
    for pattern in (_LINES_AFTER_PATH, _LINES_BEFORE_PATH):
        for match in pattern.finditer(text):
            ranges = _ranges(match)
            yield LineMention(
                path=match["path"].replace("\\", "/").rstrip("."),
                ranges=ranges,
                is_quoted=_is_output(match, is_code),
                may_be_port=bool(match.groupdict().get("colon")) and match["lines"].isdigit(),
                is_loose=bool(match.groupdict().get("loose")),
            )


def plainly_spelt(text: str) -> str:
    text = text.replace(r"\_", "_")  # As it stands in a document that sdd wrote.
    text = text.translate(_PLAIN_PUNCTUATION)
    text = _UNDERSCORE_EMPHASIS.sub(r"\g<words>", text)
    return _UNSPACED_WORD.sub(" ", text)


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
