"""Reading the lines with which a requirement names its code and its tests.

- Code: `src/loans.py::lend`, `src/loans.py::LOAN_DAYS`
- Tests: `tests/test_loans.py::test_due_date`
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from sdd.documents.markdown import Document

LinkKind = Literal["code", "tests"]
LINK_KINDS: tuple[LinkKind, ...] = ("code", "tests")

_LABEL = (
    r"[*_]{0,2}(?P<label>(?i:code|c[oó]digo|tests?|test\(s\)|pruebas?))[*_]{0,2} ?[:：][*_]{0,2}"
)
_BULLET = r"[^\S\n]*+(?P<bullet>(?:[-*+•]|\d{1,3}[.)])[^\S\n]*?)?"
_LABELLED = _BULLET + _LABEL
_ANY_LABEL = r"[\r\n][^a-zA-Z\r\n#]*+(?i:code|c[oó]digo|test|prueba)[sS()*_ ]{0,6}[:：]"
_INDENT = r"\s*+(?P<bullet>(?:[-*+•]|\d{1,3}[.)])\s+)?"
_NONE = r"(?i)[\s`*_(]*+(?:none|ningun[oa])[\s`*_).]*+"
_RULE = r"\b(?:SHALL|MUST|WHEN|THEN|DEBE)\b"

_SUFFIXES = (
    "py pyi js jsx mjs cjs ts tsx mts cts go rs java rb rake c h cc cpp cxx hh hpp cs php kt kts "
    "swift scala dart ex exs erl hs ml clj lua pl r jl zig sol vue svelte astro sh bash ps1 sql "
    "tf proto graphql prisma html css scss json yaml yml toml ini cfg xml md rst txt csv feature"
).replace(" ", "|")
# `404`, `auth.failed` and `auth/bad-email` are codes too, so a path has to look like one.
_FILE = (
    r"[^:]*/[^/:]*\.[A-Za-z]\w{0,9}"
    rf"|[^\s:]+\.(?i:{_SUFFIXES})"
    r"|(?:\S*/)?(?:[A-Z][a-z]+file|\.[a-z]{3,}[\w.]*)"
    r"|(?:src|lib|bin|scripts?|tests?|spec|app|cmd|pkg|\.\w+)/[^\s:]*"
)
# After the path comes `::lend`, `:lend`, `#lend` or ` > a test's title`.
_ADDRESS = r"(?P<path>.*?)(?:(?:::|:(?!//)|#(?!/)| [>›] )(?P<symbol>.*))?"
_BARE_PATH = rf"(?:[^\s,;`:/]{{0,99}}/[^\s,;`:]{{0,200}}\.\w+|[^\s,;`:]{{1,99}}\.(?:{_SUFFIXES}))\b"
# A title may hold commas and the names of files, so a symbol runs on until the next link.
_END_OF_SYMBOL = (
    r"[,;]?(?: and)? ?(?:\n|$|`)| [-–—]{1,2} "
    rf"|[,;] ?(?:and )?{_BARE_PATH}| and (?=\S*/){_BARE_PATH}|(?: and)? {_BARE_PATH}::"
)
_ITEM = (
    rf"{_LABEL}(?=\s)"
    r"|\[(?P<shown>[^\[\]]*+)\]\(<?(?P<target>[^()>]*+)>?\)"
    r"|(?P<ticks>`++)(?P<quoted>(?s:.+?))(?<!`)(?P=ticks)(?!`)"
    r"|(?P<remark>\([^()]*+\)|(?<=\S )[-–—]{1,2} [^\n`]*+)"
    rf"|(?P<bare>[^\s,;`:#]++(?:(?: ?::|[:#](?=\S)| [>›] )[^\n`]+?(?={_END_OF_SYMBOL}))?)"
)
# Where a symbol can't be a title, a comma ends it, and another of the same file may follow.
_NAME = r"[\w$\\*]++(?:(?:::|[.#/])[\w$\\*]++)*+(?:\[[^\]\n]*+\])?"
_JOINT = r"(?:[,;]\s*+(?:and\s++)?|\s++and\s++)"
_FIRST_NAME = rf"[^\s:#]++(?: ?:: ?|[:#]){_NAME}(?={_JOINT})"
_NEXT_NAME = rf"{_JOINT}(?P<name>{_NAME})(?={_JOINT}|\.?[^\S\n]*+(?:\n|$|\(|[-–—]{{1,2}} ))"
_WITHOUT_TITLES = (".py", ".go", ".rs", ".java", ".cs", ".swift")
_compiled = cache(re.compile)  # On first use: specs without links need none of them.


class Link(NamedTuple):
    """A file from the project's root, or one definition in it."""

    kind: LinkKind
    path: str
    symbol: str = ""

    @classmethod
    def parse(cls, kind: LinkKind, text: str) -> "Link":
        address = _compiled(_ADDRESS).fullmatch(" ".join(text.split()))
        assert address
        path = address["path"].strip().replace("\\", "/")
        symbol = (address["symbol"] or "").strip()
        if len(symbol) > 2 and symbol[0] + symbol[-1] in ('""', "''", "“”"):
            symbol = symbol[1:-1]
        if path:
            path = posixpath.normpath(path).lstrip("/")
        return cls(kind, path, symbol)

    def __str__(self) -> str:
        if not self.symbol:
            return self.path
        return f"{self.path}::{self.symbol}"


