"""Finding a change's deltas, and the capability that each is for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from sdd.documents.deltas import Delta, read_delta
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.files import first_present
from sdd.project.project import SPECS, Project, slug
from sdd.wording import join_names

_PLAIN_FILE_NAMES = ("spec.md", "delta.md")  # Any other may be the name of a capability.
# In the slug of `Delta for Loans` or `Loans Specification`, all but the capability.
_TITLE_WORDS = r"^(?:(?:delta|spec|specification|for)-)+|(?:-(?:delta|spec|specification))+$"


class DeltaFile(NamedTuple):
    """A delta and the capability that it is for, which is "" for mere notes.

    One file may hold several.
    """

    path: str
    capability: str
    delta: Delta


class Touch(NamedTuple):
    """A delta's mention of a requirement. A `new` one brings that name into the spec."""

    capability: str
    requirement: str
    kind: str
    new: bool
    path: str
    line: int

    @property
    def target(self) -> tuple[str, str]:
        return self.capability.lower(), self.requirement


def deltas(change: Change) -> Iterator[DeltaFile]:
    """A change's deltas, wherever other tools put them."""
    return (file for file in spec_files(change) if file.capability)


def spec_files(change: Change, texts: Mapping[str, str] | None = None) -> Iterator[DeltaFile]:
    """The deltas, and the notes that someone keeps beside them. `texts` stand in for files."""
    paths = change.spec_paths if texts is None else list(texts)
    nested = [path for path in paths if path.startswith(f"{change.folder}/specs/")]
    for path in nested or paths:  # A `spec.md` beside a `specs/` folder is only a summary.
        text = change.project.read(path) if texts is None else texts[path]
        yield from _by_capability(change, path, read_delta(text or ""))


def touches(file: DeltaFile) -> Iterator[Touch]:
    for edit in file.delta.edits:
        touch = Touch(
            capability=file.capability,
            requirement=edit.name,
            kind=edit.kind,
            new=edit.kind in ("added", ""),
            path=file.path,
            line=edit.requirement.line,
        )
        yield touch
        if edit.to:
            yield touch._replace(requirement=edit.to, new=True)


def touched_by(change: Change) -> list[Touch]:
    touched: list[Touch] = []
    try:
        for file in deltas(change):
            touched += touches(file)
    except SddError:  # That change's own review reports it.
        return []
    return touched


def main_spec_path(project: Project, capability: str) -> str:
    """Two folders that differ in case are one on macOS and Windows, so they are one here too."""
    folder = f"{SPECS}/{capability}"
    entries = project.entries(folder)
    if not entries:
        folder = SPECS
        for step in capability.split("/"):
            spellings = {entry.name.lower(): entry.name for entry in project.entries(folder)}
            folder += f"/{spellings.get(step.lower(), step)}"
        entries = project.entries(folder)
    return f"{folder}/{first_present(entries, ['spec.md'])}"


def _by_capability(change: Change, path: str, delta: Delta) -> Iterator[DeltaFile]:
    """The capability is named by the file's folder, or else its name, or else its headings."""
    within_specs = path.removeprefix(change.folder).removeprefix("/specs/")
    folder, _, file_name = within_specs.rpartition("/")
    stem = "" if file_name.lower() in _PLAIN_FILE_NAMES else file_name[: -len(".md")]
    if stem and delta.whole and not delta.edits and not delta.faults:
        yield DeltaFile(path, "", delta)
        return

    # By each name that a heading gives, which is "" where none does.
    named = {edit.capability: edit.capability for edit in delta.edits}
    for name in named:
        if " " in name:
            named[name] = _capability_in(name, change.project) or slug(name)
    own = folder or stem
    if own:
        if any(named):
            _refuse_other_capabilities(change.project, path, own, set(named.values()))
        yield DeltaFile(path, own, delta)
    elif not any(named):
        _refuse_mixed(path, _capabilities_in_titles(change.project, delta))
        yield DeltaFile(path, _guessed_capability(change, delta), delta)
    elif delta.whole:  # It is copied as it is, and so can't be shared out.
        capabilities = set(named.values()) - {""}
        _refuse_mixed(path, capabilities)
        yield DeltaFile(path, capabilities.pop(), delta)
    else:
        for name, capability in sorted(named.items()):
            edits = tuple(edit for edit in delta.edits if edit.capability == name)
            capability = capability or _guessed_capability(change, delta)
            yield DeltaFile(path, capability, replace(delta, edits=edits))


def _refuse_other_capabilities(project: Project, path: str, own: str, named: set[str]) -> None:
    """`Domain: Validation` may only be a part of this spec, unless its neighbours are specs."""
    names = {name.lower() for name in named if name}
    own_names = {own.lower(), own.lower().rpartition("/")[2]}
    others = names - own_names
    if not names & own_names:
        others = {name for name in others if project.entries(f"{SPECS}/{name}")}
    _refuse_mixed(path, {own, *others})


def _refuse_mixed(path: str, capabilities: set[str]) -> None:
    if len(capabilities) > 1:
        message = f"This one file is for several capabilities: {join_names(sorted(capabilities))}."
        fix = "Give each its own file in the change, as specs/CAPABILITY/spec.md."
        raise SddError("capability-unclear", message, fix, path=path, line=1)


def _capabilities_in_titles(project: Project, delta: Delta) -> set[str]:
    """What headings such as `# Delta for Loans` or `## cards` name."""
    existing = {entry.name.lower() for entry in project.entries(SPECS)}
    requirement_lines = {edit.requirement.line for edit in delta.edits}
    in_titles = set()
    in_sections = set()
    for mark in delta.spec.marks:
        if mark.level > 2 or mark.line in requirement_lines:
            continue
        name = re.sub(_TITLE_WORDS, "", slug(mark.title))
        if name in existing:
            in_sections.add(name)
        if mark.level == 1 and name != slug(mark.title):
            in_titles.add(name)
    return in_titles if len(in_titles) > 1 else in_sections


def _guessed_capability(change: Change, delta: Delta) -> str:
    """A delta in no folder is for the capability that its title names, or else a new one."""
    if delta.whole or not delta.spec.marks:
        return change.name
    return _capability_in(delta.spec.marks[0].title, change.project) or change.name


def _capability_in(title: str, project: Project) -> str:
    """The longest name of a main spec that is among a title's words, or ""."""
    # The hyphens make only whole words match.
    words = f"-{slug(title)}-"
    names = [entry.name for entry in project.entries(SPECS) if f"-{entry.name}-" in words]
    return max(names, key=len, default="")
