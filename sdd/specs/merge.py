"""Merging a change's deltas into the main specs, in memory: for `archive`, `check` and `plan`."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from sdd.documents.deltas import Delta, read_delta, targets, weaknesses
from sdd.documents.escape import Markdown
from sdd.documents.specs import Requirement, read_spec, rewritten
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import SPECS, Project, blaming, first_present, slug
from sdd.project.record import Record, read_record, write_record
from sdd.specs.editor import Consent, FindBase, SpecEditor
from sdd.specs.history import NO_HISTORY, SHALLOW, BaseRequirement, History
from sdd.specs.threeway import join_edits


class Touch(NamedTuple):
    """A delta's mention of a requirement. A `new` one brings that name into the spec."""

    capability: str
    requirement: str
    new: bool
    path: str
    line: int


@dataclass
class Merge:
    """A draft of each main spec that the change touches, by path, and the first delta for it."""

    drafts: dict[str, tuple[SpecEditor, Delta]] = field(default_factory=dict)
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
    project, result, history = change.project, Merge(), history or History(change.project)
    try:
        record = record or read_record(change)
        consent = Consent(change.name, accept, record.accept)
        for path, capability, delta in deltas(change, texts):
            target = spec_path(project, capability)
            if target not in result.drafts:
                spec = read_spec(project.read(target) or "")
                result.drafts[target] = SpecEditor(capability, spec, consent), delta
                if fault := spec.document.fault():
                    result.errors.append(_at(fault, target))
            find_base = partial(_base, history, record.bases.get(capability, {}), path, target)
            errors = delta.faults or _apply(result.drafts[target][0], delta, find_base)
            result.errors += [_at(error, path) for error in errors]
            result.cautions += [_at(error, path) for error in weaknesses(delta)]
            result.touched += touches(path, capability, delta)
        for draft, _ in result.drafts.values():
            if draft.spec.requirements and not draft.held and not record.retire_capabilities:
                name, seen = draft.capability, draft.spec.document.text
                first = next(touch for touch in result.touched if touch.capability == name)
                message = f"This removes every requirement of {name}."
                with blaming(first.path, first.line):
                    consent.require(
                        name, seen, "spec-emptied", message, "To retire the capability,"
                    )
    except SddError as error:
        result.errors.append(error)
    return result


def touches(path: str, capability: str, delta: Delta) -> Iterator[Touch]:
    for edit in delta.edits:
        yield Touch(capability, edit.name, edit.kind in ("added", ""), path, edit.requirement.line)
        if edit.to:
            yield Touch(capability, edit.to, True, path, edit.requirement.line)


def record_bases(change: Change, history: History) -> list[str]:
    """Record what each delta was written against, where that is known. Returns what it wrote."""
    with suppress(SddError):  # The merge reports whatever can't be read.
        record = read_record(change)
        bases = {capability: dict(texts) for capability, texts in record.bases.items()}
        for path, capability, delta in deltas(change):
            spec = spec_path(change.project, capability)
            for now, wanted in targets(delta, change.project.read(spec) or ""):
                base = _base(history, bases.get(capability, {}), path, spec, now, wanted)
                if base.doubt in (NO_HISTORY, SHALLOW):
                    base = (
                        base
                        if "modified" in history.archived(spec, now.name)
                        else BaseRequirement(now)
                    )
                if seen := base.requirement:
                    # Once a delta has taken in what the spec gained, it stands on the new text.
                    both = wanted and join_edits(seen, now, wanted)
                    seen = now if wanted and both and both.words == wanted.words else seen
                    bases.setdefault(capability, {})[now.name] = seen.text
        if bases != record.bases:
            return [write_record(change, bases)]
    return []


