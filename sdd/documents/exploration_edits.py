"""Telling a person's text in an exploration from sdd's, and joining it with the next version."""

import re
from itertools import takewhile

from sdd.documents.exploration_blocks import Block, split_blocks
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins

_HEADING_REMARK = re.compile(r"(?:[(:—–]| - )\s*\S")  # As in "Risks (ask Ana)".
# Each of these sections is one statement, where the others are lists that two writers can share.
_SINGLE_VOICED = {"state", "recommendation"}
_DIVIDER = "**The text above was edited by hand, and counts over the explorer's new text below.**"


def personal_edits(document: Document) -> list[Block]:
    """What sdd didn't write itself: all of it, if another tool or a person made the file."""
    written = set(read_pins(document).written)
    edits = []
    for block in split_blocks(document):
        is_plain_heading = block.opens_section and not _HEADING_REMARK.search(block.text)
        if not (block.is_among(written) or is_plain_heading or _is_divider(block)):
            edits.append(block)
    return edits


def rewritten_sections(earlier: Document, fresh: list[Block]) -> set[str]:
    """The sections in which a person's text stands in place of sdd's, and not only beside it."""
    edits = set(personal_edits(earlier))
    body = [block for block in split_blocks(earlier) if not block.opens_section]
    edited = {block.section for block in body if block in edits}
    shared = {block.section for block in body if block not in edits}
    divided = {block.section for block in body if _is_divider(block)}
    reduced = _reduced_sections(earlier, fresh)
    return (edited - shared) | (edited & (reduced | divided))


def merged(fresh: list[Block], earlier: Document, rewritten: set[str]) -> list[Block]:
    """Section by section: the person's heading if they changed it, the new text, their edits."""
    edits = personal_edits(earlier)
    sections = _by_section(_without_replaced(fresh, earlier, rewritten), edits)
    blocks = []
    for name, section in sections.items():
        if name in rewritten & _SINGLE_VOICED:
            section = _with_new_text_apart(name, section, earlier)
        blocks += section
    return blocks


def _reduced_sections(earlier: Document, fresh: list[Block]) -> set[str]:
    """Those that have lost a block of sdd's. Its fingerprint follows another of its section's."""
    fresh_headings = [block for block in fresh if block.opens_section]
    section_by_fingerprint: dict[str, str] = {}
    for block in fresh_headings + split_blocks(earlier):
        section_by_fingerprint |= dict.fromkeys(block.fingerprints, block.section)

    reduced = set()
    section = ""
    for fingerprint in read_pins(earlier).written:
        if fingerprint in section_by_fingerprint:
            section = section_by_fingerprint[fingerprint]
        else:
            reduced.add(section)
    return reduced


def _without_replaced(fresh: list[Block], earlier: Document, rewritten: set[str]) -> list[Block]:
    """What a person has replaced doesn't come back beside their text."""
    written = set(read_pins(earlier).written)
    present = {block.fingerprint for block in split_blocks(earlier)}
    kept = []
    for block in fresh:
        was_removed = block.is_among(written) and block.fingerprint not in present
        if block.opens_section or not (was_removed and block.section in rewritten):
            kept.append(block)
    return kept


def _by_section(fresh: list[Block], edits: list[Block]) -> dict[str, list[Block]]:
    edited = {edit.fingerprint for edit in edits}
    sections: dict[str, list[Block]] = {"": []}  # What stands above every section stays first.
    for block in fresh:
        if block.opens_section or block.fingerprint not in edited:
            sections.setdefault(block.section, []).append(block)
    edited_sections = set()
    for edit in edits:
        blocks = sections.setdefault(edit.section, [])
        if edit.opens_section and edit.section not in edited_sections:
            blocks[:1] = [edit]
        else:
            blocks.append(edit)
        edited_sections.add(edit.section)
    return sections


def _with_new_text_apart(name: str, section: list[Block], earlier: Document) -> list[Block]:
    """What the person wrote or let stand comes first, and a line says that it counts."""
    before = [block for block in split_blocks(earlier) if block.section == name]
    let_stand = takewhile(lambda block: not _is_divider(block), before)
    theirs = {block.fingerprint for block in (*let_stand, *personal_edits(earlier))}
    above = []
    below = []
    for block in section:
        if block.opens_section or block.fingerprint in theirs:
            above.append(block)
        else:
            below.append(block)
    if not below:
        return above
    return [*above, Block(name, _DIVIDER), *below]


def _is_divider(block: Block) -> bool:
    return block.text.split() == _DIVIDER.split()
