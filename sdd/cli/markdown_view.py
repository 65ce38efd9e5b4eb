"""Markdown for a terminal: rich's rendering, flush left, with no word or command cut in two."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import unquote

from rich import markdown
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from sdd.cli import screen
from sdd.cli.wrapping import cut, row_starts
from sdd.documents.escape import printable
from sdd.documents.pins import LINK

if TYPE_CHECKING:
    from markdown_it.token import Token

# Only the terminal's own colours, and no background: they suit a light theme and a dark one.
_THEME = {
    "markdown.h1": "bold underline",
    "markdown.h2": "bold magenta",
    "markdown.h3": "bold blue",
    "markdown.h4": "bold",
    "markdown.code": "cyan",
    "markdown.code_block": "none",
    "markdown.block_quote": "italic",
    "markdown.link": "none",
    "markdown.link_url": "underline",
}
_GLUE = "\xa0"  # Stands for a space at which no row may end.
_COMMAND = re.compile(r"(?:sdd|git|gh) ")
_SHELLS = ("sh", "bash", "shell", "zsh", "console", "powershell", "ps1", "cmd", "bat")
_LOGGED_OUTPUT = "check-output"  # The language of a block whose whole text is in a log.
_TAIL_LINES = 15
_CODE_INDENT = "  "
_HANGING_INDENT = 2


def rendered(text: str, err: bool = False) -> str:
    """With escape codes, if the terminal takes them."""
    is_styled = screen.has_colour(err)
    width = screen.text_width(err)
    console = Console(
        width=width,
        height=1,  # Given only one of the two, rich takes a dumb terminal for 80 columns wide.
        color_system="standard" if is_styled else None,
        theme=Theme(_THEME),
        legacy_windows=False,  # click translates the codes there.
    )
    document = _Page(printable(text), hyperlinks=False)
    _adapt(document.parsed, is_styled, width)
    with console.capture() as capture:
        console.print(document, crop=False)
    rows = capture.get().replace(_GLUE, " ").split("\n")
    return "\n".join(row.rstrip() for row in rows).strip("\n")


def _adapt(blocks: list["Token"], is_styled: bool, width: int) -> None:
    """Keep what rich would drop. Without styles, the marks of headings and code stay too."""
    marks = ""
    for block in blocks:
        if block.type == "html_block":
            block.type = "code_block"
        if block.children:
            block.children = list(_with_short_links(block.children))
            for token in block.children:
                _adapt_inline(token, is_styled, width)
            if marks:
                block.children.insert(0, block.copy(type="text", content=marks, children=None))
        marks = ""
        if block.type == "heading_open" and not is_styled:
            marks = "#" * int(block.tag[1]) + " "


def _adapt_inline(token: "Token", is_styled: bool, width: int) -> None:
    token.content = printable(token.content)  # An entity may have stood for a control character.
    if token.type == "html_inline":
        token.type = "text"
    if token.type != "code_inline":
        return
    if _COMMAND.match(token.content) or len(token.content) < width // 2:
        token.content = token.content.replace(" ", _GLUE)
    if not is_styled:
        token.content = f"`{token.content}`"


def _with_short_links(tokens: list["Token"]) -> Iterator["Token"]:
    """A citation becomes its lines, with its path unless the text has that. Others keep theirs."""
    is_unlinked = False
    words = "".join(token.content for token in tokens)
    for token in tokens:
        if token.type == "link_open":
            citation = LINK.fullmatch(f"[]({token.attrs['href']})")
            is_unlinked = bool(citation) or token.markup == "autolink"
            path = unquote(citation["path"]) if citation else ""
            if path.rpartition("/")[2] not in words:
                yield token.copy(type="text", tag="", nesting=0, content=f"{path}:")
        if not (is_unlinked and token.type in ("link_open", "link_close")):
            yield token


def _rows(text: Text, width: int, hanging: int = 0) -> Iterator[Text]:
    """Rich would cut a word that is longer than a row. The terminal wraps it without a break."""
    for line in text.split(allow_blank=True):
        lead = len(line.plain) - len(line.plain.lstrip(" +-"))
        indent = min(lead + hanging, width // 2) if hanging else 0
        for number, row in enumerate(line.divide(row_starts(line.plain, width, indent, lead))):
            row.rstrip()
            yield Text(" " * indent) + row if number else row


def _segments(rows: Iterable[Text], console: Console, margin: str = "") -> RenderResult:
    for row in rows:
        yield Segment(margin)
        yield from Text.assemble(row).render(console, end="\n")


def _set_in(
    content: RenderableType, console: Console, options: ConsoleOptions, first: str, rest: str
) -> RenderResult:
    narrower = options.update(width=max(1, options.max_width - len(first)))
    margin = first
    for line in Segment.split_lines(console.render(content, narrower)):
        yield from (Segment(margin), *line, Segment.line())
        margin = rest


class _Prose(markdown.Paragraph):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from _segments(_rows(self.text, options.max_width), console)


class _Title(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from _segments(_rows(self.text, options.max_width), console)


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = self.text.plain.rstrip().expandtabs(4)
        text = Syntax("", self.lexer_name, theme="ansi_dark").highlight(code)
        text.rstrip()
        rows: Iterable[Text] = text.split(allow_blank=True)
        width = options.max_width - len(_CODE_INDENT)
        if self.lexer_name == _LOGGED_OUTPUT:
            rows = [Text(cut(line, width)) for line in code.split("\n")[-_TAIL_LINES:]]
        elif self.lexer_name not in _SHELLS:
            rows = _rows(text, width, _HANGING_INDENT)
        yield from _segments(rows, console, _CODE_INDENT)


class _Quote(markdown.BlockQuote):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from _set_in(self.elements, console, options, "│ ", "│ ")


class _Items(markdown.ListElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for number, item in enumerate(self.items, self.list_start or 0):
            marker = "• " if self.list_type == "bullet_list_open" else f"{number}. "
            yield from _set_in(item.elements, console, options, marker, " " * len(marker))


class _Grid(markdown.TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False
                for column in table.columns:
                    column.overflow = "fold"  # Or the end of a long cell is lost.
            yield table


class _Page(markdown.Markdown):
    elements: ClassVar = markdown.Markdown.elements | {
        "paragraph_open": _Prose,
        "heading_open": _Title,
        "fence": _Code,
        "code_block": _Code,
        "blockquote_open": _Quote,
        "bullet_list_open": _Items,
        "ordered_list_open": _Items,
        "table_open": _Grid,
    }
