"""The text of a delta that is in no requirement, and how much it matters that no spec gets it."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sdd.documents.binding import binds, may_bind
from sdd.documents.commonmark import title_key
from sdd.documents.delta_sections import NAMING_KINDS, DeltaSection
from sdd.documents.spec_headings import REQUIREMENT, SCENARIO, Mark
from sdd.documents.specs import Spec

HEADING_FIX = "Start each requirement with a heading such as `### Requirement: Renew a loan`."

Weight = Literal["error", "warning", "note"]

_PURPOSE_TITLES = ("purpose", "proposito")
# The sections that talk about the change, and so belong in no spec.
_COMMENTARY_TITLES = frozenset(
    (
        *("note", "notes", "notas", "comments", "why", "rationale", "motivation", "reason"),
        *("context", "contexto", "background", "overview", "summary", "resumen", "introduction"),
        *(
            "scope",
            "out of scope",
            "not in scope",
            "goals",
            "non goals",
            "impact",
            "risks",
            "related",
        ),
        *("migration", "questions", "open questions", "references", "see also", "changelog"),
        *("acceptance criteria", "success criteria", "criterios de aceptacion", "traceability"),
    )
)
# How a section says that it is empty: `None.`, `_N/A_`, `No changes` or a bare dash.
_SAYS_NOTHING = re.compile(
    r"[\W_]*(?:$|(?:none|n/?a|no|nothing|not|ningun[oa])(?![a-z]))", re.IGNORECASE
)
_ONLY_SAYS_NOTHING = (
    r"(?i)(?!.*\b(?:except|but|apart from|other than|besides)\b)"
    r"[\W_]*(?:(?:none|n/?a|nothing|ningun[oa]|not applicable)\b.*"
    r"|no (?:\w+ ){0,2}(?:changes?|requirements?)\b.*)"
)
# What explains a removal or a rename: `**Reason**: …` or `(Migration: …)`.
_REMARK = r"(?i)[\W_]*(?:reason|migration|rationale|note|why|motivo|raz[oó]n|migraci[oó]n)[*_ ]*:"
_ITEM = r"(?:[-*+]|\d+[.)]) "
_RENAMING_ITEM = rf"\s*{_ITEM}[^:]* (?:→|->|=>) "
# The target of a link or the text of a footnote, which a requirement may refer to.
_DEFINITION = r"(?m)^\[[^\[\]\n]+\]: "


class LooseText(NamedTuple):
    """A passage that starts on `line`. `text` is what stands under its heading, if it has one."""

    weight: Weight
    line: int
    last: int
    title: str
    text: str
    kind: str = ""  # The operation that it stands under.

    @property
    def is_purpose(self) -> bool:
        return _is_purpose(self.title)

    @property
    def label(self) -> str:
        """How a message names it."""
        start = " ".join((self.title or self.text).split())
        if len(start) > 60:
            start = f"{start[:59]}…"
        return f'"{start}"'


@dataclass
class _Passage:
    line: int
    heading: Mark | None
    lines: dict[int, str] = field(default_factory=dict)  # Less its own heading.
    has_subheadings: bool = False
    heads_a_group: bool = False  # Of requirements, whose headings are deeper.

    @property
    def title(self) -> str:
        return self.heading.title if self.heading else ""

    @property
    def last(self) -> int:
        return max(self.lines, default=self.line)

    @property
    def text(self) -> str:
        return "\n".join(self.lines.values())

    @property
    def is_commentary(self) -> bool:
        key = title_key(self.title)
        return key in _COMMENTARY_TITLES or key.startswith("why ") or key.endswith(" notes")

    def as_loose_text(self, weight: Weight) -> LooseText:
        """A file's title says nothing of the text below it, which then goes by its first words."""
        if self.heading and self.heading.level == 1 and self.lines and not _is_purpose(self.title):
            return LooseText(weight, min(self.lines), self.last, title="", text=self.text)
        return LooseText(weight, self.line, self.last, self.title, self.text)

    def takes_in(self, mark: Mark) -> bool:
        """A section holds its deeper headings, but the file's title and the purpose don't."""
        if not self.heading or self.heading.level == 1 or _is_purpose(self.title):
            return False
        return mark.level > self.heading.level


