"""A delta spec: what one change adds to a capability, modifies, removes and renames."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sdd.documents.binding import binds, may_bind
from sdd.documents.delta_sections import NAMING_KINDS, DeltaSection, split_sections
from sdd.documents.loose_text import HEADING_FIX, LooseText, loose_texts
from sdd.documents.markdown import Document
from sdd.documents.spec_headings import OPERATION, REQUIREMENT
from sdd.documents.specs import Requirement, Spec, clean_name, read_spec, read_spec_uncached
from sdd.errors import SddError

MAX_EDITS = 1000

# ``- FROM: `### Requirement: Old` `` or `- Requirement: Old`. All but the name is optional.
_LISTED_NAME = re.compile(
    r"(?:(?:[-*+]|\d+[.)])\s+)?"
    r"(?:\**(?P<side>from|to)\**:\**\s*)?"
    r"(?P<backtick>`?)(?:#+\s*)?"
    r"(?P<label>requirement:)?\s*"
    r"(?P<name>.+)",
    re.IGNORECASE,
)
# `**REMOVED Requirements**`, or a heading as deep as a scenario's.
_OPERATION_AS_TEXT = re.compile(r"[#*_ ]*+(ADDED|MODIFIED|REMOVED|RENAMED) (?i:requirements)[\W_]*")
_ARROW = re.compile(r" (?:→|->|=>) ")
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
    """A `whole` one has no operation in it: it is a full spec. `loose` is what no edit carries."""

    spec: Spec
    edits: tuple[Edit, ...]
    faults: tuple[SddError, ...]
    whole: bool
    loose: tuple[LooseText, ...] = ()


@lru_cache(maxsize=32)
def read_delta(text: str) -> Delta:
    spec = read_spec_uncached(text)  # Thousands of deltas would crowd the main specs out.
    sections = split_sections(spec)
    edits: list[Edit] = []
    loose: list[LooseText] = []
    faults = []
    for section in sections:
        section_edits = _edits_from_headings(spec.document, section)
        try:
            _refuse_operations_in_text(spec.document, section)
            edit_lines = {edit.requirement.line for edit in section_edits}
            if section.kind in NAMING_KINDS:
                _refuse_edits_in_remarks(spec.document, section_edits)
                listed = _listed_names(spec.document, section)
                edit_lines.update(listed)
                section_edits += _edits_from_list(section, listed)
            _refuse_unpaired(section_edits)
            for passage in loose_texts(spec, section, edit_lines):
                if passage.weight == "error":
                    raise _unread(section.kind, passage)
                loose.append(passage)
        except SddError as fault:
            faults.append(fault)
        edits += section_edits
    loose += _texts_under_renames(edits)
    loose += _rules_in_headings(spec)
    if len(edits) > MAX_EDITS:
        message = f"The delta has more than {MAX_EDITS:,} requirements."
        faults.append(SddError("too-large", message, "Split the capability.", line=1))
    document = spec.document
    structure_fault = (
        document.fault() or _runaway_fence(document) or _hidden_by_front_matter(document)
    )
    if structure_fault:
        faults = [structure_fault]  # The others may only be its effects.
    has_operation = any(section.kind for section in sections) or any(edit.kind for edit in edits)
    return Delta(spec, tuple(edits), tuple(faults), whole=not has_operation, loose=tuple(loose))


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


def _listed_names(document: Document, section: DeltaSection) -> dict[int, re.Match[str]]:
    """Removals given as bullets, and renames as FROM and TO lines, by line."""
    listed = {}
    for line in section.loose_lines:
        item = _LISTED_NAME.match(document.prose[line - 1].strip())
        if not item or (item["side"] and section.kind == "removed"):
            continue
        if item["side"] or item["label"]:
            listed[line] = item
    return listed


def _edits_from_list(section: DeltaSection, listed: dict[int, re.Match[str]]) -> list[Edit]:
    edits: list[Edit] = []
    for line, item in listed.items():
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


def _refuse_operations_in_text(document: Document, section: DeltaSection) -> None:
    """What follows such a line would get the operation above it, which may be the opposite."""
    if not section.kind:
        return
    lines = list(section.loose_lines)
    for requirement in section.requirements:
        if "REQUIREMENTS" in requirement.body.upper():  # This spares most lines the pattern.
            lines += range(requirement.line + 1, requirement.last + 1)
    for line in lines:
        operation = _OPERATION_AS_TEXT.fullmatch(document.prose[line - 1])
        if operation and operation[1].lower() != section.kind:
            message = f"This line starts no section, so what follows is {section.kind.upper()} too."
            fix = f"Write it as `## {operation[1]} Requirements`."
            raise SddError("delta-unread", message, fix, line=line)


def _refuse_edits_in_remarks(document: Document, edits: list[Edit]) -> None:
    """Under a heading that is removed or renamed, a listed name may be an edit or only a remark."""
    for edit in edits:
        for line in range(edit.requirement.line + 1, edit.requirement.last + 1):
            text = document.prose[line - 1].strip()
            item = _LISTED_NAME.match(text)
            if item and item["label"] and (item["side"] or "#" in text[: item.start("label")]):
                message = f'This line names a requirement, but is in the text of "{edit.name}".'
                fix = "Give it a heading of its own, or move it above the section's first heading."
                raise SddError("delta-unread", message, fix, line=line)


def _texts_under_renames(edits: list[Edit]) -> Iterator[LooseText]:
    """A rename changes only the name, whatever new wording stands under it."""
    for edit in edits:
        old = edit.requirement
        if edit.kind == "renamed" and (old.has_scenarios or old.links or binds(old.body)):
            yield LooseText("warning", old.line + 1, old.last, title="", text=old.body)


def _rules_in_headings(spec: Spec) -> Iterator[LooseText]:
    """Of `## ADDED Requirements: it SHALL renew`, only the operation is read."""
    for mark in spec.marks:
        operation = OPERATION.match(mark.title)
        if not operation or any(each.line == mark.line for each in spec.requirements):
            continue
        rest = mark.title[operation.end() :].strip(" :-–—*()")
        if may_bind(rest) or REQUIREMENT.match(rest):
            yield LooseText("warning", mark.line, mark.line, title="", text=rest)


def _hidden_by_front_matter(document: Document) -> SddError | None:
    """A rule on the first line makes front matter of everything up to the next rule."""
    front_matter = document.front_matter
    if not front_matter or not read_spec_uncached(front_matter.yaml).requirements:
        return None
    message = "This `---` starts front matter, which hides the requirements below it."
    return SddError("delta-unread", message, "Delete this line.", line=front_matter.line - 1)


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


def _unread(kind: str, loose: LooseText) -> SddError:
    message = f"{loose.label} is under {kind.upper()}, but in no requirement."
    fix = f"{HEADING_FIX} Move a mere remark to a `## Notes` section."
    return SddError("delta-unread", message, fix, line=loose.line)


def _unpaired(line: int) -> SddError:
    fix = "Write ``- FROM: `### Requirement: Old` `` and then ``- TO: `### Requirement: New` ``."
    return SddError("rename-unpaired", "This rename lacks its other half.", fix, line=line)
