"""Showing the lines that a search found: source first, each under the name of what holds it."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from sdd.agents.reader import Reader
from sdd.agents.tools.limits import join_within
from sdd.agents.tools.outlines import label, short_name
from sdd.codebase.kinds import SOURCE, TESTS, place_of
from sdd.codebase.syntax.definition import TITLED, Definition
from sdd.codebase.syntax.languages import language_of
from sdd.codebase.syntax.outlined import OutlinedFile

MAX_LINES = 100
# What comes after the source gets so many lines, or fewer as the source nears the second number.
MAX_LATER_LINES = 15
CROWDED = 50
WIDTH = 200
ROOM_FOR_FUNCTIONS = 200
ROOM_FOR_SOURCE_FILES = 3000
ROOM_FOR_LATER_FILES = 400  # For each kind of them.
MAX_OUTLINED_LINES = 100_000

OutlineOf = Callable[[str], OutlinedFile | None]


class FileHits(NamedTuple):
    path: str
    total: int
    lines: Sequence[tuple[int, str]]  # The first of them, or all.
    are_inline_tests: bool = False

    @property
    def place(self) -> int:
        return TESTS if self.are_inline_tests else place_of(self.path)


def source_first(path: str) -> tuple[int, str]:
    return place_of(path), path


def open_outlined(reader: Reader, path: str) -> OutlinedFile | None:
    """A file may be too large for this, yet be searched."""
    file = reader.try_open(path)
    if not file or len(file.lines) > MAX_OUTLINED_LINES:
        return None
    return OutlinedFile.of_lines(file.path, file.lines)


def by_place(hits: Sequence[FileHits], outline_of: OutlineOf) -> list[list[FileHits]]:
    """The source, then the tests and so on. The first of these that has any hit leads."""
    parts = [part for file in hits for part in _part_from_tests(file, outline_of)]
    parts.sort(key=lambda file: (file.place, file.path))
    return [list(files) for _, files in groupby(parts, lambda file: file.place)]


def _part_from_tests(file: FileHits, outline_of: OutlineOf) -> list[FileHits]:
    """Rust keeps most of its tests in the source files."""
    language = language_of(file.path)
    may_have_tests = language and language.test_mark and file.place == SOURCE
    outlined = outline_of(file.path) if may_have_tests and file.lines else None
    if not outlined:
        return [file]
    in_source = []
    in_tests = []
    for line in file.lines:
        holder = outlined.holding(line[0])
        if holder and holder.is_inline_test:
            in_tests.append(line)
        else:
            in_source.append(line)
    source = FileHits(file.path, file.total - len(in_tests), in_source)
    tests = FileHits(file.path, len(in_tests), in_tests, are_inline_tests=True)
    return [part for part in (source, tests) if part.total]


class HitPrinter:
    """It spends `room` characters on lines, and then names the files that it couldn't show."""

    def __init__(self, reader: Reader, outline_of: OutlineOf, room: int) -> None:
        self._reader = reader
        self._outline_of = outline_of
        self._room = room
        self._left_out: list[str] = []
        self._is_cut = False

    def show_all(self, hits: Sequence[FileHits]) -> list[str]:
        if not hits:
            return []
        leading, *later = by_place(hits, self._outline_of)
        parts = self._show(leading, MAX_LINES, ROOM_FOR_SOURCE_FILES)
        return parts + self.show_later(later, sum(file.total for file in leading))

    def show_later(self, later: Sequence[Sequence[FileHits]], leading_hits: int) -> list[str]:
        parts = []
        allowed = min(MAX_LATER_LINES, CROWDED - leading_hits)
        for files in later:
            parts += self._show(files, allowed, ROOM_FOR_LATER_FILES)
            allowed -= sum(len(file.lines) for file in files)
        return parts

    def notice(self, advice: str) -> str:
        if self._left_out:
            return f"[Cut. Also in: {'; '.join(self._left_out)}. {advice}]"
        if self._is_cut:
            return f"[Cut. {advice}]"
        return ""

    def _show(self, files: Sequence[FileHits], allowed: int, room_for_names: int) -> list[str]:
        parts = []
        names = []
        for file, share in zip(files, _shares(files, allowed), strict=True):
            if part := self._show_file(file, share):
                parts.append(part)
            else:
                names.append(f"{file.path} ({file.total})")
        if names:
            self._left_out.append(join_within(room_for_names + len(names[0]), names, ", "))
        return parts

    def _show_file(self, file: FileHits, share: int) -> str:
        if not share or self._room <= 0:
            return ""
        outlined = self._outline_of(file.path)

        def holder_of(line: tuple[int, str]) -> Definition | None:
            return outlined.holding(line[0]) if outlined else None

        rows: list[str] = []
        count = 0
        self._room -= len(file.path) + 2
        for holder, lines in groupby(file.lines[:share], holder_of):
            shown = self._reader.show_lines(file.path, lines, self._room, WIDTH, indented=False)
            heading = heading_for(holder, shown, is_first=not rows)
            if not shown:
                break
            rows += filter(None, [heading, *shown])
            count += len(shown)
            self._room -= len("\n".join([heading, *shown])) + 1
        if not rows:
            return ""
        if count < file.total:
            self._is_cut = True
            unseen = file.lines[count:] if file.place == SOURCE else []
            rows.append(_more(file.total - count, list(map(holder_of, unseen))))
            self._room -= len(rows[-1])
        return "\n".join([file.path, *rows])


def heading_for(holder: Definition | None, shown: Sequence[str], *, is_first: bool) -> str:
    """Nothing is said of a line that plainly stands at the top of its file."""
    if holder and _shows_title(holder, shown):
        return f"[{holder.kind} {holder.span}]"
    if holder and (holder.parent or holder.length > 1):
        return label(holder)
    return "" if is_first else "[top level]"


def _shows_title(holder: Definition, shown: Sequence[str]) -> bool:
    """A title of one word may be there by chance, and costs little to repeat."""
    title = short_name(holder)
    if holder.kind not in TITLED or " " not in title:
        return False
    return any(quote + title in line for line in shown for quote in "'\"`")


def _shares(files: Sequence[FileHits], allowed: int) -> list[int]:
    """Deal lines out in turn, so that no file with many crowds out one with few."""
    shares = [0] * len(files)
    waiting = [place for place, file in enumerate(files) if file.lines]
    while waiting and allowed > 0:
        for place in waiting[:allowed]:
            shares[place] += 1
        allowed -= len(waiting)
        waiting = [place for place in waiting if shares[place] < len(files[place].lines)]
    return shares


def _more(count: int, holders: Sequence[Definition | None]) -> str:
    names = list(dict.fromkeys(short_name(holder) for holder in holders if holder))
    if not names:
        return f"[{count} more in this file]"
    return f"[{count} more in this file: {join_within(ROOM_FOR_FUNCTIONS, names, ', ')}]"
