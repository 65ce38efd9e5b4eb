"""A change's `.openspec.yaml`: the text its deltas were written against, and what is accepted."""

from dataclasses import dataclass, field
from typing import Any

import yaml

from sdd.documents import yamltext
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import blaming

VERSION = 1
Bases = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Record:
    """`bases` has each requirement's text, by capability and name."""

    bases: Bases = field(default_factory=dict)
    accept: tuple[str, ...] = ()
    skip_specs: bool = False
    retire_capabilities: bool = False


def record_path(change: Change) -> str:
    return f"{change.folder}/.openspec.yaml"


def read_record(change: Change) -> Record:
    path = record_path(change)
    if not (text := change.project.read(path)):
        return Record()
    with blaming(path):
        table = yamltext.load(text.removeprefix("\ufeff")).folded()
    try:
        ours = table.get("sdd") or {}
        if int(ours.get("version", VERSION)) > VERSION:
            message = f"The record is in format {ours['version']}, from a later sdd."
            raise SddError("record-unreadable", message, "Upgrade sdd.", path=path)
        bases = {
            capability: {name: str(base) for name, base in texts.items()}
            for capability, texts in (ours.get("bases") or {}).items()
        }
    except (AttributeError, TypeError, ValueError):
        fix = "Restore it from git, or delete it and run `sdd check --fix`."
        message, line = "The `sdd` entry is damaged.", table.lines["sdd"][0]
        raise SddError("record-unreadable", message, fix, path=path, line=line) from None
    accept = table.get("sdd_accept") or []
    return Record(
        bases,
        tuple(map(str, accept if isinstance(accept, list) else [accept])),
        *(str(table.get(key)).lower() == "true" for key in ("skip_specs", "retire_capabilities")),
    )


def write_record(change: Change, bases: Bases, **flags: bool) -> str:
    """Set the bases and these OpenSpec flags, leave every other byte, and return the path."""
    project, path = change.project, record_path(change)
    document = Document(project.read(path) or "")
    lines = [line.rstrip("\r\n") + document.newline for line in document.lines]
    entries: dict[str, Any] = {key: value or None for key, value in flags.items()}
    entries["sdd"] = {"version": VERSION, "bases": bases} if bases else None
    if "schema" not in yamltext.load("".join(lines)):
        # `openspec status` fails without one. Many a configuration is invalid YAML further down.
        config = Document(project.read(project.config_path) or "").lines
        named = yamltext.load(next((line for line in config if line.startswith("schema:")), ""))
        entries = {"schema": str(named.get("schema") or "spec-driven"), **entries}
    for key, value in entries.items():
        table = yamltext.load("".join(lines)).folded()
        first, last = table.lines.get(key, (len(lines) + 1, len(lines)))
        dumped = yaml.dump({key: value}, Dumper=_Dumper, allow_unicode=True, sort_keys=False)
        lines[first - 1 : last] = [dumped.replace("\n", document.newline)] if value else []
        lines = Document("".join(lines)).lines
    with blaming(path):
        yamltext.load("".join(lines))
    project.write(path, document.bom + "".join(lines))
    return path


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
