"""Reading by symbol: a whole definition, or the outline of a long one that has members."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from sdd.agents.reader import Reader
from sdd.agents.tools.hits import open_outlined
from sdd.agents.tools.outlines import label, listed_members, outline_of
from sdd.agents.tools.ranges import head_of, read_on, show_span
from sdd.agents.tools.symbols import Found, Mentions, completed, find_mentions, list_places
from sdd.codebase.syntax.definition import FUNCTIONS, TYPES, Definition
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.syntax.spelling import Address, address_of, words_of
from sdd.documents.pins import DEPENDENCY, is_dependency
from sdd.errors import SddError
from sdd.wording import did_you_mean

MAX_WHOLE_LINES = 120  # Of a class, or of a type with its `impl` blocks.
MAX_WHOLE_FUNCTION_LINES = 300  # Of one that has functions inside it.
MAX_AMBIGUOUS_LINES = 120  # If a symbol could mean more than this, the places are only listed.
MIN_OUTLINED_LINES = 10
HEAD_LINES = 20
MAX_TITLE_PIECES = 6  # Between commas, for a title that has others on its line.
MAX_JOINED_PIECES = 40  # Each try at joining some is a search.

_PACKAGE_FIRST = re.compile(r"(?P<package>[\w@/-]+)(?:\.|::)(?P<symbol>\w.*)")
_UP_TO_COMMA = re.compile(r"(?:\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|[^,])+")


class Lookup(NamedTuple):
    found: list[Found]
    notes: str  # How it differs from what was asked for, and what wasn't looked at.


def look_up(reader: Reader, symbol: str, path: str) -> Lookup:
    """Failing that, look in other files and other classes: it may be imported or inherited."""
    home, symbol = address_of(symbol)
    if is_dependency(symbol):
        home, symbol = _require_package(reader, symbol)
    path = completed(reader, home or path)
    notes = []
    if path:
        within = _mentions_under(reader, symbol, path)
        if found := within.definitions_of(symbol):
            return Lookup(found, within.notes)
        notes.append(f"No definition of {symbol} in {path}.")

    scope = _package_around(reader, path)
    mentions = find_mentions(reader, symbol, scope)
    found = mentions.definitions_of(symbol)
    *owners, name = words_of(symbol)
    if not found and owners and " " not in symbol:
        found = mentions.definitions_of(name)
        notes = [f"No definition of {symbol}, but there is one of {name}."]
    if found:
        return Lookup(found, "\n".join(filter(None, [*notes, mentions.notes])))
    if not scope and (imported := _in_package(reader, symbol)):
        with suppress(SddError):
            return look_up(reader, imported.symbol, imported.path)

    known = [each.name for file in within.files[:1] for each in file.definitions] if path else []
    message = f"No definition of {symbol} in {scope or 'the project'}. {mentions.notes}".strip()
    fix = f"{did_you_mean(name, known)}`search` finds any text."
    raise SddError("no-such-symbol", message, fix)


def _package_around(reader: Reader, path: str) -> str:
    """Where to look next: in the rest of a dependency, or else in the whole project."""
    if not is_dependency(path):
        return ""
    if not reader.project.dependencies.holds(path):
        return path  # It is a glob, or several packages.
    return reader.project.dependencies.locate(path)._replace(inner="").path


def _require_package(reader: Reader, symbol: str) -> Address:
    address = _in_package(reader, symbol[len(DEPENDENCY) :])
    if not address:
        message = f"{symbol} is no installed package with a name after it."
        fix = f"Give the package as `path`, such as {DEPENDENCY}requests, and the name as `symbol`."
        raise SddError("no-such-symbol", message, fix)
    return address


def _in_package(reader: Reader, symbol: str) -> Address | None:
    """For a symbol that starts with the name of an installed package: `json.loads`."""
    match = _PACKAGE_FIRST.fullmatch(symbol)
    if not match or not reader.project.dependencies.holds(DEPENDENCY + match["package"]):
        return None
    return Address(DEPENDENCY + match["package"], match["symbol"])


def show_definitions(reader: Reader, lookup: Lookup, room: int) -> str:
    best = [each for each in lookup.found if each.rank == lookup.found[0].rank]
    others = lookup.found[len(best) :]
    is_long = sum(each.definition.length for each in best) > MAX_WHOLE_LINES
    if _is_too_ambiguous(best):
        places = f"It may be any of these. Give more of its name, or `path`:\n{list_places(best)}"
        return "\n".join(filter(None, [lookup.notes, places, _also(others)]))

    rows = [lookup.notes]
    for place, (_, file, definition) in enumerate(best):
        if room <= 0:
            others = best[place:] + others
            break
        if not place or file is not best[place - 1].file:
            rows.append(file.path)
        rows.append(_show_definition(reader, file, definition, is_long, room))
        room -= len(rows[-1])
    return "\n".join(filter(None, [*rows, _show_outside_methods(best), _also(others)]))


def _mentions_under(reader: Reader, symbol: str, path: str) -> Mentions:
    paths = reader.files_under(path)
    file = open_outlined(reader, paths[0]) if len(paths) == 1 else None
    if file:
        return Mentions([file], "")
    return find_mentions(reader, symbol, path)


def _is_too_ambiguous(best: Sequence[Found]) -> bool:
    """Overloads, prototypes and `impl` blocks are all of one thing."""
    things = set()
    lines = 0
    for _, file, definition in best:
        lines += definition.length
        if definition.kind not in ("prototype", "impl"):
            things.add((file.path, definition.names))
    return len(things) > 1 and lines > MAX_AMBIGUOUS_LINES


def _show_definition(
    reader: Reader, file: OutlinedFile, definition: Definition, is_long: bool, room: int
) -> str:
    members = listed_members(file, definition)
    if definition.kind in FUNCTIONS:
        is_long = definition.length > MAX_WHOLE_FUNCTION_LINES
    if not members or not is_long or definition.length <= MIN_OUTLINED_LINES:
        return f"{label(definition)}\n{show_span(reader, file, definition.span, room)}"

    head = head_of(file, definition, HEAD_LINES)
    rows = [label(definition), show_span(reader, file, head, room)]
    if rest := [member for member in members if member.span.end > head.end]:
        rows += ["Outline:", outline_of(file, rest, definition)]
    elif head.end < definition.span.end - 1:  # More is left than a closing brace.
        rows.append(read_on(head.end))
    return "\n".join(rows)


def _show_outside_methods(shown: Sequence[Found]) -> str:
    """In Go, a type's methods stand beside it."""
    _, file, definition = shown[0]
    if definition.kind not in TYPES:
        return ""
    beside = file.members(definition.parent)
    methods = [each for each in beside if each.names[:-1] == definition.names]
    if not methods:
        return ""
    return f"Its methods in this file:\n{outline_of(file, methods, definition)}"


