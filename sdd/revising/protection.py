"""The parts of a document that no edit may reach, since feedback may come from a stranger."""

from typing import NamedTuple

from sdd.documents.commonmark import Heading
from sdd.documents.markdown import Document
from sdd.documents.pins import pins_line
from sdd.documents.run_regions import EVIDENCE, REPRODUCTION, recorded_regions
from sdd.documents.span import Span

_NAMES = {EVIDENCE: "the recorded evidence", REPRODUCTION: "the reproduction"}


class ProtectedRegion(NamedTuple):
    """Lines that are sdd's or a person's alone. `name` is what a refusal calls them."""

    name: str
    span: Span


def protected_regions(document: Document, kind: str) -> list[ProtectedRegion]:
    """They are known by their form, so that a forged one counts as a region that was added."""
    regions = []
    if front := document.front_matter:
        span = Span(1, front.line + front.yaml.count("\n"))
        regions.append(ProtectedRegion("the front matter", span))
    if line := pins_line(document):
        regions.append(ProtectedRegion("the pins comment", Span(line, line)))
    for recorded in recorded_regions(document):
        regions.append(ProtectedRegion(_NAMES[recorded.kind], recorded.span))
    if kind == "exploration":
        for span in _sections(document, "evidence") + _labelled(document, "evidence"):
            regions.append(ProtectedRegion(_NAMES[EVIDENCE], span))
    if kind == "proposal":
        for span in _sections(document, "reproduction"):
            regions.append(ProtectedRegion(_NAMES[REPRODUCTION], span))
    return regions


def altered_regions(before: Document, after: Document, kind: str) -> list[str]:
    """The names of the regions that were changed, added, removed, or hidden in a fence."""
    old = _texts_by_name(before, kind)
    new = _texts_by_name(after, kind)
    return [name for name in old | new if old.get(name) != new.get(name)]


def _sections(document: Document, key: str) -> list[Span]:
    headings = [each for each in document.sections(key) if not _is_title(document, each, key)]
    return [Span(heading.line, heading.last) for heading in headings]


def _is_title(document: Document, heading: Heading, key: str) -> bool:
    """Such as `# Reproduction steps are lost`, under which the whole document stands."""
    return heading == document.headings[0] and heading.level == 1 and heading.key != key


def _labelled(document: Document, label: str) -> list[Span]:
    """From a line such as `Evidence:` or `**Evidence**` to the next heading."""
    starts = {heading.line for heading in document.headings}
    spans = []
    start = 0
    for number, line in enumerate(document.prose, 1):
        if start and number in starts:
            spans.append(Span(start, number - 1))
            start = 0
        elif not start and line.strip().strip("*_:").casefold() == label:
            start = number
    if start:
        spans.append(Span(start, len(document.lines)))
    return spans


def _texts_by_name(document: Document, kind: str) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for name, span in protected_regions(document, kind):
        texts.setdefault(name, []).append("".join(span.of(document.lines)).rstrip())
    return texts
