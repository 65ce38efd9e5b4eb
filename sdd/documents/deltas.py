"""A delta spec: what one change adds to a capability, modifies, removes and renames."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sdd.documents.delta_sections import DeltaSection, split_sections
from sdd.documents.markdown import Document
from sdd.documents.spec_headings import REQUIREMENT, SCENARIO
from sdd.documents.specs import Requirement, Spec, clean_name, read_spec, read_spec_uncached
from sdd.errors import SddError

MAX_EDITS = 1000

# These only name a requirement, where the other kinds give its text.
_NAMING_KINDS = ("removed", "renamed")
_HEADING_FIX = "Start each requirement with a heading such as `### Requirement: Renew a loan`."
# SHALL and MUST, also in Spanish, Portuguese and French.
_NORMATIVE = re.compile(r"\b(?:SHALL|MUST|DEBE(?:N|R[AÁ]N?)?|DEVE(?:M|R[AÁ])?|DOI(?:T|VENT))\b")
# ``- FROM: `### Requirement: Old` `` or `- Requirement: Old`. All but the name is optional.
_LISTED_NAME = re.compile(
    r"(?:[-*+]\s+)?"
    r"(?:\**(?P<side>from|to)\**:\**\s*)?"
    r"(?P<backtick>`?)(?:#+\s*)?"
    r"(?P<label>requirement:)?\s*"
    r"(?P<name>.+)",
    re.IGNORECASE,
)
_ARROW = re.compile(r" (?:→|->|=>) ")
# How a section says that it is empty: `None.`, `_N/A_`, `No changes` or a bare dash.
_SAYS_NOTHING = re.compile(
    r"[\W_]*(?:$|(?:none|n/?a|no|nothing|not|ningun[oa])(?![a-z]))", re.IGNORECASE
)
_FENCE_LINE = re.compile(r"\s*(?P<fence>`{3,}|~{3,})(?P<language>[^`]*)$")


@dataclass(frozen=True)
class Edit:
    """`kind` is added, modified, removed or renamed (`to` a new name); "" outside any section."""

    kind: str
    requirement: Requirement
    to: str = ""
    capability: str = ""

    @property
    def name(self) -> str:
        return self.requirement.name


@dataclass(frozen=True)
class Delta:
    """A `whole` one has no operation in it: it is a full spec."""

    spec: Spec
    edits: tuple[Edit, ...]
    faults: tuple[SddError, ...]
    whole: bool


@lru_cache(maxsize=32)
def read_delta(text: str) -> Delta:
    spec = read_spec_uncached(text)  # Thousands of deltas would crowd the main specs out.
    sections = split_sections(spec)
    edits: list[Edit] = []
    faults = []
    for section in sections:
        section_edits = _edits_from_headings(spec.document, section)
        try:
            if section.kind in _NAMING_KINDS:
                section_edits += _edits_from_list(section)
            _refuse_unpaired(section_edits)
            _refuse_unread(section, section_edits)
        except SddError as fault:
            faults.append(fault)
        edits += section_edits
    if len(edits) > MAX_EDITS:
        message = f"The delta has more than {MAX_EDITS:,} requirements."
        faults.append(SddError("too-large", message, "Split the capability.", line=1))
    structure_fault = spec.document.fault() or _runaway_fence(spec.document)
    if structure_fault:
        faults = [structure_fault]  # The others may only be its effects.
    has_operation = any(section.kind for section in sections) or any(edit.kind for edit in edits)
    return Delta(spec, tuple(edits), tuple(faults), whole=not has_operation)


def targets(delta: Delta, spec: str) -> Iterator[tuple[Requirement, Requirement | None]]:
    """The requirements of a spec that a delta would overwrite, each with what it would become."""
    current = dict(read_spec(spec).by_name)
    for edit in delta.edits:
        if edit.to and edit.name in current:
            current[edit.to] = current.pop(edit.name)
    for edit in delta.edits:
        if edit.name not in current:
            continue
        if edit.kind == "modified":
            yield current[edit.name], edit.requirement
        elif edit.kind == "removed":
            yield current[edit.name], None


def weaknesses(delta: Delta) -> Iterator[SddError]:
    """At most one warning of each kind, or a file in another dialect would bring a flood."""
    if delta.whole and not delta.edits and delta.spec.document.text.strip():
        yield SddError("requirement-none", "No requirement is found here.", _HEADING_FIX, line=1)
    vague = []
    untested = []
    for edit in delta.edits:
        if edit.kind in _NAMING_KINDS:
            continue
        if not _NORMATIVE.search(edit.requirement.statement):
            vague.append(edit.requirement)
        if not edit.requirement.has_scenarios:
            untested.append(edit.requirement)
    if vague:
        fix = "Say what the system SHALL do."
        yield _weakness("requirement-vague", vague, lack="SHALL or MUST", fix=fix)
    if untested:
        fix = "Add a `#### Scenario:` with WHEN and THEN."
        yield _weakness("scenario-missing", untested, lack="scenario", fix=fix)


def _weakness(code: str, requirements: list[Requirement], lack: str, fix: str) -> SddError:
    first, *others = requirements
    message = f'"{first.name}" has no {lack}.'
    if others:
        message += f" Nor do {len(others)} more in this file."
    return SddError(code, message, fix, line=first.line)


def _edits_from_headings(document: Document, section: DeltaSection) -> list[Edit]:
    """A heading may name its own operation, and a rename may be written as `Old -> New`."""
    edits = []
    for requirement in section.requirements:
        kind = section.kind
        labelled = REQUIREMENT.match(document.prose[requirement.line - 1].lstrip(" #"))
        if labelled and labelled["operation"]:
            kind = labelled["operation"].lower()
        new_name = ""
        if kind == "renamed":
            requirement, new_name = _split_at_arrow(requirement)
        edits.append(Edit(kind, requirement, new_name, section.capability))
    return edits


def _split_at_arrow(requirement: Requirement) -> tuple[Requirement, str]:
    """The requirement under its old name, and its new name, which is "" if it gives none."""
    names = _ARROW.split(requirement.name)
    if len(names) != 2:
        return requirement, ""
    old_name, new_name = names
    return replace(requirement, name=old_name.strip()), new_name.strip()


def _edits_from_list(section: DeltaSection) -> list[Edit]:
    """Removals given as bullets, and renames as FROM and TO lines."""
    edits: list[Edit] = []
    for line, text in section.loose_lines.items():
        item = _LISTED_NAME.match(text)
        if not item or not (item["side"] or item["label"]):
            continue
        name = _listed_name(item)
        side = (item["side"] or "").lower()
        if side != "to":
            requirement = Requirement(name, parts=(), line=line)
            edits.append(Edit(section.kind, requirement, capability=section.capability))
        elif edits and not edits[-1].to:
            edits[-1] = replace(edits[-1], to=name)
        else:
            raise _unpaired(line)
    return edits


def _listed_name(item: re.Match[str]) -> str:
    name = item["name"]
    if item["backtick"]:
        quoted, _, _remark = name.rpartition("`")
        name = quoted or name
    return clean_name(name)


def _refuse_unpaired(edits: list[Edit]) -> None:
    for edit in edits:
        if edit.kind == "renamed" and not edit.to:
            raise _unpaired(edit.requirement.line)


def _refuse_unread(section: DeltaSection, edits: list[Edit]) -> None:
    """Whatever looks like a requirement, and wasn't read as one, would be lost in silence."""
    if not section.kind or not section.loose_lines:
        return
    first_line = min(section.loose_lines)
    if not edits and not _SAYS_NOTHING.match(section.loose_lines[first_line]):
        raise _unread(section.kind, first_line)
    if section.kind in ("added", "modified"):
        _refuse_loose_requirements(section)
    elif section.kind == "removed":
        _refuse_loose_headings(section, edits)


