"""The `search` tool: a few matches come with their surroundings, and many as single lines."""

import re

from pydantic import Field

from sdd.agents import path_globs
from sdd.agents.reader import Reader, excerpt_size
from sdd.agents.reports import Report
from sdd.agents.tools.limits import MAX_OUTPUT, MAX_PATTERN, ONE_LINE, join_within
from sdd.codebase.kinds import kind_of
from sdd.codebase.search import Matches, not_checked_out, search
from sdd.documents.span import Span

FEW_MATCHES = 10
CONTEXT_LINES = 4
MAX_MATCHES = 100
MAX_FILES = 25
MIN_MATCHES_A_FILE = 4
MATCH_WIDTH = 200
ROOM_FOR_OTHER_FILES = 2000
ROOM_FOR_SKIPPED_FILES = 150  # For each reason to skip them.
ROOM_FOR_MATCHES = MAX_OUTPUT - ROOM_FOR_OTHER_FILES - 1000

_LINE_BREAK = r"(?<![\\^])\\n"  # But not an escaped backslash before an n, nor [^\n].
_NOTES_BY_SYNTAX = {
    "extended-regexp": "This git has no Perl patterns, so it was searched as a POSIX one: "
    r"write [0-9] for \d, and use no (?...) group.",
    "fixed-strings": "Not a valid pattern, so it was searched as plain text.",
}


class SearchArguments(Report):
    model_config = Report.model_config | {"str_strip_whitespace": False}
    path: str = ""
    pattern: str = Field(max_length=MAX_PATTERN, pattern=ONE_LINE)


def search_files(reader: Reader, pattern: str, path: str = "") -> str:
    paths = reader.files_under(path)
    matches = search(reader.project.codebase, pattern, paths, MAX_FILES, _code_first)
    skipped = _describe_skipped(matches.skipped | _absent_under(reader, path))
    note = _NOTES_BY_SYNTAX.get(matches.syntax, "")
    if not matches.counts:
        verdict = f"No match in {len(paths) - len(matches.skipped)} files."
        if re.search(_LINE_BREAK, pattern):
            verdict += r" Each line is searched by itself, so \n matches nothing."
        parts = [note, verdict, skipped]
    elif _fits_with_context(reader, matches):
        parts = [skipped, note, *_show_in_context(reader, matches)]
    else:
        parts = [skipped, note, *_show_as_lines(reader, matches)]
    return "\n\n".join(filter(None, parts))


def _absent_under(reader: Reader, path: str) -> dict[str, str]:
    codebase = reader.project.codebase
    absent = [name for name in not_checked_out(codebase) if not reader.withheld(name)]
    return dict.fromkeys(path_globs.under(codebase.relative(path), absent), "not checked out")


def _describe_skipped(skipped: dict[str, str]) -> str:
    paths_by_reason: dict[str, list[str]] = {}
    for path in sorted(skipped, key=_code_first):
        paths_by_reason.setdefault(skipped[path], []).append(path)
    lines = []
    for reason, paths in paths_by_reason.items():
        names = join_within(ROOM_FOR_SKIPPED_FILES + len(paths[0]), paths, ", ")
        lines.append(f"[Skipped as {reason}, and not searched: {names}]")
    return "\n".join(lines)


def _fits_with_context(reader: Reader, matches: Matches) -> bool:
    """Whether the matches are few, and there is room for each with the lines around it."""
    if sum(matches.counts.values()) > FEW_MATCHES:
        return False
    for path, count in matches.counts.items():
        file = reader.try_open(path)  # A file may be too large to read, yet be searched.
        if not file or len(matches.lines.get(path, [])) < count:
            return False
        size = excerpt_size(file, _surroundings(matches.lines[path]))
        if size > MAX_OUTPUT // len(matches.counts):
            return False
    return True


def _surroundings(lines: list[tuple[int, str]]) -> list[Span]:
    return [Span(max(1, number - CONTEXT_LINES), number + CONTEXT_LINES) for number, _ in lines]


def _show_in_context(reader: Reader, matches: Matches) -> list[str]:
    parts = []
    for path in sorted(matches.lines, key=_code_first):
        excerpt = reader.show_excerpt(path, _surroundings(matches.lines[path]), MAX_OUTPUT)
        parts.append(f"{path}\n{excerpt}")
    return parts


def _show_as_lines(reader: Reader, matches: Matches) -> list[str]:
    share = max(MIN_MATCHES_A_FILE, MAX_MATCHES // max(1, len(matches.lines)))
    not_shown = dict(matches.counts)
    room = ROOM_FOR_MATCHES
    parts = []
    for path in sorted(matches.lines, key=_code_first):
        lines = reader.show_lines(path, matches.lines[path][:share], room, MATCH_WIDTH)
        if not lines:
            continue
        more = not_shown.pop(path) - len(lines)
        if more:
            lines.append(f"[{more} more in this file]")
        part = "\n".join([path, *lines])
        parts.append(part)
        room -= len(part)

    if not_shown:
        entries = [f"{path} ({count})" for path, count in not_shown.items()]
        others = join_within(ROOM_FOR_OTHER_FILES, entries, ", ")
        parts.append(f"[Cut. Also in: {others}. Narrow the pattern, or give a `path`.]")
    elif max(matches.counts.values()) > share:
        parts.append("[Cut. Narrow the pattern, or give one file as `path`.]")
    return parts


def _code_first(path: str) -> tuple[bool, str]:
    return kind_of(path) != "code", path
