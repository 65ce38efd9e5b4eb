"""The `history` tool: recent commits, and the files that each changed."""

import os

from pydantic import Field

from sdd import git
from sdd.agents import path_globs
from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.tools.limits import MAX_PATTERN, ONE_LINE, join_within
from sdd.codebase.commit_log import is_shallow, literally, read_commit_log
from sdd.codebase.view import Codebase
from sdd.errors import SddError

MAX_COMMITS = 15
SUBJECT_WIDTH = 200
ROOM_FOR_PATHS = 400


class HistoryArguments(Report):
    path: str = Field("", max_length=MAX_PATTERN)
    text: str = Field("", max_length=MAX_PATTERN, pattern=ONE_LINE)


def show_history(reader: Reader, path: str = "", text: str = "") -> str:
    codebase = reader.project.codebase
    path = codebase.relative(path)
    log = read_commit_log(codebase, _pathspecs(codebase, path), text, MAX_COMMITS, reader.withheld)
    if log.failure and not log.commits:
        message = f"The history can't be read ({log.failure}), so there may be commits."
        raise SddError("git-failed", message, "Go on without it.")

    lines = []
    for commit in log.commits:
        lines.append(f"{commit.id} {commit.date} {commit.subject[:SUBJECT_WIDTH]}")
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
