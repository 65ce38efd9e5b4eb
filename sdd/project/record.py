"""A change's `.openspec.yaml`: the text its deltas were written against, and what is accepted."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from sdd.documents import yamltext
from sdd.documents.markdown import Document
from sdd.documents.planned_for import without_planned
from sdd.documents.yamltext import Table
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import blaming
from sdd.project.schemas import RECORD

VERSION = 1
Bases = dict[str, dict[str, str]]
# Most records hold nothing of sdd's, and so need no parsing.
_AS_OPENSPEC_WRITES_IT = re.compile(r"schema: [a-z][a-z0-9-]*\n(?:created: [0-9][0-9-]*\n)?\n*")


@dataclass(frozen=True)
class Record:
    """`bases` has each requirement's text, by capability and name."""

    bases: Bases = field(default_factory=dict)
    accept: tuple[str, ...] = ()
    skip_specs: bool = False
    retire_capabilities: bool = False


def record_path(change: Change) -> str:
    return f"{change.folder}/{RECORD}"


def read_record(change: Change) -> Record:
    path = record_path(change)
    text = without_planned(change.project.read(path) or "")
    if not text or _AS_OPENSPEC_WRITES_IT.fullmatch(text):
        return Record()
    with blaming(path):
        table = yamltext.load(text.removeprefix("\ufeff")).folded()
        bases = _read_bases(table)
        return Record(
            bases=bases,
            accept=_read_accepted(table),
            skip_specs=_read_flag(table, "skip_specs"),
            retire_capabilities=_read_flag(table, "retire_capabilities"),
        )


def _read_bases(table: Table) -> Bases:
    entry = table.get("sdd") or {}
    bases: Bases = {}
    try:
        if int(entry.get("version", VERSION)) > VERSION:
            message = f"The record is in format {entry['version']}, from a later sdd."
            raise SddError("record-unreadable", message, "Upgrade sdd.")
        capabilities = entry.get("bases") or {}
        for capability, requirements in capabilities.items():
            if not all(isinstance(text, str) for text in requirements.values()):
                raise TypeError
            bases[capability] = dict(requirements)
    except (AttributeError, TypeError, ValueError):
        line, _last = table.lines["sdd"]
        fix = "Restore it from git, or delete it and run `sdd check --fix`."
        raise SddError("record-unreadable", "The `sdd` entry is damaged.", fix, line=line) from None
    return bases


def _read_accepted(table: Table) -> tuple[str, ...]:
    accepted = table.get("sdd_accept") or []
    if not isinstance(accepted, list):
        accepted = [accepted]
    return tuple(map(str, accepted))


def _read_flag(table: Table, key: str) -> bool:
    word = str(table.get(key) or "false").strip().lower()
    if word not in ("true", "yes", "false", "no"):
        message = f"`{key}` is neither true nor false."
        line = table.lines[key].first
        raise SddError(
            "record-unreadable", message, f"Write `{key}: true`, or delete it.", line=line
        )
    return word in ("true", "yes")


def write_record(change: Change, bases: Bases, **flags: bool) -> str:
    """Set the bases and these OpenSpec flags, and return the path."""
    entries: dict[str, Any] = {**flags, "sdd": None}
    if bases:
        entries["sdd"] = {"version": VERSION, "bases": bases}
    return patch_record(change, entries)


def patch_record(change: Change, entries: dict[str, Any]) -> str:
    """Set these top-level entries, leave every other byte, and return the path."""
    path = record_path(change)
    change.project.write(path, patched_record(change, entries))
    return path


def patched_record(change: Change, entries: dict[str, Any]) -> str:
    """The record's text with these top-level entries."""
    path = record_path(change)
    document = Document(change.project.read(path) or "")
    newline = document.newline
    text = "".join(line.rstrip("\r\n") + newline for line in document.lines)

    with blaming(path):
        names_schema = yamltext.load(text).folded().get("schema")
        if not names_schema and not change.schema_fault:
            # `openspec status` fails without one.
            entries = {"schema": change.schema.name, **entries}
        for key, value in entries.items():
            text = _with_entry(text, key, value, newline)
        yamltext.load(text)  # What can't be read back must not be written.
    return document.bom + text


def _with_entry(text: str, key: str, value: Any, newline: str) -> str:
    """The text with a top-level entry replaced or appended. A false value removes the entry."""
    lines = Document(text).lines
    table = yamltext.load(text).folded()
    entry = ""
    if value:
        entry = yaml.dump({key: value}, Dumper=_Dumper, allow_unicode=True, sort_keys=False)
        entry = entry.replace("\n", newline)
    if key in table:
        first, last = table.lines[key]
        lines[first - 1 : last] = [entry]
    else:
        lines.append(entry)
    return "".join(lines)


class _Dumper(yaml.SafeDumper):
    """Writes a text of several lines as a `|` block, as a person would."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        if "\n" in value:
            style = "|"
        return super().represent_scalar(tag, value, style)
