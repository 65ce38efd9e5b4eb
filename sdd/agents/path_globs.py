"""The globs that a model may give as a `path`: `*`, `**`, `?`, `[abc]` and `{a,b}`."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache

from sdd.documents.globs import MAX_ALTERNATIVES, expand_braces
from sdd.errors import SddError

MAX_LENGTH = 2000

_ANY_FOLDERS = "**"
# With the marks of regular expressions, negations and lists, which a model may try too.
_PATTERN_MARKS = re.compile(r"[*?\[{,|!^]")
_FORMS = "A path is one file, one folder or one glob, which may use *, **, ?, [abc] and {a,b}."


def is_pattern(path: str) -> bool:
    return bool(_PATTERN_MARKS.search(path))


def under(path: str, paths: list[str]) -> list[str]:
    """Those that a file, a folder or, failing these, a glob stands for. "" stands for all."""
    if not path:
        return paths
    named = [name for name in paths if f"{name}/".startswith(f"{path}/")]
    if not named and is_pattern(path):
        return matching(path, paths)
    return named


def matching(glob: str, paths: Iterable[str]) -> list[str]:
    """The paths that the glob names, or that are in a folder that it names, in any letter case."""
    tests = [_test_for(alternative) for alternative in alternatives(glob.lower())]
    return [path for path in paths if any(test(path.lower()) for test in tests)]


def alternatives(glob: str) -> list[str]:
    """The globs that its braces stand for. As in .gitignore, one with no slash fits any depth."""
    if len(glob) > MAX_LENGTH:
        raise _too_intricate()
    try:
        expanded = [pattern.strip("/") for pattern in expand_braces(glob)]
    except ValueError:
        raise _too_intricate() from None
    return [_at_its_depth(pattern) for pattern in expanded if pattern]


def no_match(glob: str) -> SddError:
    return SddError("no-such-file", f"No file that sdd may show matches the glob {glob}.", _FORMS)


def _at_its_depth(pattern: str) -> str:
    if "/" in pattern:
        return pattern
    return f"{_ANY_FOLDERS}/{pattern}"


def _test_for(glob: str) -> Callable[[str], bool]:
    """It follows every way to match at once. A regular expression could take for ever."""
    steps = glob.split("/")
    end = len(steps)

    def with_skips(places: set[int]) -> frozenset[int]:
        for place, step in enumerate(steps):
            if step == _ANY_FOLDERS and place in places:
                places.add(place + 1)
        return frozenset(places)

    @cache
    def advance(places: frozenset[int], name: str) -> frozenset[int]:
        reached = set()
        for place in places:
            if place == end or steps[place] == _ANY_FOLDERS:
                reached.add(place)
            elif name == steps[place] or fnmatchcase(name, steps[place]):  # `[id]` may be a name.
                reached.add(place + 1)
        return with_skips(reached)

    start = with_skips({0})

    def test(path: str) -> bool:
        places = start
        for name in path.split("/"):
            places = advance(places, name)
        return end in places

    return test


def _too_intricate() -> SddError:
    message = f"A glob may have {MAX_LENGTH:,} characters and {MAX_ALTERNATIVES} alternatives."
    return SddError("bad-glob", message, "Give a simpler one.")
