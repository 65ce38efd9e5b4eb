"""Escaping one line, so that a Markdown renderer shows what its writer meant."""

import re

from sdd.documents.boxes import box_columns

# Each length of opening may cost a search of the whole line, so a longer one is taken for text.
_CODE_SPAN = r"(?P<code>(?P<ticks>`{1,16})(?!`).*?(?<!`)(?P=ticks)(?!`))"
_CODE_OR_BACKTICKS = re.compile(rf"{_CODE_SPAN}|`+")
_CODE_OR_ESCAPE = re.compile(rf"\\(?P<escaped>[!-/:-@\[-`{{-~])|{_CODE_SPAN}|`+")
# Each stands for characters that are not to be escaped. Printable text holds neither.
_IN_CODE = "\x01"
_IN_EMPHASIS = "\x02"

# `[words](address)` or an image, but not `handlers[name](request)`.
_LINK = re.compile(
    r"(?<![\w\])!])!?\[(?P<words>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?=[^\s()]*[/.#:])(?P<address>(?:[^\s()]|\([^\s()]*\))+(?: \"[^\"]*\")?)\)"
)
_WEB_ADDRESS = re.compile(
    r"(?<![^ (])https?://(?:[^ `\x01<>()]|\(\w*\))*(?:[\w/]|\(\w*\))(?=[.,;:!?)]*+(?: |$))"
)
# Stars around whole words. Those in `2*3*4`, `*args, **kwargs` and `src/**/*.py` are text.
_EMPHASIS = re.compile(
    r"(?<![^ (\[\"“—])"
    r"(?:(?P<strong>\*{2,3})(?=[^\W_]|[\x01\"“(]|_+[^\W_])[^*]*[^ */\\](?P=strong)"
    r"|\*(?=[^\W_]|\x01)[\w\x01 '’-]*(?:[^\W_]|\x01)[.:!?]?\*)"
    r"(?=$|[ ,;:!?)\]\"”'’—-]|\.(?!\w))"
)
_LIVE = re.compile(
    r"`"  # A backtick that closes nothing.
    r"|<(?=[A-Za-z/!?<]|[^ <>@]+@)"  # The start of HTML, an autolink or a conflict marker.
    r"|(?<=\])\("  # The start of a link's target.
    r"|&(?=#?\w+;)"  # An entity.
    r"|(?<! )\*|\*(?! )"  # A star, unless it stands between spaces.
    r"|(?<!_)_++(?![^\W_])"  # Underscores that could close emphasis,
    r"|(?<!\w)_++(?=\w*_\b)"  # and their twins in `__init__`.
    r"|(?<=[^ (])~|(?<=\()~(?![^\W_])"  # A tilde that could strike out, as in `HEAD~1..HEAD~2`.
    r"|(?<= )#(?=#*$)"  # What a heading would take for its closing hashes.
)
# A template escapes the pipes of a table's cell by itself, so `\|` is left alone.
_BACKSLASH = re.compile(r"\\(?!\|)")
_ACTIVE_BACKSLASH = re.compile(r"\\(?![^\W_]|[ |])")
_BLOCK_START = re.compile(
    r"[#>\[|]"  # A heading, a quotation, a checkbox or link definition, or a table row.
    r"|~~~"  # A fence.
    r"|[-+](?:\s|$)"  # A bullet. A star in that place is escaped already.
    r"|[-=:| ]+$"  # A rule, or the line under a heading or a table's header.
    r"|(?P<number>\d+)[.)](?:\s|$)"  # A numbered item.
)


def escape_line(line: str) -> str:
    """A line that was escaped here before, and was then read from its document, stays as it is."""
    if "\\" in line and _escape(_unescape(line)) == line:
        return line
    return _escape(line)


def mask_code(line: str) -> str:
    """The line with its code spans hidden, column for column."""
    return _CODE_OR_BACKTICKS.sub(_masked_if_code, line)


def _escape(line: str) -> str:
    line = _with_plain_links(line)
    line = _with_addresses_as_code(line)
    masked = _EMPHASIS.sub(_masked_stars, mask_code(line))

    live = _columns(_LIVE, masked)
    block_start = _BLOCK_START.match(masked)
    if block_start:
        live.add(len(block_start["number"] or ""))  # Only punctuation can be escaped: `1\.`.
    live.update(column for column in box_columns(masked) if masked[column] == "[")
    if live or _ACTIVE_BACKSLASH.search(masked):
        live |= _columns(_BACKSLASH, masked)

    characters = list(line)
    for column in live:
        characters[column] = "\\" + line[column]
    return "".join(characters)


def _unescape(line: str) -> str:
    return _CODE_OR_ESCAPE.sub(lambda token: token["escaped"] or token[0], line)


def _with_plain_links(line: str) -> str:
    """A link could hide where it leads, or pass for a citation. Its words and address can't."""
    pieces = []
    position = 0
    for link in _LINK.finditer(mask_code(line)):
        words = line[link.start("words") : link.end("words")].strip()
        address = line[link.start("address") : link.end("address")]
        pieces.append(line[position : link.start()])
        if words in ("", address):
            pieces.append(address)
        else:
            pieces.append(f"{words} ({address})")
        position = link.end()
    return "".join(pieces) + line[position:]


def _with_addresses_as_code(line: str) -> str:
    """A forge makes a link of a bare address, and would take any escapes for part of it."""
    pieces = []
    position = 0
    for address in _WEB_ADDRESS.finditer(mask_code(line)):
        if _LIVE.search(address[0]):
            pieces.append(f"{line[position : address.start()]}`{address[0]}`")
            position = address.end()
    return "".join(pieces) + line[position:]


def _columns(pattern: re.Pattern[str], line: str) -> set[int]:
    columns: set[int] = set()
    for match in pattern.finditer(line):
        columns.update(range(*match.span()))
    return columns


def _masked_if_code(token: re.Match[str]) -> str:
    if token["code"]:
        return _IN_CODE * len(token[0])
    return token[0]


def _masked_stars(emphasis: re.Match[str]) -> str:
    return emphasis[0].replace("*", _IN_EMPHASIS)
