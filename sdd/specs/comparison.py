"""How two requirements, or their names, differ."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress, count, repeat
from operator import ne

from sdd.documents.commonmark import rendered_words, with_straight_quotes
from sdd.documents.specs import Requirement

_MIN_LIKENESS = 0.8  # Of two names, from 0 to 1.
_MAX_ORDERED_WORDS = 20_000  # Longer texts are compared whatever their order, which is quicker.


@lru_cache(maxsize=8192)
def folded(name: str) -> str:
    """A name without its case and spacing."""
    return " ".join(name.casefold().split())


def nearest_name(name: str, names: Iterable[str]) -> str:
    """The name that was probably meant: nearly the same, or the same with words added; or ""."""
    sought = folded(name)
    by_folded_name = {folded(other): other for other in names}
    close = difflib.get_close_matches(sought, by_folded_name, n=1, cutoff=_MIN_LIKENESS)
    if close:
        return by_folded_name[close[0]]
    for candidate, as_written in by_folded_name.items():
        # The spaces make only whole words match.
        if f" {candidate} " in f" {sought} " or f" {sought} " in f" {candidate} ":
            return as_written
    return ""


def difference(old: Requirement, new: Requirement | None, old_label: str, new_label: str) -> str:
    """An indented diff for a message. `new` is None for a removal."""
    old_lines = old.body.split("\n")
    new_lines = new.body.split("\n") if new else []
    diff = difflib.unified_diff(old_lines, new_lines, old_label, new_label, lineterm="", n=1)
    return "\n".join(f"    {line}".rstrip() for line in diff if not line.startswith("@@"))


def layout(requirement: Requirement) -> list[str]:
    """Indentation has meaning in a list or an example; blank lines and trailing blanks don't."""
    return [line.rstrip() for line in requirement.body.split("\n") if line.strip()]


def dropped_scenarios(old: Requirement, new: Requirement) -> list[str]:
    """The titles of the scenarios that are gone. One with a new title and its old steps isn't."""
    spare_titles = Counter(plain_title(title) for title, _ in new.parts)
    unmatched = []
    for title, text in old.parts:
        if spare_titles[plain_title(title)]:
            spare_titles[plain_title(title)] -= 1
        else:
            unmatched.append((title, text))

    spare_texts = [text for title, text in new.parts if spare_titles[plain_title(title)]]
    spare_steps = Counter(map(_steps, spare_texts)) if unmatched else Counter()
    dropped = []
    for title, text in unmatched:
        steps = _steps(text)
        if spare_steps[steps]:
            spare_steps[steps] -= 1
        else:
            dropped.append(title)
    return dropped


def loses_newer_words(
    base: Requirement | None, now: Requirement, wanted: Requirement | None
) -> bool:
    """Whether `wanted` lacks anything that `now` has gained since `base`."""
    return bool(_unmatched(now, base) & _unmatched(now, wanted))


def _unmatched(requirement: Requirement, other: Requirement | None) -> set[int]:
    """The places of its words and signs that the other lacks."""
    ours, theirs = _signs(requirement), _signs(other) if other else []
    places = set(range(len(ours)))
    for start, _, size in difflib.SequenceMatcher(None, ours, theirs).get_matching_blocks():
        places.difference_update(range(start, start + size))
    return places


def _signs(requirement: Requirement) -> list[str]:
    """A word is the same whatever punctuation follows it."""
    return re.findall(r"\w+|\S", " ".join(requirement.words))


def plain_title(title: str) -> str:
    """A scenario's title, the same before and after a formatter."""
    return " ".join(with_straight_quotes(title).replace("\\", "").replace("_", "*").split())


def is_closer(one: Requirement, other: Requirement, *, to: Requirement) -> bool:
    """Whether a text is more like `one` than it is like `other`."""
    limit = _distance(other, to)
    if abs(len(one.words) - len(to.words)) >= limit:
        return False
    # Words that have no match at all mostly settle it, and are quicker to count.
    return _distance_in_any_order(one.words, to.words) < limit and _distance(one, to) < limit


def _distance_in_any_order(ours: list[str], theirs: list[str]) -> int:
    our_counts, their_counts = Counter(ours), Counter(theirs)
    shared = sum(map(min, our_counts.values(), map(their_counts.get, our_counts, repeat(0))))
    return len(ours) + len(theirs) - 2 * shared


@lru_cache(maxsize=16)
def _distance(one: Requirement, other: Requirement) -> int:
    """How many words of the two are not common to both, in the same order."""
    start = _common_start(one.words, other.words)
    ours, theirs = one.words[start:], other.words[start:]
    tail = _common_start(ours[::-1], theirs[::-1])
    ours, theirs = ours[: len(ours) - tail], theirs[: len(theirs) - tail]
    if len(ours) > _MAX_ORDERED_WORDS:
        return _distance_in_any_order(ours, theirs)
    return len(ours) + len(theirs) - 2 * _longest_common_subsequence(ours, theirs)


def _longest_common_subsequence(ours: list[str], theirs: list[str]) -> int:
    """Its length, by the bit-vector method: `difflib` took half the time of a whole check."""
    places: dict[str, int] = {}  # For each of our words, a bit for each place that it has.
    for position, word in enumerate(ours):
        places[word] = places.get(word, 0) | 1 << position
    every_place = (1 << len(ours)) - 1
    unmatched = every_place
    for word_places in filter(None, map(places.get, theirs)):
        matches = unmatched & word_places
        unmatched = ((unmatched + matches) | (unmatched - matches)) & every_place
    return len(ours) - unmatched.bit_count()


def _common_start(ours: list[str], theirs: list[str]) -> int:
    """How many words the two begin with alike."""
    differences = compress(count(), map(ne, ours, theirs))
    return next(differences, min(len(ours), len(theirs)))


def _steps(scenario: str) -> str:
    """A scenario's words, less its heading."""
    _, _, body = scenario.partition("\n")
    return " ".join(rendered_words(body))
