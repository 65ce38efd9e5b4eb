"""Lining up two versions of a file, to see where some of its lines went."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from sdd.documents.span import Span

MAX_ALIGNED_LINES = 5000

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
    return difflib.SequenceMatcher(None, old, new).get_opcodes()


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
