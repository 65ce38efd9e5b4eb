"""`sdd confirm`: saying that requirements hold for the code as it is now."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sdd import git
from sdd.documents.links import Link
from sdd.documents.specs import Requirement, Spec, clean_name, read_spec
from sdd.errors import SddError
from sdd.evidence.governing import spec_meant
from sdd.evidence.locks import SpecLock
from sdd.evidence.pinning import pin_requirements
from sdd.project.names import spelled_as_known
from sdd.project.project import Project
from sdd.specs.transaction import archive_lock
from sdd.wording import did_you_mean, join_names, shell_word

_HOW_TO_LINK = "Under its statement, add a line such as - Code: `src/loans.py::lend`."


@dataclass(frozen=True)
class Confirmed:
    """`pinned` are those of the `requirements` whose pins were missing or out of date."""

    capability: str
    lock: str
    requirements: list[str]
    pinned: list[str]
    written: list[str]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def confirm(
    capability: str, *requirements: str, directory: str | os.PathLike[str] = "."
) -> Confirmed:
    """Pin these requirements to today's code; or all of the spec's that have links."""
    project = Project.find(directory)
    project.require_plans_here()
    capability, spec_path = _find_spec(project, capability)
    with archive_lock(project):
        spec = read_spec(project.read(spec_path) or "")
        spec.document.require_sound(spec_path)
        chosen = _choose(spec, spec_path, requirements)
        lock = SpecLock(project, spec_path, spec.requirements)
        pinned, gone = pin_requirements(project, lock, chosen)
        if gone:
            message = f"Nothing was confirmed, since sdd can't find {join_names(_named(gone))}."
            fix = "`sdd check --fix` follows a rename or a move. Or correct the link by hand."
            raise SddError("evidence-gone", message, fix, path=spec_path, line=gone[0][0].line)
        written = lock.save()
    names = [requirement.name for requirement in chosen]
    return Confirmed(capability, lock.path, names, pinned, written, _notes(project, lock))


def _named(gone: list[tuple[Requirement, Link]]) -> list[str]:
    return [f'{link} (in "{requirement.name}")' for requirement, link in gone]


def _find_spec(project: Project, given: str) -> tuple[str, str]:
    specs = project.specs()
    name = spec_meant(project, given)
    if not name:
        fix = f"{did_you_mean(given, specs)}`sdd list --specs` shows the specs."
        raise SddError("no-such-spec", f"There is no spec named {given}.", fix)
    return name, specs[name]


def _choose(spec: Spec, path: str, names: Sequence[str]) -> list[Requirement]:
    chosen = []
    for given in names:
        name = spelled_as_known(clean_name(given), spec.by_name)
        if name not in spec.by_name:
            shown = shell_word(path)
            fix = f"{did_you_mean(name, spec.by_name)}`sdd show {shown}` shows them all."
            message = f'The spec has no requirement "{given}".'
            raise SddError("requirement-missing", message, fix, path=path)
        requirement = spec.by_name[name]
        if not requirement.links:
            message = f'"{name}" has no links, so there is nothing to pin.'
            raise SddError("no-links", message, _HOW_TO_LINK, path=path, line=requirement.line)
        chosen.append(requirement)
    chosen = chosen or [requirement for requirement in spec.requirements if requirement.links]
    if not chosen:
        message = "No requirement of this spec has links, so there is nothing to pin."
        raise SddError(
            "no-links", message, _HOW_TO_LINK.replace("its", "a requirement's"), path=path
        )
    return list(dict.fromkeys(chosen))


def _notes(project: Project, lock: SpecLock) -> list[str]:
    notes = []
    if lock.fault:
        notes.append(
            f"{lock.fault.message} It was written again from the lines that could be read."
        )
    literal = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses to run with it.
    if project.top and git.attempt(project.root, "check-ignore", lock.path, env=literal).stdout:
        notes.append(f"Git ignores the lock. Share it with `git add -f {shell_word(lock.path)}`.")
    return notes
