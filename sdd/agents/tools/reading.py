"""The `read` tool: a file or a range of it. A long file gives its outline and its head."""

from contextlib import suppress

from sdd.agents.reader import LINE_WIDTH, Reader, SourceFile
from sdd.agents.reports import Report
from sdd.agents.tools.limits import MAX_OUTPUT, join_within
from sdd.codebase.outline import definitions
from sdd.documents.span import Span
from sdd.errors import SddError

LONG_FILE_LINES = 400
HEAD_LINES = 80
ROOM_FOR_OUTLINE = 8000
LONE_LINE_WIDTH = MAX_OUTPUT - 1000  # Asking for one line is the way to see all of a long one.


class ReadArguments(Report):
    path: str
    start: int = 0
    end: int = 0


def read_file(reader: Reader, path: str, start: int = 0, end: int = 0) -> str:
    """A `start` or an `end` of 0 stands for that end of the file."""
    file = reader.open(_completed(reader, path))
    length = len(file.lines)
    _require_range(file, start, end)

    outline = ""
    if not start and not end and length > LONG_FILE_LINES:
        outline = _outline(file)
        end = HEAD_LINES
    span = Span(start or 1, min(end or length, length))
    width = LINE_WIDTH
    if start and span.start == span.end:
        width = LONE_LINE_WIDTH

    numbered = enumerate(span.of(file.lines), span.start)
    lines = reader.show_lines(file.path, numbered, MAX_OUTPUT - len(outline), width)
    text = "\n".join(lines)
    last = span.start + len(lines) - 1
    is_head = not start and end == HEAD_LINES and length > HEAD_LINES
    if last < span.end or is_head:
        text += f"\n[Cut after line {last}. Read on with start={last + 1}.]"
    return f"{file.path} ({length} lines)\n{outline}{text}"


def _completed(reader: Reader, path: str) -> str:
    """The end of a path will do, where only one file ends so."""
    with suppress(SddError):
        return reader.find(path)
    ending = f"/{reader.project.codebase.relative(path)}"
    candidates = [name for name in reader.files_under("") if name.endswith(ending)]
    if len(candidates) == 1:
        return candidates[0]
    return path


def _require_range(file: SourceFile, start: int, end: int) -> None:
    length = len(file.lines)
    starts_inside = 0 <= start <= max(1, length)
    ends_after_start = end == 0 or end >= max(1, start)
    if not (starts_inside and ends_after_start):
        message = f"{file.path} has {length} lines, so {start}-{end or ''} is no range in it."
        raise SddError("bad-range", message, "Give `start` and `end` within the file.")


def _outline(file: SourceFile) -> str:
    entries = [f"{line} {name}" for line, name in definitions(file.path, file.lines)]
    if not entries:
        return ""
    return f"Outline: {join_within(ROOM_FOR_OUTLINE, entries, '; ')}\n\n"
