"""Why a link leads nowhere, and what it may have been meant for."""

import os
import posixpath
import re
from typing import NamedTuple

from sdd.backlog.drift import CurrentCode
from sdd.documents.links import Link
from sdd.evidence.versions import CodeVersion
from sdd.wording import did_you_mean

LINE_NUMBERS = re.compile(r"L?(\d{1,9})(?:[-–:]L?\d+)?")
_NEAR_NAME = 0.8  # Files of one folder share much of their names, such as `test_` and `.py`.


class Absence(NamedTuple):
    reason: str  # It follows "but".
    hint: str  # A sentence that ends in a space, or nothing.


def why_gone(link: Link, code: CodeVersion, current: CurrentCode) -> Absence:
    file = code.file(link.path)
    if not file:
        if os.path.isdir(code.view.root / link.path):
            return Absence("that is a folder", "A link is `path` or `path::symbol`. ")
        reason = "that file is absent, ignored, excluded or over 10 MB"
        namesakes = current.by_name.get(posixpath.basename(link.path), [])
        others = [path for path in namesakes if path != link.path]
        meant_path = others[0] if len(others) == 1 else misspelled_file(link.path, current)
        return Absence(reason, f"Did you mean {meant_path}? " if meant_path else "")
    if numbers := LINE_NUMBERS.fullmatch(link.symbol):
        holder = file.holding(int(numbers[1]))
        meant = link._replace(symbol=holder.qualified_name if holder else "")
        return Absence("a link names a definition, and not lines", f"Did you mean {meant}? ")
    names = [definition.qualified_name for definition in file.definitions]
    return Absence("the file doesn't define that", did_you_mean(link.symbol, names))


def misspelled_file(path: str, current: CurrentCode) -> str:
    """The file of the same folder that has nearly this name, or ""."""
    import difflib

    if current.has(path):
        return ""
    folder, name = posixpath.split(path)
    beside = [other for other in current.by_name if current.has(posixpath.join(folder, other))]
    for nearest in difflib.get_close_matches(name, beside, n=1, cutoff=_NEAR_NAME):
        return posixpath.join(folder, nearest)
    return ""
