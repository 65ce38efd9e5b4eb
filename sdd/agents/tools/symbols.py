"""Finding a symbol across the project. Git says which files have its name, and those are parsed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from sdd.agents.reader import Reader
from sdd.agents.tools.hits import open_outlined, source_first
from sdd.agents.tools.limits import join_within
from sdd.agents.tools.outlines import short_name
from sdd.agents.tools.searching import describe_skipped, find_matches
from sdd.codebase import outline
from sdd.codebase.kinds import TESTS, place_of
from sdd.codebase.syntax.definition import FUNCTIONS, TITLED, Definition
from sdd.codebase.syntax.languages import language_of
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.syntax.spelling import words_of
from sdd.documents.pins import is_dependency
from sdd.errors import SddError

MAX_OPENED_CHARACTERS = 20_000_000
MAX_PARSED_CHARACTERS = 3_000_000
ROOM_FOR_PLACES = 1200


class Found(NamedTuple):
    rank: tuple[int, ...]  # The lowest is the likeliest to be meant.
    file: OutlinedFile
    definition: Definition


class Mentions(NamedTuple):
    """The files that have a symbol's last name."""

    files: list[OutlinedFile]
    notes: str  # What wasn't looked at.

    def definitions_of(self, symbol: str) -> list[Found]:
        """The likeliest first. Of those that are as likely, a type is before its `impl` blocks."""
        found = []
        for file in self.files:
            for definition in file.find_all(symbol):
                found.append(Found(_rank(file, definition, symbol), file, definition))
        found.sort(key=lambda each: (each.rank, each.definition.kind == "impl", each.file.path))
        return found


def find_mentions(reader: Reader, symbol: str, path: str) -> Mentions:
    """A common name is in more files than can be parsed. Those that seem to define it go first."""
    words = words_of(symbol)
    if not words:
        message = f"{symbol} has no name in it to look for."
        raise SddError("no-such-symbol", message, "Give its class too, as in `Loan.renew`.")
    name = words[-1]
    matches = find_matches(reader, name, path, files=0)
    skipped = {path: why for path, why in matches.skipped.items() if language_of(path)}

    files = []
    room = MAX_OPENED_CHARACTERS
    for candidate in sorted(matches.counts, key=source_first):
        file = open_outlined(reader, candidate) if room > 0 else None
        if not file:
            skipped[candidate] = "too much to parse"
            continue
        room -= len(file.text)
        if re.search(rf"{re.escape(name)}(?!\w)(?<!\w{re.escape(name)})", file.text):
            files.append(file)

    kept = []
    room = MAX_PARSED_CHARACTERS
    for file in sorted(files, key=lambda file: _unlikeliness(file, words)):
        if room > 0:
            kept.append(file)
        else:
            skipped[file.path] = "too much to parse"
        room -= len(file.text)
    return Mentions(kept, describe_skipped(skipped))


def list_places(found: Sequence[Found]) -> str:
    places = [f"{file.path} {short_name(each)} {each.span}" for _, file, each in found]
    return join_within(ROOM_FOR_PLACES, places, "\n")


def completed(reader: Reader, path: str) -> str:
    """The end of a path will do, where only one file ends so."""
    if not path:
        return path
    with suppress(SddError):
        return reader.find(path)
    if is_dependency(path):
        return path
    ending = f"/{reader.project.codebase.relative(path)}"
    candidates = [name for name in reader.files_under("") if name.endswith(ending)]
    if len(candidates) == 1:
        return candidates[0]
    return path


def _rank(file: OutlinedFile, definition: Definition, symbol: str) -> tuple[int, ...]:
    """Code before titles, source before tests, and a whole name before the end of one."""
    is_partly_named = not file.is_named_in_full(definition, symbol)
    is_local = any(around.kind in FUNCTIONS for around in definition.ancestors())
    place = TESTS if definition.is_inline_test else place_of(file.path)
    return definition.kind in TITLED, place, is_partly_named, is_local


def _unlikeliness(file: OutlinedFile, words: Sequence[str]) -> tuple[bool, bool]:
    name = words[-1]
    lines = [line for line in file.lines if name in line]
    seems_defined = any(name == defined for _, defined in outline.definitions(file.path, lines))
    has_owner = all(word in file.text or word in file.path for word in words[-2:])
    return not has_owner, not seems_defined
