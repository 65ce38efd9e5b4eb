"""Lining up two versions of a file, to see where some of its lines went."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

from sdd.documents.span import Span

MAX_ALIGNED_LINES = 5000
_MAX_WHOLE_LINES = 1000  # difflib takes quadratic time, so a longer file is compared in parts.
_MIN_PART_LINES = 250

# difflib's opcodes: what happened to a block of lines, then its old and its new start and end.
# Unlike a `Span`, they count from 0 and leave the end out.
Alignment = Sequence[tuple[str, int, int, int, int]]


@lru_cache(maxsize=8)  # The pins of one file come together, and each has a small diff too.
def align(old_lines: tuple[str, ...], new_lines: tuple[str, ...]) -> Alignment:
    """Empty if the file is too long to compare."""
    import difflib

    if max(len(old_lines), len(new_lines)) > MAX_ALIGNED_LINES:
        return []
    old = [line.rstrip() for line in old_lines]
    new = [line.rstrip() for line in new_lines]
    blocks = []
    for (old_from, new_from), (old_to, new_to) in pairwise(_cuts(old, new)):
        part = difflib.SequenceMatcher(None, old[old_from:old_to], new[new_from:new_to])
        for action, old_start, old_end, new_start, new_end in part.get_opcodes():
            old_block = (old_from + old_start, old_from + old_end)
            blocks.append((action, *old_block, new_from + new_start, new_from + new_end))
    return blocks


def _cuts(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Where the parts start and end in both versions."""
    cuts = [(0, 0)]
    if len(old) > _MAX_WHOLE_LINES:
        for old_index, new_index in _landmarks(old, new):
            if old_index - cuts[-1][0] >= _MIN_PART_LINES:
                cuts.append((old_index, new_index))
    return [*cuts, (len(old), len(new))]


def _landmarks(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The most lines that each version has once, and in the same order: a patience sort."""
    in_old, in_new = Counter(old), Counter(new)
    new_indexes = {line: index for index, line in enumerate(new)}
    ends: list[tuple[int, int]] = []  # The lowest end of a run of each length.
    previous: dict[tuple[int, int], tuple[int, int]] = {}
    for old_index, line in enumerate(old):
        if in_old[line] == in_new[line] == 1:
            pair = (old_index, new_indexes[line])
            length = bisect_left(ends, pair[1], key=itemgetter(1))
            if length:
                previous[pair] = ends[length - 1]
            ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and run[-1] in previous:
        run.append(previous[run[-1]])
    return run[::-1]


def follow(span: Span, alignment: Alignment) -> Span | None:
    """Where these lines of the old version are in the new one; None if they were deleted."""
    pieces = []
    first = bisect_left(alignment, span.start, key=itemgetter(2))
    last = bisect_left(alignment, span.end, key=itemgetter(1))
    for _, old_start, old_end, new_start, new_end in alignment[first:last]:
        overlap_start = max(span.start - 1, old_start)
        overlap_end = min(span.end, old_end)
        was_deleted = new_start == new_end
        if overlap_start >= overlap_end or was_deleted:
            continue
        shift = new_start - old_start
        last_line = min(overlap_end + shift, new_end)
        if overlap_end == old_end:  # The span takes in whatever the block has grown by.
            last_line = new_end
        first_line = min(overlap_start + shift + 1, last_line)
        pieces.append(Span(first_line, last_line))
    if not pieces:
        return None
    return Span(pieces[0].start, pieces[-1].end)
