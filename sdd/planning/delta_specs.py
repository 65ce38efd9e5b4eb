"""From the specs planner's report to delta files that both sdd and OpenSpec can archive."""

import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sdd.documents.deltas import read_delta, targets
from sdd.documents.escape import Markdown, inline
from sdd.documents.specs import Requirement, clean_name, read_spec
from sdd.planning.planners import Capability, Rule, Specs
from sdd.project.change import Change
from sdd.project.project import SPECS, slug
from sdd.project.record import Record, read_record, write_record
from sdd.specs.merge import deltas, merge

MIN_PURPOSE = 50  # OpenSpec's strict validation fails a shorter one.
_NO_PURPOSE = re.compile(r"^(?:TBD|TODO)\b|(?i:^(?:tbd|todo) ?[-:.,;(])|<!--")  # To OpenSpec.
Known = Mapping[str, str]


def delta_texts(change: Change, known: Known, report: Specs) -> dict[str, str]:
    """The delta files by path. `known` is the main specs as the planner was shown them."""
    texts = {}
    for name, capability in _by_name(known, report).items():
        held = read_spec(known.get(name, "")).by_name
        texts[f"{change.folder}/specs/{name}/spec.md"] = change.project.templates.render(
            "documents/delta.md",
            purpose="" if name in known else capability.purpose,
            rules=[_shown(rule, held) for rule in _whole(capability)],
        )
    return texts


def specs_problems(change: Change, known: Known, report: Specs) -> list[str]:
    if report.skip_specs == bool(report.capabilities):
        return ["Give either capabilities, or skip_specs: true."]
    problems = []
    for name, capability in _by_name(known, report).items():
        problems += [f"{name}: {flaw}" for flaw in _flaws(capability, known.get(name, ""))]
    texts = delta_texts(change, known, report)
    for error in merge(change, texts=texts, record=_record(change, known, report)).errors:
        emptied = error.code == "spec-emptied"
        problems.append(f"{error.message} {'Set retire, if meant.' if emptied else error.fix}")
    return problems


def save_deltas(change: Change, known: Known, report: Specs) -> list[str]:
    """Write the record and the deltas, in place of any earlier ones, and return their paths."""
    project, texts = change.project, delta_texts(change, known, report)
    record, earlier = _record(change, known, report), {path for path, *_ in deltas(change)}
    if not texts and not report.skip_specs:
        return []
    flags = {"skip_specs": not texts, "retire_capabilities": record.retire_capabilities}
    written = write_record(change, record.bases, **flags)
    # A new folder appears in one step, or a kill could leave some deltas passing for all of them.
    folder = f"{change.folder}/specs"
    stage = folder if project.path(folder).exists() else f"{change.folder}/.specs.tmp"
    shutil.rmtree(project.path(f"{change.folder}/.specs.tmp"), ignore_errors=True)
    for path, text in texts.items():
        project.write(stage + path.removeprefix(folder), text)
    if texts and stage != folder:
        project.path(stage).rename(project.path(folder))
    for path in earlier - texts.keys():
        project.path(path).unlink()
    return [*texts, written]


def _record(change: Change, known: Known, report: Specs) -> Record:
    texts, bases = delta_texts(change, known, report), {}
    for name, text in zip(_by_name(known, report), texts.values(), strict=True):
        found = targets(read_delta(text), known.get(name, ""))
        if seen := {now.name: now.text for now, _ in found}:
            bases[name] = seen
    retire = any(capability.retire for capability in report.capabilities)
    return replace(read_record(change), bases=bases, retire_capabilities=retire)


def _by_name(known: Known, report: Specs) -> dict[str, Capability]:
    """A new capability's name becomes a safe folder name; entries that share one are joined."""
    found: dict[str, Capability] = {}
    for capability in report.capabilities:
        name = capability.name.removeprefix(f"{SPECS}/").removesuffix("/spec.md")
        if name not in known:
            name = "/".join([*filter(None, map(slug, name.split("/")))][:5]) or "capability"
        if twin := found.get(name):
            joined = twin.requirements + capability.requirements
            capability = twin.model_copy(update={"requirements": joined})
        found[name] = capability
    return found


def _whole(capability: Capability) -> Iterator[Rule]:
    """A rename that also changes the text is two operations in a delta."""
    for rule in capability.requirements:
        if rule.operation in ("renamed", "modified") and rule.new_name not in ("", rule.name):
            yield rule.model_copy(update={"operation": "renamed"})
            if rule.statement or rule.scenarios:
                yield rule.model_copy(update={"operation": "modified"})
        else:
            yield rule.model_copy(update={"new_name": ""})


def _shown(rule: Rule, held: Mapping[str, Requirement]) -> dict[str, Any]:
    """What a modification doesn't mention is copied from the spec, byte for byte."""
    old = held.get(clean_name(rule.name))
    name = Markdown(old.name) if old else inline(rule.name)
    parts = old.parts if old and rule.operation == "modified" else (("", ""),)
    given = {clean_name(each.title).casefold(): each for each in rule.scenarios}
    scenarios = [
        {"title": Markdown(title), "text": Markdown(text.rstrip()), "new": new}
        for title, text in parts[1:]
        for new in [given.pop(title.casefold(), None)]
    ]
    return dict(rule) | {
        "name": rule.new_name if rule.new_name and rule.operation == "modified" else name,
        "kept": Markdown(parts[0][1].rstrip()),
        "scenarios": scenarios + [{"title": new.title, "new": new} for new in given.values()],
    }


def _flaws(capability: Capability, spec: str) -> Iterator[str]:
    held = read_spec(spec).by_name
    purpose = " ".join(capability.purpose.split())
    if not spec and (len(purpose) < MIN_PURPOSE or _NO_PURPOSE.search(purpose)):
        yield f"it is new, so it needs a real purpose: plain prose, at least {MIN_PURPOSE} letters."
    named = [name for rule in capability.requirements for name in {rule.name, rule.new_name}]
    if twice := next((name for name in named if name and named.count(name) > 1), ""):
        yield f'"{twice}" is in two entries. Say all that happens to it in one.'
    for rule in capability.requirements:
        added = rule.operation == "added"
        titles = [each.title.casefold() for each in rule.scenarios]
        if (added or rule.statement) and not re.search(r"\b(?:SHALL|MUST)\b", rule.statement):
            yield f'the statement of "{rule.name}" needs SHALL or MUST, in English capitals.'
        old = held.get(clean_name(rule.name))
        if rule.operation == "removed" and not old:
            yield f'there is no "{rule.name}" to remove.'
        untested = added or (old and rule.statement and len(old.parts) < 2)
        if untested and not rule.scenarios:
            yield f'"{rule.name}" needs at least one scenario.'
        if len(set(titles)) < len(titles):
            yield f'"{rule.name}" has two scenarios with one title.'
        if rule.operation == "modified" and not (rule.statement or rule.scenarios or rule.new_name):
            yield f'"{rule.name}" is modified, but has no new statement or scenario.'
        if rule.operation == "renamed" and rule.new_name in ("", rule.name):
            yield f'"{rule.name}" is renamed, but has no new_name.'
