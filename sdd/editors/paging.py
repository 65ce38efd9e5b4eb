"""Fitting answers to what an editor shows its model. A line is read once its page has gone out."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sdd.agents.reader import Excerpt, ShownLine
from sdd.errors import SddError
from sdd.render import Templates

# The rest of an answer is a path for `read`, which every sub-agent ever installed may call.
REST_PREFIX = "sdd:rest/"
MAX_BYTES = 48_000  # Claude Code and OpenCode both stop showing a result at about 50 KB.
MAX_LINES = 1_900  # OpenCode stops at 2,000.
MAX_RESTS = 50
_ROOM_FOR_NOTICE = 300

# By the name that a client gives itself.
_MAX_BYTES_BY_CLIENT = {
    # VS Code moves more than 8 KB into a file. Cursor, which has no such limit, is `cursor-vscode`.
    r"visual.studio.code|^vs ?cod|^code - |copilot": 8_000,
    r"codex": 30_000,  # It cuts at 10,000 tokens.
    r"gemini": 36_000,  # It cuts at 40,000 characters.
    r"qwen": 22_000,  # It moves more than 25,000 characters into a file.
    r"^pi$": 18_000,  # It drops the middle of more than 20 KB.
    r"cline|vibe": 7_000,  # They drop the middle of more than 8,000 characters.
}


class _Placed(NamedTuple):
    end: int  # Where in the answer the line ends.
    line: ShownLine


class _Rest(NamedTuple):
    """An answer from `start` on."""

    text: str
    start: int
    lines: list[_Placed]


class Page(NamedTuple):
    text: str
    lines: list[ShownLine]  # Those that end on this page.


def max_bytes_for(client: str) -> int:
    client = os.environ.get("SDD_CLIENT") or client  # Not every client gives a name of its own.
    for pattern, max_bytes in _MAX_BYTES_BY_CLIENT.items():
        if re.search(pattern, client, re.IGNORECASE):
            return max_bytes
    return MAX_BYTES


class Pager:
    """It names the rest of an answer only on the page before, so no page can be skipped."""

    def __init__(self) -> None:
        self._rests: dict[str, _Rest] = {}
        self._rests_made = 0

    def first_page(self, text: str, excerpts: Iterable[Excerpt], max_bytes: int) -> Page:
        text = text.encode(errors="replace").decode()  # A file's name may have surrogates.
        lines: list[_Placed] = []
        for excerpt in excerpts:
            lines += _places(text, excerpt)
        return self._page(_Rest(text, 0, lines), max_bytes)

    def next_page(self, address: str, max_bytes: int) -> Page:
        if address not in self._rests:
            message = f"{address} is not the rest of a recent answer."
            raise SddError("no-such-file", message, "Make the call that was cut again.")
        return self._page(self._rests[address], max_bytes)

    def paths_in(self, address: str) -> set[str]:
        """The files whose lines are still to come."""
        if address not in self._rests:
            return set()
        return {placed.line.path for placed in self._rests[address].lines}

    def forget(self) -> None:
        self._rests.clear()

    def _page(self, rest: _Rest, max_bytes: int) -> Page:
        end = _end_of_page(rest.text, rest.start, max_bytes)
        text = rest.text[rest.start : end]
        if end < len(rest.text):
            later = [placed for placed in rest.lines if placed.end > end]
            address = self._keep(_Rest(rest.text, end, later))
            # Never an override's words: they might not fit, or might leave the address out.
            notice = Templates().entry("editors/notices.md", "notice", "rest", address=address)
            text = text.removesuffix("\n") + f"\n{notice}"
        return Page(text, [placed.line for placed in rest.lines if placed.end <= end])

    def _keep(self, rest: _Rest) -> str:
        self._rests_made += 1
        address = f"{REST_PREFIX}{self._rests_made}"
        self._rests[address] = rest
        self._rests.pop(f"{REST_PREFIX}{self._rests_made - MAX_RESTS}", None)
        return address


def _end_of_page(text: str, start: int, max_bytes: int) -> int:
    """After a whole line, unless that would leave most of the page empty."""
    data = text[start : start + max_bytes + 1].encode()
    if len(data) <= max_bytes and data.count(b"\n") <= MAX_LINES:
        return len(text)
    fitting = data[: max_bytes - _ROOM_FOR_NOTICE].decode(errors="ignore")
    *whole_lines, unfinished = fitting.split("\n")
    if len(whole_lines) < MAX_LINES and len(unfinished) > len(fitting) // 2:
        return start + len(fitting)
    return start + sum(len(line) + 1 for line in whole_lines[: MAX_LINES - 1])


def _places(text: str, excerpt: Excerpt) -> Iterator[_Placed]:
    """Where its lines are. A template may have dropped some; of lookalikes, the last counts."""
    start = text.rfind("\n".join(line.numbered for line in excerpt).rstrip())
    for line in excerpt:
        numbered = line.numbered.rstrip()
        if start >= 0:
            yield _Placed(start + len(numbered), line)
            start += len(line.numbered) + 1
        elif numbered in text:
            yield _Placed(text.rfind(numbered) + len(numbered), line)
