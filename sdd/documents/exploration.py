"""`exploration.md`: its verdict, and carrying a person's edits into the next version."""

import re
from dataclasses import dataclass, replace

from sdd.documents.markdown import Document, Heading
from sdd.documents.pins import LINK, Pins, citations, digest, pins_line, read_pins, without_pins

_SECTIONS = {
    "title": ("exploration", "exploracion"),
    "state": ("current state", "estado actual"),
    "areas": ("affected areas", "areas afectadas"),
    "approaches": ("approaches", "enfoques"),
    "recommendation": ("recommendation", "recomendacion"),
    "risks": ("risks", "riesgos"),
    "verdict": ("ready for proposal", "listo para propuesta"),
}
_ITEM = re.compile(r"(?:[-*+]|\d+[.)])\s")
_NO = re.compile(r"[\s*_>]*(?:no|not yet|not ready)\b", re.IGNORECASE)
_NOTE = re.compile(r"[\s*_>]*no[ -]\w", re.IGNORECASE)  # As in "No new tables, please."
_YES = re.compile(r"[\s*_>]*yes\b", re.IGNORECASE)
_REMARK = re.compile(r"(?:[(:—–]| - )\s*\S")
_SURVEYED = re.compile(r"[\s*_]*not assessed\b", re.IGNORECASE)


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph, a list item with all that hangs under it, or a code block."""

    section: str
    text: str
    opens: bool = False

    @property
    def mark(self) -> str:
        """Blind to spacing, and to the citations that `sdd check --fix` rewrites."""
        text = self.text.lstrip("# ") if self.opens else self.text
        if LINK.search(text):
            text = LINK.sub("", re.sub("`[^`]*`", "", text, count=1))
        return digest(text.split())[:6]


def blocks(document: Document) -> list[Block]:
    headings = {heading.line: heading for heading in document.headings}
    found: list[tuple[str, list[str], bool]] = []
    section, comment, blanks, was_inert, closed = "", pins_line(document), 0, False, True
    for number, line in enumerate((line.rstrip("\r\n") for line in document.lines), 1):
        if not line.strip() or number == comment:
            blanks, closed = blanks + 1, closed or number == comment
            continue
        inert = not document.prose[number - 1].strip()
        heading = headings.get(number)
        opened = _section(heading) if heading else ""
        section = opened or section
        apart = blanks and not line.startswith(("  ", "\t")) and not (inert and was_inert)
        if heading or closed or apart or (not inert and _ITEM.match(line)):
            found.append((section, [line], bool(opened)))
        else:
            found[-1][1].append("\n" * blanks + line)
        blanks, was_inert = 0, inert
        closed = heading is not None and heading.body == number + 1
    return [Block(section, "\n".join(lines), opens) for section, lines, opens in found]


def title(document: Document) -> str:
    first = document.headings[0].title if document.headings else ""
    return re.sub(r"(?i)^explora\w+\s*:\s*", "", first)


def section(document: Document, name: str) -> str:
    """One of the standard sections, as it is written."""
    return _joined([p for p in blocks(document) if p.section == name and not p.opens])


def objection(document: Document) -> str:
    """Why the exploration says that it isn't ready; "" if it doesn't."""
    plain = Document(document.text.replace("\xa0", " "))  # A pasted heading mustn't hide a "No".
    return " ".join(_joined(_refusal(blocks(plain))).split())


def is_survey(document: Document) -> bool:
    return bool(_SURVEYED.match(section(document, "verdict")))


def personal_edits(document: Document) -> list[Block]:
    """What sdd didn't write itself: all of it, if another tool or a person made the file."""
    written = set(read_pins(document).written)
    return [
        passage
        for passage in blocks(document)
        if passage.mark not in written and (not passage.opens or _REMARK.search(passage.text))
    ]


def sealed(fresh: str, pins: Pins, earlier: Document | None, prefix: str) -> str:
    """The new text, with the earlier version's edits in their sections, and its pins comment."""
    ours = blocks(Document(fresh))
    kept = personal_edits(earlier) if earlier else []
    theirs = {passage.mark for passage in kept}
    marks = dict.fromkeys(passage.mark for passage in ours if passage.mark not in theirs)
    if earlier and kept:
        if any(passage in kept for passage in _refusal(blocks(earlier))[:1]):
            ours = [p for p in ours if p.section != "verdict" or not _YES.match(p.text)]
        fresh = _joined(_merged([p for p in ours if p.opens or p.mark not in theirs], kept)) + "\n"
        cited = {(c.path, c.span) for c in citations(Document(_joined(kept)), prefix)}
        old = [pin for pin in read_pins(earlier).pins if (pin.path, pin.span) in cited]
        pins = replace(pins, pins=(*pins.pins, *old))
    text = f"{fresh}\n{replace(pins, written=tuple(marks)).comment()}\n"
    return earlier.bom + text.replace("\n", earlier.newline) if earlier else text


def readable(text: str) -> str:
    return without_pins(Document(text))


def _refusal(parts: list[Block]) -> list[Block]:
    """The verdict's section from its "No" on. Below the verdict itself, a note is no verdict."""
    said = [passage for passage in parts if passage.section == "verdict" and not passage.opens]
    for at, passage in enumerate(said):
        if _NO.match(passage.text) and not (at and _NOTE.match(passage.text)):
            return said[at:]
    return []


def _merged(ours: list[Block], kept: list[Block]) -> list[Block]:
    """Section by section: their heading if they changed it, our text, then theirs."""
    merged = []
    for name in dict.fromkeys(["", *(passage.section for passage in ours + kept)]):
        fresh, theirs = ([p for p in parts if p.section == name] for parts in (ours, kept))
        if theirs and theirs[0].opens:
            fresh[:1] = [theirs.pop(0)]
        merged += fresh + theirs
    return merged


def _joined(parts: list[Block]) -> str:
    text = ""
    for before, passage in zip([None, *parts], parts, strict=False):
        listed = before and _ITEM.match(before.text) and _ITEM.match(passage.text)
        tight = listed or (before and before.opens and not passage.opens)
        text += ("\n" if tight else "\n\n") + passage.text
    return text.lstrip("\n")


def _section(heading: Heading) -> str:
    return next((name for name, keys in _SECTIONS.items() if heading.key in keys), "")
