"""What is to be specified, and all that can be refused before a model is paid."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sdd.agents.reader import Reader
from sdd.codebase.kinds import module_name
from sdd.documents.specs import flaws, read_spec
from sdd.errors import SddError, UsageError
from sdd.planning.delta_specs import folder_name
from sdd.project.project import Project, blaming, slug
from sdd.project.stores import Store
from sdd.specs.open_records import open_records
from sdd.wording import shell_line, shell_name


@dataclass(frozen=True)
class Subject:
    capability: str
    files: list[str]  # Those under the paths that were given.
    change: str
    main_specs: dict[str, str]  # Each capability's text, as the model will be shown it.

    @property
    def spec_text(self) -> str:
        return self.main_specs.get(self.capability, "")


def settle_subject(store: Store, capability: str, paths: Sequence[str], change: str) -> Subject:
    project = store.project
    project.require_plans_here()
    project.require_files()
    main_specs = {name: project.read(path) or "" for name, path in project.specs().items()}
    capability = _capability_meant(project, capability, main_specs)
    if capability in main_specs:
        _require_usable_spec(project, capability, main_specs[capability])
    _refuse_second_record(project, capability)
    files = [file for path in paths for file in _files_under(project, path)]
    name = _change_name(store, capability, change)
    return Subject(capability, list(dict.fromkeys(files)), name, main_specs)


def _capability_meant(project: Project, given: str, main_specs: dict[str, str]) -> str:
    written = given.strip().replace("\\", "/").removeprefix("./").rstrip("/")
    capability = folder_name(written, main_specs)
    if capability in main_specs:
        return capability
    if not slug(written):
        message = f"{given!r} can't name a capability: use lower-case words joined by hyphens."
        raise UsageError("bad-name", message, "For example: `sdd specify loans src/loans.py`.")
    if re.search("[./]", written) and os.path.exists(project.start / written):
        command = shell_line(["sdd", "specify", slug(module_name(written)) or "NAME", given])
        message = f"{given} is a path, and the capability's name comes first."
        raise UsageError("usage", message, f"Run `{command}`.")
    return capability


def _require_usable_spec(project: Project, capability: str, text: str) -> None:
    path = project.specs()[capability]
    if project.codebase.hidden(path):
        fix = "Take it out of `sdd.exclude`, or add its links by hand."
        raise SddError("no-such-file", "This spec is kept from models.", fix, path=path)
    for flaw in flaws(read_spec(text)):
        with blaming(path):
            raise SddError(flaw.code, flaw.message, flaw.fix, line=flaw.line)


def _refuse_second_record(project: Project, capability: str) -> None:
    """The two would add the same requirements, and only one could be archived."""
    if record := open_records(project).get(capability):
        argument = shell_name(record.change.name)
        message = f"The open change {record.change.name} records {capability} already."
        fix = f'First run `sdd archive {argument}`, or `sdd drop {argument} "why"`.'
        raise SddError("record-exists", message, fix)


def _files_under(project: Project, path: str) -> list[str]:
    """A path may be from the folder where the command was given, or from the root."""
    for written in (str(project.start / path), path):
        with suppress(SddError):
            if files := Reader(project).files_under(written):
                return files
    message = f"{path} has no file that sdd may show: it is absent, ignored or excluded."
    fix = f"Give a file, a folder or a glob in {project.root}. With none, sdd looks for the code."
    raise UsageError("no-such-file", message, fix)


def _change_name(store: Store, capability: str, given: str) -> str:
    if not given:
        return store.free_name(f"specify {capability}")
    name = store.project.require_usable(given)
    if store.taken(name):
        fix = f"Give another, such as `--change {store.free_name(name)}`."
        raise SddError("name-taken", f"There is a change named {name} already.", fix)
    return name
