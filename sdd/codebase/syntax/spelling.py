"""Symbols as people and models write them: `lend`, `Loan.renew`, `test_a.py::Test::test_b`."""

import re
from typing import NamedTuple

from sdd.codebase.syntax.definition import Definition

_PATH_FIRST = re.compile(r"(dep:[^\s:]+|[^\s:]+\.[a-z0-9]{1,6}|[^\s:]*/[^\s:]+)::?(?![:\s])(.+)")
_SEPARATOR_AT_END = re.compile(r"\s{0,9}(?:::|->|[.:#>›\\/])?\s{0,9}[$@#]{0,2}\Z")
_BRACKETS = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]")
_KEYWORD = re.compile(r"\A(?:(?:async|def|fn|func|function|class|struct|impl|type|const) +)+")
_OWNER_IN_BRACKETS = re.compile(r"[(<](?:\w+ (?!as ))?[*&]?(\w+)[^()]*[)>](?=\.|::)")
_ANY_NAMESPACE = ("crate", "self", "super", "this", "prototype", "exports", "module")


class Address(NamedTuple):
    path: str  # Empty if it names no file.
    symbol: str


def address_of(text: str) -> Address:
    """Split `src/loans.py::Loan::renew` after its path."""
    text = text.strip().strip("`")
    if match := _PATH_FIRST.fullmatch(text):
        return Address(match[1], match[2].strip())
    return Address("", text)


def names_given(definition: Definition, symbol: str, path: str) -> int:
    """How many of its names a symbol gives, from the last; 0 if it names something else.

    Before all of them there may be its module: words of the file's path, or of its namespace.
    """
    for spelling in (symbol, plain(symbol)):
        rest, names_left = _take_names(spelling, definition.names)
        given = len(definition.names) - names_left
        is_whole = not names_left and _is_module(rest, path, definition.namespace)
        if given and (is_whole or not rest):
            return given
    return 0


def plain(symbol: str) -> str:
    """Without the ornaments of `func (l *Loan).Renew()`, `Loan<T>::new` and `test_due[a-1]`."""
    symbol = _KEYWORD.sub("", symbol.strip())
    symbol = _OWNER_IN_BRACKETS.sub(_owner, symbol)
    return without_brackets(symbol).replace(".prototype.", ".").replace("::::", "::").strip()


def words_of(symbol: str) -> list[str]:
    """Its identifiers. The last is the one by which code refers to it."""
    return re.findall(r"\w+", plain(symbol))


def without_brackets(text: str) -> str:
    count = 1
    while count:
        text, count = _BRACKETS.subn("", text)
    return text


def _owner(match: re.Match[str]) -> str:
    """The type in `(*Loan).Renew` and `<Loan as Display>::fmt`, but not in `Loan<T>::new`."""
    if match.string[: match.start()][-1:] in ("", "."):
        return match[1]
    return ""


def _take_names(spelling: str, names: tuple[str, ...]) -> tuple[str, int]:
    """Take names off its end. Return what is left of it, and how many names are left."""
    left = len(names)
    while left and spelling.endswith(names[left - 1]):
        before = spelling.removesuffix(names[left - 1])
        left -= 1
        spelling = _SEPARATOR_AT_END.sub("", before, count=1)
        if spelling and spelling == before:
            return spelling, len(names)  # It was the end of a longer word.
        if left and before.rstrip().endswith(names[left - 1]):
            spelling = before.rstrip()  # What passed for a separator is the end of a title.
    return spelling, left


def _is_module(qualifier: str, path: str, namespace: tuple[str, ...]) -> bool:
    """Whether each of its words is in the file's path or in the namespace."""
    places = " ".join([path, *namespace, *_ANY_NAMESPACE])
    known = re.findall(r"\w+", f"{places} {places.replace('-', '_')}".lower())
    return set(re.findall(r"\w+", qualifier.lower())) <= set(known)
