"""From a model's capabilities to delta files that both sdd and OpenSpec can archive."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sdd import disk
from sdd.agents.reader import Reader
from sdd.documents.deltas import read_delta, targets
from sdd.documents.escape import Markdown, inline
from sdd.documents.link_lines import with_kinds_emptied, with_links_set
from sdd.documents.specs import Requirement, clean_name, read_spec
from sdd.planning.capabilities import Capability, RequirementChange, capability_flaws
from sdd.planning.linking import Linker
from sdd.project.change import Change
from sdd.project.project import SPECS, slug
from sdd.project.record import Record, read_record, write_record
from sdd.specs.delta_files import deltas
from sdd.specs.merge import merge

MAX_FOLDER_DEPTH = 5


class PlannedDeltas:
    """`main_specs` has the text of each capability as the model was shown it."""

    def __init__(
        self,
        change: Change,
        main_specs: Mapping[str, str],
        capabilities: list[Capability],
        linker: Linker | None = None,
    ) -> None:
        self._change = change
        self._linker = linker or Linker(Reader(change.project))
        self._link_problems: list[str] = []
        self._main_specs = main_specs
        self._capabilities = _by_folder_name(capabilities, main_specs)
        self._retires = any(capability.retire for capability in capabilities)
        self._folder = f"{change.folder}/specs"
        self.texts = {self._path(name): self._render(name) for name in self._capabilities}

    def problems(self) -> list[str]:
        problems = []
        for name, capability in self._capabilities.items():
            for flaw in capability_flaws(capability, self._main_spec(name)):
                problems.append(f"{name}: {flaw}")
        for error in merge(self._change, texts=self.texts, record=self._record()).errors:
            fix = "Set retire, if meant." if error.code == "spec-emptied" else error.fix
            problems.append(f"{error.message} {fix}")
        return problems + list(dict.fromkeys(self._link_problems))

    def save(self) -> list[str]:
        """Write the record and the deltas, in place of any earlier ones, and return their paths."""
        project = self._change.project
        earlier = {path for path, *_ in deltas(self._change)}
        record_path = write_record(
            self._change,
            self._record().bases,
            skip_specs=not self.texts,
            retire_capabilities=self._retires,
        )
        self._write_texts()
        for path in earlier - self.texts.keys():
            project.path(path).unlink()
        return [*self.texts, record_path]

    def _write_texts(self) -> None:
        project = self._change.project
        stage = f"{self._change.folder}/.specs.tmp"
        shutil.rmtree(project.path(stage), ignore_errors=True)
        if project.path(self._folder).exists():
            for path, text in self.texts.items():
                project.write(path, text)
        elif self.texts:
            # A new folder appears in one step, or a kill could leave some deltas passing for all.
            for path, text in self.texts.items():
                project.write(stage + path.removeprefix(self._folder), text)
            disk.rename(project.path(stage), project.path(self._folder))

    def _path(self, name: str) -> str:
        return f"{self._folder}/{name}/spec.md"

    def _main_spec(self, name: str) -> str:
        return self._main_specs.get(name, "")

    def _render(self, name: str) -> str:
        capability = self._capabilities[name]
        existing = read_spec(self._main_spec(name)).by_name
        rules = []
        for operation in _single_operations(capability):
            rules.append(_template_values(operation, existing.get(clean_name(operation.name))))
        purpose = "" if name in self._main_specs else capability.purpose
        templates = self._change.project.templates
        text = templates.render("documents/delta.md", purpose=purpose, rules=rules)
        return self._with_links(name, text)

    def _with_links(self, name: str, text: str) -> str:
        """Outside the template, so that no override of it can lose a link or make one up."""
        spec = read_spec(self._main_spec(name))
        in_spec = {link for requirement in spec.requirements for link in requirement.links}
        links = {}
        kinds = {}
        for change in _single_operations(self._capabilities[name]):
            if change.operation in ("added", "modified"):
                existing = spec.by_name.get(clean_name(change.name))
                heading = clean_name(_heading(change, existing))
                links[heading], problems = self._linker.choose(change, existing, in_spec)
                kinds[heading] = {link.kind for link in existing.links} if existing else set()
                self._link_problems += problems

        written = read_spec(text).requirements
        text = with_links_set(text, {each.line: links.get(each.name, ()) for each in written})
        written = read_spec(text).requirements
        return with_kinds_emptied(text, {each.line: kinds.get(each.name, ()) for each in written})

    def _record(self) -> Record:
        """The change's record, with the text of each requirement that these deltas rest on."""
        bases = {}
        for name in self._capabilities:
            delta = read_delta(self.texts[self._path(name)])
            touched = targets(delta, self._main_spec(name))
            if touched:
                bases[name] = {requirement.name: requirement.text for requirement, _ in touched}
        return replace(read_record(self._change), bases=bases, retire_capabilities=self._retires)


def _by_folder_name(
    capabilities: list[Capability], main_specs: Mapping[str, str]
) -> dict[str, Capability]:
    """A new capability's name becomes a safe folder name; entries that share one are joined."""
    by_name: dict[str, Capability] = {}
    for capability in capabilities:
        name = folder_name(capability.name, main_specs)
        if name in by_name:
            requirements = by_name[name].requirements + capability.requirements
            capability = by_name[name].model_copy(update={"requirements": requirements})
        by_name[name] = capability
    return by_name


def folder_name(given: str, main_specs: Mapping[str, str]) -> str:
    """The capability as the main specs spell it, or else a safe name for a new one."""
    name = given.removeprefix(f"{SPECS}/").removesuffix("/spec.md")
    if name in main_specs:
        return name
    spellings = {known.lower(): known for known in main_specs}
    safe_name = _safe_folder(name)
    return spellings.get(name.lower()) or spellings.get(safe_name, safe_name)


def _safe_folder(name: str) -> str:
    parts = [slug(part) for part in name.split("/") if slug(part)]
    return "/".join(parts[:MAX_FOLDER_DEPTH]) or "capability"


def _single_operations(capability: Capability) -> Iterator[RequirementChange]:
    """A rename that also changes the text is two operations in a delta."""
    for change in capability.requirements:
        if change.operation in ("renamed", "modified") and change.renames:
            yield change.model_copy(update={"operation": "renamed"})
            if change.restates:
                yield change.model_copy(update={"operation": "modified"})
        else:
            yield change.model_copy(update={"new_name": ""})


def _heading(change: RequirementChange, existing: Requirement | None) -> Markdown:
    if change.operation == "modified" and change.new_name:
        return inline(change.new_name)
    if existing:
        return Markdown(existing.name)
    return inline(change.name)


def _template_values(change: RequirementChange, existing: Requirement | None) -> dict[str, Any]:
    """What a modification doesn't mention is copied from the main spec, byte for byte."""
    is_modified = change.operation == "modified"
    name = _heading(change, existing)
    kept_statement = ""
    kept_scenarios: list[tuple[str, str]] = []
    if is_modified and existing:
        (_, kept_statement), *kept_scenarios = existing.parts

    given = {clean_name(scenario.title).casefold(): scenario for scenario in change.scenarios}
    scenarios: list[dict[str, object]] = []
    for title, text in kept_scenarios:
        new = given.pop(title.casefold(), None)
        scenarios.append({"title": Markdown(title), "text": Markdown(text.rstrip()), "new": new})
    for new in given.values():
        scenarios.append({"title": new.title, "new": new})
    return dict(change, name=name, kept=Markdown(kept_statement.rstrip()), scenarios=scenarios)
