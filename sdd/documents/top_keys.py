"""One top-level key of a YAML file, read alone: many a configuration is invalid further down."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sdd.errors import SddError

if TYPE_CHECKING:
    from sdd.documents.yamltext import Table

_LINE_END = re.compile(r"\r\n?")
# The first line that is not blank, a comment, a directive or a bare `---`.
_FIRST_CONTENT = re.compile(r"^(?![ \t]*(?:#|$)|%|---[ \t]*(?:#|$)).", re.MULTILINE)
# The usual form of a value, which needs no parser: one word, and perhaps a comment.
_ONE_WORD = re.compile(r"[ \t]+(?!null\b)(?P<word>\w[\w.-]*)(?:[ \t]+#.*|[ \t]*)")


class KeyValue(NamedTuple):
    text: str
    line: int


class _Excerpt(NamedTuple):
    """As little of a file as holds a key. `rest` follows the key on its line, if that is known."""

    yaml: str
    line: int
    rest: str = ""


@lru_cache(maxsize=1024)  # A command asks several times for each change's schema.
def top_level_value(text: str, key: str) -> KeyValue | None:
    """None if the key is absent or empty. Errors carry a line, and no path."""
    excerpt = _excerpt(text, key)
    if not excerpt:
        return None
    if plain := _ONE_WORD.fullmatch(excerpt.rest):
        return KeyValue(plain["word"], excerpt.line)
    return _parse(excerpt, key)


def top_level_table(text: str, key: str) -> "Table | None":
    """A table that has the key, if the file has it, with a value of any shape."""
    excerpt = _excerpt(text, key)
    return _load(excerpt) if excerpt else None


def _excerpt(text: str, key: str) -> _Excerpt | None:
    if key not in text.lower():
        return None
    text = _LINE_END.sub("\n", text.removeprefix("\ufeff"))
    first = _FIRST_CONTENT.search(text)
    if first and first[0] in " \t{-":  # Its keys needn't be at the start of their lines.
        return _Excerpt(text, line=1)

    # The key, the rest of its line, and the indented or blank lines after that.
    pattern = rf"""^["']?{key}["']?[ \t]*:(?P<rest>.*)(?:\n(?:[ \t-].*|#.*|$))*+"""
    entries = list(re.finditer(pattern, text, re.MULTILINE | re.IGNORECASE))
    if not entries:
        return None
    entry = entries[-1]
    line = text.count("\n", 0, entry.start()) + 1
    if len(entries) > 1:
        fix = "Keep the one that is meant and delete the other."
        raise SddError("duplicate-key", f"The key `{key}` is given twice.", fix, line=line)
    return _Excerpt(entry[0], line, entry["rest"])


def _load(excerpt: _Excerpt) -> "Table":
    from sdd.documents import yamltext  # Slow to import, and seldom needed.

    return yamltext.load(excerpt.yaml, excerpt.line).folded()


def _parse(excerpt: _Excerpt, key: str) -> KeyValue | None:
    table = _load(excerpt)
    value = table.get(key)
    if value is None or value == "":
        return None
    line = table.lines[key].first
    if not isinstance(value, str):
        fix = f"Write `{key}: NAME`, or delete it."
        raise SddError("invalid-value", f"`{key}` is not one name.", fix, line=line)
    return KeyValue(value.strip(), line)
