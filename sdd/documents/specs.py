"""A spec's requirements: reading them in any dialect, and replacing them where they stand."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sdd.documents.commonmark import MAX_HEADING_LEVEL, rendered_words
from sdd.documents.link_edits import adding_links, keeping_links
from sdd.documents.links import Link, LinkEntry, LinkKind, links_in, read_entries
from sdd.documents.markdown import Document
from sdd.documents.spec_headings import (
    OPERATION,
    REQUIREMENT_LEVEL,
    SCENARIO,
    SCENARIO_LEVEL,
    Mark,
    belongs_to,
    find_marks,
    requirement_name,
)
from sdd.errors import SddError

_BLANK_OR_RULE = re.compile(r"\s*(?:[-*_]{3,}\s*)?")
# Nothing, or what only stands for the steps: `...` or `(unchanged)`.
_NO_STEPS = re.compile(
    r"[\W_]*+(?:(?:unchanged|no changes?|(?:same )?as before|sin cambios)[\W_]*+)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Requirement:
    """`parts` are (title, text) pairs: the statement, titled "", and then each scenario.

    It stands on the lines from `line` to `last`, under a heading of this `level`.
    """

    name: str
    parts: tuple[tuple[str, str], ...]
    line: int = 0
    last: int = 0
    level: int = REQUIREMENT_LEVEL

    @property
    def statement(self) -> str:
        _title, text = self.parts[0]
        return text

    @property
    def has_scenarios(self) -> bool:
        return len(self.parts) > 1

    @property
    def has_bare_scenario(self) -> bool:
        """Whether a scenario is only a heading. A heading may also stand over a group of them."""
        if not self.has_scenarios:
            return False
        is_bare = []
        for _title, text in self.parts[1:]:
            heading, _, steps = text.partition("\n")
            if "<!--" in steps:
                steps = "".join(Document(steps).visible)
            is_bare.append(bool(_NO_STEPS.fullmatch(steps)))
            if is_bare[-1] and SCENARIO.match(heading.lstrip("# ")):
                return True
        return all(is_bare)

    @cached_property
    def body(self) -> str:
        return "".join(text for _title, text in self.parts).rstrip()

    @property
    def text(self) -> str:
        return f"### Requirement: {self.name}\n{self.body}".rstrip() + "\n"

    @cached_property
    def words(self) -> list[str]:
        """What it says, whatever its name and links, and however it is wrapped or formatted."""
        return rendered_words(keeping_links(self.body, (), self.link_entries))

    @cached_property
    def link_entries(self) -> list[LinkEntry]:
        """Their lines count from 0, which is the one below the heading."""
        return read_entries(self.body)

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return links_in(self.link_entries)

    @property
    def link_kinds(self) -> set[LinkKind]:
        """The kinds for which it has a line, even one that says "none"."""
        return {kind for entry in self.link_entries for kind in entry.kinds}

    def with_links(self, links: Sequence[Link]) -> "Requirement":
        """The same words with just these links. Link lines that needn't change don't."""
        if not links and not self.link_entries:
            return self
        parts = []
        for title, text in self.parts:
            parts.append((title, keeping_links(text, set(links), read_entries(text))))
        added = [link for link in dict.fromkeys(links) if link not in self.links]
        parts[0] = ("", adding_links(parts[0][1], added))
        return replace(self, parts=tuple(parts))

    def without_links(self) -> "Requirement":
        return self.with_links(())


@dataclass(frozen=True)
class Spec:
    document: Document
    marks: list[Mark]
    requirements: list[Requirement]

    @cached_property
    def by_name(self) -> Mapping[str, Requirement]:
        return {requirement.name: requirement for requirement in self.requirements}

    @cached_property
    def marks_by_line(self) -> Mapping[int, Mark]:
        return {mark.line: mark for mark in self.marks}

    @property
    def purpose(self) -> str:
        """The text under `## Purpose`, up to the next heading of any level."""
        headings = self.document.sections("purpose", "proposito")
        if not headings:
            return ""
        heading = headings[0]
        last = heading.last
        for mark in self.marks:
            if mark.line > heading.line:
                last = mark.line - 1
                break
        lines = self.document.visible[heading.body - 1 : last]
        return "\n".join(line.rstrip() for line in lines).strip()


@lru_cache(maxsize=256)
def read_spec(text: str) -> Spec:
    return read_spec_uncached(text)


def read_spec_uncached(text: str) -> Spec:
    document = Document(text)
    marks = find_marks(document)
    return Spec(document, marks, _read_requirements(document, marks))


def clean_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def _read_requirements(document: Document, marks: list[Mark]) -> list[Requirement]:
    end_of_file = Mark(line=len(document.lines) + 1, level=0, title="")
    marks = [*marks, end_of_file]
    requirements = []
    start = 0
    while marks[start] is not end_of_file:
        head = marks[start]
        end = start + 1
        name = clean_name(requirement_name(head, following=marks[end]))
        if name:
            while belongs_to(marks[end], head):
                end += 1
            last = _last_line_of_text(document, before=marks[end].line)
            parts = _read_parts(document, head, inner=marks[start + 1 : end], last=last)
            requirements.append(Requirement(name, parts, head.line, last, head.level))
        start = end
    return requirements


def _last_line_of_text(document: Document, before: int) -> int:
    """A rule or a comment after a requirement is no part of it."""
    last = before - 1
    while _BLANK_OR_RULE.fullmatch(document.visible[last - 1]):
        last -= 1
    return last


def _read_parts(
    document: Document, head: Mark, inner: list[Mark], last: int
) -> tuple[tuple[str, str], ...]:
    """A requirement's text, cut at each scenario. Inner headings are set to the standard levels."""
    lines = [line.rstrip("\r\n") + "\n" for line in document.lines[head.line : last]]
    parts = []
    part_title = ""
    part_start = 0
    for mark in inner:
        if label := SCENARIO.match(mark.title):
            level = SCENARIO_LEVEL
            title = mark.title[label.end() :]
        else:
            level = min(REQUIREMENT_LEVEL + mark.level - head.level, MAX_HEADING_LEVEL)
            title = mark.title
        index = mark.line - head.line - 1
        hashes = "#" * level + " "
        if not lines[index].startswith(hashes):
            lines[index] = hashes + lines[index].lstrip(" #")
        if level == SCENARIO_LEVEL:
            parts.append((part_title, "".join(lines[part_start:index])))
            part_title = clean_name(title) or "Scenario"
            part_start = index
    parts.append((part_title, "".join(lines[part_start:])))
    return tuple(parts)


