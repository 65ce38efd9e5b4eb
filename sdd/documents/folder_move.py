"""Keeping a document's links and paths true when a change's folder moves."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, unquote

from sdd.documents import pins
from sdd.documents.exploration_blocks import split_blocks
from sdd.documents.markdown import Document
from sdd.errors import SddError

# The path in `[text](path#part)` or in `[label]: path`, if it is relative to the document.
_RELATIVE_LINK = re.compile(
    r"(?:\]\(|^ {0,3}\[[^\]^][^\]]*\]:)[ \t]*<?(?![/#]|[\w+.-]+:)(?P<path>[^\s()<>#?]+)"
)

Exists = Callable[[str], bool]  # Of a path from the git top level.
_Edits = dict[tuple[int, int], str]  # The new text between two columns.


class FolderMove(NamedTuple):
    """Both folders are from the root, to which `prefix` leads from the git top level."""

    source: str
    target: str
    prefix: str = ""

    def follow(self, path: str) -> str:
        """Where a path from the root is after the move."""
        if f"{path}/".startswith(f"{self.source}/"):
            return self.target + path.removeprefix(self.source)
        return path


def relinked(document: Document, path: str, move: FolderMove, exists: Exists) -> str:
    """The text of the document at `path`. Fenced code, comments and dead links stay as they are."""
    lines = list(document.lines)
    for index, line in enumerate(lines):
        edits = _relative_edits(document.prose[index], path, move, exists)
        edits |= _rooted_edits(document.unfenced[index], move)
        for start, end in sorted(edits, reverse=True):
            line = line[:start] + edits[start, end] + line[end:]
        lines[index] = line
    if lines == document.lines:
        return document.text
    return _with_pins_in_step(document, Document(document.bom + "".join(lines)), move)


def _relative_edits(line: str, path: str, move: FolderMove, exists: Exists) -> _Edits:
    """The links that would lead elsewhere, since their target moves or the document does."""
    # From the top level, since a link in a monorepo may lead out of the root.
    root = f"/{move.prefix}"
    old_home = posixpath.dirname(root + path)
    new_home = posixpath.dirname(root + move.follow(path))
    from_top = FolderMove(root + move.source, root + move.target)
    edits = {}
    for link in _RELATIVE_LINK.finditer(line):
        written = unquote(link["path"])
        old_target = posixpath.normpath(f"{old_home}/{written}")
        target = from_top.follow(old_target)
        if posixpath.normpath(f"{new_home}/{written}") != target and exists(old_target[1:]):
            slash = "/" if written.endswith("/") else ""
            edits[link.span("path")] = quote(posixpath.relpath(target, new_home)) + slash
    return edits


def _rooted_edits(line: str, move: FolderMove) -> _Edits:
    """The paths from the root or from the top level, but not those of another package."""
    edits = {}
    for spell in (str, quote):
        source = spell(move.source)
        if source not in line:
            continue
        lead = rf"(?<![\w./%-])(?:\./|/?{re.escape(spell(move.prefix))})?"
        for found in re.finditer(rf"{lead}(?P<folder>{re.escape(source)})(?![\w-]|\.\w)", line):
            edits[found.span("folder")] = spell(move.target)
    return edits


def _with_pins_in_step(before: Document, after: Document, move: FolderMove) -> str:
    """Pins follow their citations, and what sdd wrote doesn't come to pass for a person's edit."""
    try:
        saved = pins.read_pins(before)
    except SddError:  # `sdd check` reports it.
        return after.text
    new_hashes = {_whole_hash(before): _whole_hash(after)}
    for old, new in zip(split_blocks(before), split_blocks(after), strict=False):
        if old.text != new.text:
            new_hashes |= dict.fromkeys(old.fingerprints, new.fingerprint)
    updated = replace(
        saved,
        pins=tuple(replace(pin, path=move.follow(pin.path)) for pin in saved.pins),
        written=tuple(new_hashes.get(written, written) for written in saved.written),
    )
    if updated == saved:
        return after.text
    comment = after.lines[pins.pins_line(after) - 1].strip()
    return after.text.replace(comment, updated.comment())


def _whole_hash(document: Document) -> str:
    """As a draft ticket has it."""
    return pins.digest([pins.without_pins(document)])
