"""Merging a change's deltas into the main specs, in memory: for `archive`, `check` and `plan`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sdd.documents.commonmark import rendered_words
from sdd.documents.deltas import Delta
from sdd.documents.escape import Markdown
from sdd.documents.specs import clean_name, read_spec, rewritten
from sdd.documents.weaknesses import weaknesses
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.names import spelled_as_known
from sdd.project.project import Project, blaming
from sdd.project.record import Record, read_record
from sdd.specs.consent import Consent
from sdd.specs.delta_files import DeltaFile, Touch, main_spec_path, spec_files, touches
from sdd.specs.editor import SpecEditor
from sdd.specs.history import BaseFinder, History
from sdd.specs.nesting import other_files, refuse_nested_changes
from sdd.specs.omissions import (
    Omission,
    misplaced_deltas,
    missing_purpose,
    omitted_texts,
    partial_removals,
    unmerged_notes,
    unread_removals,
)
from sdd.specs.uncounted import uncounted_lists
from sdd.wording import did_you_mean

# After one of these, whatever else seems wrong with the file may only be its effect.
_FILE_MISREAD = (
    "fence-unclosed",
    "conflict-markers",
    "delta-empty",
    "delta-unread",
    "operation-missing",
)


class DraftedSpec(NamedTuple):
    editor: SpecEditor
    first_delta: Delta  # A new spec takes its purpose from it.


@dataclass
class Merge:
    drafts: dict[str, DraftedSpec] = field(default_factory=dict)  # By the main spec's path.
    errors: list[SddError] = field(default_factory=list)
    cautions: list[SddError] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    touched: list[Touch] = field(default_factory=list)
    # Each link of the deltas: the delta's path, the requirement's line, a path and a symbol.
    links: list[tuple[str, int, str, str]] = field(default_factory=list)
    accepted: dict[str, str] = field(default_factory=dict)  # As `Consent.used`.
    names: set[str] = field(default_factory=set)  # What `accept` may name, if it was given.
    only_errors: bool = False  # Cautions and omissions may then be lacking, which is quicker.


def merge(
    change: Change,
    *,
    accept: Collection[str] | None = None,
    texts: Mapping[str, str] | None = None,
    record: Record | None = None,
    history: History | None = None,
    only_errors: bool = False,
) -> Merge:
    """Apply the deltas to drafts. `texts` (by path) and `record` stand in for unsaved files."""
    history = history or History(change.project)
    result = Merge(only_errors=only_errors)
    try:
        other_paths = other_files(change) if texts is None else []
        refuse_nested_changes(change, other_paths)
        record = record or read_record(change)
        files = list(spec_files(change, texts))
        if accept:
            result.names = _acceptable_names(files)
            accept = [spelled_as_known(clean_name(name), result.names) for name in accept]
        consent = Consent(change.name, given=accept, stored=record.accept, used=result.accepted)
        for file in files:
            if not file.capability:
                result.omissions += unmerged_notes(file)
                continue
            spec_path = _start_draft(result, change.project, file, consent)
            recorded = record.bases.get(file.capability, {})
            bases = BaseFinder(history, change, recorded, file.path, spec_path)
            _merge_file(result, file, result.drafts[spec_path], bases)
            if not result.drafts[spec_path].editor.spec.document.text:
                _suggest_capability(result, change.project, file)
        _note_misplaced(result, change, other_paths, files)
        if other_paths:
            result.omissions += uncounted_lists(change)
        if not record.retire_capabilities:
            _confirm_emptied_specs(result, consent)
    except SddError as error:
        result.errors.append(error)
    return result


def _acceptable_names(files: list[DeltaFile]) -> set[str]:
    mentions = [touch for file in files if file.capability for touch in touches(file)]
    return {name for touch in mentions for name in (touch.capability, touch.requirement)}


def _start_draft(result: Merge, project: Project, file: DeltaFile, consent: Consent) -> str:
    """The path of the spec that a delta is for, which has a draft from now on."""
    spec_path = main_spec_path(project, file.capability)
    if spec_path in result.drafts:
        return spec_path
    text = project.read(spec_path)
    for drafted_path in result.drafts:
        if text is None and drafted_path.lower() == spec_path.lower():
            return drafted_path
    spec = read_spec(text or "")
    result.drafts[spec_path] = DraftedSpec(SpecEditor(file.capability, spec, consent), file.delta)
    if fault := spec.document.fault():
        result.errors.append(_in_file(fault, spec_path))
    return spec_path


def _merge_file(result: Merge, file: DeltaFile, draft: DraftedSpec, bases: BaseFinder) -> None:
    errors = _apply(file.delta, draft.editor, bases)
    result.errors += [_in_file(error, file.path) for error in errors]
    result.touched += touches(file)
    if result.only_errors or any(error.code in _FILE_MISREAD for error in errors):
        return
    for edit in file.delta.edits:
        links = edit.requirement.links if edit.kind != "removed" else ()
        result.links += [(file.path, edit.requirement.line, to.path, to.symbol) for to in links]
    result.cautions += [_in_file(weakness, file.path) for weakness in weaknesses(file.delta)]
    if file.delta.loose:
        _note_loose_text(result, file, draft)
    if not errors and not draft.editor.spec.document.text and draft.first_delta is file.delta:
        result.omissions += missing_purpose(file)
    result.omissions += unread_removals(file, draft.editor.spec)
    result.omissions += partial_removals(file, draft.editor.spec)


def _suggest_capability(result: Merge, project: Project, file: DeltaFile) -> None:
    """A delta that edits a spec which doesn't exist may be in a misspelled folder."""
    of_file = [error for error in result.errors if error.path == file.path]
    missing = [error for error in of_file if error.code == "requirement-missing"]
    if missing and (hint := did_you_mean(file.capability, project.specs())):
        for error in missing:
            error.fix = f"{hint}If so, rename the delta's folder. {error.fix}"


