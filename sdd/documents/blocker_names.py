"""Renaming one change in a ticket's `blocked_by`, however its YAML is spelled."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from sdd.documents import yamltext
from sdd.documents.markdown import Document
from sdd.documents.ticket_terms import read_blockers
from sdd.documents.yamltext import Written
from sdd.errors import SddError

# From a YAML text as it is typed, and the old and the new name, to what is typed in its place.
_Respelling = Callable[[str, Written, str, str], str]


def with_blocker_renamed(document: Document, old: str, new: str) -> str:
    """The same bytes but for that name. YAML has many forms, so the result is read back."""
    expected = dict.fromkeys(new if name == old else name for name in read_blockers(document))
    for respell in (_in_place, _quoted_afresh):
        patched = _respelled(document, old, new, respell)
        with suppress(SddError):
            if read_blockers(Document(patched)) == tuple(expected):
                return patched
    message = "`blocked_by` is written in a way that sdd can't patch safely."
    fix = f"Write it as `blocked_by: [{old}]`, then run this again."
    raise SddError("invalid-yaml", message, fix, line=1)


def _respelled(document: Document, old: str, new: str, respell: _Respelling) -> str:
    assert document.front_matter
    table = yamltext.load(*document.front_matter, as_written=True).folded()
    value = table["blocked_by"]
    items = value if isinstance(value, list) else [value]
    # An alias stands at the place of its anchor, which is patched once.
    by_place = {_place_of(item, document): item for item in items if old in _names_in(item)}

    text = "".join(document.lines)
    for start, end in sorted(by_place, reverse=True):  # So that no edit moves those to come.
        text = text[:start] + respell(text[start:end], by_place[start, end], old, new) + text[end:]
    return document.bom + text


def _names_in(item: str) -> list[str]:
    return [item.strip(), *(name.strip() for name in item.split(","))]


def _place_of(item: Written, document: Document) -> tuple[int, int]:
    start = sum(map(len, document.lines[: item.line - 1])) + item.column
    if len(item.source) == 1:
        return start, start + len(item.source[0])
    last_line = item.line + len(item.source) - 1
    return start, sum(map(len, document.lines[: last_line - 1])) + len(item.source[-1])


def _in_place(typed: str, item: Written, old: str, new: str) -> str:
    if not item.style and item == old:
        new = yamltext.scalar(new)  # A name such as `null` needs quotes.
    whole_name = rf"""(?<![^\s,"']){re.escape(old)}(?![^\s,"'])"""
    return re.sub(whole_name, lambda _: new, typed)


def _quoted_afresh(typed: str, item: Written, old: str, new: str) -> str:
    """For a name that is typed with escapes, or folded over two lines."""
    whole, *parts = _names_in(item)
    names = [new if name == old else name for name in ([whole] if whole == old else parts)]
    line_end = typed.removeprefix(typed.rstrip())
    return json.dumps(", ".join(names), ensure_ascii=False) + line_end
