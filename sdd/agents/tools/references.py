"""The `references` tool: where a symbol is defined, and then where it is used."""

import re
from collections.abc import Iterable

from pydantic import Field

from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.tools.hits import FileHits, HitPrinter
from sdd.agents.tools.limits import MAX_OUTPUT, MAX_PATTERN, ONE_LINE, join_within
from sdd.agents.tools.outlines import short_name
from sdd.agents.tools.symbol_reading import split_symbols
from sdd.agents.tools.symbols import Found, Mentions, completed, find_mentions
from sdd.codebase.kinds import kind_of
from sdd.codebase.syntax.definition import CONSTRUCTORS, TITLED
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.syntax.spelling import address_of, words_of
from sdd.documents.pins import is_dependency
from sdd.wording import counted

ROOM_FOR_DEFINITIONS = 2500
ROOM_FOR_USES = 11_000
ROOM_FOR_NAMESAKES = 300
ROOM_FOR_ONE_SYMBOL = 18_000  # All of those, and the names of the files that are left out.
MAX_SYMBOLS = 5


class ReferencesArguments(Report):
    symbol: str = Field(max_length=MAX_PATTERN, pattern=ONE_LINE)
    path: str = ""


def show_references(reader: Reader, symbol: str, path: str = "") -> str:
    symbols = split_symbols(reader, symbol, path)
    parts: list[str] = []
    for place, each in enumerate(symbols):
        room = MAX_OUTPUT - len("".join(parts))
        if place == MAX_SYMBOLS or room < ROOM_FOR_ONE_SYMBOL:
            parts.append(f"[Cut. Ask again for: {', '.join(symbols[place:])}]")
            break
        parts.append(_show_references_to(reader, each, path))
    return "\n\n".join(parts)


def _show_references_to(reader: Reader, symbol: str, path: str) -> str:
    home, symbol = address_of(symbol)
    words = words_of(symbol)
    if len(words) > 1 and words[-1] in CONSTRUCTORS:
        symbol = ".".join(words[:-1])  # It is called by the name of its class.
    if is_dependency(path) and not home:
        home = path
    homes = set(reader.files_under(completed(reader, home)))
    mentions = find_mentions(reader, symbol, path)
    name = words_of(symbol)[-1]
    found = [each for each in mentions.definitions_of(symbol) if each.file.path in homes]
    found = _in_code(found) or found
    if found and found[0].definition.name in (f"{name}?", f"{name}!"):
        name = found[0].definition.name  # In Ruby, `late?` is another name than `late`.
    namesakes = _in_code(mentions.definitions_of(name))

    definitions = _show(reader, mentions, _hits_of(found), ROOM_FOR_DEFINITIONS)
    uses, other_lines = _uses(mentions, name, found, namesakes)
    where = f"under {path}" if path else "in the project"
    parts = [f"Defined:\n{definitions}" if found else f"No definition of {symbol} {where}."]
    if uses:
        parts.append(f"Used:\n{_show(reader, mentions, uses, ROOM_FOR_USES)}")
    else:
        parts.append(f"No use of {name} in code.")

    notes = [_describe_namesakes(found, namesakes), mentions.notes]
    if other_lines:
        count = counted(other_lines, "more line")
        notes.append(f"[`search` finds the word in {count}, such as comments and docs.]")
    parts.append("\n".join(filter(None, notes)))
    return "\n\n".join(filter(None, parts))


def _in_code(found: Iterable[Found]) -> list[Found]:
    """Less the headings, and the tests that have it for a title."""
    return [each for each in found if each.definition.kind not in TITLED]


def _hits_of(found: Iterable[Found]) -> list[FileHits]:
    return [_hits(file, lines) for file, lines in _name_lines(found).items()]


def _name_lines(found: Iterable[Found]) -> dict[OutlinedFile, set[int]]:
    lines: dict[OutlinedFile, set[int]] = {}
    for _, file, definition in found:
        lines.setdefault(file, set()).add(definition.line)
    return lines


def _uses(
    mentions: Mentions, name: str, found: list[Found], namesakes: list[Found]
) -> tuple[list[FileHits], int]:
    """The lines that use the name, and how many others have it: comments, strings, docs."""
    name_lines = _name_lines(found + namesakes)
    is_method = {each.definition.kind for each in found} == {"method"}
    homes = _name_lines(found)
    hits = []
    others = 0
    for file in mentions.files:
        uses = file.uses(name)
        in_code = set(uses.in_code) - name_lines.get(file, set())
        lines = in_code
        if kind_of(file.path) == "docs":
            lines = set()
        elif is_method and file not in homes and file.language and file.language.needs_receiver:
            # Here the bare name is some variable's.
            after_receiver = re.compile(rf"""(?:[.'"]|::|->|^\s*){re.escape(name)}""")
            lines = {line for line in in_code if after_receiver.search(file.lines[line - 1])}
        others += len(uses.in_prose) + len(in_code - lines)
        if lines:
            hits.append(_hits(file, lines))
    return hits, others


def _hits(file: OutlinedFile, numbers: set[int]) -> FileHits:
    lines = [(number, file.lines[number - 1]) for number in sorted(numbers)]
    return FileHits(file.path, len(lines), lines)


def _show(reader: Reader, mentions: Mentions, hits: list[FileHits], room: int) -> str:
    files = {file.path: file for file in mentions.files}
    printer = HitPrinter(reader, files.get, room)
    parts = [*printer.show_all(hits), printer.notice("Narrow it with `path`.")]
    return "\n\n".join(filter(None, parts))


def _describe_namesakes(found: list[Found], namesakes: list[Found]) -> str:
    asked_for = {each.definition for each in found}
    others = [short_name(each.definition) for each in namesakes if each.definition not in asked_for]
    if not others:
        return ""
    names = join_within(ROOM_FOR_NAMESAKES, list(dict.fromkeys(others)), ", ")
    return f"[Uses go by name alone, so some may be of: {names}]"