def _note_loose_text(result: Merge, file: DeltaFile, draft: DraftedSpec) -> None:
    kept = draft.editor.spec.document.text
    if not kept.strip():
        first = draft.first_delta
        if first.whole and first is file.delta:
            return  # It becomes the spec as it is.
        kept = first.spec.document.text if first.whole else first.spec.purpose
    is_reported = any(omission.error.path == file.path for omission in result.omissions)
    if not is_reported:  # A file is met once for each capability that it names.
        result.omissions += omitted_texts(file, kept)


def _note_misplaced(
    result: Merge, change: Change, other_paths: list[str], files: list[DeltaFile]
) -> None:
    read_paths = {file.path for file in files}
    unread_paths = [path for path in other_paths if path not in read_paths]
    for omission in misplaced_deltas(change, unread_paths, files):
        if omission.weight == "error":
            result.errors.append(omission.error)
        else:
            result.omissions.append(omission)


def _apply(delta: Delta, editor: SpecEditor, bases: BaseFinder) -> Sequence[SddError]:
    if delta.faults:
        return delta.faults
    is_blank = not delta.spec.document.text.strip("\ufeff \t\r\n")
    if is_blank or not (delta.edits or delta.whole):
        fix = "Write a requirement under `## ADDED Requirements`, or delete the file."
        return [SddError("delta-empty", "This delta changes nothing.", fix, line=1)]
    if delta.whole:
        return _apply_full_spec(delta, editor, bases)
    return editor.apply(delta.edits, bases)


def _apply_full_spec(delta: Delta, editor: SpecEditor, bases: BaseFinder) -> list[SddError]:
    """A full spec may start a capability, or repeat what its spec says, but not change it."""
    spec_text = editor.spec.document.text
    if not spec_text.strip():
        additions = [replace(edit, kind="added") for edit in delta.edits]
        return editor.apply(additions, bases)
    if rendered_words(delta.spec.document.text) == rendered_words(spec_text):
        return []
    purpose_words = rendered_words(delta.spec.purpose)
    keeps_purpose = not purpose_words or purpose_words == rendered_words(editor.spec.purpose)
    if delta.edits and keeps_purpose:
        # These edits have no operation, so each is refused unless the spec has it already.
        refusals = editor.apply(delta.edits, bases)
        if not refusals:
            return []
    message = f"This is a full spec, but {editor.capability} has a spec already."
    fix = "Put what differs under `## ADDED Requirements` or `## MODIFIED Requirements`."
    return [SddError("operation-missing", message, fix, line=1)]


def _confirm_emptied_specs(result: Merge, consent: Consent) -> None:
    for editor, _ in result.drafts.values():
        if editor.spec.requirements and not editor.requirements:
            capability = editor.capability.lower()
            first = next(each for each in result.touched if each.capability.lower() == capability)
            with blaming(first.path, first.line):
                consent.confirm_retirement(editor.capability, editor.spec.document.text)


def _in_file(error: SddError, path: str) -> SddError:
    """A copy that names its file: parsed documents, and so their faults, are shared."""
    return type(error)(error.code, error.message, error.fix, path=path, line=error.line)


def merged_text(project: Project, editor: SpecEditor, delta: Delta) -> str | None:
    """A main spec after the merge; None when there should be no such file."""
    if editor.spec.document.text.strip():
        text = editor.text()
        emptied = editor.spec.requirements and not editor.requirements
        if emptied and not _has_other_sections(text):
            return None
        return text
    if delta.whole:
        # The first delta's text holds its own requirements, which were the first to be added.
        from_later_deltas = editor.added()[len(delta.edits) :]
        return rewritten(delta.spec, {}, from_later_deltas)
    if not editor.requirements:
        return None
    return project.templates.render(
        "documents/spec.md",
        capability=editor.capability,
        purpose=Markdown(delta.spec.purpose),
        change=editor.consent.change,
        requirements=[Markdown(requirement.text) for requirement in editor.requirements.values()],
    )


def _has_other_sections(spec_text: str) -> bool:
    for mark in read_spec(spec_text).marks:
        if mark.level > 1 and mark.title.lower() not in ("purpose", "requirements"):
            return True
    return False
