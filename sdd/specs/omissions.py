"""The text that archiving a change would leave out of the specs, though nothing refuses it."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from sdd.documents.commonmark import rendered_words
from sdd.documents.delta_sections import NAMING_KINDS
from sdd.documents.deltas import Delta, read_delta
from sdd.documents.loose_text import HEADING_FIX, LooseText, Weight
from sdd.documents.specs import Spec
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.specs.delta_files import DeltaFile
from sdd.wording import join_names

NO_PURPOSE = "purpose-missing"

_TEXT_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")
_NAMES_OF_NOTES = ("readme.md", "notes.md", "index.md")


class Omission(NamedTuple):
    weight: Weight
    error: SddError


def omitted_texts(file: DeltaFile, kept: str) -> Iterator[Omission]:
    """One for each weight that the file's loose text has. `kept` is what the spec has anyway."""
    kept_words = _as_line(kept)
    omitted = [loose for loose in file.delta.loose if not _is_within(loose, kept_words)]
    for weight in ("warning", "note"):
        texts = [loose for loose in omitted if loose.weight == weight]
        if texts:
            yield Omission(texts[0].weight, _omission_error(file.path, texts))


def unmerged_notes(file: DeltaFile) -> list[Omission]:
    """For a file among the deltas that has no requirement, unless its name says that it needn't."""
    omissions = list(omitted_texts(file, kept=""))
    if omissions or file.path.lower().endswith(_NAMES_OF_NOTES):
        return omissions
    message = "No requirement is found here, so no spec gets this file."
    error = SddError("delta-text-omitted", message, HEADING_FIX, path=file.path, line=1)
    return [Omission("note", error)]


def missing_purpose(file: DeltaFile) -> list[Omission]:
    """For the delta that starts a spec."""
    if file.delta.spec.purpose:
        return []
    message = f"The new spec {file.capability} would have no Purpose."
    fix = "Start the delta with `## Purpose`, and a sentence on what the capability is for."
    return [Omission("note", SddError(NO_PURPOSE, message, fix, path=file.path, line=1))]


def unread_removals(file: DeltaFile, spec: Spec) -> Iterator[Omission]:
    """The names of other requirements that are listed under a removed one's heading."""
    removals = [edit.requirement for edit in file.delta.edits if edit.kind == "removed"]
    if not removals:
        return
    untouched = spec.by_name.keys() - {edit.name for edit in file.delta.edits}
    prose = file.delta.spec.document.prose
    for removed in removals:
        for line in range(removed.line + 1, removed.last + 1):
            text = prose[line - 1].strip(" \t\r-+*`#|")
            if text.endswith(":"):  # A list such as that under `Migration:` is a remark.
                break
            first_cell = re.sub(r"^\d+[.)] ", "", text.partition("|")[0])
            name = first_cell.removeprefix("Requirement:").strip(" *`")
            if name in untouched:
                message = f'"{name}" is only text under "{removed.name}", so it is not removed.'
                fix = f"To remove it, give it the heading `### Requirement: {name}`."
                error = SddError("delta-text-omitted", message, fix, path=file.path, line=line)
                yield Omission("warning", error)


def partial_removals(file: DeltaFile, spec: Spec) -> Iterator[Omission]:
    """A removal that lists only some of a requirement's scenarios may be meant for those alone."""
    for edit in file.delta.edits:
        now = spec.by_name.get(edit.name)
        if edit.kind != "removed" or not now or not edit.requirement.has_scenarios:
            continue
        if dict(edit.requirement.parts).keys() < dict(now.parts).keys():
            message = f'All of "{edit.name}" is removed, not only the scenarios listed here.'
            fix = "To keep the rest, put that under MODIFIED. Otherwise, list no scenario."
            line = edit.requirement.line
            error = SddError("delta-text-omitted", message, fix, path=file.path, line=line)
            yield Omission("warning", error)


def _is_within(loose: LooseText, kept_words: str) -> bool:
    if loose.kind in NAMING_KINDS:  # What is to be removed or renamed is in the spec, of course.
        return False
    has_title = loose.is_purpose or _as_line(loose.title).strip() in kept_words
    return has_title and (not loose.text or _as_line(loose.text) in kept_words)


@lru_cache(maxsize=64)  # Many deltas are held against one main spec.
def _as_line(text: str) -> str:
    return f" {' '.join(rendered_words(text))} "


def _omission_error(path: str, texts: list[LooseText]) -> SddError:
    first, *others = texts
    if first.is_purpose:
        message = "Only a new capability takes its Purpose from a delta, so this one is left out."
        fix = "To change the Purpose, edit the main spec."
    else:
        message = f"{first.label} is in no added or modified requirement, so no spec gets it."
        fix = (
            "If it is a rule, put it in a `### Requirement:` under ADDED or MODIFIED. "
            "If it is only a remark, put it in `<!-- -->`."
        )
    if others:
        places = [f"{loose.label} (line {loose.line})" for loose in others]
        message += f" The same goes for {join_names(places)}."
    return SddError("delta-text-omitted", message, fix, path=path, line=first.line)


def misplaced_deltas(
    change: Change, unread_paths: Collection[str], files: Collection[DeltaFile]
) -> Iterator[Omission]:
    """The files that edit requirements which the deltas don't, and are not where deltas are."""
    edited = {edit.name for file in files for edit in file.delta.edits}
    for path in unread_paths:
        delta = _as_delta(change, path)
        if not delta:
            continue
        missed = [edit for edit in delta.edits if edit.name not in edited]
        if missed:
            message = f'This file is not read as a delta, so no spec gets "{missed[0].name}".'
            fix = f"Move its requirements to {change.folder}/specs/CAPABILITY/spec.md."
            line = missed[0].requirement.line
            error = SddError("delta-misplaced", message, fix, path=path, line=line)
            # Beside real deltas, it may be a draft or a summary.
            yield Omission("warning" if edited else "error", error)


def _as_delta(change: Change, path: str) -> Delta | None:
    """A file that has a delta's headings, or has requirements and a spec's name."""
    place = path.removeprefix(change.folder).lower()
    is_named_so = "spec" in place or "delta" in place
    has_no_suffix = "." not in place.rpartition("/")[2]
    if not (place.endswith(_TEXT_SUFFIXES) or (is_named_so and has_no_suffix)):
        return None
    try:
        text = change.project.read(path) or ""
    except SddError:  # Nothing shows that it is meant as a delta.
        return None
    if not is_named_so and "ADDED" not in text and "MODIFIED" not in text and "REMOVED" not in text:
        return None
    delta = read_delta(text)
    has_spec_name = "/specs/" in place or "/spec." in place
    return delta if has_spec_name or not delta.whole else None
