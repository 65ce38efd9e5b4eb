"""Showing a range of a file. Where sdd chooses its end, that is between two statements."""

from sdd.agents.reader import Reader, SourceFile, excerpt_size
from sdd.codebase.syntax.definition import VALUES, Definition
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.documents.span import Span

MAX_THOUGHT_LINES = 40  # A cut moves up by fewer lines than this, to keep a thought whole.
MAX_PARAGRAPH_LINES = 12


def show_span(reader: Reader, file: OutlinedFile, span: Span, room: int) -> str:
    """As much as there is room for, and how to read on."""
    end = _last_that_fits(file, span, room)
    if end < span.end:
        end = end_before_thought(file, Span(span.start, end))
    numbered = enumerate(Span(span.start, end).of(file.lines), span.start)
    lines = reader.show_lines(file.path, numbered, room)
    last = span.start + len(lines) - 1
    if last < span.end:
        lines.append(read_on(last))
    return "\n".join(lines)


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


def _last_that_fits(file: OutlinedFile, span: Span, room: int) -> int:
    source = SourceFile(file.path, file.lines)
    for number in range(span.start, span.end + 1):
        room -= excerpt_size(source, [Span(number, number)])
        if room < 0:
            return number - 1
    return span.end
