"""A topic, taken apart into what the survey looks for."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sdd.codebase.frames import Stack, read_stacks
from sdd.codebase.words import part_with, terms
from sdd.documents.escape import printable
from sdd.errors import UsageError

MAX_CHARACTERS = 100_000
MAX_TERMS = 200
_MAX_TERMS_IN_PHRASES = 150
_TITLE_BONUS = 2  # A term that is used once has a weight of 1.

# How likely a word is to be meant as a name in the code.
WRITTEN_AS_CODE = 1.0
_WRITTEN_AS_PROSE = 0.4

_FILLER = re.compile(
    r"an?|the|[ai]s|are|was|were|be|been|its?|th(?:is|at|ese|ose|en|an|ere)|o[fnr]|to|i[fn]|for|"
    r"with|and|not?|but|when|at|by|from|we|you|my|our|ha(?:ve|s|d)|do(?:es)?n?|did|(?:sh|w|c)ould|"
    r"can|will|which|what|why|where|how|so|also|very|just|like|some|any|me|am|please|thanks|seems|"
    r"bug|fix|wrong|incorrect(?:ly)?|unexpected|behaviou?r|problem|using|works?|let|want|instead",
    re.IGNORECASE,
)
_CODE_WORD = re.compile(
    r"[`.](\w+)"  # `lend and .lend
    r"|\b(\w+)[(`]"  # lend( and lend`
    r"|\b(\w+(?:_|[A-Z])\w*)"  # due_date and dueDate
)
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]+\.\w+")
_FENCED_BLOCK = re.compile(r"(?s)```.*?```")
_OVERLONG_WORD = re.compile(r"\w{80,}")
# Combining accents belong to their word, and `\w` leaves them out.
_WORD = re.compile("[\\w\u0300-\u036f\u3099\u309a]+")


@dataclass(frozen=True)
class Topic:
    text: str
    weights: dict[str, float]  # By term: how much the topic leans on it.
    words: dict[str, str]  # By term: how it was first written.
    title: tuple[str, ...]  # The terms of the first line.
    phrases: tuple[str, ...]  # Pairs of adjacent terms.
    identifiers: dict[str, float]  # By word, as written: how likely it is to be a name in the code.
    files: tuple[str, ...]  # The paths that it mentions, outside tracebacks.
    stacks: list[Stack]  # Its tracebacks.

    def as_written(self, matched: Sequence[str]) -> list[str]:
        """The words for these terms. An identifier is named whole only if all of it matched."""
        parts = {term: part_with(term, self.words[term]) for term in matched}
        whole = {part for term, part in parts.items() if part == self.words[term]}
        written = []
        for term, part in parts.items():
            written.append(self.words[term] if self.words[term] in whole else part)
        return list(dict.fromkeys(written))


def require_topic(topic: str) -> str:
    """The topic, made printable and trimmed. An empty or overlong one is refused."""
    cleaned = printable(topic).removeprefix("\ufeff").strip()
    if not cleaned:
        fix = 'Say what to look into, such as "let members renew a loan".'
        raise UsageError("empty-topic", "The topic is empty.", fix)
    if len(topic) > MAX_CHARACTERS:
        message = f"The topic is longer than {MAX_CHARACTERS:,} characters."
        raise UsageError("too-large", message, "Keep the part that describes the problem.")
    return cleaned


def read_topic(text: str, material: str = "") -> Topic:
    """The first line is the title. Of the `material`, only the tracebacks count."""
    text = text.strip()[:MAX_CHARACTERS]
    counts: Counter[str] = Counter()
    first_written: dict[str, str] = {}
    for word in _telling_words(text):
        for term in terms(word):
            counts[term] += 1
            first_written.setdefault(term, word)

    first_line = text.partition("\n")[0]
    title_terms = set(terms(" ".join(_telling_words(first_line))))
    weights = {}
    title = []
    for term in list(counts)[:MAX_TERMS]:
        weights[term] = 1 + math.log(counts[term])
        if term in title_terms:
            weights[term] += _TITLE_BONUS
            title.append(term)

    stacks = read_stacks(material) + read_stacks(text)
    return Topic(
        text=text,
        weights=weights,
        words=first_written,
        title=tuple(title),
        phrases=_phrases(text, counts),
        identifiers=_identifiers(text),
        files=_files(text, stacks),
        stacks=stacks,
    )


def is_filler(word: str) -> bool:
    return bool(_FILLER.fullmatch(word))


def _telling_words(text: str) -> list[str]:
    """The words less the fillers, unless there are only fillers."""
    words = _WORD.findall(text)
    telling = [word for word in words if not _FILLER.fullmatch(word)]
    return telling or words


def _phrases(text: str, telling_terms: Counter[str]) -> tuple[str, ...]:
    phrases = []
    for first, second in pairwise(terms(text)[:_MAX_TERMS_IN_PHRASES]):
        if first in telling_terms and second in telling_terms:
            phrases.append(f"{first} {second}")
    return _distinct(phrases)


def _identifiers(text: str) -> dict[str, float]:
    prose = _FENCED_BLOCK.sub("", text)
    code_words = set()
    # The pattern for code would take very long over an overlong word.
    for groups in _CODE_WORD.findall(_OVERLONG_WORD.sub("", prose)):
        code_words.add("".join(groups))  # All but one are empty.
    identifiers = {}
    for word in _telling_words(prose):
        identifiers[word] = WRITTEN_AS_CODE if word in code_words else _WRITTEN_AS_PROSE
    return identifiers


def _files(text: str, stacks: list[Stack]) -> tuple[str, ...]:
    in_frames = {frame.path.rpartition("/")[2] for stack in stacks for frame in stack}
    paths = [written.replace("\\", "/") for written in _PATH.findall(text)]
    return _distinct([path for path in paths if path.rpartition("/")[2] not in in_frames])


def _distinct(values: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))
