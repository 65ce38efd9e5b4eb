"""The `search` tool: a few matches come with their surroundings, and many as single lines."""

from pydantic import Field

from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.tools.limits import MAX_OUTPUT, MAX_PATTERN, ONE_LINE, join_within
from sdd.codebase.kinds import kind_of
from sdd.codebase.search import Matches, search
from sdd.documents.span import Span

FEW_MATCHES = 10
CONTEXT_LINES = 4
MAX_MATCHES = 100
MAX_FILES = 25
MIN_MATCHES_A_FILE = 4
MATCH_WIDTH = 200
ROOM_FOR_OTHER_FILES = 2000
ROOM_FOR_MATCHES = MAX_OUTPUT - ROOM_FOR_OTHER_FILES - 1000


class SearchArguments(Report):
    model_config = Report.model_config | {"str_strip_whitespace": False}
    path: str = ""
    pattern: str = Field(max_length=MAX_PATTERN, pattern=ONE_LINE)


def search_files(reader: Reader, pattern: str, path: str = "") -> str:
    paths = reader.files_under(path)
    matches = search(reader.project.codebase, pattern, paths, MAX_FILES, _code_first)
    parts = []
    if matches.literal:
        parts.append("Not a valid pattern, so it was searched as plain text.")
    if not matches.counts:
        parts.append(f"No match in {len(paths)} files.")
    elif sum(matches.counts.values()) <= FEW_MATCHES:
        parts += _show_in_context(reader, matches)
    else:
        parts += _show_as_lines(reader, matches)
    return "\n\n".join(parts)


def _show_in_context(reader: Reader, matches: Matches) -> list[str]:
    parts = []
    for path in sorted(matches.lines, key=_code_first):
        spans = []
        for number, _ in matches.lines[path]:
            spans.append(Span(max(1, number - CONTEXT_LINES), number + CONTEXT_LINES))
        excerpt = reader.show_excerpt(path, spans, MAX_OUTPUT // len(matches.lines))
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
