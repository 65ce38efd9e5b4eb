"""A title and a name from a topic's own words, for when no model is there to choose them."""

import re
import textwrap

from sdd.codebase.topic import read_topic

TITLE_LENGTH = 100
WORDS_IN_NAME = 4

_SENTENCE_END = re.compile(r"(?<=\w\w[.?!])\s+(?=[A-Z])")
# They say little of a subject, though they are no fillers to a search.
_SLIGHT_WORD = re.compile(
    r"i|about|after|again|all|allow|another|before|even|every|into|make|more|needs?|only|other|"
    r"out|over|same|still|the(?:ir|m|y)|twice|up",
    re.IGNORECASE,
)


def title_of(topic: str) -> str:
    """Its first sentence, cut between words if it is long."""
    sentence = _first_sentence(topic).removesuffix(".")
    title = textwrap.shorten(sentence, TITLE_LENGTH, placeholder="…")
    if title == "…":  # It starts with one long word, or its language has no spaces.
        title = f"{sentence[:TITLE_LENGTH]}…"
    first_word = title.partition(" ")[0]
    if first_word.isalpha() and first_word.islower():  # A name from the code keeps its spelling.
        return title[0].upper() + title[1:]
    return title


def name_of(topic: str) -> str:
    parsed = read_topic(_first_sentence(topic))
    words = list(dict.fromkeys(parsed.words[term] for term in parsed.title))
    telling = [word for word in words if not _SLIGHT_WORD.fullmatch(word)]
    return "-".join((telling or words)[:WORDS_IN_NAME])


def _first_sentence(topic: str) -> str:
    first_line = topic.partition("\n")[0].strip()
    return _SENTENCE_END.split(first_line, maxsplit=1)[0]
