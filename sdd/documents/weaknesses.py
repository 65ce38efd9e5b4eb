"""What a delta's requirements lack, though they would merge."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sdd.documents.binding import BINDING_VERB, has_steps
from sdd.documents.delta_sections import NAMING_KINDS
from sdd.documents.deltas import Delta
from sdd.documents.loose_text import HEADING_FIX
from sdd.documents.markdown import Document
from sdd.documents.specs import Requirement
from sdd.errors import SddError


class _Lack(NamedTuple):
    code: str
    what: str
    fix: str


_NO_TEXT = _Lack("requirement-vague", "no text", "Say what the system SHALL do, with a scenario.")
_NO_VERB = _Lack("requirement-vague", "no SHALL or MUST", "Say what the system SHALL do.")
_NO_SCENARIO = _Lack(
    "scenario-missing", "no scenario", "Add a `#### Scenario:` with WHEN and THEN."
)
_NO_HEADING = _Lack(
    "scenario-missing",
    "no `#### Scenario:` heading above its steps",
    "Put a heading such as `#### Scenario: First renewal` above them, outside any code fence.",
)
_NO_STEPS = _Lack(
    "scenario-missing",
    "no steps under a scenario's heading",
    "Write its WHEN and THEN under the heading.",
)
_SWALLOWS = _Lack("requirement-nested", "another requirement inside its text", HEADING_FIX)
# `**Requirement: Hold**` or `Requirement: Hold` on a line of its own, and then its rule.
_HEADING_AS_TEXT = r"(?m)^(?:\*\*|__)?Requirement: .*\n\s*^.*\b(?:SHALL|MUST)\b"


def weaknesses(delta: Delta) -> Iterator[SddError]:
    """At most one warning of each kind, or a file in another dialect would bring a flood."""
    if delta.whole and not delta.edits and delta.spec.document.text.strip("\ufeff \t\r\n"):
        yield SddError("requirement-none", "No requirement is found here.", HEADING_FIX, line=1)
    lacking = defaultdict(list)
    for edit in delta.edits:
        if edit.kind not in NAMING_KINDS:
            for lack in _lacks(edit.requirement.without_links()):
                lacking[lack].append(edit.requirement)
    for lack, (first, *others) in lacking.items():
        message = f'"{first.name}" has {lack.what}.'
        if others:
            message += f" The same goes for {len(others)} more in this file."
        yield SddError(lack.code, message, lack.fix, line=first.line)


def _lacks(requirement: Requirement) -> Iterator[_Lack]:
    if not requirement.body:
        yield _NO_TEXT
        return
    if not BINDING_VERB.search(requirement.statement):
        yield _NO_VERB
    if _holds_another(requirement):
        yield _SWALLOWS
    if requirement.has_bare_scenario:
        yield _NO_STEPS
    elif not requirement.has_scenarios:
        yield _NO_HEADING if has_steps(requirement.statement) else _NO_SCENARIO


def _holds_another(requirement: Requirement) -> bool:
    if "Requirement: " not in requirement.body:
        return False
    prose = "\n".join(Document(requirement.body).prose)
    return bool(re.search(_HEADING_AS_TEXT, prose))
