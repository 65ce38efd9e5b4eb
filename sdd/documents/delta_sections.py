"""Cutting a delta at its headings, such as `## ADDED Requirements` or `# Capability: loans`."""

import re
from bisect import bisect_right
from typing import NamedTuple

from sdd.documents.spec_headings import OPERATION, REQUIREMENT, Mark
from sdd.documents.specs import Requirement, Spec

# These only name a requirement, where the other kinds give its text.
NAMING_KINDS = ("removed", "renamed")

_KIND_BY_SPANISH_WORD = {
    "añadidos": "added",
    "agregados": "added",
    "modificados": "modified",
    "eliminados": "removed",
    "renombrados": "renamed",
}
# A blank line, a rule, or the line under a heading.
_NO_TEXT = re.compile(r"[-*_=\s]*")
# `Capability: loans` or ``Domain: `billing/fines` ``, anywhere in a title.
_CAPABILITY = re.compile(
    r"\b(?:capability|domain)\**\s*:[\s*]*`?(?P<name>[\w-]+(?:[/ ]\w[\w-]*)*)", re.IGNORECASE
)


class DeltaSection(NamedTuple):
    """A stretch with one operation and one capability, either of which may be "".

    `loose_lines` is the text that is in no requirement, code included, by line number.
    """

    kind: str
    capability: str
    requirements: list[Requirement]
    loose_lines: dict[int, str]


def split_sections(spec: Spec) -> list[DeltaSection]:
    """An operation holds up to a heading that is no deeper; a capability, up to a new one."""
    requirement_starts = []
    requirement_lines: set[int] = set()
    for requirement in spec.requirements:
        requirement_starts.append(requirement.line)
        requirement_lines.update(range(requirement.line, requirement.last + 1))

    def section(kind: str, capability: str, heading_line: int, last: int) -> DeltaSection:
        start = bisect_right(requirement_starts, heading_line)
        end = bisect_right(requirement_starts, last)
        loose_lines = {}
        for number, line in enumerate(spec.document.visible[heading_line:last], heading_line + 1):
            if number not in requirement_lines and not _NO_TEXT.fullmatch(line):
                loose_lines[number] = line.rstrip()
        return DeltaSection(kind, capability, spec.requirements[start:end], loose_lines)

    sections = []
    kind = capability = ""
    kind_level = heading_line = 0
    for mark in spec.marks:
        if mark.line in requirement_lines and not _is_next_section(spec, mark, kind, kind_level):
            continue
        new_kind = _operation_kind(mark.title)
        new_capability = _CAPABILITY.search(mark.title)
        ends_kind = bool(new_kind) or mark.level <= kind_level
        if ends_kind or new_capability:
            sections.append(section(kind, capability, heading_line, last=mark.line - 1))
            # Any other heading is text of the section that it starts.
            heading_line = mark.line if new_kind or new_capability else mark.line - 1
        if ends_kind:
            kind = new_kind
            kind_level = mark.level
        if new_capability:
            capability = new_capability["name"]
    sections.append(section(kind, capability, heading_line, last=len(spec.document.lines)))
    return sections


def _is_next_section(spec: Spec, mark: Mark, kind: str, kind_level: int) -> bool:
    """Scenarios make `## Limits` a requirement, but not one that the `## REMOVED` above names."""
    if kind not in NAMING_KINDS or mark.level > kind_level or REQUIREMENT.match(mark.title):
        return False
    requirement = spec.by_name.get(mark.title)
    return bool(requirement and requirement.has_scenarios)


def _operation_kind(title: str) -> str:
    operation = OPERATION.match(title)
    if not operation:
        return ""
    word = (operation["english"] or operation["spanish"]).lower()
    return _KIND_BY_SPANISH_WORD.get(word, word)
