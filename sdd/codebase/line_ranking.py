"""Ranks the pieces of the leading files against each other, and chooses the best that fit."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sdd.codebase.index import rarity
from sdd.codebase.passages import count_terms, score_terms
from sdd.codebase.pieces import Piece, cut_into_pieces
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.topic import Topic
from sdd.codebase.words import terms
from sdd.documents.span import Span, join_spans

LEADERS = 5
MAX_LINES = 300
MAX_COMPLETED_LINES = 15  # A piece grows to take in all of a thought that is this short.
MAX_PARSED_CHARACTERS = 60_000  # Parsing is the slow step. Files past this are cut by indentation.

_JOINING_GAP = 3  # Spans with at most two lines between them are made one,
_MAX_JOINED_LINES = 80  # up to this length. A longer span would hide where the best lines are.
_LENGTH_POWER = 0.75  # At 1, scraps of a line or two would fill the budget.
_MIN_QUOTED_CHARACTERS = 15
# These bring each strength to about 0 to 1.
_FILE_SCORE_RANGE = 5
_CROWD_LOG_RANGE = 6
_CODE_LOG_RANGE = 4


class Signals(NamedTuple):
    """The evidence that a change falls in a piece."""

    file: float  # Its file's score, less the best file's.
    crowd: float  # How many pieces share that file.
    code: float  # How many lines of code it has.
    words: float  # It has the topic's words, above all those that are rare in its file.
    name_words: float  # Its name, or its class's, has them.
    defines: float  # It defines a name exactly as the topic writes it.
    pointed_at: float  # The topic quotes one of its lines, or gives the number of one.


# The logarithm of a piece's odds is the sum of weight times strength.
# Fitted by benchmarks/fit_weights.py.
WEIGHTS = Signals(
    file=3.1, crowd=-2.9, code=2.2, words=3.2, name_words=2.1, defines=0.1, pointed_at=1.3
)


class Leader(NamedTuple):
    """One of the best files."""

    path: str
    score: float
    lines: Sequence[str]
    term_lines: Sequence[str]  # As the index has them.


class Candidate(NamedTuple):
    file: OutlinedFile
    span: Span
    signals: Signals


class Spot(NamedTuple):
    """A piece that was chosen."""

    path: str
    span: Span


def weigh_pieces(
    leaders: Sequence[Leader], topic: Topic, weights: Mapping[str, float]
) -> list[Candidate]:
    """The pieces that have anything to do with the topic. `weights` are by term."""
    quotations = _quotations(topic.text)
    candidates = []
    for leader, file in zip(leaders, _outlined(leaders), strict=True):
        pieces = cut_into_pieces(file)
        word_scores = _word_scores(pieces, leader.term_lines, weights)
        numbers = _line_numbers(topic.text, leader.path)
        for piece, word_score in zip(pieces, word_scores, strict=True):
            is_numbered = not numbers.isdisjoint(range(piece.span.start, piece.span.end + 1))
            signals = Signals(
                file=(leader.score - leaders[0].score) / _FILE_SCORE_RANGE,
                crowd=math.log(len(pieces)) / _CROWD_LOG_RANGE,
                code=math.log1p(len(piece.code)) / _CODE_LOG_RANGE,
                words=word_score,
                name_words=_name_score(piece, weights),
                defines=max((topic.identifiers.get(name, 0) for name in piece.defined), default=0),
                pointed_at=is_numbered + (not quotations.isdisjoint(piece.code)),
            )
            if signals.words or signals.name_words or signals.pointed_at:
                candidates.append(Candidate(file, piece.span, signals))
    return _scaled(candidates)


def choose_spots(candidates: Sequence[Candidate], given: Sequence[Spot] = ()) -> list[Spot]:
    """Those given, then the best. Each file has its best piece, and the rest compete for room."""
    worths = [_worth(candidate) for candidate in candidates]
    order = sorted(range(len(candidates)), key=lambda place: -worths[place])
    best_of_file: dict[str, int] = {}
    for place in order:
        best_of_file.setdefault(candidates[place].file.path, place)

    chosen = {}
    taken: dict[str, list[Span]] = defaultdict(list)
    for path, span in given:
        taken[path] = join_spans([*taken[path], span], _JOINING_GAP)
    room = MAX_LINES - sum(map(_length, taken.values()))
    for place in dict.fromkeys([*best_of_file.values(), *order]):
        file, span, _ = candidates[place]
        if _length([span]) > room:
            continue
        span = file.whole(span, MAX_COMPLETED_LINES)
        joined = join_spans([*taken[file.path], span], _JOINING_GAP)
        cost = _length(joined) - _length(taken[file.path])
        if cost <= room:
            room -= cost
            taken[file.path] = joined
            chosen[place] = Spot(file.path, span)
    return [*given, *(chosen[place] for place in order if place in chosen)]


def lines_in(path: str, spots: Iterable[Spot]) -> tuple[Span, ...]:
    """A file's spots, with neighbours made one, in the order of the best spot in each."""
    spans = [spot.span for spot in spots if spot.path == path]
    joined: list[Span] = []
    for span in join_spans(spans, gap=0):
        is_neighbour = joined and span.start - joined[-1].end <= _JOINING_GAP
        if is_neighbour and span.end - joined[-1].start < _MAX_JOINED_LINES:
            span = Span(joined.pop().start, span.end)
        joined.append(span)
    ranked = []
    for span in spans:
        ranked += [whole for whole in joined if whole.start <= span.start <= whole.end]
    return tuple(dict.fromkeys(ranked))