def loose_texts(
    spec: Spec, section: DeltaSection, edit_lines: Collection[int]
) -> Iterator[LooseText]:
    """All of a section's text that is neither one of its edits, nor known to be commentary."""
    lines = section.loose_lines
    if section.kind in NAMING_KINDS:
        lines = _without_edits_and_remarks(section, edit_lines)
    may_be_the_edit = bool(section.kind) and not edit_lines
    for passage in _cut_into_passages(spec, section, lines):
        weight: Weight | None
        if may_be_the_edit and not _SAYS_NOTHING.match(passage.title or passage.text):
            weight = "error"
        elif section.kind:
            weight = _weigh_under_operation(spec, passage, section.kind)
        else:
            opens_file = not spec.marks or passage.line <= spec.marks[0].line
            weight = _weigh_elsewhere(passage, opens_file)
        may_be_the_edit = False
        if weight:
            yield passage.as_loose_text(weight)._replace(kind=section.kind)


def _without_edits_and_remarks(
    section: DeltaSection, edit_lines: Collection[int]
) -> dict[int, str]:
    """A remark has a label such as `Reason:`, or is set in under its edit, or runs on from one."""
    lines = section.loose_lines
    rest = {}
    follows_edit = False
    remark_end = -1
    for number, line in lines.items():
        is_an_edit = section.kind == "renamed" and (binds(line) or re.match(_RENAMING_ITEM, line))
        is_set_in = follows_edit and line[0].isspace() and not is_an_edit
        opens_list = lines.get(remark_end, "").rstrip("*_ ").endswith(":")
        runs_on = number == remark_end + 1 and (opens_list or not re.match(_ITEM, line))
        if number in edit_lines:
            follows_edit = True
        elif not line.startswith("#") and (is_set_in or runs_on or re.match(_REMARK, line)):
            remark_end = number
        else:
            rest[number] = line
            follows_edit = False
    return rest


def _cut_into_passages(spec: Spec, section: DeltaSection, lines: dict[int, str]) -> list[_Passage]:
    starts = [requirement.line for requirement in section.requirements]
    passages: list[_Passage] = []
    passed = -1  # How many of the section's requirements stand above the last passage.
    for number, line in lines.items():
        mark = spec.marks_by_line.get(number)
        above = bisect_right(starts, number)
        if above != passed or (mark and not passages[-1].takes_in(mark)):
            passages.append(_Passage(number, mark))
            passed = above
            if mark:
                following = section.requirements[above : above + 1]
                passages[-1].heads_a_group = any(each.level > mark.level for each in following)
                continue
        passages[-1].lines[number] = line
        passages[-1].has_subheadings |= bool(mark)
    return passages


def _weigh_under_operation(spec: Spec, passage: _Passage, kind: str) -> Weight | None:
    """Here, whatever looks like a requirement was meant for the spec."""
    prose = [spec.document.prose[number - 1] for number in passage.lines]
    if _reads_as_requirement([passage.title, *prose]) or SCENARIO.match(passage.title):
        return "error"
    if passage.heading and kind == "removed":  # A removal needs no text.
        return "error"
    if passage.is_commentary or re.fullmatch(_ONLY_SAYS_NOTHING, passage.text):
        return None
    if passage.heading and not passage.heads_a_group:
        return "error" if passage.has_subheadings else "warning"
    is_list_of_names = kind in NAMING_KINDS and re.search(rf"(?m)^ *{_ITEM}", passage.text)
    if is_list_of_names or may_bind(passage.text):
        return "warning"
    return "note" if passage.lines else None


def _weigh_elsewhere(passage: _Passage, opens_file: bool) -> Weight | None:
    lines = [passage.title, *passage.lines.values()]
    if _is_purpose(passage.title):
        return "note" if passage.lines else None
    if passage.is_commentary:
        is_missed = _reads_as_requirement(lines) or re.search(_DEFINITION, passage.text)
        return "note" if is_missed else None
    is_introduction = opens_file and (not passage.heading or passage.heading.level == 1)
    if _reads_as_requirement(lines):
        return "warning"
    if may_bind(passage.text):
        return "note" if is_introduction else "warning"
    if is_introduction:
        return None
    if not passage.lines or re.fullmatch(_ONLY_SAYS_NOTHING, passage.text):
        return None
    return "warning" if "requirement" in passage.title.lower() else "note"


def _reads_as_requirement(lines: list[str]) -> bool:
    has_label = any(REQUIREMENT.match(line.lstrip("#*->` \t")) for line in lines)
    return has_label or binds("\n".join(lines))


def _is_purpose(title: str) -> bool:
    first_word, _, _ = title_key(title).partition(" ")
    return first_word in _PURPOSE_TITLES
