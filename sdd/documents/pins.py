"""Citations of code, and the pins that record which text each one meant."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, unquote

from sdd.documents.escape import Markdown, code
from sdd.documents.frozen_lines import frozen
from sdd.documents.markdown import Document
from sdd.documents.span import Span, matched_span
from sdd.documents.surroundings import Surroundings
from sdd.errors import SddError

VERSION = 1
DEPENDENCY = "dep:"  # It starts the path of a file in an installed package.
# A citation, such as `[10-24](/src/a.py#L10-L24)` or `[7](/README.md?plain=1#L7)`; or
# `[requests 2.31.0, 7](dep:requests/api.py#L7)`, which a forge shows as plain text.
LINK = re.compile(
    r"\[[^\[\]\n]*\]"
    r"\((?:/|(?=dep:))(?P<path>[^()\s#]+?)"
    r"(?:\?plain=1)?#L(?P<start>\d{1,9})(?:-L(?P<end>\d{1,9}))?\)"
)
# GitHub renders these files, and shows their lines only when asked for the plain text.
_RENDERED_SUFFIXES = (
    *(".md", ".markdown", ".mdown", ".mdwn", ".mkd", ".mkdn", ".mdx", ".rmd", ".qmd", ".litcoffee"),
    *(".rst", ".rest", ".adoc", ".asciidoc", ".asc", ".org", ".textile", ".rdoc", ".pod"),
    *(".creole", ".mediawiki", ".wiki", ".mmd", ".mermaid"),
    *(".csv", ".tsv", ".ipynb", ".svg", ".geojson", ".topojson"),
)
_COMMENT_OPENING = "<!-- sdd:pins "
_DIGEST_LENGTH = 12
_HEAD_LENGTH = 4
_MAX_HASHED_LINES = 500_000  # In a file whose lines are all alike, every one could be the start.


@dataclass(frozen=True)
class Pin:
    """`digest` is of all the cited lines; `head` is of the first, to find them after a move.

    The pins of the first release have nothing `around` them. Only a dependency's have a `release`.
    """

    path: str
    span: Span
    digest: str
    head: str
    around: Surroundings | None = field(default=None, compare=False)
    release: str = ""  # Such as "requests 2.31.0".

    @classmethod
    def of(cls, path: str, span: Span, lines: Sequence[str]) -> "Pin":
        cited = span.of(lines)
        pin = cls(path, span, digest=digest(cited), head=digest(cited[:1])[:_HEAD_LENGTH])
        return replace(pin, around=Surroundings.of(span, lines, pin.places(lines)))

    def find(self, lines: Sequence[str]) -> Span | None:
        """Where the pinned text stands now. The same words in some other place are not it."""
        if self.is_in_place(lines):
            return self.span
        return (self.around or Surroundings()).pick(list(self.places(lines)), lines)

    def is_in_place(self, lines: Sequence[str]) -> bool:
        if not self.holds(lines, self.span):
            return False
        return not self.around or self.around.fit_in_place(self.span, lines)

    def to_json(self) -> dict[str, str]:
        entry = {"path": self.path, "lines": str(self.span), "hash": self.digest, "head": self.head}
        if self.around:
            entry["around"] = str(self.around)
        if self.release:
            entry["release"] = self.release
        return entry

    def holds(self, lines: Sequence[str], span: Span) -> bool:
        return span.end <= len(lines) and digest(span.of(lines)) == self.digest

    def places(self, lines: Sequence[str]) -> Iterator[Span]:
        """Every place that holds the pinned text, nearest first."""
        length = self.span.end - self.span.start + 1
        max_attempts = 1 + _MAX_HASHED_LINES // length
        for start in islice(self.starts(lines), max_attempts):
            span = Span(start, start + length - 1)
            if self.holds(lines, span):
                yield span

    def starts(self, lines: Sequence[str]) -> Iterator[int]:
        """The lines that look like the pinned text's first, nearest first."""
        starts = _numbers_by_head(frozen(lines), len(self.head)).get(self.head, [])
        return iter(sorted(starts, key=lambda start: abs(start - self.span.start)))


