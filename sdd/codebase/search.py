"""Searching the visible files and their history, with git."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from sdd import git
from sdd.codebase.view import Codebase
from sdd.errors import SddError

SECONDS = 30
_TIMED_OUT = 124  # The status that `git.attempt` gives.
_FIRST_ERROR_STATUS = 2  # For grep and check-ignore, 1 means only that nothing matched.
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_PLAIN_TEXT = "-F"
_SYNTAXES = ("-P", "-E", _PLAIN_TEXT)  # Git may be built without Perl patterns.
_PATH_NUMBER_TEXT = re.compile(r"([^\0]*)\0(\d+)\0([^\n]*)\n")
_PATH_COUNT = re.compile(r"([^\0]*)\0(\d+)\n")
_COMMITS_READ_PER_SHOWN = 3  # Those that changed only hidden files are dropped.


@dataclass(frozen=True)
class Matches:
    """`counts` covers every matching file; `lines` only the files that there was room for."""

    counts: dict[str, int]
    lines: dict[str, list[tuple[int, str]]]
    literal: bool


@dataclass(frozen=True)
class Commit:
    id: str
    date: str
    subject: str
    paths: list[str]


def search(
    codebase: Codebase,
    pattern: str,
    paths: Collection[str],
    files: int,
    order: Callable[[str], Any],
) -> Matches:
    """A Perl-style pattern, or plain text if it is no pattern. All lower case ignores case.

    Lines are given for as many as `files` of the matching files: the first, sorted by `order`.
    """
    # An index of exactly these paths lets git search them and nothing else, tracked or not.
    with codebase.scratch_git() as env:
        entries = "".join(f"100644 {_EMPTY_BLOB}\t{path}\0" for path in paths)
        git.git(codebase.root, "update-index", "-z", "--index-info", stdin=entries, env=env)

        for syntax in _SYNTAXES:
            counting = _grep(codebase.root, env, pattern, syntax, "-c")
            if counting.returncode == _TIMED_OUT:
                raise _too_slow()
            if counting.returncode < _FIRST_ERROR_STATUS:
                break
        counts = {path: int(count) for path, count in _PATH_COUNT.findall(counting.stdout)}

        lines = {}
        if counts:
            first_paths = sorted(counts, key=order)[:files]
            listing = _grep(codebase.root, env, pattern, syntax, "-n", "--", *first_paths)
            lines = _lines_by_path(listing.stdout)
    return Matches(counts, lines, literal=syntax == _PLAIN_TEXT)


def _grep(root: Path, env: dict[str, str], pattern: str, *arguments: str) -> CompletedProcess[str]:
    command = ["grep", "-I", "-z", "--no-color", "--no-column"]
    if pattern == pattern.lower():
        command.append("-i")
    return git.attempt(root, *command, "-e", pattern, *arguments, env=env, timeout=SECONDS)


def _lines_by_path(grep_output: str) -> dict[str, list[tuple[int, str]]]:
    lines: dict[str, list[tuple[int, str]]] = {}
    for path, number, raw_text in _PATH_NUMBER_TEXT.findall(grep_output):
        # Decoded as `Codebase.lines` does it, so that a line reads the same either way.
        text = raw_text.encode(errors="surrogateescape").decode("utf-8-sig", "replace")
        lines.setdefault(path, []).append((int(number), text.rstrip("\r")))
    return lines


def history(codebase: Codebase, paths: list[str], text: str, limit: int) -> list[Commit]:
    """Recent commits to these paths, or that added or removed `text`. Hidden files don't show."""
    if not codebase.top or not git.commit_id(codebase.root):
        return []
    log = _read_log(codebase.root, paths, text, limit * _COMMITS_READ_PER_SHOWN)
    changed: set[str] = set()
    for _, commit_paths in log:
        changed.update(commit_paths)
    showable = _showable(codebase, changed)
    commits = []
    for heading, commit_paths in log:
        shown_paths = [path for path in commit_paths if path in showable]
        if shown_paths:
            short_id, date, subject = heading.split(" ", 2)
            commits.append(Commit(short_id, date, subject, shown_paths))
    return commits[:limit]


def _read_log(root: Path, paths: list[str], text: str, limit: int) -> list[tuple[str, list[str]]]:
    """For each commit, its heading ("ID DATE SUBJECT") and the paths that it changed."""
    command = ["log", "-z", f"-n{limit}", "--format=%x00%h %as %s", "--name-only", "--relative"]
    command += ["--no-renames", "--no-merges", "--no-textconv", "--no-ext-diff", "--no-color"]
    if text:
        command.append(f"-S{text}")
    result = git.attempt(root, *command, "--", *paths, env=git.OFFLINE, timeout=SECONDS)
    if result.returncode == _TIMED_OUT:
        raise _too_slow()
    log = []
    # Each commit comes as "\0HEADING\0\nPATH\0PATH\0".
    for record in result.stdout.split("\0\0"):
        heading, *names = record.strip("\0").split("\0")
        log.append((heading, [name.lstrip("\n") for name in names]))
    return log


def _showable(codebase: Codebase, paths: set[str]) -> set[str]:
    """The paths that are visible now, or would be if they still existed."""
    visible = paths & codebase.files().keys()
    gone = {path for path in paths - visible if not codebase.hidden(path)}
    request = "".join(f"./{path}\0" for path in gone)
    env = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses to run with it.
    result = git.attempt(codebase.root, "check-ignore", "-z", "--stdin", stdin=request, env=env)
    if result.returncode >= _FIRST_ERROR_STATUS:
        return visible
    ignored = {path.removeprefix("./") for path in result.stdout.split("\0")}
    return visible | (gone - ignored)


def _too_slow() -> SddError:
    return SddError("too-slow", f"git took more than {SECONDS} seconds.", "Narrow it with `path`.")