def _also(others: Sequence[Found]) -> str:
    if not others:
        return ""
    return f"Also of that name:\n{list_places(others)}"


def split_symbols(reader: Reader, text: str, path: str) -> list[str]:
    """Commas part symbols, but not those in a test's title or between brackets."""
    symbols: list[str] = []
    for line in text.splitlines():
        symbols += filter(None, _symbols_in(reader, line, path))
    return list(dict.fromkeys(symbols)) or [text]


def _symbols_in(reader: Reader, line: str, path: str) -> list[str]:
    """The longest run of pieces that names a definition is one symbol."""
    pieces = list(_UP_TO_COMMA.finditer(line))
    texts = [piece[0].strip() for piece in pieces]
    if len(pieces) < 2 or not any(" " in text for text in texts):
        return texts
    if _is_defined(reader, line, path):
        return [line]

    is_known = [_is_defined(reader, text, path) for text in texts[:MAX_JOINED_PIECES]]
    symbols = []
    first = 0
    while first < len(pieces):
        symbol, length = texts[first], 1
        for last in reversed(range(first + 1, min(first + MAX_TITLE_PIECES, len(is_known)))):
            run = line[pieces[first].start() : pieces[last].end()].strip()
            if not all(is_known[first : last + 1]) and _is_defined(reader, run, path):
                symbol, length = run, last + 1 - first
                break
        symbols.append(symbol)
        first += length
    return symbols


def _is_defined(reader: Reader, symbol: str, path: str) -> bool:
    try:
        return bool(look_up(reader, symbol, path).found)
    except SddError:
        return False
