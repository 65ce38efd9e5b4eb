"""Testing paths against patterns: those of .gitignore, and the spellings that people add."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence

from sdd.errors import SddError

MAX_ALTERNATIVES = 1000

PathTest = Callable[[str], bool]

_BRACES = re.compile(r"\{([^{}]+)\}")  # The innermost.
# Before one of these signs a backslash escapes it. Before any other, it is Windows's slash.
_SEPARATING_BACKSLASH = re.compile(r"\\(?![ #!\[\],;])")
_BRACKET = re.compile(r"(?<!\\)[\[\]]")
_CHARACTER_CLASS = re.compile(r"(?<!\\)\[([^\]/]*)\]")
_DOUBLE_STAR_IN_NAME = re.compile(r"(?<![^/])\*\*(?=[^/*])")  # The start of `**.sql`.
_FROM_FIRST_WILDCARD = re.compile(r"[^/]*[*?{].*")


class PathPattern(str):
    """A configured pattern, with its line and anything else that it may stand for."""

    line = 0
    also: tuple[str, ...] = ()

    def read_from_top_too(self, prefix: str) -> None:
        """The package in `prefix` may write its paths from the top of the repository."""
        from_top = self.removeprefix("!").removeprefix("./").lstrip("/")
        if prefix and from_top.startswith(prefix):
            self.also += ("/" + from_top.removeprefix(prefix),)


class Exclusions(tuple[str, ...]):
    """One root's `exclude`, and a test for what the repository's other roots exclude.

    The test looks only in the folders on a path's way, so nobody has to search for those roots.
    """

    by_other_roots: PathTest


def matcher(patterns: Sequence[str]) -> PathTest:
    """A test of paths against patterns written as in .gitignore, whatever the letter case."""
    matches = _compile(patterns)
    if isinstance(patterns, Exclusions):
        return lambda path: matches(path) or patterns.by_other_roots(path)
    return matches


def spellings(pattern: str) -> list[str]:
    """The lines of a .gitignore that say what the pattern does."""
    negation = "!" if pattern.startswith("!") else ""
    texts = [pattern, *getattr(pattern, "also", ())]
    lines = []
    for text in texts:
        for alternative in _alternatives(_fold(text.removeprefix("!"))):
            for reading in _readings(alternative):
                lines.append(negation + reading)
    return list(dict.fromkeys(lines))


def anchored(pattern: str) -> dict[str, str]:
    """Each reading of a pattern as a path from the root, with the part before any wildcard."""
    paths = {}
    for text in (pattern.removeprefix("!"), *getattr(pattern, "also", ())):
        for alternative in _alternatives(text):
            path = _normalize(alternative).lstrip("/")
            paths[f"/{path}"] = _FROM_FIRST_WILDCARD.sub("", path)
    return paths


def _compile(patterns: Sequence[str]) -> PathTest:
    if not patterns:
        return lambda path: False
    import pathspec

    lines = []
    for pattern in patterns:
        lines += spellings(pattern)
    try:
        spec = pathspec.GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise _invalid(str(error)) from None
    return lambda path: spec.match_file(_fold(path))


def _fold(text: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", text).lower()


def _alternatives(pattern: str) -> list[str]:
    """`*.{py,js}` is `*.py` and `*.js`. It stays as well, since a name may have braces."""
    alternatives = [pattern]
    unexpanded = [pattern]
    while unexpanded:
        text = unexpanded.pop()
        braces = _BRACES.search(text)
        if not braces:
            alternatives.append(text)
            continue
        for choice in braces[1].split(","):
            unexpanded.append(text[: braces.start()] + choice.strip() + text[braces.end() :])
        if len(alternatives) + len(unexpanded) > MAX_ALTERNATIVES:
            raise _invalid(f"its braces give over {MAX_ALTERNATIVES:,} alternatives")
    return list(filter(None, alternatives))


def _readings(pattern: str) -> list[str]:
    """Where a sign can be read in two ways, both count."""
    texts = [pattern]
    if "\\." in pattern:  # Windows's `config\.env`, or an escaped dot.
        texts.append(pattern.replace("\\.", "."))
    readings = []
    for text in texts:
        normal = _normalize(text)
        readings.append(_BRACKET.sub(r"\\\g<0>", normal))  # A folder such as `app/[id]/`.
        if _has_sound_classes(normal):
            readings.append(normal)
    return readings


def _normalize(pattern: str) -> str:
    slashed = _SEPARATING_BACKSLASH.sub("/", pattern)
    normal = posixpath.normpath(slashed).lstrip("/")
    if normal in ("", "."):
        return "**"
    normal = _DOUBLE_STAR_IN_NAME.sub("**/*", normal)
    if slashed.startswith(("/", "./")):
        normal = f"/{normal}"
    if slashed.endswith(("/", "/.")):
        normal += "/"
    if normal.startswith(("#", "!")):
        return f"\\{normal}"
    return normal


def _has_sound_classes(pattern: str) -> bool:
    """`[my-id]` can only be a name, since no letters lie from `y` to `i`."""
    for members in _CHARACTER_CLASS.findall(pattern):
        is_backwards = any(low > high for low, high in re.findall("(.)-(.)", members))
        if is_backwards or not members or "[" in members:
            return False
    return True


def _invalid(problem: str) -> SddError:
    fix = "Write it as you would in .gitignore."
    return SddError("config-invalid", f"A path pattern is not valid: {problem}.", fix)
