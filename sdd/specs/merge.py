"""Merging a change's deltas into the main specs, in memory: for `archive`, `check` and `plan`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sdd.documents.deltas import Delta, read_delta, weaknesses
from sdd.documents.escape import Markdown
from sdd.documents.specs import read_spec, rewritten
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import SPECS, Project, blaming, first_present, slug
from sdd.project.record import Record, read_record
from sdd.specs.consent import Consent
from sdd.specs.editor import SpecEditor
from sdd.specs.history import BaseFinder, History

_PLAIN_FILE_NAMES = ("spec.md", "delta.md")  # Any other may be the name of a capability.


class DeltaFile(NamedTuple):
    """A delta and the capability that it is for. One file may hold several."""

    path: str
    capability: str
    delta: Delta


class Touch(NamedTuple):
    """A delta's mention of a requirement. A `new` one brings that name into the spec."""

    capability: str
    requirement: str
    new: bool
    path: str
    line: int


class DraftedSpec(NamedTuple):
    editor: SpecEditor
    first_delta: Delta  # A new spec takes its purpose from it.


@dataclass
class Merge:
    drafts: dict[str, DraftedSpec] = field(default_factory=dict)  # By the main spec's path.
    errors: list[SddError] = field(default_factory=list)
    cautions: list[SddError] = field(default_factory=list)
    touched: list[Touch] = field(default_factory=list)


def merge(
    change: Change,
    *,
    accept: Collection[str] = (),
    texts: Mapping[str, str] | None = None,
    record: Record | None = None,
    history: History | None = None,
) -> Merge:
    """Apply the deltas to drafts. `texts` (by path) and `record` stand in for unsaved files."""
    project = change.project
    history = history or History(project)
    result = Merge()
    try:
        record = record or read_record(change)
        consent = Consent(change.name, given=accept, stored=record.accept)
        for file in deltas(change, texts):
            spec_path = main_spec_path(project, file.capability)
            if spec_path not in result.drafts:
                spec = read_spec(project.read(spec_path) or "")
                editor = SpecEditor(file.capability, spec, consent)
                result.drafts[spec_path] = DraftedSpec(editor, file.delta)
                if fault := spec.document.fault():
                    result.errors.append(_in_file(fault, spec_path))
            bases = BaseFinder(
                history,
                recorded=record.bases.get(file.capability, {}),
                delta_path=file.path,
                spec_path=spec_path,
            )
            for error in _apply(file.delta, result.drafts[spec_path].editor, bases):
                result.errors.append(_in_file(error, file.path))
            for weakness in weaknesses(file.delta):
                result.cautions.append(_in_file(weakness, file.path))
            result.touched += touches(file)
        if not record.retire_capabilities:
            _confirm_emptied_specs(result, consent)
    except SddError as error:
        result.errors.append(error)
    return result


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
    spec_words = editor.spec.document.text.split()
    if not spec_words:
        additions = [replace(edit, kind="added") for edit in delta.edits]
        return editor.apply(additions, bases)
    if delta.spec.document.text.split() == spec_words:
        return []
    purpose_words = delta.spec.purpose.split()
    keeps_purpose = not purpose_words or purpose_words == editor.spec.purpose.split()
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
            first = next(touch for touch in result.touched if touch.capability == editor.capability)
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


def main_spec_path(project: Project, capability: str) -> str:
    """Two folders that differ in case are one on macOS and Windows, so they are one here too."""
    entries = project.entries(f"{SPECS}/{capability}")
    if not entries:
        by_lower_name = {entry.name.lower(): entry.name for entry in project.entries(SPECS)}
        capability = by_lower_name.get(capability.lower(), capability)
        entries = project.entries(f"{SPECS}/{capability}")
    return f"{SPECS}/{capability}/{first_present(entries, ['spec.md'])}"


def touches(file: DeltaFile) -> Iterator[Touch]:
    for edit in file.delta.edits:
        touch = Touch(
            capability=file.capability,
            requirement=edit.name,
            new=edit.kind in ("added", ""),
            path=file.path,
            line=edit.requirement.line,
        )
        yield touch
        if edit.to:
            yield touch._replace(requirement=edit.to, new=True)


def deltas(change: Change, texts: Mapping[str, str] | None = None) -> Iterator[DeltaFile]:
    """A change's deltas, wherever other tools put them. `texts` stand in for its files."""
    paths = change.spec_paths if texts is None else list(texts)
    nested = [path for path in paths if path.startswith(f"{change.folder}/specs/")]
    for path in nested or paths:  # A `spec.md` beside a `specs/` folder is only a summary.
        text = change.project.read(path) if texts is None else texts[path]
        yield from _by_capability(change, path, read_delta(text or ""))


def _by_capability(change: Change, path: str, delta: Delta) -> Iterator[DeltaFile]:
    """The capability is named by the file's folder, or else its name, or else its headings."""
    within_specs = path.removeprefix(change.folder).removeprefix("/specs/")
    folder, _, file_name = within_specs.rpartition("/")
    stem = "" if file_name.lower() in _PLAIN_FILE_NAMES else file_name[: -len(".md")]
    if stem and delta.whole and not delta.edits:
        return  # Notes that someone keeps beside the deltas.
    if folder or stem:
        yield DeltaFile(path, folder or stem, delta)
        return

    guessed = _guessed_capability(change, delta)
    named = {edit.capability for edit in delta.edits}  # "" where no heading names one.
    if delta.whole or not any(named):
        yield DeltaFile(path, guessed, delta)
        return
    for capability in sorted(named):
        edits = tuple(edit for edit in delta.edits if edit.capability == capability)
        yield DeltaFile(path, capability or guessed, replace(delta, edits=edits))


def _guessed_capability(change: Change, delta: Delta) -> str:
    """A delta in no folder is for the capability that its title names, or else a new one."""
    capabilities = [entry.name for entry in change.project.entries(SPECS)]
    if delta.whole or not delta.spec.marks:
        return change.name
    title = slug(delta.spec.marks[0].title)
    # The hyphens make only whole words match.
    in_title = [name for name in capabilities if f"-{name}-" in f"-{title}-"]
    return max(in_title, key=len, default=change.name)
