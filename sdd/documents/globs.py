"""The file patterns of OpenSpec's schemas: `*`, `?`, `[ab]`, `**` and `{a,b}`."""

import re
from fnmatch import fnmatchcase

MAX_ALTERNATIVES = 100
_INNERMOST_BRACES = r"\{([^{},]*,[^{}]*)\}"
_UNSUPPORTED = r"[!*+?@]\(|\{[^{}]*\.\."  # `@(a|b)` and `{1..3}`.


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def alternatives(pattern: str) -> list[str]:
    """The pattern with its braces written out. A ValueError says why that can't be done."""
    if re.search(_UNSUPPORTED, pattern):
        raise ValueError("sdd knows only `*`, `?`, `[ab]`, `**` and `{a,b}`")
    return expand_braces(pattern)


def expand_braces(pattern: str) -> list[str]:
    """In order, and without the spaces of `{a, b}`. Too many are a ValueError."""
    plain = []
    unexpanded = [pattern]
    while unexpanded:
        text = unexpanded.pop()
        braces = re.search(_INNERMOST_BRACES, text)
        if not braces:
            plain.append(text)
            continue
        for choice in reversed(braces[1].split(",")):
            unexpanded.append(text[: braces.start()] + choice.strip() + text[braces.end() :])
        if len(plain) + len(unexpanded) > MAX_ALTERNATIVES:
            raise ValueError(f"it has more than {MAX_ALTERNATIVES} alternatives")
    return list(dict.fromkeys(plain))


def matches(pattern: str, path: str) -> bool:
    """Whether the whole path fits, whatever the letter case. Only `**` crosses folders."""
    steps = path.lower().split("/")
    reached = {0}  # How many of the steps the pattern so far can account for.
    for part in pattern.lower().split("/"):
        if part == "**":
            reached = set(range(min(reached), len(steps) + 1))
        else:
            unfinished = reached - {len(steps)}
            reached = {count + 1 for count in unfinished if fnmatchcase(steps[count], part)}
        if not reached:
            return False
    return len(steps) in reached
