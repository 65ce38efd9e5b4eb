"""The `history` tool: recent commits and their files, one commit, or those behind some lines."""

import os

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from sdd import git
from sdd.agents import path_globs
from sdd.agents.reader import Reader, SourceFile
from sdd.agents.reports import Report
from sdd.agents.tools.commit_diff import show_commit
from sdd.agents.tools.limits import MAX_PATTERN, ONE_LINE, join_within
from sdd.agents.tools.line_history import MAX_COMMITS, SUBJECT_WIDTH, show_line_history
from sdd.agents.tools.reading import Several, asked_spans, parse_ranges
from sdd.agents.tools.symbol_reading import look_up
from sdd.agents.tools.symbols import completed, list_places
from sdd.codebase.commit_log import is_shallow, literally, read_commit_log
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.view import Codebase
from sdd.documents.pins import is_dependency
from sdd.documents.span import join_spans
from sdd.errors import SddError
from sdd.scrub import scrub

ROOM_FOR_PATHS = 400
_ANY_LINE = 999_999_999


class HistoryArguments(Report):
    path: str = Field("", max_length=MAX_PATTERN)
    text: str = Field("", max_length=MAX_PATTERN, pattern=ONE_LINE)
    commit: str = Field("", max_length=MAX_PATTERN, pattern=ONE_LINE)
    lines: Several = ""
    symbol: str = Field("", max_length=MAX_PATTERN, pattern=ONE_LINE)
    # As `read` takes them. They are understood, but not worth declaring to every conversation.
    start: SkipJsonSchema[int] = 0
    end: SkipJsonSchema[int] = 0


def show_history(
    reader: Reader,
    path: str = "",
    text: str = "",
    commit: str = "",
    lines: str = "",
    symbol: str = "",
    start: int = 0,
    end: int = 0,
) -> str:
    if start or end:
        lines = f"{start or 1}-{end or _ANY_LINE},{lines}"
    if is_dependency(path):
        raise _no_history(path)
    if (text and (commit or lines or symbol)) or (symbol and (commit or lines)):
        message = "Those can't be asked together."
        fix = "With `path`, give `text`, `symbol`, `lines`, `commit`, or `commit` and `lines`."
        raise SddError("usage", message, fix)
    if commit:
        path = reader.project.codebase.relative(path)
        return show_commit(reader, commit, path, parse_ranges(lines))
    if symbol:
        return _show_symbol_history(reader, symbol, path)
    if not lines:
        return _show_log(reader, path, text)
    if not path:
        raise SddError("no-such-file", "There is no `path` for those lines.", "Give one file.")
    file = reader.open(completed(reader, path))
    return show_line_history(reader, file, asked_spans(OutlinedFile.of_lines(*file), 0, 0, lines))


def _show_symbol_history(reader: Reader, symbol: str, path: str) -> str:
    found, notes = look_up(reader, symbol, path)
    file = found[0].file
    if is_dependency(file.path):
        raise _no_history(file.path)
    best = [each for each in found if each.rank == found[0].rank]
    if any(each.file is not file for each in best):
        return f"It may be any of these. Give more of its name, or `path`:\n{list_places(best)}"
    spans = join_spans(each.definition.span for each in best)
    history = show_line_history(reader, SourceFile(file.path, file.lines), spans)
    return f"{notes}\n{history}".strip()


def _no_history(path: str) -> SddError:
    message = f"{path} is installed without its history."
    return SddError("no-history", message, "Ask for that of the project's lock file.")


def _show_log(reader: Reader, path: str, text: str) -> str:
    codebase = reader.project.codebase
    path = codebase.relative(path)
    log = read_commit_log(codebase, _pathspecs(codebase, path), text, MAX_COMMITS, reader.withheld)
    if log.failure and not log.commits:
        message = f"The history can't be read ({log.failure}), so there may be commits."
        raise SddError("git-failed", message, "Go on without it.")

    lines = []
    for commit in log.commits:
        lines.append(f"{commit.id} {commit.date} {scrub(commit.subject)[:SUBJECT_WIDTH]}")
        lines.append(f"  {join_within(ROOM_FOR_PATHS, commit.paths, ', ')}")
    if log.failure:
        lines.append(f"[Cut: older commits can't be read ({log.failure}).]")
    elif log.has_older:
        lines.append("[Cut: there are older commits. Narrow it with `path` or `text`.]")
    elif codebase.top and is_shallow(codebase):
        lines.append("[This clone is shallow: older commits are absent, and weren't searched.]")
    if _is_in_inner_repository(codebase, path):
        lines.append(f"[{path} is in a repository of its own, whose commits weren't searched.]")
    if not lines and path_globs.is_pattern(path):
        reader.files_under(path)  # It says so if the glob itself may be the trouble.
    return "\n".join(lines) or "No commits found."


def _pathspecs(codebase: Codebase, path: str) -> list[str]:
    """Git matches the globs here, since they may stand for files that are gone."""
    if not path_globs.is_pattern(path) or os.path.lexists(codebase.root / path):
        return [literally(path or ".")]
    pathspecs = [literally(path)]
    for glob in path_globs.alternatives(path):
        pathspecs += [f":(glob,icase){glob}", f":(glob,icase){glob}/**"]
    return pathspecs


def _is_in_inner_repository(codebase: Codebase, path: str) -> bool:
    location = codebase.root / path
    return os.path.exists(location) and git.top_level(location) != codebase.top