def _outlined(leaders: Sequence[Leader]) -> list[OutlinedFile]:
    files = []
    room = MAX_PARSED_CHARACTERS
    for leader in leaders:
        file = OutlinedFile.of_lines(leader.path, leader.lines)
        if len(file.text) > room:
            file.language = None
        elif file.language:
            room -= len(file.text)
        files.append(file)
    return files


def _word_scores(
    pieces: Sequence[Piece], term_lines: Sequence[str], weights: Mapping[str, float]
) -> list[float]:
    """A word that is all over a file says which file it is, but not where in it."""
    counts = [count_terms(piece.span.of(term_lines), weights) for piece in pieces]
    spread = Counter(term for piece_counts in counts for term in piece_counts)
    highest = math.log(len(pieces) + 2)
    local_weights = {}
    for term, piece_count in spread.items():
        local_weights[term] = weights[term] * rarity(piece_count, len(pieces)) / highest
    return [score_terms(piece_counts, local_weights) for piece_counts in counts]


def _name_score(piece: Piece, weights: Mapping[str, float]) -> float:
    if not piece.owner:
        return 0
    name_terms = set(terms(" ".join(piece.owner.names)))
    return math.fsum(weights.get(term, 0) for term in name_terms)


def _quotations(text: str) -> set[str]:
    """The topic's longer lines, less the marks of a diff or a quotation."""
    lines = {line.lstrip(" \t+->").strip() for line in text.split("\n")}
    return {line for line in lines if len(line) >= _MIN_QUOTED_CHARACTERS}


def _line_numbers(text: str, path: str) -> set[int]:
    """Those given after the file's name: a.py:3; a.py", line 3; a.py#L3."""
    name = path.rpartition("/")[2]
    if name not in text:
        return set()
    pattern = rf'(?<![\w.-]){re.escape(name)}(?::|", line |#L)(\d{{1,9}})'
    return set(map(int, re.findall(pattern, text)))


def _scaled(candidates: Sequence[Candidate]) -> list[Candidate]:
    """So that the best piece has 1 for its words, and the best has 1 for its name."""
    most_words = max((each.signals.words for each in candidates), default=0) or 1
    most_name_words = max((each.signals.name_words for each in candidates), default=0) or 1
    scaled = []
    for file, span, signals in candidates:
        words = signals.words / most_words
        name_words = signals.name_words / most_name_words
        scaled.append(Candidate(file, span, signals._replace(words=words, name_words=name_words)))
    return scaled


def _worth(candidate: Candidate) -> float:
    """Its odds for its length."""
    pairs = zip(WEIGHTS, candidate.signals, strict=True)
    odds = math.exp(sum(weight * strength for weight, strength in pairs))
    return odds / math.pow(_length([candidate.span]), _LENGTH_POWER)


def _length(spans: Iterable[Span]) -> int:
    return sum(span.end - span.start + 1 for span in spans)
