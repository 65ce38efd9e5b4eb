"""Citations that have no pin: `loans.py:4-6` as people and other tools write it, and links."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sdd.backlog.drift import CurrentCode
from sdd.documents import pins
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES

_PATH_CHARACTER = r"[\w./@+-]"
_LINE_RANGE = r"\d{1,9}(?:[-–]\d{1,9})?(?!\d)"  # `4` or `4-6`
_MENTION = re.compile(
    rf"(?<!{_PATH_CHARACTER})(?<!{pins.DEPENDENCY})(?P<path>{_PATH_CHARACTER}++):"
    # A further range must end in a comma or a backtick: `a.py:4, 9 times` cites only line 4.
    rf"(?P<lines>{_LINE_RANGE}(?:, ?{_LINE_RANGE}(?=[,`]))*+)"
)
# A quick test that rules out most text. It starts at the colon, which is fast to search for.
_LETTER_COLON_DIGIT = re.compile(r":(?<=[A-Za-z]:)\d")
_AREA_HEADINGS = ("affected areas", "affected files", "areas afectadas")
_MARKED_NEW = r"(?i)[(|] ?(?:new|create|nuevo)(?: file)? ?[)|]"
_ITEM_OPENING = r"\s*(?:[-*+|]|\d+[.)])[\s`*]*"


@dataclass(frozen=True)
class Mention:
    """`paths` are the files that `written` may mean: a bare name often matches several.

    There are none for an affected area whose file doesn't exist.
    """

    document: str
    line: int
    written: str
    lines: str
    paths: list[str]

    @property
    def change(self) -> str:
        name, _, _ = self.document.removeprefix(f"{CHANGES}/").partition("/")
        return name

    @property
    def last(self) -> int:
        """The highest line that it cites."""
        return max(map(int, re.findall(r"\d+", self.lines)))


def mentions(code: CurrentCode, change: Change) -> list[Mention]:
    """Those that name a file or an affected area. Another absent path is most often an example."""
    in_change = []
    for kind in change.schema.pinned:
        with suppress(SddError):  # `sdd check` reports what can't be read.
            in_change += _mentions_in(code, change, kind)
    return in_change


def _mentions_in(code: CurrentCode, change: Change, kind: str) -> list[Mention]:
    document = change.document(kind)
    if not document:
        return []
    citations = [*unpinned_links(document, code.project.prefix), *plain_citations(document)]
    in_document = []
    for line, written, lines in citations:
        paths = files_meant(code, written)
        if paths or (_is_area(document, line, written) and _is_missing(code, written, lines)):
            mention = Mention(
                document=change.path(kind), line=line, written=written, lines=lines, paths=paths
            )
            in_document.append(mention)
    return in_document


def unpinned_links(document: Document, prefix: str) -> Iterator[tuple[int, str, str]]:
    """Each one's line in the document, its path and the lines that it cites."""
    pinned_places = {(pin.path, pin.span) for pin in pins.read_pins(document).pins}
    for citation in pins.citations(document, prefix):
        if (citation.path, citation.span) not in pinned_places:
            yield citation.line, citation.path, str(citation.span)


def plain_citations(document: Document) -> Iterator[tuple[int, str, str]]:
    """The same, for each `loans.py:4-6` outside a link."""
    if not _LETTER_COLON_DIGIT.search(document.text):
        return
    for number, line in enumerate(document.prose, 1):
        if not _LETTER_COLON_DIGIT.search(line):
            continue
        without_links = pins.LINK.sub(" ", line)
        for match in _MENTION.finditer(without_links):
            yield number, match["path"], match["lines"]


def files_meant(code: CurrentCode, written: str) -> list[str]:
    """The file at this path, or else all those whose path ends in it."""
    path = written.removeprefix("./")
    if code.has(path):
        return [path]
    same_name = code.by_name.get(posixpath.basename(path), [])
    return [candidate for candidate in same_name if candidate.endswith(f"/{path}")]


def _is_area(document: Document, line: int, written: str) -> bool:
    """Whether the path is an area that is said to exist, and not a word in the remark on one."""
    if not any(each.body <= line <= each.last for each in document.sections(*_AREA_HEADINGS)):
        return False
    text = document.prose[line - 1]
    if re.search(_MARKED_NEW, text):
        return False
    return bool(re.match(_ITEM_OPENING + re.escape(written), text)) or f"](/{written}#L" in text


def _is_missing(code: CurrentCode, written: str, lines: str) -> bool:
    """Whether it would be this project's file, unlike an address or another repository's."""
    path = written.removeprefix("./")
    _, suffix = posixpath.splitext(path)
    if not code.view or not suffix or path.startswith("/") or ".." in path:
        return False
    roots = (code.project.root, code.project.top or code.project.root)
    if code.view.hidden(path) or any(os.path.lexists(root / path) for root in roots):
        return False
    folder, slash, _ = path.partition("/")
    if slash:
        return os.path.isdir(code.project.root / folder)
    return not lines.isdigit() or any(name.endswith(suffix) for name in code.by_name)
