"""The five read tools. Their output is bounded, and every line of code in it enters the ledger."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from sdd.agents.ledger import Ledger, join_spans
from sdd.codebase import search
from sdd.codebase.index import Progress
from sdd.codebase.kinds import kind_of
from sdd.codebase.outline import definitions
from sdd.codebase.ranking import Hit, rank
from sdd.codebase.view import matcher
from sdd.documents.pins import Span
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.project.related import related

MAX_OUTPUT = 24_000
SURVEY_BUDGET = 12_000
WHOLE_FILE, HEAD = 400, 80
LINE_WIDTH = 500
MAX_MATCHES, MAX_MATCHED_FILES = 100, 25
MAX_COMMITS = 15
# A few more lines cost less than the turn that would fetch them.
FEW_MATCHES, CONTEXT, GAP = 10, 4, 12


class Reader:
    """`withheld` names further paths that this role doesn't get, such as an exploration."""

    def __init__(
        self,
        project: Project,
        ledger: Ledger | None = None,
        withheld: Callable[[str], bool] = lambda path: False,
        progress: Progress | None = None,
    ) -> None:
        self.project, self.ledger = project, ledger or Ledger()
        self.withheld, self.progress = withheld, progress

    def survey(self, topic: str) -> str:
        found = rank(self.project.codebase, topic, 10, self.progress)
        near = related(self.project, topic, [hit.path for hit in found.files])
        return self.project.templates.render(
            "prompts/survey.md",
            files=self._excerpts([hit for hit in found.files if not self.withheld(hit.path)]),
            tests=[hit for hit in found.tests if not self.withheld(hit.path)],
            docs=[hit for hit in found.docs if not self.withheld(hit.path)],
            specs=near.specs,
            changes=[change for change in near.changes if not self.withheld(change.path)],
        )

    def search(self, pattern: str, path: str = "") -> str:
        paths = self.under(path)
        found = search.search(self.project.codebase, pattern, paths, MAX_MATCHED_FILES, _rank)
        parts = ["Not a valid pattern, so it was searched as plain text."] if found.literal else []
        if not found.counts:
            return "\n\n".join([*parts, f"No match in {len(paths)} files."])
        if sum(found.counts.values()) <= FEW_MATCHES:
            for name in sorted(found.lines, key=_rank):
                around = [Span(max(1, n - CONTEXT), n + CONTEXT) for n, _ in found.lines[name]]
                text = self.excerpt(name, around, MAX_OUTPUT // len(found.lines))
                parts.append(f"{name}\n{text}")
            return "\n\n".join(parts)
        each = max(4, MAX_MATCHES // max(1, len(found.lines)))
        room, left = MAX_OUTPUT - 3000, dict(found.counts)
        for name in sorted(found.lines, key=_rank):
            text, count = self._numbered(name, found.lines[name][:each], room, width=200)
            if count:
                more = left.pop(name) - count
                parts.append(f"{name}\n{text}" + (f"\n[{more} more in this file]" if more else ""))
                room -= len(parts[-1])
        if left:
            rest = _listed([f"{name} ({count})" for name, count in left.items()], 2000, ", ")
            parts.append(f"[Cut. Also in: {rest}. Narrow the pattern, or give a `path`.]")
        elif any(count > each for count in found.counts.values()):
            parts.append("[Cut. Narrow the pattern, or give one file as `path`.]")
        return "\n\n".join(parts)

    def read(self, path: str, start: int = 0, end: int = 0) -> str:
        path, lines = self.open(self._completed(path))
        if start < 0 or start > max(1, len(lines)) or (end and end < max(1, start)):
            message = f"{path} has {len(lines)} lines, so {start}-{end or ''} is no range in it."
            raise SddError("bad-range", message, "Give `start` and `end` within the file.")
        outline = ""
        if not start and not end and len(lines) > WHOLE_FILE:
            names, end = [f"{line} {name}" for line, name in definitions(path, lines)], HEAD
            outline = f"Outline: {_listed(names, 8000, '; ')}\n\n" if names else ""
        span = Span(start or 1, min(end or len(lines), len(lines)))
        width = MAX_OUTPUT - 1000 if start and span.start == span.end else LINE_WIDTH
        numbered = enumerate(span.of(lines), span.start)
        text, count = self._numbered(path, numbered, MAX_OUTPUT - len(outline), width)
        last = span.start + count - 1
        if last < span.end or (not start and end == HEAD < len(lines)):
            text += f"\n[Cut after line {last}. Read on with start={last + 1}.]"
        return f"{path} ({len(lines)} lines)\n{outline}{text}"

    def list(self, path: str = "", room: int = 8000) -> str:
        """As many levels as fit; a folder that isn't opened shows how many files it holds."""
        parts = [name.split("/") for name in sorted(self.under(path))]
        level = len(PurePosixPath(self.project.codebase.relative(path)).parts) + 1
        entries: Sequence[str] = []
        for depth in range(level, level + 6):
            counts = Counter("/".join(p[:depth]) + ("/" if p[depth:] else "") for p in parts)
            deeper = [
                f"{name} ({n} files)" if name[-1] == "/" else name for name, n in counts.items()
            ]
            if entries and sum(len(entry) + 1 for entry in deeper) > room:
                break
            entries = deeper
        text = _listed(entries, room, "\n")
        if text.count("\n") + 1 < len(entries):
            text += "\n[Cut. List one folder, or a glob such as `a*`.]"
        return text or "No files."

    def history(self, path: str = "", text: str = "") -> str:
        path = self.project.codebase.relative(path) or "."
        commits = search.history(self.project.codebase, [path], text, MAX_COMMITS + 1)
        lines = [
            f"{commit.id} {commit.date} {commit.subject[:200]}\n  {_listed(paths, 400, ', ')}"
            for commit in commits[:MAX_COMMITS]
            if (paths := [name for name in commit.paths if not self.withheld(name)])
        ]
        if len(commits) > MAX_COMMITS:
            lines.append("[Cut: there are older commits. Narrow it with `path` or `text`.]")
        return "\n".join(lines) or "No commits found."

    def open(self, path: str) -> tuple[str, Sequence[str]]:
        """A file's true path and its lines. Nothing is recorded."""
        path = self._found(path)
        return path, self.project.codebase.lines(path)

    def under(self, path: str) -> Sequence[str]:
        """The visible files that a file name, a folder or a glob stands for."""
        path = self.project.codebase.relative(path)
        if path and os.path.isfile(self.project.root / path):  # Spares a listing of every file.
            return [self._found(path)]
        files = [name for name in self.project.codebase.files() if not self.withheld(name)]
        found = [name for name in files if not path or f"{name}/".startswith(f"{path}/")]
        if path and not found and "*" in path:
            found = list(filter(matcher([path]), files))
        return found if found or not path else [self._found(path)]

    def excerpt(self, path: str, spans: Iterable[Span], room: int) -> str:
        """Those lines, numbered and recorded, as far as they exist and fit."""
        pieces = []
        with suppress(SddError):
            path, lines = self.open(path)
            for span in join_spans(spans, GAP):
                pieces.append(self._numbered(path, enumerate(span.of(lines), span.start), room)[0])
                room -= len(pieces[-1])
        return "\n...\n".join(filter(None, pieces))

    def forget_changed_files(self) -> Sequence[str]:
        """The files whose shown lines have changed since. Those lines no longer count as read."""
        stale = []
        for path in self.ledger.shown:
            lines: Sequence[str] = []
            with suppress(SddError):
                lines = self.open(path)[1]
            if self.ledger.forget_changed(path, lines):
                stale.append(path)
        return stale

    def _found(self, path: str) -> str:
        if self.withheld(path := self.project.codebase.find(path)):
            raise SddError("no-such-file", f"{path} is not part of this job.", "Go on without it.")
        return path

    def _completed(self, path: str) -> str:
        """The end of a path will do, where only one file ends so."""
        with suppress(SddError):
            return self._found(path)
        ending = f"/{self.project.codebase.relative(path)}"
        named = [name for name in self.under("") if name.endswith(ending)]
        return named[0] if len(named) == 1 else path

    def _excerpts(self, hits: Sequence[Hit]) -> Sequence[tuple[Hit, str]]:
        shown, room = [], SURVEY_BUDGET
        for place, hit in enumerate(hits):
            excerpt = self.excerpt(hit.path, hit.lines, min(room, 3000)) if place < 6 else ""
            shown.append((hit, excerpt))
            room -= len(excerpt)
        return shown

    def _numbered(
        self, path: str, lines: Iterable[tuple[int, str]], room: int, width: int = LINE_WIDTH
    ) -> tuple[str, int]:
        shown = []
        for number, line in lines:
            text = f"{number}\t{line[:width]}"
            if len(line) > width:
                text += f" [line cut; read start={number} end={number} for more]"
            if (room := room - len(text) - 1) < 0:
                break
            self.ledger.record(path, number, line)
            shown.append(text)
        return "\n".join(shown), len(shown)


def _rank(path: str) -> tuple[bool, str]:
    return kind_of(path) != "code", path


def _listed(entries: Sequence[str], room: int, separator: str) -> str:
    for count, entry in enumerate(entries):
        if (room := room - len(entry) - len(separator)) < 0:
            return separator.join([*entries[:count], f"and {len(entries) - count} more"])
    return separator.join(entries)
