"""Checkboxes, however they are typed: those that are tasks, and those that only may be."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

_TICKS = frozenset(("x", "done", *"✓✔✅☑☒"))
_PLAIN_TASK = re.compile(r" *- \[(?P<tick>[ xX])\] (?P<text>.*)")

# These are compiled when first needed, since most lines are plain tasks or hold no box.
_OPENING = "[\\[［【<☐□◻⬜🔲☑☒✅❌⏳🚧]"
_BOX = r"""
    (?<![\w\]\\)]) (?:
        [\[［【] (?:\s|&nbsp;|&e[mn]sp;|&\#(?:32|160|xa0);)*+
        (?P<tick>[^\w\s\]\\］】]\ufe0f? | [x_] | done | todo | wip | pending
            | blocked | deferred | skipped | in[ -]progress | ) \s*+ [\]］】]
        (?! (?<!\[\ \]) \([^()\s]*[/.\#][^()\s]*\) ) # Not a link, such as [x](a.md).
        (?<! \[x\](?=[(\[]) ) (?<! \[\](?=[(\[]) )   # Nor [x](url) or [x][label].
      | (?P<glyph>[☐□◻⬜🔲☑☒] | [✅❌⏳🚧](?=\ufe0f?\s*\d+\.\d)) \ufe0f?
    )
"""
# Quotation marks, bullets, hashes, emphasis and ids such as `1.1.`, `a)` or `Task 2:`.
_LEAD = r"""
    (?: [\s>*_+\-–—•◦·#|\u200b] | <li> | [a-z][.)]
      | (?:(?:task|step|phase)\ )? [a-z]{0,5}+ [-.]?+ \d [\w.-]*+ [):]? )*+
"""
_LIST_ITEM = r"[\s>]*+(?:[-*+•]|\d[\d.]*+\)?|#++)\s"
_DOUBTFUL_BOX = r"""
    (?<![\w\])]) \\?[\[［【] (?:\s++|(?P<tick>x)) \\?[\]］】] (?![(\[])
  | [☐⬜🔲] | <input\b[^<>]{0,80}checkbox
"""
# At the start of an item, even `( )`, `[o]`, `[ ` unclosed or a box in backticks may mean a task.
_DOUBTFUL_START = r"""
    (?: `\[.?\]` | [(（]\s?x?[)）] | \[[^\W\d]\] | \[x[x?]\] ) \s | \[\s (?![^\[]*\])
  | \{\s\} | [▢◯⭕] | :(?:white|black)_\w*square\w*:
  | (?: \[[^\[\]]{1,20}\] | [○⚪] ) \s+ \d+\.\d      # Any mark before a task's number.
"""
_CODE_SPAN = r"(?<!`)(`++)[^`]*+\1"


class Box(NamedTuple):
    """A line with a checkbox."""

    line: int
    done: bool
    text: str


def read_boxes(lines: Sequence[str]) -> list[Box]:
    """The tasks: a box that starts its line or item, ends an item, or fills a table's cell."""
    boxes = []
    for number, line in enumerate(lines, 1):
        if plain := _PLAIN_TASK.match(line):
            boxes.append(Box(number, plain["tick"] != " ", plain["text"].strip()))
        elif line and (found := _task_boxes(line)):
            done = all(map(_is_ticked, found))
            text = line[found[-1].end() :].strip(" \t\r|") or line[: found[0].start()].strip(" -|")
            boxes.append(Box(number, done, text))
    return boxes


def doubtful_boxes(lines: Sequence[str], *, tasks_count: bool = True) -> Iterator[Box]:
    """The lines on which something looks like a box, and is not counted as a task."""
    for number, line in enumerate(lines, 1):
        rest = line
        if tasks_count and (plain := _PLAIN_TASK.match(line)):
            rest = plain["text"]
        elif tasks_count and line and (found := _task_boxes(line)):
            rest = line[: found[0].start()] + line[found[-1].end() :]
        elif line and _pattern(_LIST_ITEM).match(line) and _starts_doubtfully(line):
            yield Box(number, False, line.strip())
            continue
        if _may_hold_a_box(rest):
            others = list(_pattern(_DOUBTFUL_BOX).finditer(_without_code(rest)))
            if others:
                yield Box(number, all(other["tick"] for other in others), line.strip())


def box_columns(text: str) -> list[int]:
    """Where the text's boxes start, if it would pass for a task as a line or as a list's item."""
    if not _task_boxes(text) and not _task_boxes(f"- {text}"):
        return []
    return [box.start() for box in _pattern(_BOX).finditer(text)]


def _may_hold_a_box(text: str) -> bool:
    if text.isascii():
        return "[" in text or "<input" in text
    return bool(_pattern(_OPENING).search(text))


def _task_boxes(line: str) -> list[re.Match[str]]:
    if not _may_hold_a_box(line):
        return []
    found = list(_pattern(_BOX).finditer(_without_code(line)))
    if not found:
        return []
    if line.count("|") > 1 and (in_cells := [box for box in found if _starts_a_cell(box)]):
        return in_cells
    first, last = found[0], found[-1]
    is_item = _pattern(_LIST_ITEM).match(line)
    if _pattern(_LEAD).fullmatch(line, 0, first.start()):
        is_legend = len(found) > 1 or line[first.end() :].lstrip().startswith("=")
        return [] if is_legend and not is_item else [first]
    if is_item and _is_plainly_a_box(last) and not line[last.end() :].strip():
        return [last]
    return []


def _starts_a_cell(box: re.Match[str]) -> bool:
    before = box.string[max(0, box.start() - 80) : box.start()]
    return _is_plainly_a_box(box) and before.rstrip(" -*").endswith("|")


def _is_plainly_a_box(box: re.Match[str]) -> bool:
    """Away from an item's start, `[]` is a type, and `[+]` or `[?]` a button."""
    if box[0] == "[]":
        return False
    tick = box["tick"] or ""
    return tick in ("", "~") or tick[0].isalpha() or _is_ticked(box)


def _starts_doubtfully(line: str) -> bool:
    lead = _pattern(_LEAD).match(line)
    return bool(lead and _pattern(_DOUBTFUL_START).match(line, lead.end()))


def _is_ticked(box: re.Match[str]) -> bool:
    mark = box["tick"] or box["glyph"] or ""
    return mark.lower().removesuffix("\ufe0f") in _TICKS


def _without_code(line: str) -> str:
    """The line with filler in place of its code spans, which keeps the columns."""
    if "`" not in line:
        return line
    return _pattern(_CODE_SPAN).sub(lambda span: "`" * len(span[0]), line)


@cache
def _pattern(source: str) -> re.Pattern[str]:
    flags = re.VERBOSE if source.startswith("\n") else re.NOFLAG
    return re.compile(source, flags | re.IGNORECASE)
