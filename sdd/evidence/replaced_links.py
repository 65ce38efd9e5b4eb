"""Links that were corrected by hand: each takes over the pins of the gone link that it replaces."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from sdd.codebase.kinds import kind_of
from sdd.codebase.syntax.canonical import renamed_forms
from sdd.codebase.syntax.fingerprint import hash_of
from sdd.codebase.syntax.spelling import words_of
from sdd.documents.evidence_lock import LinkPin
from sdd.documents.links import Link
from sdd.evidence.versions import CodeVersion

MAX_PAIRED = 50  # Links on each side, in one requirement.


def inherited_pins(
    left: Mapping[Link, Sequence[LinkPin]], unpinned: Sequence[Link], code: CodeVersion
) -> dict[Link, list[LinkPin]]:
    """`left` are the pins of the links that one requirement no longer has."""
    found = code.fingerprints(left)
    gone = [old for old in left if not found[old]]
    pairs = []
    for new in unpinned[:MAX_PAIRED]:
        for old in gone[:MAX_PAIRED]:
            if _is_test(old) == _is_test(new):  # A pin doesn't say which kind its link was.
                pairs.append((old, new, [_carried(pin, new, code) for pin in left[old]]))
    pairs.sort(key=lambda pair: _fit(pair[0], pair[1], pair[2], code), reverse=True)

    inherited: dict[Link, list[LinkPin]] = {}
    taken = set()
    for old, new, pins in pairs:
        if old not in taken and new not in inherited:
            taken.add(old)
            inherited[new] = pins
    return inherited


def last_names(symbol: str) -> list[list[str]]:
    """The names that a symbol may stand for: as identifiers, and as titles."""
    return [words_of(symbol), re.split(r" [>›] |::", symbol)]


def _is_test(link: Link) -> bool:
    return kind_of(link.path) == "tests"


def _carried(pin: LinkPin, new: Link, code: CodeVersion) -> LinkPin:
    """It keeps the hash that was confirmed, unless only the code's name differs."""
    file, excerpt = code.file(new.path), code.excerpt(new)
    if file and excerpt and new.symbol and excerpt.hash != pin.hash:
        for definition in file.find(new.symbol)[:1]:
            confirmed_as = Link.parse(new.kind, pin.was or pin.link)
            forms = renamed_forms(excerpt.form, definition.names, last_names(confirmed_as.symbol))
            if pin.hash in map(hash_of, forms):
                return pin._replace(link=str(new), hash=excerpt.hash, was="")
    return pin._replace(link=str(new), was=pin.was or pin.link)


def _fit(old: Link, new: Link, pins: list[LinkPin], code: CodeVersion) -> tuple[bool, float]:
    excerpt = code.excerpt(new)
    is_same = any(excerpt and excerpt.hash == pin.hash for pin in pins)
    return is_same, SequenceMatcher(None, str(old), str(new)).ratio()
