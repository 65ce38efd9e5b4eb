"""Keeping text from users and models as text, in Markdown and in terminals."""

import re

_MIN_FENCE_LENGTH = 3
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]"  # A terminal's escape sequence.
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f"  # Control characters, but for tab and newline.
    r"\u2028-\u202e\u2066-\u2069"  # Unicode's line breaks and direction overrides.
    r"\ud800-\udfff]"  # Surrogates, which can't be encoded.
)
# Escapes and code spans are matched only to step over them. What is `live` must be escaped.
_INLINE_TOKEN = re.compile(
    r"\\."  # An escaped character.
    r"|(`+)(?!`).*?(?<!`)\1(?!`)"  # A closed code span.
    r"|(?P<live>"
    r"`+"  # Backticks that close nothing.
    r"|<(?=[A-Za-z/!?<]|[^ <>@]+@)"  # The start of HTML, an autolink or a conflict marker.
    r"|(?<=\])\("  # The start of a link's target.
    r"|\\$"  # A backslash that would escape whatever follows the text.
    r")"
)
_BLOCK_START = re.compile(
    r"[#>\[|]"  # A heading, a quotation, a checkbox or link definition, or a table row.
    r"|~~~"  # A fence.
    r"|[-+*](?:\s|$)"  # A bullet.
    r"|[-=_*:| ]+$"  # A rule, or the line under a heading or a table's header.
    r"|(?P<number>\d+)[.)](?:\s|$)"  # A numbered item.
)
# The `]` in `[7](/src/a.py#L7)`.
_CITATION_BRACKET = re.compile(r"\](?=\(/[^()\s#]+#L\d)")
_LIST_MARKER = re.compile(r" *(?:[-+*]|\d{1,3}[.)]) +(?=\S)")
_CODE_BLOCK = re.compile(
    r"^ *```(?P<language>[\w+#-]*) *\n"
    r"(?P<body>(?:(?! *```).*\n)+)"
    r" *``` *$",
    re.MULTILINE,
)


class Markdown(str):
    """Text that is already safe Markdown, which a document template leaves as it is."""


def printable(text: str) -> str:
    """Without escape codes, direction overrides and other control characters."""
    return _UNPRINTABLE.sub("", text)


def inline(text: str) -> Markdown:
    """One line in which emphasis and code spans work, and nothing else is structure."""
    line = " ".join(printable(text).split())
    line = _INLINE_TOKEN.sub(_escape_if_live, line)
    if block_start := _BLOCK_START.match(line):
        number = block_start["number"] or ""  # Only punctuation can be escaped, as in `1\.`.
        line = number + "\\" + line.removeprefix(number)
    return Markdown(_without_citations(line))


def prose(text: str) -> Markdown:
    """Paragraphs, lists and closed code fences; no heading, checkbox, link or HTML."""
    if isinstance(text, Markdown):
        return text
    text = printable(text)
    blocks = []
    position = 0
    for code_block in _CODE_BLOCK.finditer(text):
        blocks.append(_paragraphs(text[position : code_block.start()]))
        blocks.append(fenced(code_block["body"], code_block["language"]))
        position = code_block.end()
    blocks.append(_paragraphs(text[position:]))
    return Markdown("\n\n".join(filter(None, blocks)))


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


def _paragraphs(text: str) -> str:
    """Each line escaped but for its list marker, with at most one blank line in a row."""
    lines = []
    for line in text.strip().split("\n"):
        if marker := _LIST_MARKER.match(line):
            lines.append(marker[0] + inline(line[marker.end() :]))
        else:
            lines.append(inline(line))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _escape_if_live(token: re.Match[str]) -> str:
    if not token["live"]:
        return token[0]
    return "".join(f"\\{character}" for character in token["live"])


def _without_citations(line: str) -> str:
    """Citations are found even in code spans, where nothing can be escaped. A space breaks one."""
    return _CITATION_BRACKET.sub("] ", line)


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
