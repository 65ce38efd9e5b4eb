"""Cutting a long log down to what tells of a failure."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TypeVar

from sdd.codebase.frames import frames_in, lines_of

T = TypeVar("T")

LINE_WIDTH = 1000
OPENING_LINES = 5
CLOSING_LINES = 10
CONTEXT_LINES = 3
ROUTINE_LINES = 50  # Once a failure is found, only the last so many of these are worth their room.
# A longer failure keeps its two ends, since Python's cause is at one and Java's at the other.
HALF_FAILURE_LINES = 60
GIST_CHARACTERS = 3000
_ROOM_FOR_GAP = 40

_TROUBLE = re.compile(
    r"(?:Error|Exception)\b|\b(?:ERROR|FATAL|CRITICAL|SEVERE|FAIL(?:ED|URE)?|Traceback|Caused by)\b"
    r"|\b(?:error|fatal|panic(?:ked)?|exception|failed|goroutine|Segmentation)\b|^E   "
)
# A quick test for a line of a stack. To read every line of a long log for frames would be slow.
_IN_STACK = re.compile(r'File "|\bat \S.*[:(]|:\d+:in | \+0x|#\d+ |\.py:\d+:(?: in |\s*$)|--> ')
_FOLDERS = re.compile(r"(?<![\w./\\:-])(?:\w:)?(?:[/\\][\w.@-]+){3,}[/\\]")  # Of some machine.
_ROUTINE = re.compile(r"(?i)^.{0,60}\b(?:INFO|DEBUG|TRACE)\b|^\W*\d{2,4}[-/:]\d\d")


def abridge(text: str, room: int) -> tuple[str, int]:
    """The text within `room` characters, with each gap marked; and how many lines were cut."""
    if len(text) <= room:
        return text, 0
    whole_lines = list(lines_of(text))
    lines = [_within_width(line) for line in whole_lines]
    kept: set[int] = set()
    for number in _by_worth(lines):
        if number in kept:
            continue
        opens_gap = number - 1 not in kept and number + 1 not in kept
        room -= len(lines[number]) + 1 + _ROOM_FOR_GAP * opens_gap
        if room < _ROOM_FOR_GAP:
            break
        kept.add(number)

    rows = []
    last = -1
    for number in [*sorted(kept), len(lines)]:
        if number > last + 1:
            rows.append(f"[sdd left out {number - last - 1:,} of its lines here]")
        rows += lines[number : number + 1]
        last = number
    intact = sum(lines[number] == whole_lines[number] for number in kept)
    return "\n".join(rows), len(lines) - intact


def gist_of(text: str) -> str:
    """Its messages of trouble, and then whatever is neither a frame nor a log's routine."""
    worded = [line for line in lines_of(text) if _is_message(line) or not frames_in(line)]
    lines = [_FOLDERS.sub("", line.strip()[:LINE_WIDTH]) for line in worded]
    trouble = [line for line in lines if _TROUBLE.search(line)]
    other = [line for line in lines if not _ROUTINE.search(line) and "[sdd left out" not in line]
    distinct = {_shape_of(line): line for line in chain(trouble, other) if line}
    return "\n".join(distinct.values())[:GIST_CHARACTERS]


def _is_message(line: str) -> bool:
    """A compiler, Ruby and PHP give the message on the frame's own line."""
    return bool(_TROUBLE.search(line)) and not re.match(r"\s*(?:at|from|File) ", line)


def _by_worth(lines: list[str]) -> Iterator[int]:
    """The indexes of the lines: both ends, the failures with a stack, the others, the rest."""
    count = len(lines)
    yield from range(min(OPENING_LINES, count))
    yield from reversed(range(max(0, count - CLOSING_LINES), count))
    failures = _failures(lines)
    with_stack = [span for span in failures if any(_IN_STACK.search(lines[at]) for at in span)]
    for span in chain(from_both_ends(with_stack), from_both_ends(failures)):
        yield from from_both_ends(span)[: 2 * HALF_FAILURE_LINES]
    yield from chain.from_iterable(map(from_both_ends, with_stack))
    for number in from_both_ends(list(range(count))):
        if not failures or number >= count - ROUTINE_LINES or not _ROUTINE.search(lines[number]):
            yield number


def _failures(lines: list[str]) -> list[list[int]]:
    """Runs of lines that tell of trouble, with those around them. A repeat is left out."""
    runs: list[list[int]] = []
    for number, line in enumerate(lines):
        if _TROUBLE.search(line) or _IN_STACK.search(line):
            if not runs or number - runs[-1][-1] > 2 * CONTEXT_LINES:
                runs.append([])
            runs[-1].append(number)
    distinct: dict[frozenset[str], list[int]] = {}
    for run in runs:
        first: dict[str, int] = {}
        for number in run:
            first.setdefault(_shape_of(lines[number]), number)
        around = [range(at - CONTEXT_LINES, at + CONTEXT_LINES + 1) for at in first.values()]
        numbers = sorted(at for at in set(chain(*around)) if 0 <= at < len(lines))
        distinct.setdefault(frozenset(first), numbers)
    return list(distinct.values())


def from_both_ends(items: list[T]) -> list[T]:
    """The last, the first, the last but one, and so on."""
    alternating = chain.from_iterable(zip(reversed(items), items, strict=True))
    return list(alternating)[: len(items)]


def _shape_of(line: str) -> str:
    """Lines that differ only in a time or an id say the same."""
    return re.sub(r"\b[0-9a-f]{8,}+\b|\d[0-9a-f-]*+", "0", line)


def _within_width(line: str) -> str:
    if len(line) <= LINE_WIDTH:
        return line
    return f"{line[: LINE_WIDTH * 2 // 3]} [cut] {line[-LINE_WIDTH // 4 :]}"
