"""`exploration.md`: its verdict, and carrying a person's edits into the next version."""

import re
from contextlib import suppress
from dataclasses import replace

from sdd.documents.answers import (
    Questions,
    is_questions_label,
    read_questions,
    with_open_questions_last,
)
from sdd.documents.exploration_blocks import Block, join_blocks, split_blocks
from sdd.documents.exploration_edits import merged, personal_edits, rewritten_sections
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin, Pins, citations, read_pins, with_pins_comment, without_pins
from sdd.errors import SddError

_TITLE_LABEL = re.compile(r"^explora\w+\s*:\s*", re.IGNORECASE)
# How a verdict starts, after any emphasis or quotation mark.
_YES = re.compile(r"[\s*_>]*yes\b", re.IGNORECASE)
_NO = re.compile(r"[\s*_>]*(?:no|not yet|not ready)\b", re.IGNORECASE)
_NOT_ASSESSED = re.compile(r"[\s*_]*not assessed\b", re.IGNORECASE)
_NOTE = re.compile(r"[\s*_>]*no[ -]\w", re.IGNORECASE)  # As in "No new tables, please."
_STANDING_OBJECTION = re.compile(r"[-*+]\s+\*\*Unresolved objection:\*\*(?P<claim>.+)", re.DOTALL)
_BLOCKER = re.compile(r"No — an objection stands:(?P<claim>.+)", re.DOTALL)
_ANSWERED = "Yes — its questions are answered."
_ANSWERED_LABEL = "Answered questions:"


def title(document: Document) -> str:
    if not document.headings:
        return ""
    return _TITLE_LABEL.sub("", document.headings[0].title)


def section(document: Document, name: str) -> str:
    """One of the standard sections, as it is written."""
    return join_blocks(_section_body(document, name))


def objection(document: Document) -> str:
    """Why the exploration says that it isn't ready; "" if it doesn't."""
    # A no-break space in a pasted heading mustn't hide a "No".
    plain = Document(document.text.replace("\xa0", " "))
    refusal = join_blocks(_refusal(plain))
    return " ".join(refusal.split())


def with_verdict_settled(document: Document) -> str:
    """The same bytes, but for a "No" that only waited for answers which are now written in."""
    verdict = _section_body(document, "verdict")
    if not _is_lifted(document, verdict) or objection(document):
        return document.text
    pins = read_pins(document)
    written = list(pins.written)
    text = document.text
    label = next(filter(is_questions_label, verdict))
    for old, new in ((verdict[0], _ANSWERED), (label, _ANSWERED_LABEL)):
        before, found, after = text.rpartition(old.text.replace("\n", document.newline))
        if not found:
            return document.text
        text = before + new + after
        fingerprint = Block(old.section, new).fingerprint
        written = [fingerprint if each in old.fingerprints else each for each in written]
    return with_pins_comment(Document(text), replace(pins, written=tuple(written)))


def answered_by_hand(document: Document) -> str:
    """The questions that a person has answered in the file, with the answers."""
    verdict = _section_body(document, "verdict")
    answered = _questions(document, verdict).answered
    wanted = {block for question in answered for block in (question.block, question.answer)}
    return join_blocks([block for block in verdict if block in wanted])


def is_approved_by_hand(document: Document) -> bool:
    """Whether a person's "Yes" stands in the place of the explorer's verdict."""
    return any(map(_says_yes, personal_edits(document))) and not objection(document)


def standing_objections(document: Document) -> list[str]:
    """Those that a challenge left under Risks."""
    return _claims(document, _STANDING_OBJECTION)


def blocking_objection(document: Document) -> str:
    return next(iter(_claims(document, _BLOCKER)), "")


def is_partly_unverified(text: str) -> bool:
    return "unverified" in text.casefold()


def is_survey(document: Document) -> bool:
    return bool(_NOT_ASSESSED.match(section(document, "verdict")))


def readable(text: str) -> str:
    return without_pins(Document(text))