def _refuse_loose_requirements(section: DeltaSection) -> None:
    """Such as `**Requirement: X**`, a scenario on its own, or a SHALL under some other heading."""
    heading_line = 0
    for line, text in section.loose_lines.items():
        title = text.lstrip("#*- ")
        is_heading = text.startswith("#")
        if is_heading:
            heading_line = line
        if (
            REQUIREMENT.match(title)
            or (is_heading and SCENARIO.match(title))
            or (heading_line and _NORMATIVE.search(text))
        ):
            raise _unread(section.kind, heading_line or line)


def _refuse_loose_headings(section: DeltaSection, edits: list[Edit]) -> None:
    """A removal needs no text, so any heading may have been meant as one."""
    read_lines = {edit.requirement.line for edit in edits}
    for line, text in section.loose_lines.items():
        if text.startswith("#") and line not in read_lines:
            raise _unread(section.kind, line)


def _runaway_fence(document: Document) -> SddError | None:
    """A fence left open runs on to the end of the next example, where Markdown finds it closed.

    What gives it away is that example's opening line, which names a language.
    """
    if "```" not in document.text:
        return None
    open_fence = ""
    opened_on = 0
    hides_heading = False
    for number, line in enumerate(document.visible, 1):
        fence_line = _FENCE_LINE.match(line)
        if fence_line and not open_fence:
            open_fence = fence_line["fence"]
            opened_on = number
            hides_heading = False
        elif fence_line and fence_line["fence"].startswith(open_fence):
            if not fence_line["language"].strip():
                open_fence = ""
            elif hides_heading:
                message = "This code fence is still open where another starts, and hides headings."
                return SddError("fence-unclosed", message, "Close it.", line=opened_on)
        elif line.startswith("##") and not document.prose[number - 1].strip():
            hides_heading = True
    return None


def _unread(kind: str, line: int) -> SddError:
    message = f"This text is under {kind.upper()}, but in no requirement."
    return SddError("delta-unread", message, _HEADING_FIX, line=line)


def _unpaired(line: int) -> SddError:
    fix = "Write ``- FROM: `### Requirement: Old` `` and then ``- TO: `### Requirement: New` ``."
    return SddError("rename-unpaired", "This rename lacks its other half.", fix, line=line)
