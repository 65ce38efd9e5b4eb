"""Drift: whether the code that a change cites is still where, and what, it was."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

from sdd import git
from sdd.backlog import trail
from sdd.backlog.locating import PinState, is_in_other_file, locate
from sdd.documents import pins
from sdd.documents.frozen_lines import frozen
from sdd.documents.pins import Pin
from sdd.documents.span import Span
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project

if TYPE_CHECKING:
    from sdd.backlog.dependency_pins import DependencyVerdict
    from sdd.codebase.dependencies.installed import Dependencies
    from sdd.codebase.view import Codebase

MAX_GUESSES = 200
_CACHED_FILES = 16


@dataclass(frozen=True)
class Drift:
    """A pinned citation on `line` of `document`, and what has become of the code.

    `trace` sets `state`, and `now`, which pins what stands for the citation in today's code.
    """

    change: str
    document: str
    line: int
    pin: Pin
    commit: str
    state: PinState = "unchanged"
    now: Pin | None = None
    installed: str = ""  # For a dependency, the release that is here.

    @property
    def path(self) -> str:
        return self.pin.path

    @property
    def span(self) -> Span:
        return self.pin.span

    def to_json(self) -> dict[str, object]:
        now = None
        if self.now:
            now = {"path": self.now.path, "lines": str(self.now.span)}
        data: dict[str, object] = {
            "document": self.document,
            "line": self.line,
            "path": self.path,
            "lines": str(self.span),
            "state": self.state,
            "now": now,
        }
        if self.installed:
            data.update(release=self.pin.release, installed=self.installed)
        return data

    def __str__(self) -> str:
        if self.installed and self.installed != self.pin.release:
            return f"{self._fate()} (cited in {self.pin.release}; {self.installed} is installed)"
        return self._fate()

    def _fate(self) -> str:
        old_place = f"{self.path}:{self.span}"
        if self.state == "gone":
            return f"{old_place} is gone"
        if not self.now:
            return f"{old_place} has changed, and nothing shows for certain where it is now"
        new_place = f"{self.now.path}:{self.now.span}"
        if self.state == "moved":
            return f"{old_place} has moved to {new_place}"
        if new_place == old_place:
            return f"{old_place} has changed"
        return f"{old_place} has changed, and is now {new_place}"


class CurrentCode:
    """Today's code, as far as the project's view shows it, listed when first asked."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.asked: set[str] = set()  # The paths whose lines were asked for.
        self.unchecked: list[Drift] = []  # Citations of dependencies that aren't here.
        self.lines = lru_cache(maxsize=_CACHED_FILES)(self._read_lines)

    @cached_property
    def view(self) -> "Codebase | None":
        """None if a broken configuration may exclude files: then none is known to be safe."""
        from sdd.codebase.view import Codebase

        if self.project.followed:  # A store holds none of the code that its plans cite.
            return None
        try:
            return self.project.codebase
        except SddError:
            if self._config_may_exclude():
                return None
            return Codebase(self.project.root)

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """The visible files' paths, by their last part."""
        if not self.view:
            return {}
        paths = defaultdict(list)
        for path in self.view.files():
            paths[posixpath.basename(path)].append(path)
        return dict(paths)

    @cached_property
    def commit(self) -> str:
        if not self.project.top:
            return ""
        return git.commit_id(self.project.root)

    @cached_property
    def _dependencies(self) -> "Dependencies | None":
        from sdd.codebase.dependencies.installed import Dependencies

        return Dependencies(self.view) if self.view else None

    def judge(self, pin: Pin) -> "DependencyVerdict | None":
        """What has become of a dependency's lines, if anything here can tell."""
        from sdd.backlog.dependency_pins import judge

        return judge(self._dependencies, pin) if self._dependencies else None

    def has(self, path: str) -> bool:
        return path in self.by_name.get(posixpath.basename(path), ())

    def successor(self, path: str, cited: Sequence[Pin]) -> str:
        """The file that a path has become, or "". Where git doesn't know, the pins must agree."""
        renamed = self.follow_renames(path)
        if self.has(renamed):
            return renamed
        likely = []
        for guess in self._guesses(path):
            if any(is_in_other_file(pin, self.lines(guess)) for pin in cited):
                likely.append(guess)
        if len(likely) == 1:
            return likely[0]
        return ""

    def follow_renames(self, path: str) -> str:
        """Until the name of an existing file, or the last name that git knows."""
        seen = set()
        while not self.has(path) and path in self._renames and path not in seen:
            seen.add(path)
            path = self._renames[path]
        return path

    def _guesses(self, path: str) -> set[str]:
        """Untracked files with the same extension, and the file of the same name if only one."""
        _, extension = posixpath.splitext(path)
        same_extension = [other for other in self._untracked if other.endswith(extension)]
        guesses = set(same_extension[:MAX_GUESSES])
        same_name = self.by_name.get(posixpath.basename(path), [])
        if len(same_name) == 1:
            guesses.update(same_name)
        return guesses

    @cached_property
    def _renames(self) -> dict[str, str]:
        return trail.renames(self.project)

    @cached_property
    def _untracked(self) -> list[str]:
        """Outside a repository, that is every file."""
        if self.project.top:
            paths = trail.untracked(self.project)
        else:
            paths = []
            for same_name in self.by_name.values():
                paths += same_name
        return [path for path in paths if not path.startswith("openspec/")]

    def _config_may_exclude(self) -> bool:
        try:
            text = self.project.read(self.project.config_path) or ""
        except SddError:
            return True
        return "exclude" in text.lower()

    def _read_lines(self, path: str) -> list[str]:
        """Empty for a file that is absent, hidden or unreadable."""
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
    citations = []
    for kind in change.schema.pinned:
        with suppress(SddError):  # `sdd check` reports what can't be read.
            citations += _pinned_in(change, kind)
    return citations


