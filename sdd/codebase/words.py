"""Text as search terms, the same for a topic, a file, a path and a commit message."""

import re
import unicodedata
from collections.abc import Callable
from typing import AnyStr

_LONGEST_WORD = 80
_MAX_CACHED = 100_000

# For `bytes.translate`: every ASCII character that is no part of a word, bar NUL, becomes a space.
_SEPARATORS_TO_SPACES = re.sub(rb"[^\w\0\x80-\xff]", b" ", bytes(range(256)))
# Thai, Lao, Japanese, Chinese and Korean, where spaces don't mark the words.
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Slow to compile, so left until it is needed.
_UNSPACED_RUN_OR_WORD = rf"([{_UNSPACED}]+)|([^\W{_UNSPACED}]+)"
_ACCENT = re.compile("[\u0300-\u036f]")
_IDENTIFIER_PART = re.compile(
    r"[A-Z]{2,}s?(?![a-z])"  # HTTP, URLs
    r"|[A-Z]?[^\W\dA-Z_]+"  # Loan, loan
    r"|[A-Z]"
    r"|\d+"
)
_ENGLISH_ENDING = re.compile(
    r"(?<=...)(?:"  # At least three letters stay.
    r"(?<=....)at(?:e[sd]?|ing|ions?|ors?)"  # valid-ate, valid-ation, valid-ators
    r"|(?:er|or|ion|ment)?"  # lend-er, pay-ment; then, or instead,
    r"(?:ings?|e[sd]?|(?<=....)ly|ie[sd]|y(?:ing|ed|s)?|(?<!s)s)?"  # lend-ing, cop-ies, loan-s
    r")$"
)


def terms(text: str) -> list[str]:
    """Stems of the words. An identifier counts whole and in parts; CJK as pairs of characters."""
    return spell(text).split()


def part_with(term: str, word: str) -> str:
    """The part of an identifier that has this term, as `Loop` in `RedirectLoop`; else all of it."""
    for part in _IDENTIFIER_PART.findall(word):
        if terms(part) == [term]:
            return str(part)
    return word


def spell(text: str) -> str:
    """The text with each word replaced by its terms, line for line."""
    # Splitting bytes by table is several times quicker than a pattern, and it is the hot loop.
    # A line's end gets through the split as a token of its own, NUL.
    marked = text.encode(errors="replace").replace(b"\n", b" \0 ")
    tokens = marked.translate(_SEPARATORS_TO_SPACES).split()
    return " ".join(map(_SPELLINGS.__getitem__, tokens))


def _spell_token(token: bytes) -> str:
    if token == b"\0":
        return "\n"
    text = token.decode()
    is_plain_word = token.isalpha() and token.islower()
    if is_plain_word and 1 < len(token) <= _LONGEST_WORD:
        return _STEMS[text]  # The usual case, and the quickest.
    if token.isascii():
        return _spell_word(text)
    text = _without_accents(text)
    if not any(map(_may_be_unspaced, text)):  # As with a dash, an arrow or an accented word.
        return " ".join(map(_spell_word, re.findall(r"\w+", text)))
    spellings = []
    for unspaced_run, word in re.findall(_UNSPACED_RUN_OR_WORD, text):
        if unspaced_run:
            spellings.append(_character_pairs(unspaced_run))
        else:
            spellings.append(_spell_word(word))
    return " ".join(spellings)


def _may_be_unspaced(character: str) -> bool:
    return "\u0e00" <= character <= "\u0eff" or "\u3040" <= character <= "\ud7af"


def _without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text)
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed))


def _character_pairs(run: str) -> str:
    if len(run) == 1:
        return run
    return " ".join(run[start : start + 2] for start in range(len(run) - 1))


def _spell_word(word: str) -> str:
    """`renewLoans` gives `renew loan renewloan`. Single letters are dropped."""
    if len(word) > _LONGEST_WORD:
        return ""
    parts = _IDENTIFIER_PART.findall(word)
    stems = [_STEMS[part] for part in parts if len(part) > 1]
    if len(parts) > 1:
        stems.append(_stem("".join(parts)))
    return " ".join(stems)


def _stem(word: str) -> str:
    stem = _ENGLISH_ENDING.sub("", word.casefold())
    if len(stem) > 3 and stem[-1] == stem[-2]:
        return stem[:-1]  # `stopped` and `stop` must agree.
    return stem


class _Memo(dict[AnyStr, str]):
    """A bounded cache whose hits cost a third of `lru_cache`'s."""

    def __init__(self, compute: Callable[[AnyStr], str]) -> None:
        self._compute: Callable[[AnyStr], str] = compute

    def __missing__(self, key: AnyStr) -> str:
        if len(self) > _MAX_CACHED:
            self.clear()
        value = self._compute(key)
        self[key] = value
        return value


_SPELLINGS = _Memo(_spell_token)
_STEMS = _Memo(_stem)
