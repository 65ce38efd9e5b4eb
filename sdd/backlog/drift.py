"""Drift: whether the code that a change cites is still where, and what, it was."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from sdd import git
from sdd.backlog import trail
from sdd.documents import pins
from sdd.documents.pins import Pin, Span
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project

if TYPE_CHECKING:
    from sdd.codebase.view import Codebase

PinState = Literal["unchanged", "moved", "changed", "gone"]
MAX_ALIGNED_LINES = 5000
MAX_GUESSES = 200

_Edits = Sequence[tuple[str, int, int, int, int]]


@dataclass(frozen=True)
class Drift:
    """A pinned citation on `line` of `document`. `now` pins what stands for it in today's code."""

    change: str
    document: str
    line: int
    pin: Pin
    commit: str
    state: PinState = "unchanged"
    now: Pin | None = None

    @property
    def path(self) -> str:
        return self.pin.path

    @property
    def span(self) -> Span:
        return self.pin.span

    def to_json(self) -> dict[str, object]:
        now = {"path": self.now.path, "lines": str(self.now.span)} if self.now else None
        cited = {"path": self.path, "lines": str(self.span), "state": self.state, "now": now}
        return {"document": self.document, "line": self.line, **cited}

    def __str__(self) -> str:
        cited = f"{self.path}:{self.span}"
        if not self.now:
            return f"{cited} is gone"
        place = f"{self.now.path}:{self.now.span}"
        if self.state == "moved":
            return f"{cited} has moved to {place}"
        return f"{cited} has changed" + (f", and is now {place}" if place != cited else "")


class CurrentCode:
    """Today's code, as far as the project's view shows it, listed when first asked."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.asked: set[str] = set()
        self.lines = lru_cache(maxsize=16)(self._lines)

    @cached_property
    def view(self) -> "Codebase | None":
        """None if a broken configuration may exclude files: then none is known to be safe."""
        from sdd.codebase.view import Codebase

        with suppress(SddError):
            self.project.codebase.hidden("openspec")
            return self.project.codebase
        with suppress(SddError):
            if "exclude" not in (self.project.read(self.project.config_path) or "").lower():
                return Codebase(self.project.root)
        return None

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """The visible files' paths, by their last part."""
        found = defaultdict(list)
        for path in self.view.files() if self.view else ():
            found[posixpath.basename(path)].append(path)
        return dict(found)

    @cached_property
    def commit(self) -> str:
        return git.commit_id(self.project.root) if self.project.top else ""

    def has(self, path: str) -> bool:
        return path in self.by_name.get(posixpath.basename(path), ())

    def successor(self, path: str, cited: Sequence[Pin]) -> str:
        """The file that a path has become, or "". Where git doesn't know, the pins must agree."""
        later, seen = path, set()
        while not self.has(later) and later in self._renames and later not in seen:
            seen.add(later)
            later = self._renames[later]
        if self.has(later):
            return later
        twins = self.by_name.get(posixpath.basename(path), [])
        fresh = [new for new in self._fresh if new.endswith(posixpath.splitext(path)[1])]
        guesses = {*fresh[:MAX_GUESSES], *(twins if len(twins) == 1 else ())}
        likely = [new for new in guesses if any(pin.find(self.lines(new)) for pin in cited)]
        return likely[0] if len(likely) == 1 else ""

    @cached_property
    def _renames(self) -> dict[str, str]:
        return trail.renames(self.project)

    @cached_property
    def _fresh(self) -> list[str]:
        everything = [path for paths in self.by_name.values() for path in paths]
        paths = trail.untracked(self.project) if self.project.top else everything
        return [path for path in paths if not path.startswith("openspec/")]

    def _lines(self, path: str) -> list[str]:
        self.asked.add(path)
        with suppress(SddError):
            if self.view and self.has(path):
                return self.view.lines(path)
        return []


def drifted(change: Change) -> list[Drift]:
    """The change's citations that have moved, changed or gone."""
    return trace(CurrentCode(change.project), pinned(change))


