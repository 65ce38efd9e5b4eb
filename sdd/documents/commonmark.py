"""Where the CommonMark parser finds a file's headings, code blocks and comments."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

import pyromark

MAX_HEADING_LEVEL = 6
# The opening dashes are only looked at, because `<!-->` is a whole comment.
_COMMENT = re.compile(rb"<!(?=--).*?(?:-->|\Z)", re.DOTALL)
_CODE_OR_QUOTE = re.compile(r"<code.*?</code>|[“”‘’]|&quot;", re.DOTALL)
_STRAIGHT_QUOTES = {"“": '"', "”": '"', "&quot;": '"', "‘": "'", "’": "'"}

# The parser counts in bytes of UTF-8, not in characters.
ByteRange = tuple[int, int]


class Heading(NamedTuple):
    """A heading on `line`. Its section's body is the lines from `body` to `last`, inclusive."""

    level: int
    title: str
    line: int
    body: int
    last: int

    @property
    def key(self) -> str:
        """The title without case, accents, numbering or remark: `2. Áreas (x)` is `areas`."""
        return title_key(self.title)


class MarkdownStructure(NamedTuple):
    """`unclosed` is the line of the first fence or comment that is never closed, or 0."""

    headings: list[Heading]
    code_blocks: list[ByteRange]
    fences: list[ByteRange]  # Those of the code blocks that aren't made by indentation.
    comments: list[ByteRange]
    unclosed: int


def read_structure(source: bytes, line_count: int) -> MarkdownStructure:
    """A heading inside a block quote is part of the quotation, and is left out."""
    line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
    line_of = partial(bisect_right, line_starts)
    headings = []
    code_blocks = []
    fences = []
    comments = []
    unclosed_lines = []
    quote_end = 0
    for kind, detail, start, end in _elements(source):
        if kind == "BlockQuote":
            quote_end = max(quote_end, end)
        elif kind == "Heading" and start >= quote_end:
            level = int(detail["level"].removeprefix("H"))
            title = _title(source[start:end])
            body = line_of(end - 1) + 1
            headings.append((level, title, line_of(start), body))
        elif kind == "CodeBlock":
            code_blocks.append((start, end))
            if detail != "Indented":
                fences.append((start, end))
                if not _has_closing_fence(source[start:end]):
                    unclosed_lines.append(line_of(start))
        elif kind == "Html":
            for comment in _COMMENT.finditer(source, start, end):
                comments.append(comment.span())
                if not comment[0].endswith(b"-->"):
                    unclosed_lines.append(line_of(comment.start()))
    return MarkdownStructure(
        headings=_with_section_ends(headings, line_count),
        code_blocks=code_blocks,
        fences=fences,
        comments=comments,
        unclosed=min(unclosed_lines, default=0),
    )


def rendered_words(markdown: str) -> list[str]:
    """The words and signs that a reader gets, which no formatter changes."""
    text = unicodedata.normalize("NFC", markdown).encode(errors="replace").decode("utf-8-sig")
    html = pyromark.html(text, options=pyromark.Options.ENABLE_TABLES)
    # A formatter may put a bare address between angle brackets, or align a table's columns.
    html = re.sub(r'<a href="(?:mailto:)?([^"]*)">\1</a>', r"\1", html)
    html = re.sub(r' style="text-align: \w+"', "", html)
    html = with_straight_quotes(html)
    # It may also tighten a list, join two lists, or drop the blanks that make a line break.
    without_layout = re.sub(r"</?(?:p|ul|ol|li|br /)>", " ", html)
    if without_layout.isascii():  # This pattern is quicker, both to compile and to match.
        return re.findall(r"\s*+([0-9A-Z_a-z]++|</?\w+>|\S)", without_layout.rstrip())
    # Chinese and Japanese have no gaps between words, and a formatter may put one anywhere.
    return re.findall(r"</?\w+>|[^\W\u3040-\u9fff]+|\S", without_layout)


def with_straight_quotes(html: str) -> str:
    """An editor may curl the quotes of prose. In code, that changes the meaning."""
    return _CODE_OR_QUOTE.sub(lambda found: _STRAIGHT_QUOTES.get(found[0], found[0]), html)


def without_closing_hashes(title: str) -> str:
    """`Why ##` is `Why`, but `C#` stays."""
    bare = title.rstrip("#")
    if bare.endswith((" ", "\t")):
        return bare.rstrip()
    return title


def _elements(source: bytes) -> Iterator[tuple[str, Any, int, int]]:
    """The kind, details, start and end of each element that has details, and of all HTML."""
    events: Any = pyromark.events_with_range(source.decode())
    for event, span in events:
        if type(event) is not dict:
            continue
        tag = event.get("Start")
        if type(tag) is dict:  # Such as {"Heading": {"level": "H2", ...}}.
            [(kind, detail)] = tag.items()
            yield kind, detail, span["start"], span["end"]
        elif tag == "HtmlBlock" or "InlineHtml" in event:
            yield "Html", None, span["start"], span["end"]


def _with_section_ends(headings: list[tuple[int, str, int, int]], line_count: int) -> list[Heading]:
    """A section ends before the next heading that is no deeper, so this works from the bottom."""
    last_line_by_level = [line_count] * (MAX_HEADING_LEVEL + 1)
    complete = []
    for level, title, line, body in reversed(headings):
        complete.append(Heading(level, title, line, body, last_line_by_level[level]))
        for ended_level in range(level, MAX_HEADING_LEVEL + 1):
            last_line_by_level[ended_level] = line - 1
    complete.reverse()
    return complete


def _title(heading: bytes) -> str:
    text = _COMMENT.sub(b"", heading).decode().strip()
    is_underlined = "\n" in text and not text.startswith("#")
    if is_underlined:
        title, _, _underline = text.rpartition("\n")
        return " ".join(title.split())
    return without_closing_hashes(text).lstrip("#").strip()


def _has_closing_fence(block: bytes) -> bool:
    opening, _, rest = block.strip().partition(b"\n")
    character = opening[:1]  # A backtick or a tilde.
    fence_length = len(opening) - len(opening.lstrip(character))
    last_line = rest.rpartition(b"\n")[2].strip(b" \t>")
    return last_line.startswith(character * fence_length) and not last_line.strip(character)


@lru_cache(maxsize=1024)
def title_key(title: str) -> str:
    decomposed = unicodedata.normalize("NFKD", title.casefold())
    before_remark = re.split(r"[(:—–]| - ", decomposed, maxsplit=1)[0]
    unaccented = before_remark.replace("&", " and ").encode("ascii", "ignore").decode()
    return " ".join(re.findall("[a-z]+", unaccented))
