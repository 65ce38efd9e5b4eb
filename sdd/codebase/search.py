"""Searching the visible files with git, in bounded time and memory."""

import codecs
import os
import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any, Literal

from sdd import git
from sdd.codebase.commit_log import history as history
from sdd.codebase.view import Codebase
from sdd.errors import SddError

SECONDS = 30
MAX_FILE_BYTES = 40_000_000  # Each of git's threads holds a whole file in memory.
MAX_LINES_A_FILE = 100
_THREADS = 4
_MAX_LISTING_BYTES = 1_000_000
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_PATH_NUMBER_TEXT = re.compile(r"([^\0]*)\0(\d+)\0([^\n]*)\n")
_PATH_COUNT = re.compile(r"([^\0]*)\0(\d+)\n")
_SUBMODULE_MODE = "160000"
# Each entry is "TAG MODE ID STAGE\tPATH", and the tag S marks one that git leaves out of the tree.
_SPARSE_OR_SUBMODULE = re.compile(rf"\0(?:S|.(?= {_SUBMODULE_MODE})) (\d+) [^\t]*\t([^\0]*)")
_WIDE_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_PROBE_BYTES = 8000

Syntax = Literal["perl-regexp", "extended-regexp", "fixed-strings"]
Lines = dict[str, list[tuple[int, str]]]


@dataclass(frozen=True)
class Matches:
    """`counts` covers every matching file; `lines` only what there was room for."""

    counts: dict[str, int]
    lines: Lines
    syntax: Syntax
    skipped: dict[str, str]  # Why each of these files wasn't searched.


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
    root = codebase.root
    sizes = _sizes(root, paths)
    with codebase.scratch_git() as env:
        grep = _Grep(root, env)
        syntax = grep.syntax_of(pattern)
        grep.choose_files([path for path, size in sizes.items() if size <= MAX_FILE_BYTES])
        query = _query(pattern, syntax)
        counts = grep.count(query)
        lines = grep.first_lines(query, sorted(counts, key=order)[:files])
        searched = grep.text_files()

    skipped = {}
    for path in paths:
        if path not in searched and sizes.get(path) != 0:
            skipped[path] = _why_skipped(root / path)
    return Matches(counts, lines, syntax, skipped)


def not_checked_out(codebase: Codebase) -> list[str]:
    """What git tracks and the work tree lacks by design: sparse files, and empty submodules."""
    if not codebase.top:
        return []
    listing = git.git(codebase.root, "ls-files", "-z", "-t", "--stage")
    paths = []
    for mode, path in _SPARSE_OR_SUBMODULE.findall(f"\0{listing}"):
        sign_of_presence = path
        if mode == _SUBMODULE_MODE:
            sign_of_presence = f"{path}/.git"
        if not os.path.lexists(codebase.root / sign_of_presence) and not codebase.hidden(path):
            paths.append(path)
    return paths


