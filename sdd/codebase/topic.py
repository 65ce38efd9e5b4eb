"""A topic, taken apart into what the survey looks for."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from sdd.codebase.words import terms
from sdd.documents.escape import printable
from sdd.errors import UsageError

MAX_CHARACTERS = 100_000
MAX_TERMS = 200

_FILLER = re.compile(
    r"an?|the|[ai]s|are|was|were|be|been|its?|th(?:is|at|ese|ose|en|an|ere)|o[fnr]|to|i[fn]|for|"
    r"with|and|not?|but|when|at|by|from|we|you|my|our|ha(?:ve|s|d)|do(?:es)?n?|did|(?:sh|w|c)ould|"
    r"can|will|which|what|why|where|how|so|also|very|just|like|some|any|me|am|please|thanks|seems|"
    r"bug|fix|wrong|incorrect(?:ly)?|unexpected|behaviou?r|problem|using|works?|let|want|instead",
    re.IGNORECASE,
)
_CODE_WORD = re.compile(r"[`.](\w+)|\b(\w+)[(`]|\b(\w+(?:_|[A-Z])\w*)")
_FILE = re.compile(r"(?<![\w./\\-])([\w./\\-]+\.\w+)(\", line \d|:\d|\(\d| in \S+\()?")


@dataclass(frozen=True)
class Topic:
    """`weights` and `words` are by term: how much the topic leans on it, and how it was written."""

    weights: dict[str, float]
    words: dict[str, str]
    title: tuple[str, ...]
    phrases: tuple[str, ...]
    identifiers: dict[str, float]
    files: tuple[str, ...]
    frames: tuple[str, ...]


def require_topic(topic: str) -> str:
    if not (words := printable(topic).removeprefix("\ufeff").strip()):
        fix = 'Say what to look into, such as "let members renew a loan".'
        raise UsageError("empty-topic", "The topic is empty.", fix)
    if len(topic) > MAX_CHARACTERS:
        message = f"The topic is longer than {MAX_CHARACTERS:,} characters."
        raise UsageError("too-large", message, "Keep the part that describes the problem.")
    return words


def read_topic(text: str) -> Topic:
    """The first line is the title. Traceback frames come innermost first."""
    text = text.strip()[:MAX_CHARACTERS]
    written = _words(text)
    counts = Counter(term for word in written for term in terms(word))
    kept = list(counts)[:MAX_TERMS]
    title = {term for word in _words(text.partition("\n")[0]) for term in terms(word)}
    pairs = pairwise(terms(text)[:150])
    prose = re.sub(r"(?s)```.*?```", "", text)
    as_code = {"".join(groups) for groups in _CODE_WORD.findall(re.sub(r"\w{80,}", "", prose))}
    paths = [(path.replace("\\", "/"), line) for path, line in _FILE.findall(text)]
    frames = [path for path, line in paths if line]
    return Topic(
        weights={term: 1 + math.log(counts[term]) + 2 * (term in title) for term in kept},
        words={term: word for word in reversed(written) for term in terms(word)},
        title=tuple(term for term in kept if term in title),
        phrases=tuple({f"{a} {b}": 0 for a, b in pairs if a in counts and b in counts}),
        identifiers={word: 1.0 if word in as_code else 0.4 for word in _words(prose)},
        files=tuple(dict.fromkeys(path for path, line in paths if not line)),
        frames=tuple(dict.fromkeys(frames[::-1] if "most recent call last" in text else frames)),
    )


def _words(text: str) -> list[str]:
    # Combining accents belong to their word, and `\w` leaves them out.
    words = re.findall("[\\w\u0300-\u036f\u3099\u309a]+", text)
    return [word for word in words if not _FILLER.fullmatch(word)] or words
