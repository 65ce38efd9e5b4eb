"""The link lines of a whole spec or delta: setting them, and telling them from all else in it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sdd.documents.links import LINK_KINDS, Link, LinkKind, may_have_links
from sdd.documents.specs import Requirement, read_spec, rewritten

_LABELS_AND_JOINTS = frozenset(["code", "test", "tests", "and", "none"])


def with_links_set(text: str, links_by_line: Mapping[int, Sequence[Link]]) -> str:
    """The same bytes, but that the requirements on these lines have just these links."""
    spec = read_spec(text)
    edited = {}
    for requirement in spec.requirements:
        links = links_by_line.get(requirement.line, requirement.links)
        if set(links) != set(requirement.links):
            edited[requirement.line] = requirement.with_links(links)
    return rewritten(spec, edited, [])


def with_kinds_emptied(text: str, kinds_by_line: Mapping[int, Collection[LinkKind]]) -> str:
    """A delta that has no line for a kind keeps the spec's links, so this one says "none"."""
    spec = read_spec(text)
    edited = {}
    for requirement in spec.requirements:
        kinds = set(kinds_by_line.get(requirement.line, ())) - requirement.link_kinds
        if kinds:
            lines = [f"- {kind.capitalize()}: none" for kind in LINK_KINDS if kind in kinds]
            edited[requirement.line] = _with_lines(requirement, lines)
    return rewritten(spec, edited, [])


def without_link_lines(text: str) -> str:
    """Less blank lines, which a link line may bring with it, and however its lines end."""
    spec = read_spec(text)
    lines = list(spec.document.lines)
    if may_have_links(text):
        for requirement in reversed(spec.requirements):
            for entry in reversed(requirement.link_entries):
                del lines[requirement.line + entry.start : requirement.line + entry.stop]
    return "\n".join(line.rstrip() for line in lines if line.strip())


def remarks_on_link_lines(text: str) -> set[str]:
    """The other words there, which people read though they are no part of a requirement."""
    words = set()
    for requirement in read_spec(text).requirements:
        lines = requirement.body.split("\n")
        for entry in requirement.link_entries:
            block = "\n".join(lines[entry.start : entry.stop])
            for _, start, end in reversed(entry.written):
                block = f"{block[:start]} {block[end:]}"
            words.update(re.findall(r"[^\W_]+|<", block.lower()))
    return words - _LABELS_AND_JOINTS


def _with_lines(requirement: Requirement, lines: list[str]) -> Requirement:
    said = requirement.statement.rstrip("\n")
    gap = "\n" if requirement.link_entries else "\n\n"
    statement = said + gap + "\n".join(lines) + requirement.statement[len(said) :]
    return replace(requirement, parts=(("", statement), *requirement.parts[1:]))
