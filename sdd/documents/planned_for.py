"""What a ticket says, as a hash; and the entry of `.openspec.yaml` that has one for each plan."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyromark

from sdd.documents import pins
from sdd.documents.escape import code
from sdd.documents.markdown import Document
from sdd.documents.top_keys import top_level_table
from sdd.errors import SddError

KEY = "sdd_planned"  # Not under `sdd`, which the first release writes anew with only its bases.
VERSION = 1

_PLACE = "\x01"  # It stands for a citation's lines.
_RANGE = r"L?\d+(?:[-–]L?\d+)?"
# `src/loans.py:8-11`, as people cite. `example.com:8080` is an address.
_PLAIN_CITATION = (
    r"(?<![\w./:@+-])[\w./@+-]{1,300}\.(?!(?:com|org|net|io|dev|local|internal):)[A-Za-z]\w*"
    rf":{_RANGE}(?:,{_RANGE})*"
)
# The entry as sdd writes it, which needs no parser.
_AS_WRITTEN = (
    rf"\n{KEY}:\n  version: {VERSION}\n  ticket:\n"
    r"((?:    [a-z][a-z0-9-]*: (?:[0-9a-f]{12}|'[0-9a-f]{12}')\n)++)(?![\s#-])"
)
_BOX = r"\[\s*(?:\S\ufe0f?|(?i:done|todo|wip))?\s*\]|[☐□⬜☑☒✅]\ufe0f?"


def ticket_hash(document: Document, prefix: str) -> str:
    """Blind to the front matter, comments, formatting, ticks, and a citation's path and lines."""
    lines = lines_without_places(document, prefix)
    for box in document.boxes:
        lines[box.line - 1] = re.sub(_BOX, "", lines[box.line - 1], count=1)
    words = _text_of("\n".join(lines)).split()
    # The pattern is slow, and few words have a colon.
    words = [re.sub(_PLAIN_CITATION, _PLACE, word) if ":" in word else word for word in words]
    letters = "".join(unicodedata.normalize("NFC", " ".join(words)).split())
    return pins.digest([re.sub(f"{_PLACE}(?:,?{_PLACE})+", _PLACE, letters)])


def lines_without_places(document: Document, prefix: str) -> list[str]:
    """The visible lines, less all that `sdd check --fix` rewrites when code moves."""
    lines = list(document.visible)
    cited_paths = defaultdict(set)
    # Last first, so that no edit moves the columns of those still to come.
    for citation in reversed(pins.citations(document, prefix)):
        index = citation.line - 1
        start, end = citation.columns
        label = lines[index][start + 1 : end].partition("](")[0]
        label = label.replace(citation.path, "").replace("`", "")
        label = re.sub(rf":?{_RANGE}$", "", label)
        lines[index] = f"{lines[index][:start]}{label}{_PLACE}{lines[index][end:]}"
        cited_paths[index].add(citation.path)
    for index, paths in cited_paths.items():
        for path in paths:
            lines[index] = lines[index].replace(code(path), _PLACE)
    return lines


def _text_of(markdown: str) -> str:
    """The words and signs that a reader gets, and where the links lead."""
    pieces = []
    events: Any = pyromark.events(markdown, options=pyromark.Options.ENABLE_TABLES)
    for event in events:
        # Most events are one of these two, and `match` is slow to find that out.
        if "End" in event:
            pieces.append(" ")
            continue
        if "Text" in event:
            pieces.append(event["Text"])
            continue
        match event:
            case {"Code": text} | {"Html": text} | {"InlineHtml": text}:
                pieces.append(text)
            case {"Start": {"Link": link} | {"Image": link}}:
                is_its_own_text = link["link_type"] in ("Autolink", "Email")
                pieces.append("" if is_its_own_text else link["dest_url"])
            case _:
                pieces.append(" ")
    return "".join(pieces)


def read_planned(record: str) -> dict[str, str]:
    """The hash of the ticket that each kind of plan was written for. Errors carry no path."""
    if plain := _read_as_written(record):
        return plain
    table = top_level_table(record, KEY)
    if not table or not table.get(KEY):
        return {}
    line = table.lines[KEY].first
    match table[KEY]:
        case {"version": str(version)} if version.isdecimal() and version != str(VERSION):
            message = f"`{KEY}` is in format {version}, from a later sdd."
            raise SddError("record-unreadable", message, "Upgrade sdd.", line=line)
        case {"ticket": dict(hashes)} if all(isinstance(each, str) for each in hashes.values()):
            return dict(hashes)
    fix = "Restore it from git, or delete it if the plan still holds."
    raise SddError("record-unreadable", f"The `{KEY}` entry is damaged.", fix, line=line)


def _read_as_written(record: str) -> dict[str, str]:
    """Nothing unless the file opens and the entry stands just as sdd writes them."""
    entry = re.search(_AS_WRITTEN, record)
    if not entry or not record.startswith("schema:") or record.lower().count(KEY) > 1:
        return {}
    words = entry[1].replace(":", "").replace("'", "").split()
    hashes = dict(zip(words[::2], words[1::2], strict=True))
    has_key_twice = 2 * len(hashes) < len(words)
    return {} if has_key_twice else hashes


def without_planned(record: str) -> str:
    """With blank lines for an entry that is as sdd writes it, which spares its parsing."""
    if not _read_as_written(record):
        return record
    return re.sub(_AS_WRITTEN, lambda entry: "\n" * entry[0].count("\n"), record)


def planned_entry(hashes: Mapping[str, str]) -> dict[str, object]:
    return {KEY: {"version": VERSION, "ticket": dict(hashes)}}
