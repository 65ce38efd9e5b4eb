"""A role's view of the project. Every line of code that it shows enters the ledger."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sdd.agents import path_globs
from sdd.agents.ledger import Ledger
from sdd.codebase.index import Progress
from sdd.documents.pins import is_dependency
from sdd.documents.span import Span, join_spans
from sdd.errors import SddError
from sdd.experiments.lab import Lab
from sdd.project.project import Project

LINE_WIDTH = 500
# Spans this close are shown as one: a few more lines cost less than a turn to fetch them.
NEAR_LINES = 12


class SourceFile(NamedTuple):
    path: str  # As the project spells it.
    lines: Sequence[str]


class ShownLine(NamedTuple):
    path: str
    number: int
    text: str  # As the file has it.
    numbered: str  # As it is shown.


Excerpt = list[ShownLine]  # Lines that are shown one below the other.


def withholds_nothing(path: str) -> bool:
    """For a role that may see the whole project."""
    return False


class Reader:
    """`withheld` tells which further paths this role doesn't get, such as an exploration."""

    def __init__(
        self,
        project: Project,
        ledger: Ledger | None = None,
        withheld: Callable[[str], bool] = withholds_nothing,
        progress: Progress | None = None,
        lab: Lab | None = None,
    ) -> None:
        self.project = project
        self.ledger = ledger or Ledger()
        self.withheld = withheld
        self.progress = progress
        self.lab = lab or Lab()
        self.excerpts: list[Excerpt] = []  # All that it has shown, for one who may deliver less.

    def find(self, path: str) -> str:
        """A file's path as the project spells it, or a refusal if the role may not see it."""
        if is_dependency(path):
            return self.project.dependencies.file(path).path
        path = self.project.codebase.find(path, self.withheld)
        if self.withheld(path):
            raise SddError("no-such-file", f"{path} is not part of this job.", "Go on without it.")
        return path

    def open(self, path: str) -> SourceFile:
        """The file, for sdd's own use: nothing enters the ledger."""
        path = self.find(path)
        if is_dependency(path):
            return SourceFile(path, self.project.dependencies.lines(path))
        return SourceFile(path, self.project.codebase.lines(path))

    def try_open(self, path: str) -> SourceFile | None:
        try:
            return self.open(path)
        except SddError:
            return None

    def files_under(self, path: str) -> list[str]:
        """The visible files that a file name, a folder or a glob stands for."""
        if is_dependency(path):
            return self._installed_under(path)
        codebase = self.project.codebase
        path = codebase.relative(path)
        if path and os.path.isfile(self.project.root / path):  # Spares a listing of every file.
            return [self.find(path)]

        visible = [name for name in codebase.files() if not self.withheld(name)]
        visible = [name for name in visible if not is_dependency(name)]  # None may pose as one.
        matching = path_globs.under(path, visible)
        if matching or not path:
            return matching
        if path_globs.is_pattern(path):
            raise path_globs.no_match(path)
        return [self.find(path)]

    def _installed_under(self, path: str) -> list[str]:
        path, files = self.project.dependencies.files_for(path, path_globs.is_pattern)
        if not path_globs.is_pattern(path):
            return files
        matching = path_globs.under(path, files)
        if not matching:
            raise path_globs.no_match(path)
        return matching

    def show_excerpt(self, path: str, spans: Iterable[Span], room: int) -> str:
        """Those lines, numbered, as far as they exist and fit in `room` characters."""
        file = self.try_open(path)
        if not file:
            return ""
        pieces = []
        for span in join_spans(spans, NEAR_LINES):
            numbered = enumerate(span.of(file.lines), span.start)
            piece = "\n".join(self.show_lines(file.path, numbered, room))
            if piece:
                pieces.append(piece)
                room -= len(piece)
        return "\n...\n".join(pieces)

    def show_excerpts(self, spans_by_path: Mapping[str, list[Span]], room: int) -> dict[str, str]:
        """An excerpt of each file, by path. Together they fit in `room` characters."""
        excerpts = {}
        for path, spans in spans_by_path.items():
            excerpts[path] = self.show_excerpt(path, spans, room)
            room -= len(excerpts[path])
        return excerpts

    def show_lines(
        self,
        path: str,
        lines: Iterable[tuple[int, str]],
        room: int,
        width: int = LINE_WIDTH,
        indented: bool = True,
    ) -> list[str]:
        """Number as many lines as fit, and record them. This is the only way into the ledger."""
        shown: Excerpt = []
        for number, line in lines:
            text = _numbered(number, line if indented else line.lstrip(), width)
            room -= len(text) + 1
            if room < 0:
                break
            self.ledger.record(path, number, line)
            shown.append(ShownLine(path, number, line, text))
        self.excerpts.append(shown)
        return [line.numbered for line in shown]

    def forget_changed_files(self) -> list[str]:
        """Return the files whose shown lines have changed. Those lines no longer count as read."""
        changed = []
        for path in self.ledger.shown:
            file = self.try_open(path) or SourceFile(path, [])
            if self.ledger.forget_changed(path, file.lines):
                changed.append(path)
        return changed


def excerpt_size(file: SourceFile, spans: Iterable[Span]) -> int:
    """The room that `Reader.show_excerpt` needs to show all of these lines."""
    size = 0
    for span in join_spans(spans, NEAR_LINES):
        for number, line in enumerate(span.of(file.lines), span.start):
            size += len(_numbered(number, line, LINE_WIDTH)) + 1
    return size


def _numbered(number: int, line: str, width: int) -> str:
    text = f"{number}\t{line[:width]}"
    if len(line) > width:
        text += f" [line cut; read start={number} end={number} for more]"
    return text
