"""Showing a range of a file. Where sdd chooses its end, that is between two statements."""

from collections.abc import Iterable

from sdd.agents.reader import NEAR_LINES, Reader, SourceFile, excerpt_size
from sdd.agents.tools.outlines import short_name
from sdd.codebase.line_ranking import MAX_COMPLETED_LINES
from sdd.codebase.syntax.definition import FUNCTIONS, VALUES, Definition
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.documents.span import Span, join_spans

MAX_THOUGHT_LINES = 40  # A cut moves up by fewer lines than this, to keep a thought whole.
MAX_PARAGRAPH_LINES = 12


def show_span(reader: Reader, file: OutlinedFile, span: Span, room: int) -> str:
    """As much as there is room for, and how to read on."""
    lines = _show_what_fits(reader, file, span, room)
    last = span.start + len(lines) - 1
    if last < span.end:
        lines.append(read_on(last))
    return "\n".join(lines)


def show_thoughts(reader: Reader, file: OutlinedFile, spans: Iterable[Span], room: int) -> str:
    """Spans that sdd chose, made to start and end with a thought, as far as there is room."""
    fitted = [fit_to_thoughts(file, span) for span in spans if span.start <= len(file.lines)]
    pieces = []
    for span in join_spans(fitted, NEAR_LINES):
        if lines := _show_what_fits(reader, file, span, room):
            last = span.start + len(lines) - 1
            pieces.append("\n".join(lines) + note_on_end(file, last))
            room -= len(pieces[-1])
    return "\n...\n".join(pieces)


def note_on_end(file: OutlinedFile, last: int) -> str:
    holder = file.root and file.holding(last)
    if holder and holder.kind in FUNCTIONS and holder.span.end > last:
        return f"\n[{short_name(holder)} goes on to line {holder.span.end}.]"
    return ""


def read_on(last: int) -> str:
    return f"[Cut after line {last}. Read on with start={last + 1}.]"


def head_of(file: OutlinedFile, definition: Definition | None, max_lines: int) -> Span:
    """What a class or a file has before its first function: its imports, docs and fields."""
    start = 1
    least = 0
    end = len(file.lines)
    if definition:
        start, end = definition.span
        least = definition.line
        if least - start > max_lines:
            start = least  # Its comment is too long for an outline.
    for member in file.members(definition):
        if member.kind not in VALUES:
            end = member.span.start - 1
            break
    limit = max(start, least) + max_lines - 1
    if end > limit:
        end = end_before_thought(file, Span(start, limit))
    while end > start and not file.lines[end - 1].strip():
        end -= 1
    return Span(start, max(end, least))


def end_before_thought(file: OutlinedFile, span: Span) -> int:
    """Its end, or an earlier line that cuts no short statement or paragraph in two."""
    following = file.thought_at(span.end + 1, MAX_THOUGHT_LINES)
    if span.start < following.start <= span.end:
        return following.start - 1
    for number in range(span.end + 1, max(span.start, span.end - MAX_PARAGRAPH_LINES), -1):
        if not file.lines[number - 1].strip():
            return number - 1
    return span.end


def fit_to_thoughts(file: OutlinedFile, span: Span) -> Span:
    """It drops the comment or decorator of the next definition, and completes short statements."""
    end = min(span.end, len(file.lines))
    following = file.holding(end)
    if following and span.start < following.span.start and end < following.line:
        end = following.span.start - 1
    while end > span.start and not file.lines[end - 1].strip():
        end -= 1
    return file.whole(Span(span.start, end), MAX_COMPLETED_LINES)


def _show_what_fits(reader: Reader, file: OutlinedFile, span: Span, room: int) -> list[str]:
    end = _last_that_fits(file, span, room)
    if span.start <= end < span.end:
        end = end_before_thought(file, Span(span.start, end))
    numbered = enumerate(Span(span.start, end).of(file.lines), span.start)
    return reader.show_lines(file.path, numbered, room)


def _last_that_fits(file: OutlinedFile, span: Span, room: int) -> int:
    source = SourceFile(file.path, file.lines)
    for number in range(span.start, span.end + 1):
        room -= excerpt_size(source, [Span(number, number)])
        if room < 0:
            return number - 1
    return span.end
