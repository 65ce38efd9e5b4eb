"""A title and a name from a topic's own words, for when no model has chosen them."""

import re
import textwrap

from sdd.project.names import slug

TITLE_LENGTH = 100
ENOUGH_WORDS = 3  # A name that has so many takes no further phrase.
MAX_WORDS = 5
MAX_NAME_LENGTH = 40

_MAX_READ = 500
_SENTENCE_END = re.compile(r"(?<=\w\w[.?!])\s+(?=[A-Z])")
# What comes before the subject: a tracker's label, a courtesy, a wish or the start of a question.
_LEAD_IN = re.compile(
    r"(?:\[[^\]]*\]|(?:bug|feat(?:ure)?(?: request)?|fix|question|idea|proposal|rfc|exploration)"
    r"(?:\([^)]*\))?:"
    r"|as an? [\w ]+,"
    r"|(?:please|hi|hello|maybe|let's|lets|why|what(?: happens)?|where|how(?: to| come)?|when"
    r"|(?:do|does|can|could|should|would) (?:i|we|you)"
    r"|(?:i|we)(?:'d| would)? (?:want|need|like|should|must|think|have to)(?: to)?"
    r"|(?:it would|would it|is it) (?:be )?(?:nice|good|great|useful|possible)(?: to| if)?"
    r"|is there (?:a|any) way to"
    r"|(?:allow|enable) (?:the |an? )?\w+ to|let (?:the |an? )?\w+(?= \w+ \w))\b,?"
    r")\s*"
)
_CAMEL_CASE = re.compile("[a-z]{2}[A-Z]")
_NEGATION = re.compile(r"\b(?!can't)\w+n't\b")
_OWNER = re.compile(r"'(?:s|re|ve|ll|d|m)\b")
# `Retry-After` and `v1.2` are one word each.
_WORD_OR_PAUSE = re.compile(r"\w+(?:[-./]\w+)*|[,;:(—–]| - ")
_FILLER = re.compile(
    r"an?|the|th(?:is|ese|ose|ere|eir|em|ey)|its?|i|we|you|me|my|our|your|"
    r"is|are|was|were|be|been|being|am|do|does|did|ha(?:ve|s|d)|can|(?:sh|w|c)ould|will|"
    r"some|any|very|just|really|also|always|sometimes|still|seems?|please"
)
_STARTS_PHRASE = re.compile(
    r"to|o[fnr]|in|into|for|with|without|by|at|from|as|via|about|and|after|before|during"
)
_STARTS_CLAUSE = re.compile(
    r"\W+|when(?:ever)?|while|if|unless|because|so|but|that|which|where|instead|even|since"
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
    """The first few words of its subject, in whole phrases; "" if it has none that a name takes."""
    words: list[str] = []
    for phrase in _phrases(_subject(topic)):
        would_be_cut = len(words) > 1 and len(words + phrase) > MAX_WORDS
        if would_be_cut or (len(words) >= ENOUGH_WORDS and "from" not in words):
            break
        words += phrase
    words = list(dict.fromkeys(words))[:MAX_WORDS]
    while _is_too_long(words):
        words.pop()
    return slug(" ".join(words), MAX_NAME_LENGTH)


def _subject(topic: str) -> str:
    """The first sentence, less its lead-in. Only `camelCase` keeps its capitals, to be split at."""
    sentence = _first_sentence(topic)[:_MAX_READ].replace("’", "'")
    words = [word if _CAMEL_CASE.search(word) else word.lower() for word in sentence.split()]
    subject = " ".join(words)
    while (lead_in := _LEAD_IN.match(subject)) and slug(subject[lead_in.end() :]):
        subject = subject[lead_in.end() :]
    return _OWNER.sub("", _NEGATION.sub("not", subject).replace("can't", "cannot"))


def _phrases(subject: str) -> list[list[str]]:
    """A preposition stays with its phrase, unless nothing comes before it."""
    phrases: list[list[str]] = [[]]
    for word in _WORD_OR_PAUSE.findall(subject):
        if _STARTS_CLAUSE.fullmatch(word):
            phrases.append([])
        elif _STARTS_PHRASE.fullmatch(word):
            phrases.append([word] if any(phrases) else [])
        elif slug(word) and not _FILLER.fullmatch(word):
            phrases[-1].append(word)
    return phrases


def _is_too_long(words: list[str]) -> bool:
    return len(words) > 1 and len(slug(" ".join(words))) > MAX_NAME_LENGTH


def _first_sentence(topic: str) -> str:
    first_line = topic.partition("\n")[0].strip()
    return _SENTENCE_END.split(first_line, maxsplit=1)[0]