class WrittenLink(NamedTuple):
    """A link, and its place among the characters of its entry's lines."""

    link: Link
    start: int
    end: int


class LinkEntry(NamedTuple):
    """A label with its links. It is on `lines[start:stop]`, and has none if it says "none"."""

    start: int
    stop: int
    kinds: frozenset[LinkKind]
    written: tuple[WrittenLink, ...]

    @property
    def links(self) -> list[Link]:
        return [each.link for each in self.written]


def may_have_links(text: str) -> bool:
    """A quick test that spares most specs the rest."""
    return bool(re.search(_ANY_LABEL, f"\n{text}"))


def read_entries(text: str) -> list[LinkEntry]:
    """The link lines of a requirement's text. An example or a comment holds none."""
    if not may_have_links(text):
        return []
    # The added line keeps a rule at the top from starting front matter.
    lines = Document(f"#\n{text}").prose[1:]
    entries = []
    start = 0
    while start < len(lines):
        label = _compiled(_LABELLED).match(lines[start])
        entry = _read_entry(lines, start, label) if label else None
        if entry:
            entries.append(entry)
        start = entry.stop if entry else start + 1
    return entries


def links_in(entries: Sequence[LinkEntry]) -> tuple[Link, ...]:
    """Each once, in the order in which they are written."""
    return tuple(dict.fromkeys(link for entry in entries for link in entry.links))


def looks_like_file(path: str) -> bool:
    return len(path) < 1000 and bool(_compiled(_FILE).fullmatch(path))


def _read_entry(lines: list[str], start: int, label: re.Match[str]) -> LinkEntry | None:
    """None for a line such as `Code: 404`, which is part of what the requirement says."""
    kind = _kind_of(label["label"])
    if _compiled(_NONE).fullmatch(lines[start], label.end()):
        return LinkEntry(start, start + 1, frozenset([kind]), ())
    stop = _end_of_entry(lines, start, label)
    text = "\n".join(lines[start:stop])
    written: list[WrittenLink] = []
    prose = []
    position = label.end()
    while item := _compiled(_ITEM).search(text, position):
        position = item.end()
        if item["label"]:
            kind = _kind_of(item["label"])
        elif listed := _listed_names(kind, item):
            written += listed
            position = listed[-1].end
        elif found := _written_link(kind, item, written[-1].link if written else None):
            written.append(found)
        else:
            prose.append(item[0])
    files = [each.link for each in written if _is_surely_link(each, text)]
    if not files or (prose and _compiled(_RULE).search(" ".join(prose))):
        return None
    opening = text[label.end() : written[0].start]
    if len(re.findall(r"[^\W\d]+", opening)) > 1 and not any(link.symbol for link in files):
        return None  # A sentence that mentions a file.
    kinds = frozenset(each.link.kind for each in written)
    return LinkEntry(start, stop, kinds, tuple(written))


def _is_surely_link(written: WrittenLink, text: str) -> bool:
    path = written.link.path
    has_double_colon = f"{path}::" in text[written.start : written.end]
    return looks_like_file(path) or (has_double_colon and ("." in path or "/" in path))


