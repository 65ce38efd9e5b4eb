"""The `search` tool: a few matches come with the code around them, and many as single lines."""

import re
from dataclasses import replace
from functools import cache, partial

from pydantic import Field

from sdd.agents import path_globs
from sdd.agents.reader import Reader, SourceFile, excerpt_size
from sdd.agents.reports import Report
from sdd.agents.tools.hits import (
    FileHits,
    HitPrinter,
    OutlineOf,
    by_place,
    heading_for,
    open_outlined,
    source_first,
)
from sdd.agents.tools.limits import MAX_OUTPUT, MAX_PATTERN, ONE_LINE, join_within
from sdd.codebase.kinds import kind_of
from sdd.codebase.search import Matches, not_checked_out, search
from sdd.codebase.syntax.definition import Definition
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.documents.pins import is_dependency
from sdd.documents.span import Span
from sdd.wording import counted

FEW_MATCHES = 6
CONTEXT_LINES = 2
LINES_FOR_THOUGHTS = 60  # Shared by the few matches. Each has its whole function, if that fits.
MAX_STATEMENT_LINES = 8  # The context grows to cut none that is this short.
MAX_FILES = 60
ROOM_FOR_SKIPPED_FILES = 150  # For each reason to skip them.
ROOM_FOR_CONTEXT = 10_000
ROOM_FOR_MATCHES = MAX_OUTPUT - 7000  # The rest is for naming the files that aren't shown.

_LINE_BREAK = r"(?<![\\^])\\n"  # But not an escaped backslash before an n, nor [^\n].
_NOTES_BY_SYNTAX = {
    "extended-regexp": "This git has no Perl patterns, so it was searched as a POSIX one: "
    r"write [0-9] for \d, and use no (?...) group.",
    "fixed-strings": "Not a valid pattern, so it was searched as plain text.",
}

_Excerpt = tuple[Definition | None, Span]  # What holds a match, and the lines to show for it.


class SearchArguments(Report):
    model_config = Report.model_config | {"str_strip_whitespace": False}
    path: str = ""
    pattern: str = Field(max_length=MAX_PATTERN, pattern=ONE_LINE)


def search_files(reader: Reader, pattern: str, path: str = "") -> str:
    matches = find_matches(reader, pattern, path, MAX_FILES)
    skipped = describe_skipped(matches.skipped)
    note = _NOTES_BY_SYNTAX.get(matches.syntax, "")
    if matches.counts:
        parts = [skipped, note, *_show_matches(reader, matches)]
    else:
        searched = set(reader.files_under(path)) - set(matches.skipped)
        verdict = f"No match in {counted(len(searched), 'file')}."
        if re.search(_LINE_BREAK, pattern):
            verdict += r" Each line is searched by itself, so \n matches nothing."
        parts = [note, verdict, skipped]
    return "\n\n".join(filter(None, parts))


def find_matches(reader: Reader, pattern: str, path: str, files: int) -> Matches:
    """With the lines of so many files, source first."""
    paths = reader.files_under(path)
    if is_dependency(path):
        return reader.project.dependencies.search(pattern, paths, files, source_first)
    matches = search(reader.project.codebase, pattern, paths, files, source_first)
    return replace(matches, skipped=matches.skipped | _absent_under(reader, path))


def _absent_under(reader: Reader, path: str) -> dict[str, str]:
    codebase = reader.project.codebase
    absent = [name for name in not_checked_out(codebase) if not reader.withheld(name)]
    return dict.fromkeys(path_globs.under(codebase.relative(path), absent), "not checked out")


def describe_skipped(skipped: dict[str, str]) -> str:
    paths_by_reason: dict[str, list[str]] = {}
    for path in sorted(skipped, key=source_first):
        paths_by_reason.setdefault(skipped[path], []).append(path)
    lines = []
    for reason, paths in paths_by_reason.items():
        if reason == "binary":
            paths = _with_media_counted(paths)
        names = join_within(ROOM_FOR_SKIPPED_FILES + len(paths[0]), paths, ", ")
        lines.append(f"[Skipped as {reason}, and not searched: {names}]")
    return "\n".join(lines)


