"""The structure of a Markdown file, from a real parser: fences and comments are never structure."""

import io
import re
from functools import cached_property
from typing import NamedTuple

from sdd.documents.boxes import Box as Box
from sdd.documents.boxes import read_boxes
from sdd.documents.commonmark import ByteRange, Heading, MarkdownStructure, read_structure
from sdd.documents.escape import printable
from sdd.errors import SddError

_BOM = "\ufeff"
_OPENINGS = ("```", "~~~", "<!--")  # Of a fence or a comment.
_CODE_INDENTS = ("    ", "\t")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_CONFLICT_MARKER = re.compile(r"\n(?:<{7}|>{7})(?:\s|$)")
# A `---` line with only blanks before it, the YAML, and a closing `---` or `...` line.
_FRONT_MATTER = re.compile(
    r"\A\s*^---[ \t]*\r?\n"
    r"(?P<yaml>.*?)"
    r"^(?:---|\.\.\.)[ \t\r]*$",
    re.MULTILINE | re.DOTALL,
)


class FrontMatter(NamedTuple):
    """The YAML between the opening rules, and the line on which it starts."""

    yaml: str
    line: int


class Document:
    """A file's text, parsed when first asked. Lines count from 1.

    `"".join(lines)` is the text less its BOM, and `prose` lines up with `lines` column for column.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.bom = _BOM if text.startswith(_BOM) else ""
        self._normalized = _LONE_RETURN.sub("\n", text.removeprefix(_BOM))
        self._front_match = _FRONT_MATTER.match(self._normalized)

    @cached_property
    def lines(self) -> list[str]:
        """With their line ends. `str.splitlines` would also split where no editor does."""
        return io.StringIO(self.text.removeprefix(_BOM), newline="").readlines()

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @property
    def front_matter(self) -> FrontMatter | None:
        match = self._front_match
        if not match:
            return None
        return FrontMatter(match["yaml"], self._line_of(match.start("yaml")))

    @property
    def headings(self) -> list[Heading]:
        return self._structure.headings

    @cached_property
    def prose(self) -> list[str]:
        """The lines with front matter, code blocks and comments blanked."""
        if not self._may_hide and not self._holds_any(*_CODE_INDENTS):
            return self._body_lines
        return self._lines_without(self._structure.code_blocks + self._structure.comments)

    @cached_property
    def unfenced(self) -> list[str]:
        """The lines with front matter, fenced code and comments blanked."""
        if not self._may_hide:
            return self._body_lines
        return self._lines_without(self._structure.fences + self._structure.comments)

    @cached_property
    def visible(self) -> list[str]:
        """The lines with front matter and comments blanked: what a reader sees."""
        if not self._holds_any("<!--"):
            return self._body_lines
        return self._lines_without(self._structure.comments)

    @cached_property
    def task_lines(self) -> list[str]:
        """The unfenced lines, less the colour codes of text that was copied from a terminal."""
        if "\x1b" not in self.text:
            return self.unfenced
        return [printable(line) for line in self.unfenced]

    @cached_property
    def boxes(self) -> list[Box]:
        """The tasks. One that is set in too far still counts, but none in a fence or a comment."""
        return read_boxes(self.task_lines)

    @property
    def unclosed_line(self) -> int:
        """The line of a fence or comment that swallows the rest of the file, or 0."""
        if not self._may_hide:
            return 0
        return self._structure.unclosed

    @property
    def conflict_line(self) -> int:
        """The line of a merge conflict's first marker, or 0. Git puts them in fences too."""
        if not self._holds_any("<<<<<<<", ">>>>>>>"):
            return 0
        # The added newline finds a marker on line 1, and makes up for the one that is matched.
        marker = _CONFLICT_MARKER.search(f"\n{self._normalized}")
        if not marker:
            return 0
        return self._line_of(marker.start())

    def fault(self) -> SddError | None:
        """What makes the document's structure a guess."""
        if line := self.conflict_line:
            message = "The file holds merge conflict markers."
            return SddError("conflict-markers", message, "Resolve the conflict.", line=line)
        if line := self.unclosed_line:
            message = "A code fence or comment is never closed, and hides what follows it."
            return SddError("fence-unclosed", message, "Close it.", line=line)
        return None

    def require_sound(self, path: str) -> None:
        if fault := self.fault():
            fault.path = path
            raise fault

    def sections(self, *keys: str) -> list[Heading]:
        """The headings, at any level, whose key is or starts with one of these words."""
        prefixes = tuple(f"{key} " for key in keys)
        return [heading for heading in self.headings if f"{heading.key} ".startswith(prefixes)]

    def content(self, heading: Heading) -> list[str]:
        """A section's visible lines that aren't blank or headings."""
        section = self.visible[heading.body - 1 : heading.last]
        content = []
        for number, line in enumerate(section, heading.body):
            if line.strip() and number not in self._heading_lines:
                content.append(line.rstrip())
        return content

    @cached_property
    def _may_hide(self) -> bool:
        return self._holds_any(*_OPENINGS)

    @cached_property
    def _body_lines(self) -> list[str]:
        return self._lines_without([])

    def _holds_any(self, *needles: str) -> bool:
        """Most files have no fence or comment, and then needn't be parsed to find one."""
        # A search for one character is much the faster, and mostly settles it.
        return any(needle[0] in self.text and needle in self.text for needle in needles)

    def _line_of(self, offset: int) -> int:
        return self._normalized.count("\n", 0, offset) + 1

    @property
    def _line_count(self) -> int:
        count = self._normalized.count("\n")
        if self._normalized and not self._normalized.endswith("\n"):
            count += 1
        return count

    @cached_property
    def _heading_lines(self) -> set[int]:
        numbers: set[int] = set()
        for heading in self.headings:
            numbers.update(range(heading.line, heading.body))
        return numbers

    @cached_property
    def _source(self) -> bytes:
        """What the parser is given: the text with its front matter blanked."""
        text = self._normalized
        if self._front_match:
            end = self._front_match.end()
            text = _blank(text[:end]) + text[end:]
        return text.encode(errors="replace")

    @cached_property
    def _structure(self) -> MarkdownStructure:
        return read_structure(self._source, self._line_count)

    def _lines_without(self, ranges: list[ByteRange]) -> list[str]:
        """The source's lines, with spaces in place of these ranges."""
        pieces = []
        position = 0
        for start, end in sorted(ranges):
            pieces.append(self._source[position:start].decode())
            pieces.append(_blank(self._source[start:end].decode()))
            position = end
        pieces.append(self._source[position:].decode())
        return "".join(pieces).split("\n")[: self._line_count]


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
