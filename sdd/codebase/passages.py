"""The passages of a file that speak most of a topic."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sdd.codebase.index import Index
from sdd.documents.span import Span

_MIN_LINES = 10
_MAX_LINES = 30
_MAX_PASSAGES = 2
_NEARLY_AS_GOOD = 0.6  # As a share of the best passage's score.
_SATURATION = 1.2  # As in BM25: each repeat of a term adds less, and this many earn half.


class Passage(NamedTuple):
    score: float
    span: Span
    terms: list[str]


def best_passages(index: Index, path: str, weights: dict[str, float]) -> list[Passage]:
    """The best one, and the next if it is nearly as good. Terms come weightiest first."""
    lines = index.lines(path)
    starts = index.definition_lines(path) or _paragraph_starts(lines)
    passages = []
    for span in _spans(starts, len(lines)):
        if counts := count_terms(span.of(lines), weights):
            passages.append(Passage(score_terms(counts, weights), span, list(counts)))
    passages.sort(key=lambda passage: -passage.score)

    chosen = []
    for passage in passages[:_MAX_PASSAGES]:
        if passage.score >= _NEARLY_AS_GOOD * passages[0].score:
            passage.terms.sort(key=lambda term: (-weights[term], term))
            chosen.append(passage)
    return chosen


def count_terms(term_lines: Sequence[str], weights: Mapping[str, float]) -> Counter[str]:
    """How often each term that has a weight occurs."""
    return Counter(filter(weights.__contains__, " ".join(term_lines).split()))  # A hot loop.


def score_terms(counts: Counter[str], weights: Mapping[str, float]) -> float:
    shares = [weights[term] * count / (count + _SATURATION) for term, count in counts.items()]
    return math.fsum(shares)


def _paragraph_starts(lines: list[str]) -> list[int]:
    return [number + 1 for number, line in enumerate(lines, 1) if not line.strip()]


def _spans(starts: Iterable[int], line_count: int) -> Iterator[Span]:
    """Cut a file before these lines. Long pieces are divided, and short ones join the next."""
    start = 1
    for cut in (*starts, line_count + 1):
        while cut - start > _MAX_LINES:
            length = min(_MAX_LINES, cut - start - _MIN_LINES)  # Leave enough for one more.
            yield Span(start, start + length - 1)
            start += length
        length = cut - start
        is_last = cut > line_count
        if length >= _MIN_LINES or (is_last and length > 0):
            yield Span(start, cut - 1)
            start = cut
