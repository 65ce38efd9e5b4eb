"""The lines of a task list that tell of open work without a checkbox."""

import re
from collections.abc import Iterator

from sdd.documents.markdown import Document

_OPEN_SIGN = r"[❌⏳⌛🚧🔄⏸]"
_OPEN_WORD = r"to[ -]?do|wip|pending|open|blocked|not (?:started|done)|in[ -]progress|pendiente"
_ITEM = r"\s*+(?:[-*+]|\d[\d.]*+\)?)\s"
_MARKED_OPEN = re.compile(
    # `- ❌ Test it` or `TODO: test it`, but not a legend's `❌ = failed`.
    rf"[\s>*_+\-\d.)]*+(?:{_OPEN_SIGN}(?!\ufe0f?\s*=)|(?i:todo|fixme)[*_]*:[*_\s]*+\S)"
    # `- TODO test it`, `- Test it ⏳` or `- Test it (pending)`.
    rf"|{_ITEM}(?:TODO\s|.*(?:{_OPEN_SIGN}|[-–—:] TODO|\((?!open)(?i:{_OPEN_WORD})\))[\ufe0f\s]*+$)"
)
_STATUS_TITLE = re.compile(r"\W*(?:status|state|done|progress|estado)\W*", re.IGNORECASE)
_OPEN_STATUS = re.compile(rf"[\s*_]*{_OPEN_SIGN}.*|\W*(?:{_OPEN_WORD}|no)\W*", re.IGNORECASE)
# What is listed under such a heading is not to be done.
_NO_WORK = re.compile(r"out of scope|not in scope|non-?goals|(?:do not|don't|won't)\b", re.I)
# Under such a heading, every item is open work.
_WORK_LEFT = re.compile(r"#+[\W\d]*+(?:to[ -]?do|(?:remaining|pending)(?: tasks| work)?)\W*", re.I)
# An item's number, which is `2.` in Markdown's own lists, or an id such as `1.2` or `T003`.
_NUMBERED = re.compile(
    r"(?P<indent>\s*)(?:(?P<ordinal>\d+[.)])"
    r"|(?:[-*+]\s+)?(?:\[.\]\s*)?\**(?P<id>\d+(?:\.\d+)+|T\d+)[a-z]?[.:*]*)\s"
)
_BULLET = re.compile(r"(?P<indent>\s*)[-*+] ")
_LABEL = re.compile(r"[*_]*+\w[\w ]{0,30}+[*_]*+:")  # Such as `Note:` or `**Files**:`.
_NOTHING = re.compile(r"\W*(?:none|nothing)\b", re.IGNORECASE)
_SETTLED = re.compile(r"~~|[✅✓✔]|\b(?:DONE|N/A)\b|\((?i:done|dropped|removed|moved|skipped)")


def boxless_tasks(document: Document) -> Iterator[int]:
    """Their line numbers, some perhaps twice."""
    boxed = {box.line for box in document.boxes}
    for heading, section in _sections(document):
        if _NO_WORK.search(heading):
            continue
        found = [number for number, line in section.items() if _MARKED_OPEN.match(line)]
        found += _open_rows(section)
        found += _unboxed_siblings(section, boxed)
        if _WORK_LEFT.fullmatch(heading) and boxed.isdisjoint(section):
            found += _open_items(section)
        yield from (number for number in found if number not in boxed)


def bare_items(document: Document) -> Iterator[int]:
    """Bullets without a box, right beside a task of the same list. They may be only remarks."""
    lines = ["", *document.task_lines, ""]
    boxed = {box.line for box in document.boxes}
    for number in boxed:
        bullet = _BULLET.match(lines[number])
        for neighbour in {number - 1, number + 1} - boxed:
            line = lines[neighbour]
            if not bullet or not line.startswith(bullet[0]) or _SETTLED.search(line):
                continue
            heads_others = lines[neighbour + 1].startswith(bullet["indent"] + " ")
            if not heads_others and not _LABEL.match(line, bullet.end()):
                yield neighbour


def _sections(document: Document) -> Iterator[tuple[str, dict[int, str]]]:
    """Each heading, and the filled lines up to the next, by number."""
    heading = ""
    section: dict[int, str] = {}
    for number, line in enumerate(document.task_lines, 1):
        if line.startswith("#"):
            yield heading, section
            heading = line
            section = {}
        elif line.strip():
            section[number] = line
    yield heading, section


def _open_items(section: dict[int, str]) -> Iterator[int]:
    for number, line in section.items():
        item = re.match(_ITEM, line)
        if item and not _SETTLED.search(line) and not _NOTHING.match(line, item.end()):
            yield number


def _open_rows(section: dict[int, str]) -> Iterator[int]:
    """In a table with a column for the status. As the first column, that lists a product's own."""
    columns: list[int] = []
    for number, line in section.items():
        if "|" not in line:
            continue
        cells = line.strip().strip("|").split("|")
        if "|" not in section.get(number - 1, ""):
            columns = [index for index, cell in enumerate(cells) if _STATUS_TITLE.fullmatch(cell)]
            continue
        for index, cell in enumerate(cells):
            is_status = index in columns and (index or not cell.isascii())
            if is_status and _OPEN_STATUS.fullmatch(cell):
                yield number


def _unboxed_siblings(section: dict[int, str], boxed: set[int]) -> Iterator[int]:
    """Items that are numbered like a task beside them, and head no tasks of their own."""
    items = {number: item for number, line in section.items() if (item := _NUMBERED.match(line))}
    if items.keys() <= boxed:
        return
    task_shapes = {_shape(item) for number, item in items.items() if number in boxed}
    numbers = list(section)
    for number, following in zip(numbers, [*numbers[1:], 0], strict=True):
        item = items.get(number)
        if not item or _shape(item) not in task_shapes or _SETTLED.search(item.string):
            continue
        heads_tasks = following in boxed and section[following].startswith(item["indent"] + " ")
        if not heads_tasks:
            yield number


def _shape(item: re.Match[str]) -> tuple[str, str]:
    return item["indent"], re.sub(r"\d+", "0", item["id"] or "")
