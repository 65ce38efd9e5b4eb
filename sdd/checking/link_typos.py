"""Links in the deltas of unfinished work that are one slip away from code which exists.

Any other link may name what the work will write, and so is left alone until that is done.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from sdd.backlog.drift import CurrentCode
from sdd.checking.finding import Finding

_MIN_LENGTH = 5  # Shorter names often differ by one letter on purpose.


def misspelled_links(
    links: Iterable[tuple[str, int, str, str]], code: CurrentCode
) -> Iterator[Finding]:
    """`links` are as `Merge.links` has them."""
    meant_by = cache(lambda path, symbol: _meant(path, symbol, code))
    for delta_path, line, path, symbol in links:
        if meant := meant_by(path, symbol):
            message = f"{path}{'::' if symbol else ''}{symbol} doesn't exist yet."
            fix = f"Did you mean {meant}? If the work will write it, there is nothing to do."
            yield Finding("note", "link-misspelled", delta_path, line, message, fix)


def _meant(path: str, symbol: str, code: CurrentCode) -> str:
    """The file is parsed only if its words make a slip likely."""
    if not os.path.exists(code.project.root / path):
        return _file_meant(path, code)
    if not symbol:
        return ""
    name = re.split(r"[.:#]", symbol)[-1]
    text = "\n".join(code.lines(path))
    is_written = name in text and re.search(rf"\b{re.escape(name)}\b", text)
    if is_written or not _slips_from(name, set(re.findall(r"\w+", text))) or not code.view:
        return ""
    from sdd.evidence.versions import CodeVersion

    file = CodeVersion(code.view).file(path)
    definitions = {each.name: each.qualified_name for each in file.definitions} if file else {}
    return next((definitions[near] for near in _slips_from(name, definitions)), "")


def _file_meant(path: str, code: CurrentCode) -> str:
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    with suppress(OSError):
        beside = map(posixpath.splitext, os.listdir(code.project.root / folder))
        for near in _slips_from(stem, [other for other, ending in beside if ending == suffix]):
            if code.has(meant := posixpath.join(folder, near + suffix)):
                return meant
    return ""


def _slips_from(name: str, known: Iterable[str]) -> list[str]:
    """The names that differ from it by one letter, or by two that have changed places."""
    if len(name) < _MIN_LENGTH:
        return []
    slips = []
    for other in known:
        if abs(len(other) - len(name)) > 1 or other == name:
            continue
        start = 0
        while name[start : start + 1] == other[start : start + 1]:
            start += 1
        ours, theirs = name[start:], other[start:]
        is_swap = ours[1::-1] + ours[2:] == theirs
        is_slip = is_swap or ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:]
        if is_slip and not ours[:1].isdigit():  # `parse2` is meant to follow `parse`.
            slips.append(other)
    return sorted(slips)
