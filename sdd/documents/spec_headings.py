"""The headings of a spec, and which of them name an operation, a requirement or a scenario."""

import re
from typing import NamedTuple

from sdd.documents.commonmark import without_closing_hashes
from sdd.documents.markdown import Document

# As sdd writes them: `### Requirement:` and `#### Scenario:`.
REQUIREMENT_LEVEL = 3
SCENARIO_LEVEL = 4

# `ADDED Requirements`, `2. Removed` or `Requisitos añadidos`.
OPERATION = re.compile(
    r"[\W\d]*(?:"
    r"(?P<english>added|modified|removed|renamed)(?:\s+requirements\b|(?:\s+requirement)?\W*$)"
    r"|requisitos\s+(?P<spanish>añadidos|agregados|modificados|eliminados|renombrados)"
    r")",
    re.IGNORECASE,
)
# `Requirement: Renew a loan`, or at its fullest `1. **ADDED Requirement R-1:** Renew a loan`.
REQUIREMENT = re.compile(
    r"[*_\d. \u2600-\u2bff\ufe0f\U0001f000-\U0001faff]*"  # Emphasis, a number or an emoji.
    r"(?:(?P<operation>added|modified|removed|renamed)\s+)?"
    r"(?:requirement|requisito|requerimiento|需求)"
    r"(?:\s+(?P<id>[\w.-]{0,30}\d[\w.-]{0,30}))?"
    r"\s*[:：—–](?:\*\*(?=\s))?\s*"
    r"(?P<name>.*)",
    re.IGNORECASE,
)
# What comes before a scenario's name: `Scenario: `, `Escenario ` or, before `SC-1`, nothing.
SCENARIO = re.compile(r"[*_]*(?:e?scenario\b\s*:?|场景\s*[:：]|(?=SC-?\d))\s*", re.IGNORECASE)
_HEADING = re.compile(
    r" {0,3}(?P<hashes>#{1,6})"
    # `###Requirement:` is no heading to Markdown, but its author meant one.
    r"(?:\s+|(?=requi|e?scen|added|modif|remov|renam))"
    r"(?P<title>.*)",
    re.IGNORECASE,
)
# `R11`, `NFR-2` or `REQ-AUTH-3`.
_REQUIREMENT_ID = re.compile(r"(?:REQ|N?FR|R)(?:-[A-Z]+)*-?\d")
# A team's own id and a title: `INV-0.2 — Title` or `**SEC-AUTH-3**: Title`.
_OWN_ID = re.compile(
    r"[*`\[]*(?P<prefix>[A-Z]{2,8})(?:-[A-Z]+)*-?\d[\w.-]*+"
    r"(?:[*`]*\s*(?:[:—–]|- )|\]|(?<=\.))\s*\S"
)
# The ids of scenarios, criteria, decisions and questions, and the names of standards.
_OTHER_PREFIXES = ("SC", "AC", "TC", "ADR", "DEC", "OQ", "PR", "RFC", "ISO", "UTF", "SHA", "CVE")
# `Functional Requirements` is a part of the spec, even with scenarios right under it.
_SPEC_PART = re.compile(r"\b(?:requirements|requisitos|e?scenarios?|purpose)\W*$", re.IGNORECASE)


class Mark(NamedTuple):
    """A heading as its author meant it, whether or not Markdown takes it for one."""

    line: int
    level: int
    title: str


def find_marks(document: Document) -> list[Mark]:
    marks = []
    for number, line in enumerate(document.prose, 1):
        if "#" not in line[:4]:  # This spares most lines the pattern.
            continue
        heading = _HEADING.match(line)
        if heading:
            title = without_closing_hashes(heading["title"].strip())
            marks.append(Mark(number, len(heading["hashes"]), title))
    if "\n----" in document.text or "\n====" in document.text:
        marks += _underlined_marks(document)
        marks.sort()
    return marks


def requirement_name(mark: Mark, following: Mark) -> str:
    """The name of the requirement that starts at this heading, or "" if none does.

    A requirement says that it is one, or has a number such as R11, or has scenarios.
    """
    if labelled := REQUIREMENT.match(mark.title):
        return _labelled_name(labelled)
    if mark.level == 1 or OPERATION.match(mark.title) or SCENARIO.match(mark.title):
        return ""
    if following.level > mark.level:
        if REQUIREMENT.match(following.title):
            return ""
        if SCENARIO.match(following.title) and not _SPEC_PART.search(mark.title):
            return mark.title
    if _REQUIREMENT_ID.match(mark.title):
        return mark.title
    heads_a_group = following.level > mark.level and _has_own_id(following)
    if _has_own_id(mark) and not (heads_a_group and mark.level < REQUIREMENT_LEVEL):
        return mark.title
    return ""


def belongs_to(mark: Mark, head: Mark) -> bool:
    """Whether a heading is still inside the requirement that starts at `head`."""
    if REQUIREMENT.match(mark.title):
        return False
    if mark.level < SCENARIO_LEVEL and OPERATION.match(mark.title):
        return False
    if mark.level > head.level:
        return True
    return mark.level > 1 and bool(SCENARIO.match(mark.title))


def _has_own_id(mark: Mark) -> bool:
    own_id = _OWN_ID.match(mark.title)
    return bool(own_id and own_id["prefix"] not in _OTHER_PREFIXES)


def _underlined_marks(document: Document) -> list[Mark]:
    """Setext headings. Just `---` under a line is most often a rule that lacks its blank line."""
    marks = []
    for heading in document.headings:
        takes_two_lines = heading.body == heading.line + 2
        if not takes_two_lines:
            continue
        underline = document.lines[heading.line].strip()
        if len(underline) > len("---"):
            marks.append(Mark(heading.line, heading.level, heading.title))
    return marks


def _labelled_name(labelled: re.Match[str]) -> str:
    """`**Requirement R1: Renew a loan**` is named `R1: Renew a loan`."""
    name = labelled["name"]
    if labelled.string.startswith("**"):
        name = name.removesuffix("**")
    if labelled["id"] and name:
        return f"{labelled['id']}: {name}"
    return labelled["id"] or name
