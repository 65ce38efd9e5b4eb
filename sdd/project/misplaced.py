"""Finds sdd's settings where they wouldn't be read, which would leave secrets shown or work
unchecked. Other tools' keys and people's sentences may use the same words, and are left alone.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sdd.documents.yamltext import Table, Written
from sdd.errors import SddError
from sdd.project.command_lists import looks_like_command
from sdd.project.typed_yaml import first_line, typed_lines

_PATTERN_KEYS = ("exclude", "sensitive")
_COMMAND_KEYS = ("checks", "setup")
_GUARDS = (*_PATTERN_KEYS, *_COMMAND_KEYS, "delivery")
# Another tool may have these at the top level. They are ours only right below our own section.
_COMMON_WORDS = ("model", "models", "agent", "base", "remote", "mode", "rounds")
_NEVER_OURS_AT_THE_TOP = ("store", "language")
_LIKE_SDD = r"[._]?(?:s+d+|dds|sds)(?:[._].*)?|open_?spec"
_KEY_AND_VALUE = r"([\w.-]+):(?:\s+(.*))?"
# A list, or one word that has a slash, a star or a dot and doesn't end a sentence.
_PATHS = r"[\[|>].*|- \S+|(?=\S*[/*.])\S+(?<!\.)(?:, .*|\s+#.*)?"


class _Stray(NamedTuple):
    key: str
    line: int


def refuse_misplaced(table: Table, homes: Mapping[str, str]) -> None:
    """`homes` gives, for each setting, the key that it belongs under."""
    for key, line in _strays(table, homes):
        home = homes.get(key.rpartition(".")[2])
        if home == "sdd.delivery":
            fix = "Indent it under `delivery:`, and that under a line that says `sdd:`."
        elif home:
            fix = "Indent it under a line that says `sdd:`."
        else:
            fix = "Put sdd's settings under a line that says `sdd:`, with no indentation before it."
        raise SddError("config-invalid", f"`{key}` is not read here.", fix, line=line)


def _strays(table: Table, homes: Mapping[str, str]) -> Iterator[_Stray]:
    previous = ""
    for key, value in table.items():
        if key == "sdd":
            yield from _in_the_wrong_section(value, homes)
        elif _is_ours_at_the_top(key, value, previous, homes):
            yield _Stray(key, first_line(table, key))
        elif key in ("context", "rules"):
            yield from _in_prose(value, homes)
        else:
            yield from _in_foreign_section(value, table.get("sdd"), homes)
        previous = key


def _is_ours_at_the_top(key: str, value: Any, previous: str, homes: Mapping[str, str]) -> bool:
    if key in _COMMON_WORDS:
        return previous == "sdd"
    if key in homes:
        return key not in _NEVER_OURS_AT_THE_TOP
    if key in ("excludes", "excluded") or key.startswith(("sdd.", "delivery.")):
        return True
    return _has_any(value, _GUARDS) and bool(re.fullmatch(_LIKE_SDD, key))


def _in_the_wrong_section(section: Any, homes: Mapping[str, str]) -> Iterator[_Stray]:
    """Such as `checks` directly under `sdd`, or `exclude` under `delivery`."""
    for key, value, line in _entries(section):
        if homes.get(key, "sdd") != "sdd":
            yield _Stray(key, line)
        elif key == "delivery":
            for inner_key, _, inner_line in _entries(value):
                if homes.get(inner_key) == "sdd":
                    yield _Stray(inner_key, inner_line)
        elif key != "exclude" and isinstance(value, Written):
            yield from _in_text(value, homes)


def _in_foreign_section(section: Any, ours: Any, homes: Mapping[str, str]) -> Iterator[_Stray]:
    if section is ours:  # It is the anchor of `sdd: *settings`.
        return
    our_values = [value for _, value, _ in _entries(ours)]
    for key, value, line in _entries(section):
        is_aliased = any(value is known for known in (ours, *our_values))
        if _is_our_section(key, value, homes) and not is_aliased:
            yield _Stray(key, line)
        else:
            yield from _in_foreign_section(value, ours, homes)
    if isinstance(section, Written):
        yield from (stray for stray in _in_text(section, homes) if stray.key == "sdd")


def _in_prose(value: Any, homes: Mapping[str, str]) -> Iterator[_Stray]:
    """Under `context` or `rules`, whatever YAML makes of it is given to a model as sentences."""
    if isinstance(value, Written):
        yield from _in_text(value, homes)
    elif isinstance(value, list):
        for item in value:
            # `- Exclude: vendor/` is a rule with a colon in it.
            if not (isinstance(item, Table) and all(key.istitle() for key in item)):
                yield from _in_prose(item, homes)
    for key, inner, line in _entries(value):
        if _is_our_section(key, inner, homes) or _is_our_list(key, inner):
            yield _Stray(key, line)
        else:
            yield from _in_prose(inner, homes)


def _is_our_section(key: str, value: Any, homes: Mapping[str, str]) -> bool:
    if key == "sdd":
        return _has_any(value, tuple(homes))
    return key == "delivery" and _has_any(value, (*_GUARDS, "finish"))


def _is_our_list(key: str, value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    texts = [item.strip() for item in items if isinstance(item, str)]
    if key in _COMMAND_KEYS:
        return isinstance(value, list) and any(map(looks_like_command, texts))
    if key.removeprefix("sdd.") in _PATTERN_KEYS:
        return any(" " not in text or re.fullmatch(_PATHS, text) for text in texts)
    return False


def _in_text(text: Written, homes: Mapping[str, str]) -> Iterator[_Stray]:
    """Lines that were indented so far that they became part of a block of text."""
    if text.style not in ("|", ">"):
        return
    lines = [line for line in typed_lines(text) if line.text and not line.text.startswith("#")]
    following = [line.text for line in lines[1:]] + [""]
    is_example = False
    for line, next_text in zip(lines, following, strict=False):
        if line.text.startswith("```"):
            is_example = not is_example
        entry = re.fullmatch(_KEY_AND_VALUE, line.text)
        if entry and not is_example:
            value = re.sub(r"^#.*", "", entry[2] or "") or next_text
            if _reads_as_setting(entry[1], value, homes):
                yield _Stray(entry[1], line.number)


def _reads_as_setting(key: str, value: str, homes: Mapping[str, str]) -> bool:
    if key.lower() in ("sdd", "delivery"):
        inner_key, colon, _ = value.lstrip("{ ").partition(":")
        return bool(colon) and inner_key in homes
    if key in _COMMAND_KEYS:
        return value.startswith(("[", "- ")) and looks_like_command(value.lstrip("[-\"' "))
    return key.removeprefix("sdd.") in _PATTERN_KEYS and bool(re.fullmatch(_PATHS, value))


def _entries(value: Any) -> Iterator[tuple[str, Any, int]]:
    """A table's keys in lower case, with their values and lines. Anything else has none."""
    if isinstance(value, Table):
        for key, inner in value.items():
            yield key.lower(), inner, first_line(value, key)


def _has_any(value: Any, keys: tuple[str, ...]) -> bool:
    return any(key in keys for key, _, _ in _entries(value))
