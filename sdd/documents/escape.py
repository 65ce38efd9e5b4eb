"""Keeping text from users and models as text, in Markdown and in terminals."""

import re

# Every command imports this module, and few write a document. So `inline` and `prose` import their
# patterns only when they are called.

_MIN_FENCE_LENGTH = 3
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]"  # A terminal's escape sequence.
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f"  # Control characters, but for tab and newline.
    r"\u2028-\u202e\u2066-\u2069"  # Unicode's line breaks and direction overrides.
    r"\ud800-\udfff]"  # Surrogates, which can't be encoded.
)
# The `]` in `[7](/src/a.py#L7)`.
_CITATION_BRACKET = re.compile(r"\](?=\((?:/|dep:)[^()\s#]+#L\d)")


class Markdown(str):
    """Text that is already safe Markdown, which a document template leaves as it is."""


def printable(text: str) -> str:
    """Without escape codes, direction overrides and other control characters."""
    return _UNPRINTABLE.sub("", text)


def printable_line(text: str) -> str:
    """The same on one line, with single spaces."""
    return " ".join(_printable_lines(text).split())


def unescaped(markdown: str) -> str:
    """Without the backslashes before signs, which `inline` or a formatter may have put there."""
    return re.sub(r"\\(?=[^\w\s]|_)", "", markdown)


def inline(text: str) -> Markdown:
    """One line in which code spans and stars around words work, and all else is shown as typed."""
    from sdd.documents.inline_text import escape_line

    return Markdown(_without_citations(escape_line(printable_line(text))))


def prose(text: str) -> Markdown:
    """Paragraphs, lists, tables and code blocks; no heading, checkbox, link or HTML."""
    from sdd.documents.text_blocks import CodeBlock, TextLine, read_blocks

    if isinstance(text, Markdown):
        return text
    paragraphs: list[list[str]] = [[]]
    for block in read_blocks(_printable_lines(text)):
        if isinstance(block, CodeBlock):
            paragraphs += [[fenced(block.text, block.language)], []]
        elif not isinstance(block, TextLine):
            paragraphs += [_table_lines(block.rows, block.alignments), []]
        elif block.text.strip():
            paragraphs[-1].append(block.lead + inline(block.text))
        else:
            paragraphs.append([])
    return Markdown("\n\n".join("\n".join(lines) for lines in paragraphs if lines))


def code(text: str) -> Markdown:
    """A code span, whatever the text holds."""
    line = printable(text).replace("\n", " ")
    line = _without_citations(line) or " "
    if "`" not in line:
        return Markdown(f"`{line}`")
    backticks = "`" * (_longest_backtick_run(line) + 1)
    return Markdown(f"{backticks} {line} {backticks}")


def fenced(text: str, language: str = "") -> Markdown:
    """A code block, set in by one space so that line-based tools find no structure in it."""
    body = printable(text).rstrip("\n")
    fence = "`" * max(_MIN_FENCE_LENGTH, _longest_backtick_run(body) + 1)
    lines = [fence + language, *body.split("\n"), fence]
    return Markdown("\n".join(f" {line}".rstrip() for line in lines))


def _printable_lines(text: str) -> str:
    """Every kind of line break becomes a newline, where dropping it would join two words."""
    return printable("\n".join(text.splitlines()))


def _table_lines(rows: list[list[str]], alignments: list[str]) -> list[str]:
    header, *body = [list(map(_table_cell, row)) for row in rows]
    return [f"| {' | '.join(cells)} |" for cells in (header, alignments, *body)]


def _table_cell(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", inline(text))


def _without_citations(line: str) -> str:
    """Citations are found even in code spans, where nothing can be escaped. A space breaks one."""
    return _CITATION_BRACKET.sub("] ", line)


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