def pinned(change: Change) -> list[Drift]:
    """The citations that have a pin, not yet traced. One added or deleted by hand has no match."""
    found = []
    for kind in change.schema.pinned:
        with suppress(SddError):  # `sdd check` reports what can't be read.
            if (document := change.document(kind)) and (saved := pins.read_pins(document)).pins:
                known, path = {(pin.path, pin.span): pin for pin in saved.pins}, change.path(kind)
                found += [
                    Drift(change.name, path, citation.line, pin, saved.commit)
                    for citation in pins.citations(document, change.project.prefix)
                    if (pin := known.get((citation.path, citation.span)))
                ]
    return found


def trace(code: CurrentCode, cited: Sequence[Drift]) -> list[Drift]:
    """Those of the citations that drifted. However many there are, git runs a few times."""
    if not cited or not (view := code.view):
        return []
    stale: dict[tuple[str, str], list[Drift]] = defaultdict(list)
    for one in sorted(cited, key=lambda one: one.path):
        if not view.hidden(one.path) and not one.pin.holds(code.lines(one.path), one.span):
            stale[one.commit, one.path].append(one)
    found = []
    earlier = trail.earlier_texts(code.project, list(stale))
    for ((_, path), group), before in zip(stale.items(), earlier, strict=True):
        later = path if code.has(path) else code.successor(path, [one.pin for one in group])
        lines = code.lines(later)
        for one in group:
            state, span = locate(one.pin, lines, before)
            now = Pin.of(later, span, lines) if span else None
            found.append(replace(one, state="moved" if state == "unchanged" else state, now=now))
    return sorted(found, key=lambda one: (one.document, one.line, one.span))


def repin(
    code: CurrentCode, change: Change, drifts: Sequence[Drift], *states: PinState
) -> list[Drift]:
    """Pin again the citations in these states, where there is code to pin. Returns those."""
    done = []
    for kind in change.schema.pinned:
        own = [one for one in drifts if one.document == change.path(kind)]
        moves = {one.pin: one.now for one in own if one.now and one.state in states}
        # Two citations of the same lines would share one pin, and one's drift would be lost.
        held = {(one.path, one.span) for one in own if one.pin not in moves}
        moves = {old: new for old, new in moves.items() if (new.path, new.span) not in held}
        if moves and (document := change.document(kind)):
            # What stays adrift is still traced from the old commit.
            commit = "" if held else code.commit
            text = pins.repinned(document, change.project.prefix, moves, commit)
            change.project.write(change.path(kind), text)
            done += [one for one in own if one.pin in moves]
    return done


def locate(
    pin: Pin, lines: Sequence[str], before: Sequence[str] = ()
) -> tuple[PinState, Span | None]:
    """A pin's state in a file's lines, and its place. `before` is the file as it was pinned."""
    if (found := pin.find(lines)) == pin.span:
        return "unchanged", found
    if (were := list(pin.places(before))) and (edits := _edits(tuple(before), tuple(lines))):
        span = _carried(were[0], edits)
        if span and pin.holds(lines, span):
            return "moved", span
        # Text that the file always had elsewhere, such as `return None`, is not where this went.
        if found and len(list(pin.places(lines))) >= len(were):
            return "moved", found
    elif found:
        return "moved", found
    else:
        start = next(pin.starts(lines), pin.span.start)
        end = min(len(lines), start + pin.span.end - pin.span.start)
        span = Span(start, end) if start <= end else None
    return ("changed", span) if span and "".join(span.of(lines)).strip() else ("gone", None)


@lru_cache(maxsize=1)  # The pins of one file come together.
def _edits(before: tuple[str, ...], lines: tuple[str, ...]) -> _Edits:
    import difflib

    if max(len(before), len(lines)) > MAX_ALIGNED_LINES:
        return []
    old, new = ([line.rstrip() for line in text] for text in (before, lines))
    return difflib.SequenceMatcher(None, old, new).get_opcodes()


def _carried(span: Span, edits: _Edits) -> Span | None:
    """Where the edits took these lines; None if they were deleted."""
    kept = []
    for _, old_start, old_end, new_start, new_end in edits:
        first, last = max(span.start - 1, old_start), min(span.end, old_end)
        if first < last and new_start < new_end:
            shift = new_start - old_start
            stop = new_end if last == old_end else min(new_end, last + shift)
            kept.append(Span(min(first + shift + 1, stop), stop))
    return Span(kept[0].start, kept[-1].end) if kept else None
