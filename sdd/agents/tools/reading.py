"""The `read` tool: definitions, ranges or a whole file. A long file gives its outline."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from sdd.agents.reader import Reader, SourceFile, excerpt_size
from sdd.agents.reports import Report
from sdd.agents.tools.limits import MAX_OUTPUT, MAX_PATTERN
from sdd.agents.tools.outlines import outline_of
from sdd.agents.tools.ranges import head_of, note_on_end, show_span
from sdd.agents.tools.symbol_reading import look_up, show_definitions, split_symbols
from sdd.agents.tools.symbols import completed
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.documents.span import Span, join_spans
from sdd.errors import SddError
from sdd.wording import counted

LONG_FILE_LINES = 400
HEAD_LINES = 80
HEAD_LINES_WITH_OUTLINE = 25
MAX_SYMBOLS = 20
LONE_LINE_WIDTH = MAX_OUTPUT - 1000  # Asking for one line is the way to see all of a long one.
ROOM = MAX_OUTPUT - 1000


def _one_a_line(value: object) -> object:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return value


Several = Annotated[str, BeforeValidator(_one_a_line), Field(max_length=MAX_PATTERN)]


class ReadArguments(Report):
    path: str = ""
    symbol: Several = ""
    lines: Several = ""
    start: int = 0
    end: int = 0


def read_file(
    reader: Reader, path: str = "", start: int = 0, end: int = 0, symbol: str = "", lines: str = ""
) -> str:
    """A `start` or an `end` of 0 stands for that end of the file."""
    if "::" in path and not symbol:
        path, _, symbol = path.partition("::")
    has_range = bool(start or end or lines)
    if symbol and not has_range:
        return _read_symbols(reader, symbol, path, ROOM, may_refuse=True)
    if not path:
        message = "There is no `path` to read."
        raise SddError("no-such-file", message, "Give a `path`, or a `symbol` with no range.")

    file = OutlinedFile.of_lines(*reader.open(completed(reader, path)))
    title = f"{file.path} ({counted(len(file.lines), 'line')})"
    if not has_range:
        return f"{title}\n{_read_whole(reader, file)}"
    text = f"{title}\n{_read_ranges(reader, file, asked_spans(file, start, end, lines))}"
    if symbol:
        text += f"\n\n{_read_symbols(reader, symbol, path, ROOM - len(text), may_refuse=False)}"
    return text


def _read_whole(reader: Reader, file: OutlinedFile) -> str:
    length = len(file.lines)
    if length <= LONG_FILE_LINES:
        return show_span(reader, file, Span(1, length), ROOM)
    if not file.definitions:
        room = excerpt_size(SourceFile(file.path, file.lines), [Span(1, HEAD_LINES)])
        return show_span(reader, file, Span(1, length), min(room, ROOM))
    outline = outline_of(file, file.members(None))
    head = show_span(reader, file, head_of(file, None, HEAD_LINES_WITH_OUTLINE), ROOM // 2)
    advice = "[Cut. Read its parts by `symbol` or `lines`.]"
    return "\n".join(filter(None, [head, "Outline:", outline, advice]))


def _read_ranges(reader: Reader, file: OutlinedFile, spans: list[Span]) -> str:
    first = spans[0]
    if spans == [Span(first.start, first.start)]:
        numbered = enumerate(first.of(file.lines), first.start)
        return "".join(reader.show_lines(file.path, numbered, MAX_OUTPUT, LONE_LINE_WIDTH))

    pieces: list[str] = []
    room = ROOM
    for span in spans:
        if room <= 0:
            unread = ",".join(map(str, spans[len(pieces) :]))
            pieces.append(f'[Cut. Read on with lines="{unread}".]')
            break
        piece = show_span(reader, file, span, room)
        room -= len(piece)
        pieces.append(piece + note_on_end(file, span.end))
    return "\n...\n".join(pieces)


def parse_ranges(lines: str) -> list[Span]:
    try:
        return [Span.parse(text) for text in re.split(r"[,;\n]", lines.strip(",; ")) if lines]
    except ValueError as error:
        raise SddError("bad-range", f"{error}.", 'Give `lines` as "10-24,80-95".') from None


def asked_spans(file: OutlinedFile, start: int, end: int, lines: str) -> list[Span]:
    asked = []
    if start or end:
        asked.append(Span(start, end))
    asked += parse_ranges(lines)

    length = len(file.lines)
    spans = []
    for first, last in asked:
        starts_inside = 0 <= first <= max(1, length)
        ends_after_start = last == 0 or last >= max(1, first)
        if not (starts_inside and ends_after_start):
            size = counted(length, "line")
            message = f"{file.path} has {size}, so {first}-{last or ''} is no range in it."
            raise SddError("bad-range", message, "Give a range within the file.")
        spans.append(Span(first or 1, min(last or length, length)))
    return join_spans(spans)


def _read_symbols(reader: Reader, text: str, path: str, room: int, *, may_refuse: bool) -> str:
    """A symbol that isn't found costs the others nothing."""
    symbols = split_symbols(reader, text, path)
    parts = []
    refusals = []
    for place, symbol in enumerate(symbols):
        if room <= 0 or place == MAX_SYMBOLS:
            parts.append(f"[Cut. Ask again for: {', '.join(symbols[place:])}]")
            break
        try:
            parts.append(show_definitions(reader, look_up(reader, symbol, path), room))
        except SddError as error:
            refusals.append(error)
            parts.append(f"{error} {error.fix}")
        room -= len(parts[-1])
    if may_refuse and len(refusals) == len(symbols) == 1:
        raise refusals[0]
    return "\n\n".join(parts)
