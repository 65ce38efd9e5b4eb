"""Fitting text to a terminal. No word or command is cut, so that each can be copied whole."""

import re
import unicodedata
from collections.abc import Iterator

_TAB_WIDTH = 4
# A line's later rows start under what follows its indent and its label.
_LEAD = re.compile(r" *(?:(?:error|fix|note|warning|drift|Next): |[-*+] |\d+\. )?")
_PIECE = re.compile(r"\[default: [^\]]*\]|(?:`[^`]*`|[^ ])+")
# One that ends its line, with no backticks around it. A sentence about git has punctuation.
_BARE_COMMAND = re.compile(
    r"(?:(?<=^Next: )|(?<=Run: ))(?:sdd|git|gh) .*"
    r"|(?<=: )(?:sdd|git|gh) [a-z-](?:(?![.,:] )[^`])*(?<!\.)$"
)
# A shell goes on reading after a line that ends in `&&`.
_CHAINED_COMMAND = re.compile(r"(?! )(?:'[^']*'|\"[^\"]*\"|.)+?(?: &&(?= )|$)")
_FENCE = re.compile(r" *```")


def wrapped(text: str, width: int, indent: int | None = None) -> list[str]:
    """The rows of a message. What is inside a code fence stays as it is."""
    rows = []
    is_fenced = False
    for line in text.split("\n"):
        is_fenced ^= bool(_FENCE.match(line))
        rows += [line] if is_fenced else wrapped_line(line, width, indent)
    return rows


def wrapped_line(line: str, width: int, indent: int | None = None) -> list[str]:
    """Later rows are set in by `indent`, or else to the line's own text."""
    line = line.expandtabs(_TAB_WIDTH)
    lead = _LEAD.match(line)
    lead_length = lead.end() if lead else 0
    if indent is None:
        indent = min(lead_length, width // 2)
    starts = row_starts(line, width, indent, lead_length)
    first, *others = [line[a:b] for a, b in zip([0, *starts], [*starts, None], strict=True)]
    if not others:
        return [first]
    rows = [first.rstrip(" ")]
    for row in others:
        row = row.rstrip(" ")
        fits = indent + display_width(row) <= width  # A long piece gives up all of its indent.
        rows.append(" " * indent + row if fits else row)
    return rows


def row_starts(line: str, width: int, indent: int = 0, lead_length: int = 0) -> list[int]:
    """Where each row after the first begins. A piece that is too long for any row overflows."""
    starts: list[int] = []
    used = 0
    end = 0
    for piece in _pieces(line):
        used += display_width(line[end : piece.end()])
        end = piece.end()
        length = display_width(piece.group())
        follows_text = piece.start() > lead_length
        if used > width and (follows_text or (piece.start() > 0 and length <= width)):
            starts.append(piece.start())
            used = indent + length
    return starts


def _pieces(line: str) -> Iterator[re.Match[str]]:
    """What must stay in one row: words, code in backticks, and commands."""
    command = _BARE_COMMAND.search(line)
    prose_end = command.start() if command else len(line)
    yield from _PIECE.finditer(line, 0, prose_end)
    yield from _CHAINED_COMMAND.finditer(line, prose_end)


def cut(text: str, width: int) -> str:
    """For what is only glanced at, such as a status."""
    if display_width(text) <= width:
        return text
    text = text[:width]
    while text and display_width(text) >= width:
        text = text[:-1]
    return f"{text.rstrip()}…"


def display_width(text: str) -> int:
    """On a terminal an East Asian character takes two columns, and a combining accent none."""
    width = len(text)
    if text.isascii():
        return width
    for character in text:
        if unicodedata.east_asian_width(character) in ("W", "F"):
            width += 1
        if unicodedata.combining(character):
            width -= 1
    return width
