"""What an OpenSpec `schema.yaml` declares: its artifacts, and the file that holds the tasks."""

import posixpath
import re
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from sdd.documents import globs, yamltext
from sdd.documents.yamltext import Table
from sdd.errors import SddError

MAX_ARTIFACTS = 1000
MAX_PATTERN = 1000
LEAVES_FOLDER = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)|\0")


class Artifact(NamedTuple):
    """`files` are its path or glob in a change's folder: several, if it was written with braces."""

    id: str
    files: tuple[str, ...]
    requires: tuple[str, ...]
    line: int
    description: str
    instruction: str
    template: str  # A path in the schema's `templates/`.


class Declared(NamedTuple):
    """The artifacts, each after those that it requires; and what `apply` tracks and requires."""

    artifacts: list[Artifact]
    tracked: tuple[str, ...]
    needed: tuple[str, ...]


def read_artifacts(text: str) -> Declared:
    """Keys that only planning uses, such as `template`, may be anything."""
    table = yamltext.load(text.removeprefix("\ufeff")).folded()
    entries = table.get("artifacts")
    line = _line_of(table, "artifacts")
    if not entries or not isinstance(entries, list):
        raise _invalid("There is no list of `artifacts`.", line)
    if len(entries) > MAX_ARTIFACTS:
        raise _invalid(f"There are more than {MAX_ARTIFACTS:,} artifacts.", line)
    by_id: dict[str, Artifact] = {}
    for entry in entries:
        artifact = _read_artifact(entry, line)
        if artifact.id in by_id:
            raise _invalid(f"Two artifacts have the id `{artifact.id}`.", artifact.line)
        by_id[artifact.id] = artifact
    return Declared(_in_order(by_id), *_read_apply(table))


def _read_artifact(entry: object, list_line: int) -> Artifact:
    if not isinstance(entry, Table):
        raise _invalid("An artifact is not a set of `key: value` lines.", list_line)
    entry = entry.folded()
    line = min((lines.first for lines in entry.lines.values()), default=list_line)
    id = entry.get("id")
    if not id or not isinstance(id, str):
        raise _invalid("An artifact has no `id`.", line)
    return Artifact(
        id=id,
        files=_read_files(entry, "generates", line),
        requires=_read_requires(entry),
        line=line,
        description=str(entry.get("description") or "").strip(),
        instruction=str(entry.get("instruction") or "").strip(),
        template=str(entry.get("template") or "").strip().replace("\\", "/"),
    )


def _read_requires(table: Table) -> tuple[str, ...]:
    requires = table.get("requires") or []
    if not isinstance(requires, list) or not all(isinstance(other, str) for other in requires):
        raise _invalid("`requires` is not a list of ids.", _line_of(table, "requires"))
    return tuple(requires)


def _read_apply(table: Table) -> tuple[tuple[str, ...], tuple[str, ...]]:
    apply = table.get("apply") or Table()
    line = _line_of(table, "apply")
    if not isinstance(apply, Table):
        raise _invalid("`apply` is not a set of `key: value` lines.", line)
    apply = apply.folded()
    if apply.get("tracks") is None:
        return (), _read_requires(apply)
    return _read_files(apply, "tracks", line), _read_requires(apply)


def _read_files(table: Table, key: str, table_line: int) -> tuple[str, ...]:
    pattern = table.get(key)
    line = _line_of(table, key, table_line)
    if not pattern or not isinstance(pattern, str) or len(pattern) > MAX_PATTERN:
        raise _invalid(f"`{key}` must be one path or glob.", line)
    try:
        paths = globs.alternatives(pattern.strip().replace("\\", "/"))
    except ValueError as error:
        raise _invalid(f"The glob in `{key}` can't be followed: {error}.", line) from None
    if any(LEAVES_FOLDER.search(path) for path in paths):
        raise _invalid(f"`{key}` leads out of the change's folder.", line)
    return tuple(posixpath.normpath(path) for path in paths)


def _in_order(by_id: dict[str, Artifact]) -> list[Artifact]:
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(by_id, ()))
    for artifact in by_id.values():
        for other in artifact.requires:
            if other not in by_id:
                message = f"`{artifact.id}` requires `{other}`, which is no artifact's id."
                raise _invalid(message, artifact.line)
        sorter.add(artifact.id, *artifact.requires)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        message = f"Artifacts require each other in a circle: {', '.join(cycle)}."
        raise _invalid(message, by_id[cycle[0]].line) from None

    positions = {id: position for position, id in enumerate(by_id)}
    ordered = []
    while sorter.is_active():
        ready = sorted(sorter.get_ready(), key=positions.__getitem__)
        ordered += [by_id[id] for id in ready]
        sorter.done(*ready)
    return ordered


def _line_of(table: Table, key: str, otherwise: int = 1) -> int:
    if key not in table:
        return otherwise
    return table.lines[key].first


def _invalid(message: str, line: int) -> SddError:
    fix = "Mend the schema: until then, sdd can't tell which files are a change's tasks and plans."
    return SddError("schema-invalid", message, fix, line=line)