def is_placeholder(purpose: str) -> bool:
    """Whether OpenSpec takes it for a purpose that is still to be written."""
    return bool(re.search(r"^(?:TBD|TODO)\b|(?i:^(?:tbd|todo) ?[-:.,;(])|<!--", purpose))


def flaws(spec: Spec) -> Iterator[SddError]:
    """What is wrong with a main spec, at most once for each kind."""
    if fault := spec.document.fault():
        yield fault
    copies = Counter(requirement.name for requirement in spec.requirements)
    for requirement in reversed(spec.requirements):
        if copies[requirement.name] > 1:
            message = f'"{requirement.name}" is here more than once.'
            fix = "Keep one of them."
            yield SddError("duplicate-requirement", message, fix, line=requirement.line)
            break
    for mark in spec.marks:
        if mark.level == 2 and OPERATION.match(mark.title):
            message = "A delta's heading was left in this spec, and OpenSpec won't archive into it."
            fix = "Keep the requirements that hold, under one `## Requirements`."
            yield SddError("delta-in-spec", message, fix, line=mark.line)
            break


def rewritten(
    spec: Spec, replaced: Mapping[int, Requirement | None], added: Sequence[Requirement]
) -> str:
    """The same bytes but for the requirements that start on these lines, and the new ones."""
    document = spec.document
    lines = list(document.lines)
    lacks_final_newline = bool(lines) and not lines[-1].endswith(("\n", "\r"))
    if lacks_final_newline:
        lines[-1] += document.newline
    # From the bottom up, so that no edit moves the lines of those still to come.
    if added:
        _insert_requirements(lines, spec, added)
    for old in reversed(spec.requirements):
        new = replaced.get(old.line, old)
        if new is None:
            _delete_requirement(lines, old)
        elif new is not old:
            _replace_requirement(lines, old, new, document.newline)
    text = document.bom + "".join(lines)
    if lacks_final_newline:
        return text.removesuffix(document.newline)
    return text


def _insert_requirements(lines: list[str], spec: Spec, added: Sequence[Requirement]) -> None:
    """They go after the last requirement, or under `## Requirements`, which is added if need be."""
    document = spec.document
    level = REQUIREMENT_LEVEL
    text = ""
    if spec.requirements:
        after = spec.requirements[-1].last
        level = spec.requirements[-1].level
    elif section_end := _requirements_section_end(document):
        after = _last_filled_line(document.lines[:section_end])
    else:
        after = _last_filled_line(document.lines)
        text = "\n## Requirements\n"
    for requirement in added:
        text += "\n" + _text_at_level(requirement, level)
    lines.insert(after, text.replace("\n", document.newline))


def _delete_requirement(lines: list[str], old: Requirement) -> None:
    """The blank lines above it go too."""
    start = old.line - 1
    while start > 0 and not lines[start - 1].strip():
        start -= 1
    del lines[start : old.last]


def _replace_requirement(
    lines: list[str], old: Requirement, new: Requirement, newline: str
) -> None:
    """A heading or a body that hasn't changed keeps its bytes."""
    heading, _, body = _text_at_level(new, old.level).partition("\n")
    if new.name != old.name:
        lines[old.line - 1] = heading + newline
    if new.body != old.body:
        lines[old.line : old.last] = [body.replace("\n", newline)]


def _requirements_section_end(document: Document) -> int:
    """The last line of the `## Requirements` section, or 0."""
    for heading in document.sections("requirements", "requisitos"):
        if heading.level > 1:
            return heading.last
    return 0


def _last_filled_line(lines: list[str]) -> int:
    last = len(lines)
    while last > 0 and not lines[last - 1].strip():
        last -= 1
    return last


def _text_at_level(requirement: Requirement, level: int) -> str:
    """The requirement's text, with all its headings moved so that its own has this level."""
    shift = level - REQUIREMENT_LEVEL
    if shift == 0:
        return requirement.text
    lines = requirement.text.split("\n")
    for mark in read_spec(requirement.text).marks:
        hashes = "#" * min(mark.level + shift, MAX_HEADING_LEVEL)
        lines[mark.line - 1] = f"{hashes} {mark.title}"
    return "\n".join(lines)