def merged_text(project: Project, draft: SpecEditor, delta: Delta) -> str | None:
    """A main spec after the merge; None when there should be no such file."""
    if draft.spec.document.text.strip():
        text = draft.text()
        titles = [mark.title.lower() for mark in read_spec(text).marks if mark.level > 1]
        others = set(titles) - {"purpose", "requirements"}
        return text if draft.held or others or not draft.spec.requirements else None
    if delta.whole:
        more = [each for each in draft.held.values() if not each.line][len(delta.edits) :]
        return rewritten(delta.spec, {}, more)
    if not draft.held:
        return None
    return project.templates.render(
        "documents/spec.md",
        capability=draft.capability,
        purpose=Markdown(delta.spec.purpose),
        change=draft.consent.change,
        requirements=[Markdown(each.text) for each in draft.held.values()],
    )


def spec_path(project: Project, capability: str) -> str:
    """Two folders that differ in case are one on macOS and Windows, so they are one here too."""
    if not (entries := project.entries(f"{SPECS}/{capability}")):
        known = {entry.name.lower(): entry.name for entry in project.entries(SPECS)}
        capability = known.get(capability.lower(), capability)
        entries = project.entries(f"{SPECS}/{capability}")
    return f"{SPECS}/{capability}/{first_present(entries, ['spec.md'])}"


def deltas(
    change: Change, texts: Mapping[str, str] | None = None
) -> Iterator[tuple[str, str, Delta]]:
    """Each delta's path and capability. A `spec.md` beside a `specs/` folder is only a summary."""
    paths = change.spec_paths if texts is None else list(texts)
    nested = [path for path in paths if path.startswith(f"{change.folder}/specs/")]
    for path in nested or paths:
        delta = read_delta((texts[path] if texts else change.project.read(path)) or "")
        folder, _, file = path.removeprefix(change.folder).removeprefix("/specs/").rpartition("/")
        stem = "" if file.lower() in ("spec.md", "delta.md") else file[:-3]
        if stem and not delta.edits and delta.whole:
            continue  # Notes that someone keeps beside the deltas.
        default = folder or stem or _guess(change, delta)
        named = {edit.capability for edit in delta.edits}
        if folder or stem or delta.whole or not any(named):
            yield path, default, delta
            continue
        for capability in sorted(named):
            edits = tuple(edit for edit in delta.edits if edit.capability == capability)
            yield path, capability or default, replace(delta, edits=edits)


def _apply(draft: SpecEditor, delta: Delta, find_base: FindBase) -> list[SddError]:
    old = draft.spec.document.text.strip()
    if not delta.spec.document.text.strip("\ufeff \t\r\n") or not (delta.edits or delta.whole):
        fix = "Write a requirement under `## ADDED Requirements`, or delete the file."
        return [SddError("delta-empty", "This delta changes nothing.", fix, line=1)]
    if not delta.whole:
        return draft.apply(delta.edits, find_base)
    if not old:
        return draft.apply([replace(edit, kind="added") for edit in delta.edits], find_base)
    same = old.split() == delta.spec.document.text.split()
    differs = not delta.edits or delta.spec.purpose.split() not in ([], draft.spec.purpose.split())
    if not same and (differs or draft.apply(delta.edits, find_base)):
        message = f"This is a full spec, but {draft.capability} has a spec already."
        fix = "Put what differs under `## ADDED Requirements` or `## MODIFIED Requirements`."
        return [SddError("operation-missing", message, fix, line=1)]
    return []


def _base(
    history: History,
    recorded: Mapping[str, str],
    delta: str,
    spec: str,
    now: Requirement,
    wanted: Requirement | None,
) -> BaseRequirement:
    found = read_spec(recorded.get(now.name, "")).requirements
    return BaseRequirement(found[0]) if found else history.base(delta, spec, now, wanted)


def _guess(change: Change, delta: Delta) -> str:
    """A delta in no folder is for the capability that its title names, or else a new one."""
    title = f"-{slug(delta.spec.marks[0].title)}-" if delta.spec.marks else ""
    known = [entry.name for entry in change.project.entries(SPECS) if f"-{entry.name}-" in title]
    return change.name if delta.whole else max(known, key=len, default=change.name)


def _at(error: SddError, path: str) -> SddError:
    """A copy that names its file: parsed documents, and so their faults, are shared."""
    return type(error)(error.code, error.message, error.fix, path=path, line=error.line)
