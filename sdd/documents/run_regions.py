"""The regions that sdd recorded from real runs: evidence, and a ticket's reproduction.

Each stands between two comments, such as `<!-- sdd:evidence v1 -->` and `<!-- /sdd:evidence -->`.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from sdd.documents.markdown import Document
from sdd.documents.span import Span

VERSION = 1
EVIDENCE = "evidence"
REPRODUCTION = "reproduction"

_MARK = re.compile(
    rf"\s*<!--\s*(?P<closes>/?)sdd:(?P<kind>{EVIDENCE}|{REPRODUCTION})\b(?P<version>.*?)-->\s*",
    re.IGNORECASE,
)


class RecordedRegion(NamedTuple):
    kind: str
    span: Span  # With its comments and, for a reproduction, the heading right above.
    is_readable: bool  # Whether it is in the format that this sdd knows.


def recorded_regions(document: Document) -> list[RecordedRegion]:
    """In order. One that has lost its closing comment ends before the next heading or comment."""
    text = document.text.lower()
    if f"sdd:{EVIDENCE}" not in text and f"sdd:{REPRODUCTION}" not in text:  # Spares the parsing.
        return []
    marks = _marks(document)
    headings = {heading.line for heading in document.headings}
    stops = sorted({*marks, *headings, len(document.lines) + 1})
    next_stop = dict(pairwise(stops))
    regions = []
    for line, mark in marks.items():
        if mark["closes"]:
            continue
        kind = mark["kind"].lower()
        start = _heading_above(document, line) if kind == REPRODUCTION else line
        end = next_stop[line]
        if end not in marks or not marks[end]["closes"]:
            end -= 1
        is_readable = mark["version"].strip().lower() == f"v{VERSION}"
        regions.append(RecordedRegion(kind, Span(start, end), is_readable))
    return regions


def marked(kind: str, text: str) -> str:
    return f"<!-- sdd:{kind} v{VERSION} -->\n{text}\n\n<!-- /sdd:{kind} -->"


def _marks(document: Document) -> dict[int, re.Match[str]]:
    """By line. One that is shown in a code block doesn't count."""
    marks = {}
    for number, line in enumerate(document.lines, 1):
        mark = _MARK.fullmatch(line)
        if mark and not document.visible[number - 1].strip():
            marks[number] = mark
    return marks


def _heading_above(document: Document, line: int) -> int:
    """The line of a heading with only blanks between it and this line; or else this line."""
    above = [heading for heading in document.headings if heading.line < line]
    if above and not "".join(document.lines[above[-1].body - 1 : line - 1]).strip():
        return above[-1].line
    return line
