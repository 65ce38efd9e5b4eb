"""Making one edit in a text, whatever its line ends."""

import re
from itertools import islice

from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.pins import pins_line
from sdd.errors import SddError
from sdd.revising.protection import protected_regions

_LINE_END = r"(?:\r\n|(?<!\r)\n|\r(?!\n))"
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_MAX_QUOTED = 60


def spliced(document: Document, kind: str, old: str, new: str) -> str:
    """The text with `new` in place of `old`; or, with no `old`, at the end of its body."""
    old = _as_plain_lines(old)
    new = printable(_as_plain_lines(new))
    if not old:
        return _appended(document, kind, new)
    match = _only_match(document, old)
    replacement = _with_line_ends_of(match[0], new, document.newline)
    return document.text[: match.start()] + replacement + document.text[match.end() :]


def _as_plain_lines(text: str) -> str:
    return re.sub(_LINE_END, "\n", text.removeprefix("\ufeff"))


def _only_match(document: Document, old: str) -> re.Match[str]:
    """The model isn't shown the pins comment, so what that holds makes nothing ambiguous."""
    pattern = re.compile(_LINE_END.join(map(re.escape, old.split("\n"))))
    hidden = _offsets_of_pins(document)
    matches: list[re.Match[str]] = []
    match = pattern.search(document.text)
    while match and len(matches) < 2:
        if match.start() not in hidden:
            matches.append(match)
        match = pattern.search(document.text, match.start() + 1)  # Occurrences may overlap.
    if len(matches) == 1:
        return matches[0]

    quoted = repr(old[:_MAX_QUOTED] + "…" * (len(old) > _MAX_QUOTED))
    if matches:
        fix = "Quote enough around it to make it the only one."
        raise SddError("bad-edit", f"{quoted} occurs more than once.", fix)
    fix = "Copy it exactly, backslashes and line breaks too, as the edits before it leave it."
    raise SddError("bad-edit", f"{quoted} is not in the text that can be edited.", fix)


def _offsets_of_pins(document: Document) -> range:
    line = pins_line(document)
    if not line:
        return range(0)
    start = len(document.bom) + sum(map(len, islice(document.lines, line - 1)))
    return range(start, start + len(document.lines[line - 1]))


def _with_line_ends_of(replaced: str, new: str, newline: str) -> str:
    """A line that is only quoted for context keeps its own end, in a file that mixes them."""
    ends = dict(re.findall(rf"([^\r\n]*+)({_LINE_END})", replaced + "\n")[:-1])
    *lines, rest = new.split("\n")
    return "".join(line + ends.get(line, newline) for line in lines) + rest


def _appended(document: Document, kind: str, new: str) -> str:
    """A paragraph of its own, unless it goes on with a list or a table."""
    if not new.strip():
        raise SddError("bad-edit", "The edit has neither `old` nor `new`.", "Leave it out.")
    end = _end_of_body(document, kind)
    above = "".join(document.lines[:end])
    addition = new.strip("\n") + "\n"
    if end:
        last_line = document.lines[end - 1]
        is_item = _LIST_ITEM.match(addition) and (
            _LIST_ITEM.match(last_line) or last_line[0] == " "
        )
        is_row = addition.startswith("|") and last_line.startswith("|")
        if new.startswith("\n\n") or not (is_item or is_row or addition[0] == " "):
            addition = "\n" + addition
        if not last_line.endswith(("\n", "\r")):
            addition = "\n" + addition
    below = "".join(document.lines[end:])
    if end < len(document.lines) and document.lines[end].strip():
        addition += "\n"  # Or it would become a part of an underlined heading below it.
    return document.bom + above + addition.replace("\n", document.newline) + below


def _end_of_body(document: Document, kind: str) -> int:
    """The last line that is neither blank nor in a protected region at the document's foot."""
    at_foot = [span for _, span in protected_regions(document, kind) if span.start > 1]
    for number in range(len(document.lines), 0, -1):
        is_protected = any(span.start <= number <= span.end for span in at_foot)
        if document.lines[number - 1].strip() and not is_protected:
            return number
    return 0
