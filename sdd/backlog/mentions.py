"""Citations that have no pin: `loans.py:4-6` as people and other tools write it, and links."""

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

_LINES = r"\d{1,9}(?:[-–]\d{1,9})?(?!\d)"
_MENTION = re.compile(rf"(?<![\w./@+-])([\w./@+-]++):({_LINES}(?:, ?{_LINES}(?=[,`]))*+)")
_HINT = re.compile(r":(?<=[A-Za-z]:)\d")


@dataclass(frozen=True)
class Mention:
    """`paths` are the files that `written` may mean: a bare name often matches several."""

    document: str
    line: int
    written: str
    lines: str
    paths: list[str]

    @property
    def last(self) -> int:
        return max(map(int, re.findall(r"\d+", self.lines)))


def mentions(code: CurrentCode, change: Change) -> list[Mention]:
    """Those that name a file. An absent path is most often one to create, or an example."""
    found = []
    for kind in change.schema.pinned:
        with suppress(SddError):  # `sdd check` reports what can't be read.
            document = change.document(kind)
            for line, written, lines in _written(document, code.project.prefix) if document else ():
                if paths := _meant(code, written):
                    found.append(Mention(change.path(kind), line, written, lines, paths))
    return found


def _written(document: Document, prefix: str) -> Iterator[tuple[int, str, str]]:
    known = {(pin.path, pin.span) for pin in pins.read_pins(document).pins}
    for cited in pins.citations(document, prefix):
        if (cited.path, cited.span) not in known:
            yield cited.line, cited.path, str(cited.span)
    for number, line in enumerate(document.prose if _HINT.search(document.text) else (), 1):
        if _HINT.search(line):
            for found in _MENTION.finditer(pins.LINK.sub(" ", line)):
                yield number, found[1], found[2]


def _meant(code: CurrentCode, written: str) -> list[str]:
    path = written.removeprefix("./")
    if code.has(path):
        return [path]
    named = code.by_name.get(posixpath.basename(path), [])
    return [known for known in named if known.endswith(f"/{path}")]
