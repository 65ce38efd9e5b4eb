"""Following one requirement back through the versions of its spec, and through its renames."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sdd.documents.specs import Requirement, read_spec
from sdd.specs.spec_log import LoggedCommit, SpecVersion

# Captures a whole heading such as "\n### Requirement: Borrow", and then its name.
_REQUIREMENT_HEADING = re.compile(r"(\n#+ *(?i:requirement):(.*))")


class RequirementVersion(NamedTuple):
    commit: LoggedCommit
    spec_text: str
    requirement: Requirement


def lineage_of(
    requirement: Requirement, spec_text: str, versions: Sequence[SpecVersion]
) -> list[RequirementVersion]:
    """A requirement of today's spec, in each version that has it. Both lists are oldest first."""
    lineage = []
    newer = requirement
    newer_text = spec_text
    for commit, text in reversed(versions):
        older = _named(newer.name, text)
        if not older and _named(newer.name, newer_text):
            older = _before_rename(newer, text, newer_text)
        if older:
            lineage.append(RequirementVersion(commit, text, older))
            newer = older
        newer_text = text
    lineage.reverse()
    return lineage


def _word_distance(one: Requirement, other: Requirement) -> int:
    """How many words only one of the two has, in any order."""
    counts = Counter(one.without_links().body.split())
    counts.subtract(Counter(other.without_links().body.split()))
    return sum(map(abs, counts.values()))


def _before_rename(renamed: Requirement, older_text: str, newer_text: str) -> Requirement | None:
    """Of the requirements that vanished when this one appeared, the one most like it."""
    newer_names = _blocks_by_name(newer_text)
    alike = []
    for name in _blocks_by_name(older_text):
        if name in newer_names:
            continue
        vanished = _named(name, older_text)
        if not vanished:
            continue
        is_close = _word_distance(vanished, renamed) < len(renamed.body.split())
        if is_close or vanished.words == renamed.words:
            alike.append(vanished)
    return min(alike, key=lambda vanished: _word_distance(vanished, renamed), default=None)


def _named(name: str, spec_text: str) -> Requirement | None:
    block = _blocks_by_name(spec_text).get(name)
    if block:
        return read_spec(block).by_name.get(name)
    if name in spec_text:  # Its heading may be in another dialect.
        return read_spec(spec_text).by_name.get(name)
    return None


@lru_cache(maxsize=256)
def _blocks_by_name(spec_text: str) -> Mapping[str, str]:
    """About one requirement's worth for each name, so that old versions needn't be parsed whole."""
    _, *pieces = _REQUIREMENT_HEADING.split(spec_text)
    headings, names, bodies = pieces[0::3], pieces[1::3], pieces[2::3]
    blocks = zip(headings, names, bodies, strict=True)
    return {name.strip(): heading + body for heading, name, body in blocks}