@dataclass(frozen=True)
class Pins:
    """A file's closing comment. `written` has a hash of each block that sdd itself wrote."""

    commit: str = ""
    pins: tuple[Pin, ...] = ()
    written: tuple[str, ...] = ()
    issue: str = ""  # The address of the one that an exploration began from.

    def comment(self) -> str:
        pins = [pin.to_json() for pin in dict.fromkeys(self.pins)]
        data = {"v": VERSION, "commit": self.commit, "pins": pins}
        if self.written:
            data["written"] = " ".join(self.written)
        if self.issue:
            data["issue"] = self.issue
        body = json.dumps(data, separators=(",", ":"))
        body = body.replace(">", r"\u003e")  # Or a path could end the comment.
        return f"{_COMMENT_OPENING}{body} -->"


class Citation(NamedTuple):
    """A link to lines of code, found on `line` of a document between two columns."""

    path: str
    span: Span
    line: int
    columns: tuple[int, int]


def digest(lines: Iterable[str]) -> str:
    """A hash of text that ignores line ends and trailing blanks."""
    text = "\n".join(line.rstrip() for line in lines)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


@lru_cache(maxsize=20_000)
def _line_digest(line: str) -> str:
    return digest([line])


@lru_cache(maxsize=8)  # A few versions of one file serve all of its pins.
def _numbers_by_head(lines: tuple[str, ...], length: int) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, line in enumerate(lines, 1):
        numbers.setdefault(_line_digest(line)[:length], []).append(number)
    return numbers


def is_dependency(path: str) -> bool:
    return path.lstrip().lower().startswith(DEPENDENCY)


def link(prefix: str, path: str, span: Span, release: str = "") -> Markdown:
    """A citation as a forge follows it. `prefix` leads from the git top level to the root."""
    label = f"{release}, {span}" if release else str(span)
    return Markdown(f"[{label}]({_link_target(prefix, path, span)})")


def _link_target(prefix: str, path: str, span: Span) -> str:
    target = f"/{quote(prefix + path)}"
    if is_dependency(path):
        target = quote(path, safe="/:@")
    elif path.lower().endswith(_RENDERED_SUFFIXES):
        target += "?plain=1"
    target += f"#L{span.start}"
    if span.end != span.start:
        target += f"-L{span.end}"
    return target


def citations(document: Document, prefix: str) -> list[Citation]:
    if "#L" not in document.text:
        return []
    cited = []
    for number, line in enumerate(document.prose, 1):
        if "#L" not in line:
            continue
        for match in LINK.finditer(line):
            path = unquote(match["path"]).removeprefix(prefix)
            cited.append(Citation(path, matched_span(match), number, match.span()))
    return cited


def pins_line(document: Document) -> int:
    """The line of the last pins comment, or 0. One that is shown in a code block doesn't count."""
    if _COMMENT_OPENING not in document.text:
        return 0
    last = 0
    for number, line in enumerate(document.lines, 1):
        if line.lstrip().startswith(_COMMENT_OPENING) and not document.visible[number - 1].strip():
            last = number
    return last


def read_pins(document: Document) -> Pins:
    line = pins_line(document)
    if not line:
        return Pins()
    comment = document.lines[line - 1].strip()
    try:
        return _parse_comment(comment, line)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise SddError(
            "pins-unreadable",
            "The pins comment is damaged.",
            "Restore the line from git, or delete it to do without drift checks.",
            line=line,
        ) from None


