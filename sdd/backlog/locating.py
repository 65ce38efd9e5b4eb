"""Where a pin's lines are in today's file. One line that looks the same is never enough."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from sdd.backlog.alignment import Alignment, align, follow
from sdd.backlog.unformatted import unformatted
from sdd.documents.frozen_lines import frozen
from sdd.documents.pins import Pin
from sdd.documents.span import Span
from sdd.documents.surroundings import Surroundings, is_distinctive, mark, scope_of

PinState = Literal["unchanged", "moved", "changed", "gone"]
# Changed lines have no span where nothing shows which of today's lines they are.
Located = tuple[PinState, Span | None]
_MAX_GROWTH = 20  # How many lines an edit may add, where no diff shows that it did.


def locate(pin: Pin, lines: Sequence[str], before: Sequence[str] = ()) -> Located:
    """A pin's state in a file's lines, and its place. `before` is the file as it was pinned."""
    lines, before = frozen(lines), frozen(before)
    origin = pin.find(before)
    if origin and not pin.around:
        pin = replace(pin, around=Pin.of(pin.path, origin, before).around)
    found = pin.find(lines)
    if found:
        return _state_of_intact(pin, found), found
    if not lines:
        return "gone", None
    if origin and (reformatted := _find_reformatted(pin.path, origin, before, lines)):
        return _state_of_intact(pin, reformatted), reformatted

    alignment = align(before, lines) if origin else []
    if origin and alignment:
        return _by_diff(pin, lines, origin, alignment)
    return _by_neighbours(pin, lines)


def is_in_other_file(pin: Pin, lines: Sequence[str]) -> bool:
    """Whether the pinned text is in a file that nothing else connects with the cited one."""
    found = pin.find(lines)
    if not found:
        return False
    if is_distinctive(found.of(lines)):
        return True
    if not pin.around:
        return found == pin.span and found.start < found.end
    return pin.around.neighbours_at(found, lines) == 2


def _state_of_intact(pin: Pin, place: Span) -> PinState:
    return "unchanged" if place == pin.span else "moved"


def _find_reformatted(
    path: str, origin: Span, before: tuple[str, ...], lines: tuple[str, ...]
) -> Span | None:
    plain_pin = Pin.of(path, origin, unformatted(path, before))
    return plain_pin.find(unformatted(path, lines))


def _by_diff(pin: Pin, lines: Sequence[str], origin: Span, alignment: Alignment) -> Located:
    """A diff also pairs lines that merely look alike, so the surroundings must bear it out."""
    followed = follow(origin, alignment)
    if not followed or not "".join(followed.of(lines)).strip():
        return "gone", None
    around = pin.around or Surroundings()
    neighbours = around.neighbours_at(followed, lines)
    is_in_scope = scope_of(followed, lines) == around.scope
    if pin.holds(lines, followed):
        if is_in_scope and neighbours:
            return _state_of_intact(pin, followed), followed
        is_sure = around.in_file == 1 and neighbours == 2
    else:
        is_sure = is_in_scope or neighbours == 2
    return "changed", followed if is_sure else None


def _by_neighbours(pin: Pin, lines: Sequence[str]) -> Located:
    """With no earlier text, an edit is known by the recorded lines on either side of it."""
    if pin.around and (between := _between(pin, pin.around, lines)):
        return between
    if pin.span.start > len(lines):
        has_lookalike = any(pin.starts(lines))
        return ("changed" if has_lookalike else "gone"), None

    in_place = Span(pin.span.start, min(pin.span.end, len(lines)))
    is_sure = pin.span.start in pin.starts(lines) and pin.span.start < pin.span.end
    if pin.around:
        is_sure = is_sure or pin.around.neighbours_at(in_place, lines) > 0
        is_sure = is_sure and scope_of(in_place, lines) == pin.around.scope
    return "changed", in_place if is_sure else None


def _between(pin: Pin, around: Surroundings, lines: Sequence[str]) -> Located | None:
    """What now stands between the two neighbours, if they are close together in just one place."""
    marks, indexes = _marks_of(frozen(lines))
    reach = pin.span.end - pin.span.start + _MAX_GROWTH
    gaps = []
    opening = None
    for index in sorted({*indexes.get(around.above, ()), *indexes.get(around.below, ())}):
        _, hashed = marks[index]
        if hashed == around.below and opening is not None and index - opening <= reach:
            gaps.append((opening, index))
            opening = None
        if hashed == around.above:
            opening = index
    if len(gaps) != 1:
        return None
    opening, closing = gaps[0]
    if closing == opening + 1:
        return "gone", None
    span = Span(marks[opening + 1][0], marks[closing - 1][0])
    if scope_of(span, lines) != around.scope:
        return None
    return "changed", span


@lru_cache(maxsize=4)  # A few versions of one file serve all of its pins.
def _marks_of(lines: tuple[str, ...]) -> tuple[list[tuple[int, str]], dict[str, list[int]]]:
    """The number and the mark of each line with words; and each mark's indexes among those."""
    worded = [(number, hashed) for number, line in enumerate(lines, 1) if (hashed := mark(line))]
    marks = [(0, ""), *worded, (len(lines) + 1, "")]  # The file's ends are neighbours too.
    indexes: dict[str, list[int]] = {}
    for index, (_, hashed) in enumerate(marks):
        indexes.setdefault(hashed, []).append(index)
    return marks, indexes
