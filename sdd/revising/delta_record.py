"""Keeping the change's record true to its edited deltas."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from sdd.documents.deltas import targets
from sdd.errors import SddError
from sdd.planning.capabilities import purpose_flaws
from sdd.project.change import Change
from sdd.project.record import read_record, write_record
from sdd.specs.delta_files import deltas


def record_new_bases(before: Change, after: Change, main_specs: Mapping[str, str]) -> None:
    """A requirement that the deltas touch only now rests on `main_specs`, as they were read."""
    record = read_record(before)
    try:
        earlier = _overwritten(before, main_specs)
        later = _overwritten(after, main_specs)
    except SddError:  # The check reports it.
        return
    bases = {capability: dict(texts) for capability, texts in record.bases.items()}
    for capability, name in earlier.keys() - later.keys():
        bases.get(capability, {}).pop(name, None)
    for (capability, name), text in later.items():
        if (capability, name) not in earlier:
            bases.setdefault(capability, {})[name] = text

    filled = {capability: texts for capability, texts in bases.items() if texts}
    if record.skip_specs and after.spec_paths and not before.spec_paths:
        write_record(after, filled, skip_specs=False)
    elif bases != record.bases:
        write_record(after, filled)


def purpose_problems(change: Change, main_specs: Mapping[str, str]) -> Iterator[str]:
    known = {capability.lower() for capability in main_specs}
    with suppress(SddError):  # The check reports it.
        for path, capability, delta in deltas(change):
            if capability.lower() not in known:
                for flaw in purpose_flaws(delta.spec.purpose):
                    yield f"{path.removeprefix(f'{change.folder}/')}, under `## Purpose`: {flaw}"


def _overwritten(change: Change, main_specs: Mapping[str, str]) -> dict[tuple[str, str], str]:
    """The text of each requirement that the deltas modify or remove, by capability and name."""
    specs = {capability.lower(): text for capability, text in main_specs.items()}
    texts = {}
    for _, capability, delta in deltas(change):
        for requirement, _ in targets(delta, specs.get(capability.lower(), "")):
            texts[capability, requirement.name] = requirement.text
    return texts
