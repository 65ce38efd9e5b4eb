"""Putting names and numbers into messages and suggested commands."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence

MAX_NAMED = 12
_MAX_SUGGESTED = 3
_MIN_PART_LENGTH = 3


def shell_name(name: str) -> str:
    """A change's name as a shell takes it. Its path will do where it would pass for an option."""
    if name.startswith("-"):
        name = f"changes/{name}"
    return shell_word(name)


def shell_line(words: Iterable[str]) -> str:
    """A command for a person to type."""
    return " ".join(map(shell_word, words))


def shell_word(word: str) -> str:
    if sys.platform == "win32":
        return windows_word(word)
    return shlex.quote(word)


def windows_word(word: str) -> str:
    """cmd.exe, PowerShell and Git's bash share double quotes, but each expands something in them.

    For such a word, the quoting is PowerShell's.
    """
    if re.fullmatch(r"[\w+:./=-]+", word):
        return word
    if re.search(r'["“”„$`]|%.*%|\\\Z', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def join_names(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    listed = ", ".join(names[:MAX_NAMED])
    if len(names) > MAX_NAMED:
        return f"{listed} and {len(names) - MAX_NAMED} more"
    return listed


def in_words(parts: Sequence[str], conjunction: str = "and") -> str:
    """`a`, `a and b`, or `a, b and c`."""
    if len(parts) <= 1:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def as_sentence(text: str) -> str:
    """With a full stop if it ends in none, so that more can follow it."""
    if text.endswith((".", "!", "?", "。", "！", "？")):
        return text
    return f"{text}."


def shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return f"{text[: length - 1].rstrip()}…"


def counted(count: int, noun: str) -> str:
    """`1 file`, or `2 files`."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}s"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, ending in a space; or nothing.

    If none is near, it suggests the few that start with the word, or have it among theirs.
    """
    import difflib

    by_folded_name = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word.casefold(), by_folded_name, n=1)
    if not matches and len(word) >= _MIN_PART_LENGTH:
        matches = [name for name in by_folded_name if _is_part(word.casefold(), name)]
    if not 0 < len(matches) <= _MAX_SUGGESTED:
        return ""
    names = [by_folded_name[match] for match in matches]
    return f"Did you mean {in_words(names, 'or')}? "


def _is_part(word: str, name: str) -> bool:
    return name.startswith(word) or f"-{word}-" in re.sub(r"[\W_]", "-", f"-{name}-")
