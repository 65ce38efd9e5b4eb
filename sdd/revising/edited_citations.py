"""An edited document's citations: new ones are checked and pinned, and old ones keep their pins."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sdd.agents.citing import cite, mentioned_line_problems, pins_of
from sdd.agents.line_mentions import line_mentions
from sdd.agents.reader import Reader
from sdd.agents.reports import Area
from sdd.documents import pins
from sdd.documents.markdown import Document
from sdd.documents.pins import Citation, Pin, Pins
from sdd.documents.span import Span
from sdd.revising.revision import TextEdit

Place = tuple[str, Span]

# A line of Affected Areas, as `documents/areas.md` writes it.
_AREA = re.compile(r"\s*[-*+] `(?P<path>[^`]+)` —(?: \((?P<mark>new|delete|no change|external)\))?")
_ACTIONS = {"new": "create", "delete": "delete", "no change": "keep", "external": "external"}
_BARE_LABEL = re.compile(r"\[[L\d:–-]+\]")


class EditedCitations:
    """`before` and `after` are one document, around these edits."""

    def __init__(
        self, reader: Reader, before: Document, after: Document, edits: list[TextEdit]
    ) -> None:
        self._reader = reader
        self._prefix = reader.project.prefix
        self._before = before
        self._after = after
        self._saved = pins.read_pins(before)
        self._old = self._places(before)
        self._now = self._places(after)
        # What an edit brings in means today's lines, even if an old citation had those numbers.
        self._added: Counter[Place] = Counter()
        self.quoted: set[Place] = set()  # Those that stand in an edit's new text.
        for edit in edits:
            in_new = self._places_in(edit.new)
            self._added += in_new - self._places_in(edit.old)
            self.quoted.update(in_new)
        self._added |= self._now - self._old  # An edit may hold only a part of a link.
        self._added &= self._now

        in_place = {(pin.path, pin.span) for pin in self._saved.pins if self._is_in_place(pin)}
        self._adrift = {(pin.path, pin.span) for pin in self._saved.pins} - in_place
        self._fresh = {}
        for path, span in self._added:
            if (path, span) not in in_place:
                (self._fresh[path, span],) = cite(reader, [Area(path=path, lines=[str(span)])])

    def problems(self, given: str) -> Iterator[str]:
        """A place outside the project may be repeated from the `given` text."""
        for (path, span), cited in self._fresh.items():
            yield from cited.problems
            if (path, span) in self._adrift and self._now[path, span] > self._added[path, span]:
                yield f"An older citation of {path}:{span} means other code. Correct that one too."
        for citation in pins.citations(self._after, self._prefix):
            yield from self._spelling_problems(citation)

        areas = _areas(self._after)
        old_areas = _areas(self._before)
        for cited in cite(self._reader, [area for area in areas if area not in old_areas]):
            yield from cited.problems
        listed = {area.path for area in areas if area.action != "create"}
        known = set(line_mentions(_without_links(self._before)))
        mentions = [
            each for each in line_mentions(_without_links(self._after)) if each not in known
        ]
        yield from mentioned_line_problems(self._reader, mentions, listed, given)

    def pins(self) -> Pins:
        """Those of the citations that are left, and of the new ones."""
        outdated = (self._old.keys() - self._now.keys()) | self._fresh.keys()
        kept = [pin for pin in self._saved.pins if (pin.path, pin.span) not in outdated]
        if not self._fresh:
            return replace(self._saved, pins=tuple(kept))
        fresh = pins_of(self._reader.project, self._fresh.values())
        commit = fresh.commit
        if any((pin.path, pin.span) in self._adrift for pin in kept):
            commit = self._saved.commit  # What stays adrift is still traced from there.
        return replace(self._saved, commit=commit, pins=(*kept, *fresh.pins))

    def _spelling_problems(self, citation: Citation) -> Iterator[str]:
        """A reviewer reads the label, and follows the target."""
        start, end = citation.columns
        written = self._after.prose[citation.line - 1][start:end]
        if written in self._before.text:
            return
        cited = self._fresh.get((citation.path, citation.span))
        proper = pins.link(self._prefix, cited.path if cited else citation.path, citation.span)
        is_bare = _BARE_LABEL.match(written)
        leads_there = written.partition("](")[2] == proper.partition("](")[2]
        if not leads_there or (is_bare and written != proper):
            yield f"If {written} means lines {citation.span}, write it as {proper}."

    def _is_in_place(self, pin: Pin) -> bool:
        file = self._reader.try_open(pin.path)
        return bool(file and pin.is_in_place(file.lines))

    def _places(self, document: Document) -> Counter[Place]:
        return Counter((each.path, each.span) for each in pins.citations(document, self._prefix))

    def _places_in(self, excerpt: str) -> Counter[Place]:
        """On one line, or the indent of a list's item would make code of it."""
        return self._places(Document(" ".join(["x", *excerpt.split()])))


def _areas(document: Document) -> list[Area]:
    areas = []
    for heading in document.sections("affected areas", "areas afectadas"):
        for match in filter(None, map(_AREA.match, document.content(heading))):
            action = _ACTIONS.get(match["mark"], "modify")
            areas.append(Area.model_validate({"path": match["path"], "action": action}))
    return areas


def _without_links(document: Document) -> str:
    return pins.LINK.sub(" ", "\n".join(document.visible))