def _with_media_counted(paths: list[str]) -> list[str]:
    """Nobody looks for text in a picture, so naming each in every answer would be waste."""
    named = [path for path in paths if kind_of(path)]
    if len(named) == len(paths):
        return paths
    return [*named, f"{counted(len(paths) - len(named), 'image')} or the like"]


def _show_matches(reader: Reader, matches: Matches) -> list[str]:
    hits = []
    for path, count in matches.counts.items():
        hits.append(FileHits(path, count, matches.lines.get(path, [])))
    outline_of = cache(partial(open_outlined, reader))
    leading, *later = by_place(hits, outline_of)
    parts = _show_in_context(reader, leading, outline_of)
    printer = HitPrinter(reader, outline_of, ROOM_FOR_MATCHES - len("".join(parts)))
    if parts:
        parts += printer.show_later(later, FEW_MATCHES)
    else:
        parts = printer.show_all(hits)
    return [*parts, printer.notice("Narrow the pattern, or give a `path`.")]


def _show_in_context(reader: Reader, hits: list[FileHits], outline_of: OutlineOf) -> list[str]:
    """Nothing, unless the matches are few and there is room for each with the code around it."""
    count = sum(file.total for file in hits)
    if count > FEW_MATCHES:
        return []
    excerpts = {}
    size = 0
    for path, total, lines, _ in hits:
        file = outline_of(path)
        if not file or len(lines) < total:
            return []
        excerpts[file] = _excerpts(file, [line for line, _ in lines], LINES_FOR_THOUGHTS // count)
        size += excerpt_size(SourceFile(path, file.lines), [span for _, span in excerpts[file]])
    if size > ROOM_FOR_CONTEXT:
        return []
    return [_show_excerpts(reader, file, excerpts[file]) for file in excerpts]


def _excerpts(file: OutlinedFile, lines: list[int], max_lines: int) -> list[_Excerpt]:
    """No line is in two of them, and those that touch within one definition are joined."""
    excerpts: list[_Excerpt] = []
    for line in lines:
        holder = file.holding(line)
        span = _surroundings(file, line, max_lines)
        if excerpts:
            last_holder, last = excerpts[-1]
            if last_holder is holder and span.start <= last.end + CONTEXT_LINES + 1:
                excerpts[-1] = (holder, Span(last.start, max(last.end, span.end)))
                continue
            if span.end <= last.end:
                continue
            span = Span(max(span.start, last.end + 1), span.end)
        excerpts.append((holder, span))
    return excerpts


def _surroundings(file: OutlinedFile, line: int, max_lines: int) -> Span:
    """A line's whole definition if that is short; or else whole statements of it."""
    holder = file.holding(line)
    bounds = holder.span if holder else Span(1, len(file.lines))
    start = max(bounds.start, line - CONTEXT_LINES)
    end = min(bounds.end, line + CONTEXT_LINES)
    while start < line and file.holding(start) is not holder:
        start += 1
    while end > line and file.holding(end) is not holder:
        end -= 1
    near = file.whole(Span(start, end), MAX_STATEMENT_LINES)
    thought = file.thought_at(line, max_lines)
    return Span(min(near.start, thought.start), max(near.end, thought.end))


def _show_excerpts(reader: Reader, file: OutlinedFile, excerpts: list[_Excerpt]) -> str:
    rows = [file.path]
    for place, (holder, span) in enumerate(excerpts):
        numbered = enumerate(span.of(file.lines), span.start)
        shown = reader.show_lines(file.path, numbered, MAX_OUTPUT)
        if place and holder is excerpts[place - 1][0]:
            rows.append("...")
        else:
            rows.append(heading_for(holder, shown, is_first=not place))
        rows += shown
    return "\n".join(filter(None, rows))