def with_edits_and_pins(fresh: str, pins: Pins, earlier: Document | None, prefix: str) -> str:
    """The new text, with the earlier version's edits in their sections, and its pins comment."""
    blocks = split_blocks(Document(fresh))
    if earlier is None:
        return _with_pins(fresh, pins, written=blocks)

    refusal = _refusal(earlier)
    answered = _questions(earlier, _section_body(earlier, "verdict")).answered
    # They are kept as a person's text is, or an answer would outlive its question.
    earlier = _disowning(earlier, [question.block for question in answered])
    pins = replace(pins, issue=pins.issue or read_pins(earlier).issue)
    edits = personal_edits(earlier)
    edited = {edit.fingerprint for edit in edits}
    # A block that the person wrote stays theirs, even if the new text repeats it.
    written_afresh = [block for block in blocks if block.fingerprint not in edited]
    written = written_afresh + [question.asked for question in answered]
    text = fresh
    if edits:
        rewritten = rewritten_sections(earlier, blocks)
        if refusal and refusal[0] in edits:  # A person's "No" outweighs a new "Yes".
            blocks = [block for block in blocks if not _says_yes(block)]
        elif not any(map(_says_yes, edits)):  # Only a verdict can replace a verdict.
            rewritten.discard("verdict")
        joined = with_open_questions_last(merged(blocks, earlier, rewritten), written_afresh)
        text = join_blocks(joined) + "\n"
        pins = replace(pins, pins=(*pins.pins, *_pins_cited_in(edits, earlier, prefix)))
    text = _with_pins(text, pins, written=written)
    return earlier.bom + text.replace("\n", earlier.newline)


def _disowning(document: Document, blocks: list[Block]) -> Document:
    """The document as if sdd had not written these."""
    kept = {fingerprint for block in blocks for fingerprint in block.fingerprints}
    pins = read_pins(document)
    written = tuple(fingerprint for fingerprint in pins.written if fingerprint not in kept)
    return Document(with_pins_comment(document, replace(pins, written=written)))


def _with_pins(text: str, pins: Pins, written: list[Block]) -> str:
    fingerprints = dict.fromkeys(block.fingerprint for block in written)
    comment = replace(pins, written=tuple(fingerprints)).comment()
    return f"{text}\n{comment}\n"


def _claims(document: Document, pattern: re.Pattern[str]) -> list[str]:
    """One that a person has edited is their text now, and is kept as such."""
    written = set(read_pins(document).written)
    claims = []
    for block in split_blocks(document):
        match = pattern.fullmatch(block.text)
        if match and block.is_among(written):
            claims.append(" ".join(match["claim"].split()))
    return claims


def _pins_cited_in(edits: list[Block], earlier: Document, prefix: str) -> list[Pin]:
    edits_alone = Document(join_blocks(edits))
    cited = {(citation.path, citation.span) for citation in citations(edits_alone, prefix)}
    return [pin for pin in read_pins(earlier).pins if (pin.path, pin.span) in cited]


def _section_body(document: Document, name: str) -> list[Block]:
    blocks = split_blocks(document)
    return [block for block in blocks if block.section == name and not block.opens_section]


def _refusal(document: Document) -> list[Block]:
    """The verdict's section from its "No" on. A note below it is no verdict, nor is an answer."""
    verdict = _section_body(document, "verdict")
    passed_over = {question.answer for question in _questions(document, verdict).answered}
    if _is_lifted(document, verdict):
        passed_over.add(verdict[0])
    for index, block in enumerate(verdict):
        is_note = index > 0 and _NOTE.match(block.text)
        if _NO.match(block.text) and not is_note and block not in passed_over:
            return verdict[index:]
    return []


def _is_lifted(document: Document, verdict: list[Block]) -> bool:
    """Whether sdd's own "No" stands over questions that have all been answered since."""
    if not any(map(is_questions_label, verdict)) or not verdict[0].is_among(_written(document)):
        return False
    if not _NO.match(verdict[0].text) or _BLOCKER.match(verdict[0].text):
        return False
    return _questions(document, verdict).are_settled


def _questions(document: Document, verdict: list[Block]) -> Questions:
    return read_questions(verdict, _written(document))


def _written(document: Document) -> set[str]:
    with suppress(SddError):  # Whoever needs the pins reports that they are damaged.
        return set(read_pins(document).written)
    return set()


def _says_yes(block: Block) -> bool:
    return block.section == "verdict" and bool(_YES.match(block.text))
