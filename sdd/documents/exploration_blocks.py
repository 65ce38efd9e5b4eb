"""An exploration as a list of blocks: the pieces in which a person's edits are found and kept."""

import re
from collections.abc import Container
from dataclasses import dataclass

from sdd.documents.commonmark import Heading
from sdd.documents.escape import unescaped
from sdd.documents.markdown import Document
from sdd.documents.pins import LINK, digest, pins_line
from sdd.documents.run_regions import recorded_regions

# The standard sections, and the headings that open each.
_HEADING_KEYS = {
    "title": ("exploration", "exploracion"),
    "state": ("current state", "estado actual"),
    "areas": ("affected areas", "areas afectadas"),
    "approaches": ("approaches", "enfoques"),
    "recommendation": ("recommendation", "recomendacion"),
    "risks": ("risks", "riesgos"),
    "verdict": ("ready for proposal", "listo para propuesta"),
}
_FINGERPRINT_LENGTH = 6
_LIST_ITEM = re.compile(r"(?:[-*+]|\d+[.)])\s")
_CODE_SPAN = re.compile("`[^`]*`")
# What a formatter may respell: a list's markers, a table's rule, escapes and emphasis.
_ITEM_MARKERS = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)])(?=\s)", re.MULTILINE)
_TABLE_RULE = re.compile(r"^\|[-:| ]+$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph, a list item with all that hangs under it, or a code block."""

    section: str
    text: str
    opens_section: bool = False

    @property
    def fingerprint(self) -> str:
        """Blind to spacing, to formatters, and to the citations that `sdd check --fix` rewrites."""
        text = self._without_citations()
        if not text.lstrip().startswith("```"):
            text = _ITEM_MARKERS.sub("-", text)
            text = _TABLE_RULE.sub("|", text)
            text = unescaped(text).replace("_", "*")
        return _short_digest(text)

    @property
    def fingerprints(self) -> tuple[str, str]:
        """With the one that older files have, which is of the text as it was spelt."""
        return self.fingerprint, _short_digest(self._without_citations())

    def is_among(self, written: Container[str]) -> bool:
        return any(fingerprint in written for fingerprint in self.fingerprints)

    def _without_citations(self) -> str:
        text = self.text
        if self.opens_section:
            text = text.lstrip("# ")
        if LINK.search(text):
            without_path = _CODE_SPAN.sub("", text, count=1)
            text = LINK.sub("", without_path)
        return text


def split_blocks(document: Document) -> list[Block]:
    """Each block knows the standard section that it is in. The pins comment is in none."""
    headings = {heading.line: heading for heading in document.headings}
    pins_comment = pins_line(document)
    recorded = _recorded_lines(document)
    groups: list[tuple[str, list[str], bool]] = []
    block_lines: list[str] = []
    section = ""
    blanks = 0
    block_is_over = True
    was_literal = False
    for number, line in enumerate(document.lines, 1):
        line = line.rstrip("\r\n")
        if number == pins_comment:
            block_is_over = True
            continue
        if not line.strip():
            blanks += 1
            continue
        heading = headings.get(number)
        opened_section = _section_opened_by(heading)
        section = opened_section or section
        # Inside code or a comment, neither a bullet nor a blank line starts a block.
        is_literal = not document.prose[number - 1].strip()
        starts_item = not is_literal and _LIST_ITEM.match(line)
        continues = line.startswith(("  ", "\t")) or (is_literal and was_literal)
        starts_paragraph = blanks > 0 and not continues
        starts_block = block_is_over or heading or starts_item or starts_paragraph
        if recorded.get(number, starts_block):
            block_lines = [line]
            groups.append((section, block_lines, bool(opened_section)))
        else:
            block_lines.append("\n" * blanks + line)
        blanks = 0
        was_literal = is_literal
        # An underlined heading goes on for another line.
        block_is_over = heading is not None and heading.body == number + 1
    return [Block(section, "\n".join(lines), opens) for section, lines, opens in groups]


def section_end(document: Document, name: str) -> int:
    """The last line of a standard section, or of the document if it has no such section."""
    is_inside = False
    for heading in document.headings:
        opened = _section_opened_by(heading)
        if is_inside and opened:
            return heading.line - 1
        is_inside |= opened == name
    return len(document.lines)


def join_blocks(blocks: list[Block]) -> str:
    pieces = []
    previous = None
    for block in blocks:
        if previous:
            pieces.append(_separator(previous, block))
        pieces.append(block.text)
        previous = block
    return "".join(pieces)


def _recorded_lines(document: Document) -> dict[int, bool]:
    """Whether each starts a block. A recorded run is one block, so that no merge splits it."""
    starts_block: dict[int, bool] = {}
    for region in recorded_regions(document):
        starts_block |= dict.fromkeys(range(region.span.start, region.span.end + 1), False)
        starts_block |= {region.span.start: True, region.span.end + 1: True}
    return starts_block


def _short_digest(text: str) -> str:
    return digest(text.split())[:_FINGERPRINT_LENGTH]


def _separator(above: Block, below: Block) -> str:
    """A blank line, except between list items and under a section's heading."""
    if _LIST_ITEM.match(above.text) and _LIST_ITEM.match(below.text):
        return "\n"
    if above.opens_section and not below.opens_section:
        return "\n"
    return "\n\n"


def _section_opened_by(heading: Heading | None) -> str:
    if heading is None:
        return ""
    for section, keys in _HEADING_KEYS.items():
        if heading.key in keys:
            return section
    return ""