def _pinned_in(change: Change, kind: str) -> list[Drift]:
    document = change.document(kind)
    if not document:
        return []
    saved = pins.read_pins(document)
    if not saved.pins:
        return []
    pins_by_place = {(pin.path, pin.span): pin for pin in saved.pins}
    citations = []
    for citation in pins.citations(document, change.project.prefix):
        pin = pins_by_place.get((citation.path, citation.span))
        if pin:
            untraced = Drift(
                change=change.name,
                document=change.path(kind),
                line=citation.line,
                pin=pin,
                commit=saved.commit,
            )
            citations.append(untraced)
    return citations


def trace(code: CurrentCode, cited: Sequence[Drift]) -> list[Drift]:
    """Those of the citations that drifted. However many there are, git runs a few times."""
    if not cited or not code.view:
        return []
    stale_by_version: dict[tuple[str, str], list[Drift]] = defaultdict(list)
    for citation in sorted(cited, key=attrgetter("path")):  # So that each file is read once.
        if code.view.hidden(citation.path) or pins.is_dependency(citation.path):
            continue
        if not citation.pin.is_in_place(code.lines(citation.path)):
            stale_by_version[citation.commit, citation.path].append(citation)

    drifts = _trace_in_dependencies(code, cited)
    earlier_texts = trail.earlier_texts(code.project, list(stale_by_version))
    for stale, before in zip(stale_by_version.values(), earlier_texts, strict=True):
        drifts += _trace_in_file(code, stale, frozen(before))
    return sorted(drifts, key=attrgetter("document", "line", "span"))


def _trace_in_dependencies(code: CurrentCode, cited: Sequence[Drift]) -> list[Drift]:
    drifts = []
    for citation in cited:
        if not pins.is_dependency(citation.path):
            continue
        verdict = code.judge(citation.pin)
        if not verdict:
            code.unchecked.append(citation)
        elif verdict.state != "unchanged":
            drifts.append(replace(citation, **verdict._asdict()))
    return drifts


def _trace_in_file(code: CurrentCode, stale: list[Drift], before: Sequence[str]) -> list[Drift]:
    """Trace citations of one file. `before` is the file as they pinned it."""
    path = stale[0].path
    if not code.has(path):
        path = code.successor(path, [citation.pin for citation in stale])
    lines = frozen(code.lines(path))
    drifts = []
    for citation in stale:
        state, span = locate(citation.pin, lines, before)
        if state == "unchanged":
            if path == citation.path:
                continue
            state = "moved"  # The same lines, but the file has been renamed.
        now = None
        if span:
            now = Pin.of(path, span, lines)
        drifts.append(replace(citation, state=state, now=now))
    return drifts


def repin(
    code: CurrentCode, change: Change, drifts: Sequence[Drift], *states: PinState
) -> list[Drift]:
    """Pin again the citations in these states, where there is code to pin. Returns those."""
    repinned = []
    for kind in change.schema.pinned:
        in_document = [drift for drift in drifts if drift.document == change.path(kind)]
        moves = _pin_moves(in_document, states)
        if not moves:
            continue
        document = change.document(kind)
        if not document:
            continue
        moved = [drift for drift in in_document if drift.pin in moves]
        commit = ""  # What stays adrift is still traced from the old commit.
        if len(moved) == len(in_document) and not _has_reformatted(code, change, kind, moves):
            commit = code.commit
        text = pins.repinned(document, change.project.prefix, moves, commit)
        change.project.write(change.path(kind), text)
        repinned += moved
    return repinned


def _has_reformatted(code: CurrentCode, change: Change, kind: str, moves: dict[Pin, Pin]) -> bool:
    """Only the old commit shows that such a pin's code is still the same."""
    for citation in _pinned_in(change, kind):
        lines = code.lines(citation.path)
        if lines and citation.pin not in moves and not citation.pin.is_in_place(lines):
            return True
    return False


def _pin_moves(drifts: list[Drift], states: Sequence[PinState]) -> dict[Pin, Pin]:
    """The new pin for each old one that can be moved, within one document."""
    wanted = {}
    for drift in drifts:
        if drift.now and drift.state in states:
            wanted[drift.pin] = drift.now
    staying = {(drift.path, drift.span) for drift in drifts if drift.pin not in wanted}
    # Two citations of the same lines would share one pin, and one's drift would be lost.
    return {old: new for old, new in wanted.items() if (new.path, new.span) not in staying}