class _Grep:
    """The calls of `git grep` for one search, in a throwaway repository. They share a deadline."""

    def __init__(self, root: Path, env: dict[str, str]) -> None:
        self._root = root
        self._env = env
        self._deadline = time.monotonic() + SECONDS
        # This outranks .gitattributes, in which `-diff` would make a text file count as binary.
        attributes = Path(env["GIT_DIR"], "info", "attributes")
        attributes.parent.mkdir(exist_ok=True)
        attributes.write_bytes(b"* !diff\n")

    def syntax_of(self, pattern: str) -> Syntax:
        """Call it before there are files, when only the pattern itself can be at fault."""
        if self._compiles(pattern, "perl-regexp"):
            return "perl-regexp"
        lacks_perl = not self._compiles(".", "perl-regexp")  # Git may be built without it.
        if lacks_perl and self._compiles(pattern, "extended-regexp"):
            return "extended-regexp"
        return "fixed-strings"

    def choose_files(self, paths: list[str]) -> None:
        """An index of exactly these paths lets git search them and no others, tracked or not."""
        entries = "".join(f"100644 {_EMPTY_BLOB}\t{path}\0" for path in paths)
        git.git(self._root, "update-index", "-z", "--index-info", stdin=entries, env=self._env)

    def text_files(self) -> set[str]:
        """The files that git can read, takes for text, and finds any line in."""
        listing = self._run("-l", "--basic-regexp", "-e", "")
        return set(listing.stdout.split("\0"))

    def count(self, query: list[str]) -> dict[str, int]:
        counting = self._run("-c", *query)
        return {path: int(count) for path, count in _PATH_COUNT.findall(counting.stdout)}

    def first_lines(self, query: list[str], paths: list[str]) -> Lines:
        """A file with a flood of matches is cut short, and git is asked again for the others."""
        lines: Lines = {}
        while paths:
            # With more threads, git would gather all of a file's matches before it printed any.
            arguments = ["-n", "--threads=1", *query, "--", *paths]
            listing = self._run(*arguments, max_bytes=_MAX_LISTING_BYTES)
            if listing.returncode != git.OVERFLOWED:
                return lines | _lines_by_path(listing.stdout)
            found = _lines_before_the_cut(listing.stdout)
            lines |= found
            paths = [path for path in paths if path not in found]
        return lines

    def _compiles(self, pattern: str, syntax: Syntax) -> bool:
        return self._attempt(*_query(pattern, syntax)).returncode < git.FIRST_ERROR

    def _run(self, *arguments: str, max_bytes: int | None = None) -> CompletedProcess[str]:
        result = self._attempt(*arguments, max_bytes=max_bytes)
        if result.returncode not in (0, git.NOTHING_FOUND, git.OVERFLOWED):
            raise _failed(result.stderr)
        return result

    def _attempt(self, *arguments: str, max_bytes: int | None = None) -> CompletedProcess[str]:
        command = ["grep", "-I", "-z", "--no-color", "--no-column", f"--threads={_THREADS}"]
        seconds = self._deadline - time.monotonic()
        result = git.attempt(
            self._root, *command, *arguments, env=self._env, timeout=seconds, max_bytes=max_bytes
        )
        if result.returncode == git.TIMED_OUT:
            message = f"The search took more than {SECONDS} seconds, and was stopped."
            raise SddError("too-slow", message, "Simplify the pattern, or narrow it with `path`.")
        return result


def _query(pattern: str, syntax: Syntax) -> list[str]:
    flags = [f"--{syntax}"]
    if pattern == pattern.lower():
        flags.append("-i")
    if syntax == "perl-regexp":
        pattern = _for_files_saved_on_windows(pattern)
    return [*flags, "-e", pattern]


def _for_files_saved_on_windows(pattern: str) -> str:
    """`$` also matches before a CR, and a leading `^` also after a byte order mark."""
    if re.match(r"\^(?![*+?{])", pattern):
        # Git matches bytes or characters, as the locale has it.
        pattern = r"^(?:\xEF\xBB\xBF|\p{Cf})?" + pattern[1:]
    if "$" in pattern:
        pattern = "(*ANYCRLF)" + pattern
    return pattern


def _lines_by_path(grep_output: str) -> Lines:
    lines: Lines = {}
    for match in _PATH_NUMBER_TEXT.finditer(grep_output):
        path, number, raw_text = match.groups()
        kept = lines.setdefault(path, [])
        if len(kept) < MAX_LINES_A_FILE:
            # Decoded as `Codebase.lines` does it, so that a line reads the same either way.
            text = raw_text.encode(errors="surrogateescape").decode("utf-8-sig", "replace")
            kept.append((int(number), text.rstrip("\r")))
    return lines


def _lines_before_the_cut(grep_output: str) -> Lines:
    """The lines of at least one file. The last of several is left out: it had too little room."""
    whole_lines, _, _ = grep_output.rpartition("\n")
    lines = _lines_by_path(f"{whole_lines}\n") or _lines_by_path(f"{grep_output}\n")
    if len(lines) > 1:
        lines.popitem()
    return lines


def _sizes(root: Path, paths: Collection[str]) -> dict[str, int]:
    sizes = {}
    for path in paths:
        with suppress(OSError):  # It is reported among the files that were skipped.
            sizes[path] = os.lstat(f"{root}/{path}").st_size
    return sizes


def _why_skipped(file: Path) -> str:
    try:
        size = file.stat().st_size
        with file.open("rb") as stream:
            head = stream.read(_PROBE_BYTES)
    except OSError:
        return "unreadable"
    if head.startswith(_WIDE_BYTE_ORDER_MARKS):
        return "UTF-16 or UTF-32"
    if b"\0" in head:
        return "binary"
    if size > MAX_FILE_BYTES:
        return f"over {MAX_FILE_BYTES // 10**6} MB"
    return "unreadable"


def _failed(complaint: str) -> SddError:
    last_words = complaint.strip().rpartition("\n")[2].removeprefix("fatal: ").rstrip(".")
    message = f"The search failed, so there may be matches: {last_words or 'git crashed'}."
    fix = "Simplify the pattern (a repeat of a repeat, as in `(a+)+`, is costly), or give a `path`."
    return SddError("search-failed", message, fix)