def _parse_comment(comment: str, line: int) -> Pins:
    data = json.loads(comment.removeprefix(_COMMENT_OPENING).removesuffix("-->"))
    if data["v"] > VERSION:
        message = f"The pins are in format {data['v']}, from a later sdd."
        raise SddError("pins-unreadable", message, "Upgrade sdd.", line=line)
    pins = []
    for entry in data["pins"]:
        span = Span.parse(entry["lines"])
        around = Surroundings.parse(entry["around"]) if "around" in entry else None
        pin = Pin(str(entry["path"]), span, str(entry["hash"]), str(entry["head"]), around)
        pins.append(replace(pin, release=str(entry["release"])) if "release" in entry else pin)
    written = data.get("written", "").split()
    return Pins(str(data["commit"]), tuple(pins), tuple(written), str(data.get("issue") or ""))


def without_pins(document: Document) -> str:
    """The text that a reader or a model needs: no BOM and no pins comment."""
    lines = [line.rstrip("\r\n") for line in document.lines]
    if comment_line := pins_line(document):
        del lines[comment_line - 1]
    return "\n".join(lines).strip() + "\n"


def with_pins_comment(document: Document, updated: Pins) -> str:
    """The same bytes, with the comment replaced or added if it has anything new to say."""
    saved = read_pins(document)
    if updated.comment() == saved.comment():
        return document.text
    lines = list(document.lines)
    if line := pins_line(document):
        lines[line - 1] = lines[line - 1].replace(lines[line - 1].strip(), updated.comment())
    else:
        newline = document.newline
        gap = newline if document.text.endswith("\n") else 2 * newline
        lines.append(gap + updated.comment() + newline)
    return document.bom + "".join(lines)


def repinned(document: Document, prefix: str, moves: Mapping[Pin, Pin], commit: str = "") -> str:
    """The same bytes but for the citations of these pins, and the pins comment."""
    saved = read_pins(document)
    updated = replace(saved, commit=commit or saved.commit, pins=_moved_pins(saved.pins, moves))
    lines = _lines_with_moved_citations(document, prefix, moves)
    if comment_line := pins_line(document):
        index = comment_line - 1
        old_comment = lines[index].strip()
        lines[index] = lines[index].replace(old_comment, updated.comment())
    return document.bom + "".join(lines)


def _moved_pins(pins: tuple[Pin, ...], moves: Mapping[Pin, Pin]) -> tuple[Pin, ...]:
    # A pin whose citation was deleted must not take the place of one that has just moved there.
    taken = {(new.path, new.span) for new in moves.values()}
    moved = []
    for pin in pins:
        if pin in moves:
            moved.append(moves[pin])
        elif (pin.path, pin.span) not in taken:
            moved.append(pin)
    return tuple(moved)


def _lines_with_moved_citations(
    document: Document, prefix: str, moves: Mapping[Pin, Pin]
) -> list[str]:
    """A path that stands in a code span on the citation's line follows it too."""
    lines = list(document.lines)
    new_pin_by_place = {(old.path, old.span): new for old, new in moves.items()}
    renames = set()
    # Last first, so that no edit moves the columns of those still to come.
    for citation in reversed(citations(document, prefix)):
        new = new_pin_by_place.get((citation.path, citation.span))
        if new:
            index = citation.line - 1
            lines[index] = _with_moved_citation(lines[index], citation, new, prefix)
            renames.add((index, citation.path, new.path))
    for index, old_path, new_path in renames:
        lines[index] = lines[index].replace(code(old_path), code(new_path))
    return lines


def _with_moved_citation(line: str, citation: Citation, new: Pin, prefix: str) -> str:
    """The link's label keeps its wording, but for the path and the lines that it ends with."""
    start, end = citation.columns
    label, _, _old_target = line[start:end].partition("](")
    label = label.replace(citation.path, new.path)
    if new.release:
        label = f"[{new.release}, {citation.span}"
    old_span_at_end = rf"(?<![\d-]){citation.span}(?=`?$)"
    label = re.sub(old_span_at_end, str(new.span), label)
    target = _link_target(prefix, new.path, new.span)
    return f"{line[:start]}{label}]({target}){line[end:]}"