def _end_of_entry(lines: list[str], start: int, label: re.Match[str]) -> int:
    """Links go on over wrapped lines, and down a list under their label."""
    margin = _margin(lines[start])
    is_heading = not lines[start][label.end() :].strip()
    has_items_at_margin = is_heading and not label["bullet"]
    ticks = lines[start].count("`")
    stop = start + 1
    for place, line in _lines_after(lines, start):
        indent = _compiled(_INDENT).match(line)
        assert indent
        is_under = _margin(line) > margin
        if indent["bullet"]:
            goes_on = (is_under or has_items_at_margin) and _starts_with_link(line, indent.end())
        elif place > stop:
            goes_on = False
        elif ticks % 2 or (is_under and not _compiled(_RULE).search(line)):
            goes_on = True
        else:
            is_open = lines[place - 1].rstrip("* _").endswith((",", ";", ":", " and"))
            goes_on = is_open and _starts_with_link(line, indent.end())
        if not goes_on:
            break
        ticks += line.count("`")
        stop = place + 1
    return stop


def _lines_after(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    """Those with text, up to the next label or heading."""
    for place in range(start + 1, len(lines)):
        line = lines[place]
        if _compiled(_LABELLED).match(line) or line.lstrip().startswith("#"):
            return
        if line.strip():
            yield place, line


def _starts_with_link(line: str, position: int) -> bool:
    item = _compiled(_ITEM).match(line, position)
    found = _written_link("code", item, None) if item else None
    return bool(found and looks_like_file(found.link.path))


def _written_link(kind: LinkKind, item: re.Match[str], before: Link | None) -> WrittenLink | None:
    """What is in backticks is always a link, so that a mistyped one is reported."""
    start, end = item.span()
    if item["quoted"]:
        link = Link.parse(kind, item["quoted"])
        if before and before.symbol and "/" not in link.path and not looks_like_file(link.path):
            link = before._replace(symbol=item["quoted"].strip(" :"))  # `a.py::lend`, `renew`
    elif item["target"]:
        link = _from_hyperlink(kind, item["shown"].strip("` "), item["target"])
    elif text := (item["bare"] or "").rstrip(" .,;"):
        end = start + len(text)
        link = Link.parse(kind, _without_markup(text))
        if not looks_like_file(link.path):
            return None
    else:
        return None
    if not link.path or "//" in item[0].partition("::")[0]:  # A web address.
        return None
    return WrittenLink(link, start, end)


def _listed_names(kind: LinkKind, item: re.Match[str]) -> list[WrittenLink]:
    """`a.py::lend, renew`, without backticks. A test's title may have commas of its own."""
    text = item.string
    first = _compiled(_FIRST_NAME).match(text, item.start()) if item["bare"] else None
    if not first:
        return []
    link = Link.parse(kind, _without_markup(first[0]))
    may_be_title = kind == "tests" and not link.path.endswith(_WITHOUT_TITLES)
    if may_be_title or not looks_like_file(link.path):
        return []
    listed = [WrittenLink(link, *first.span())]
    while following := _compiled(_NEXT_NAME).match(text, listed[-1].end):
        name = _without_markup(following["name"])
        if looks_like_file(Link.parse(kind, name).path):
            break
        symbol = name.replace("\\", "")
        listed.append(WrittenLink(link._replace(symbol=symbol), *following.span("name")))
    return listed


def _from_hyperlink(kind: LinkKind, shown: str, target: str) -> Link:
    """`[src/loans.py::lend](...)`, or `[lend](../../../src/loans.py#L7)`."""
    link = Link.parse(kind, shown)
    path = Link.parse(kind, re.sub(r"^(?:\.\./)+", "", target)).path
    if looks_like_file(link.path):
        return link._replace(path=path) if path.endswith(f"/{link.path}") else link
    return Link(kind, path, shown)


def _without_markup(text: str) -> str:
    """Outside backticks, a formatter escapes underscores, and takes `__init__` for bold."""
    if text[0] == text[-1] and text[0] in "*\"'":
        text = text.strip(text[0])
    text = re.sub(r"\*\*(\w+)\*\*", r"__\1__", text)
    if "/" in text:
        return re.sub(r"\\(?=[_*\[\]])", "", text)
    return text


def _kind_of(label: str) -> LinkKind:
    return "code" if label[0] in "cC" else "tests"


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())
