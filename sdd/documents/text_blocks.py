"""The code, tables and lines that a writer meant, read more forgivingly than a renderer would."""

import re
import textwrap
from collections import deque
from typing import NamedTuple

from sdd.documents.inline_text import mask_code

_CODE_INDENT = 4
_MAX_LIST_DEPTH = 10
_LIST_MARKER = re.compile(r"[ \t]*(?P<marker>[-+*]|\d{1,3}[.)])[ \t]+(?=\S)")
_FENCE = re.compile(
    r"(?P<lead>[ \t]*+(?:(?:[-+*]|\d{1,3}[.)]) ++)?)"
    r"(?P<fence>`{3,}+(?!.*`)|~{3,}+(?!.*[~^]))"  # A traceback underlines with `~~~^^^`.
    r" *(?P<language>[\w+#.-]*)(?P<remark>.*)"
)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_ALIGNMENT = re.compile(r":?-+:?")


class TextLine(NamedTuple):
    """`lead` is the indentation and any list marker. A blank line has no text."""

    lead: str
    text: str


class CodeBlock(NamedTuple):
    text: str
    language: str = ""


class TextTable(NamedTuple):
    """The header is the first of the rows, and no row is longer."""

    rows: list[list[str]]
    alignments: list[str]


class _OpenItem(NamedTuple):
    marker_column: int  # As it was written.
    text_column: int  # As it will be written.


def read_blocks(text: str) -> list[TextLine | CodeBlock | TextTable]:
    return _BlockReader(text).read()


class _BlockReader:
    def __init__(self, text: str) -> None:
        self._lines = deque(text.rstrip().split("\n"))
        self._blocks: list[TextLine | CodeBlock | TextTable] = []
        self._open_items: list[_OpenItem] = []
        self._in_paragraph = False

    def read(self) -> list[TextLine | CodeBlock | TextTable]:
        while self._lines:
            line = self._lines.popleft()
            fence = _FENCE.fullmatch(line)
            if not line.strip():
                self._blocks.append(TextLine("", ""))
                self._in_paragraph = False
            elif fence and self._lines:
                self._read_fenced_code(fence)
            elif self._starts_table(line):
                self._read_table(line)
            elif self._starts_indented_code(line):
                self._read_indented_code(line)
            else:
                self._read_line(line)
        return self._blocks

    def _read_line(self, line: str) -> None:
        """A line belongs to each open list item whose marker stands to the left of it."""
        item = _LIST_MARKER.match(line)
        indent = _indent(line)
        if item or not self._in_paragraph:
            outer = [opened for opened in self._open_items if opened.marker_column + 1 < indent]
            self._open_items = outer[:_MAX_LIST_DEPTH]
        lead = ""
        if self._open_items:
            lead = " " * self._open_items[-1].text_column
        if item:
            lead += f"{item['marker']} "
            line = line[item.end() :]
            self._open_items.append(_OpenItem(indent, len(lead)))
        self._blocks.append(TextLine(lead, line))
        self._in_paragraph = True

    def _read_fenced_code(self, opening: re.Match[str]) -> None:
        """A fence that is never closed runs to the end. Words beside it go on a line above."""
        fence = opening["fence"]
        margin = re.sub(r"\S", " ", opening["lead"])
        body = []
        while self._lines:
            line = self._lines.popleft()
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                break
            body.append(line.removeprefix(margin))

        language = opening["language"]
        caption = opening["lead"].strip(" \t-+*")
        code = "\n".join(body)
        if opening["remark"].strip() or not code.strip():
            caption += f" {language}{opening['remark']}"
            language = ""
        self._blocks.append(TextLine("", caption))
        if code.strip():
            self._add_apart(CodeBlock(code, language))

    def _starts_indented_code(self, line: str) -> bool:
        if self._in_paragraph:
            return False
        if not self._open_items:
            return _indent(line) >= _CODE_INDENT
        beyond_marker = _indent(line) - self._open_items[-1].marker_column
        return beyond_marker >= len("- ") + _CODE_INDENT and not _LIST_MARKER.match(line)

    def _read_indented_code(self, first: str) -> None:
        body = [first]
        margin = _CODE_INDENT
        if self._open_items:
            margin = _indent(first)
        while self._lines and _is_blank_or_indented(self._lines[0], margin):
            body.append(self._lines.popleft())
        self._add_apart(CodeBlock(textwrap.dedent("\n".join(body))))

    def _starts_table(self, line: str) -> bool:
        if "|" not in line or not self._lines or "|" not in self._lines[0]:
            return False
        return all(_ALIGNMENT.fullmatch(cell) for cell in _cells(self._lines[0]))

    def _read_table(self, header: str) -> None:
        """A renderer drops the cells that the header has no column for, so it gets more."""
        alignments = _cells(self._lines.popleft())
        rows = [_cells(header)]
        while self._lines and "|" in self._lines[0]:
            rows.append(_cells(self._lines.popleft()))
        width = max(map(len, rows))
        rows[0] += [""] * (width - len(rows[0]))
        alignments += ["---"] * width
        self._add_apart(TextTable(rows, alignments[:width]))

    def _add_apart(self, block: CodeBlock | TextTable) -> None:
        """Code and tables stand outside any list, where no indentation can change their meaning."""
        self._blocks.append(block)
        self._open_items = [item._replace(text_column=0) for item in self._open_items]
        self._in_paragraph = False


def _cells(row: str) -> list[str]:
    """A pipe in a code span is part of the code."""
    row = row.strip().removeprefix("|")
    cells = []
    position = 0
    for border in _CELL_BORDER.finditer(mask_code(row)):
        cells.append(row[position : border.start()].strip())
        position = border.end()
    if row[position:] or not cells:
        cells.append(row[position:].strip())
    return cells


def _is_blank_or_indented(line: str, margin: int) -> bool:
    return not line.strip() or _indent(line) >= margin


def _indent(line: str) -> int:
    spaced = line.expandtabs(_CODE_INDENT)
    return len(spaced) - len(spaced.lstrip(" "))
