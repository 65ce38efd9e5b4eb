"""YAML read as text: `no` stays "no", a duplicate key is an error, and keys know their lines."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from sdd.errors import SddError

MAX_DEPTH = 50
MAX_VALUES = 20_000
_CHARACTERS_PER_VALUE = 100  # A long text counts as several values.
_NULLS = ("", "~", "null")
_NULL_TAG = "tag:yaml.org,2002:null"
_UNLIMITED_WIDTH = 1 << 30
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# YAML ends a line at these and editors don't, so the two would number the lines differently.
_ODD_BREAKS = re.compile("[\x85\u2028\u2029]")
_LINE_END = re.compile(r"\r\n?|\n")
_COMMENT = re.compile(r"[ \t]+#")


class EntryLines(NamedTuple):
    """Where a key and its value stand, inclusive."""

    first: int
    last: int


class Written(str):
    """A text together with how it was typed, much of which YAML drops."""

    line: int
    column: int
    style: str  # A quote, `|` or `>`; or "" for plain text.
    tag: str  # Such as the `!` of `! grep x`.
    source: list[str]  # Its lines as typed, from any anchor or tag on.
    is_before_comment: bool


class Items(list[Any]):
    """A list. `lines` has each item's first line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[int] = []


class Table(dict[str, Any]):
    """A mapping of text, None, lists and tables. `lines` has each entry's first and last line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, EntryLines] = {}

    def put(self, key: str, value: Any, lines: EntryLines) -> None:
        if key in self:
            earlier = self.lines[key]
            raise SddError(
                "duplicate-key",
                f"The key `{key}` is given twice (lines {earlier.first} and {lines.first}).",
                "Keep the one that is meant and delete the other.",
                line=lines.first,
            )
        self[key] = value
        self.lines[key] = lines

    def folded(self) -> "Table":
        """The same entries under keys spelled as sdd spells them: `Blocked-By` is `blocked_by`."""
        table = Table()
        for key, value in self.items():
            table.put(folded_key(key), value, self.lines[key])
        return table


def folded_key(key: str) -> str:
    words = key.lower().replace("-", " ").split()
    return "_".join(words) or key


def load(text: str, first_line: int = 1, *, as_written: bool = False) -> Table:
    """Parse a mapping. Errors carry a line, counted from `first_line`, and no path.

    With `as_written`, each text is a `Written`.
    """
    text = _ODD_BREAKS.sub(" ", text)
    source = _LINE_END.split(text) if as_written else []
    try:
        value = _Builder(yaml.parse(text, _LOADER), first_line, source).read_document()
    except yaml.YAMLError as error:
        raise _invalid(error, first_line) from None
    if value is None:
        return Table()
    if not isinstance(value, Table):
        raise _refused("This YAML is not a list of `key: value` lines.", first_line)
    return value


def scalar(text: str) -> str:
    """The text as a YAML value on one line, quoted only if it must be."""
    one_line = " ".join(text.split())
    # Dumped in a list, because a value on its own would be followed by `...`.
    item = yaml.safe_dump([one_line], allow_unicode=True, width=_UNLIMITED_WIDTH)
    return item.removeprefix("- ").rstrip("\n")


def one_line_list(texts: list[str]) -> str:
    """Such as `[a, b]`."""
    plain = [" ".join(text.split()) for text in texts]
    dumped = yaml.safe_dump(
        plain, default_flow_style=True, allow_unicode=True, width=_UNLIMITED_WIDTH
    )
    return dumped.strip()


class _Builder:
    """Turns the parser's events into values, within the limits on depth and size."""

    def __init__(self, events: Iterator[Any], first_line: int, source: list[str]) -> None:
        self.events = events
        self.source = source  # Empty, unless texts are to be kept as written.
        self.first_line = first_line
        self.last_line = 0  # Of the value read last.
        self.size = 0  # The values so far, with each alias counted as all that it stands for.
        self.anchors: dict[str, tuple[Any, int]] = {}  # Each one's value and size.

    def read_document(self) -> Any:
        """The one document that isn't empty, or None."""
        documents = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                document = self._read_value(event, depth=0)
                if document is not None:
                    documents.append(document)
        if not documents:
            return None
        if len(documents) > 1:
            raise _refused("There are several YAML documents here.", self.last_line)
        return documents[0]

    def _read_value(self, event: Any, depth: int) -> Any:
        size_before = self.size
        line = self.first_line + event.start_mark.line
        self.last_line = max(line, self._end_line(event))
        is_alias = isinstance(event, yaml.AliasEvent)
        if is_alias:
            value = self._read_alias(event.anchor, line)
        elif depth > MAX_DEPTH:
            raise _refused(f"The YAML is nested more than {MAX_DEPTH} deep.", line)
        elif isinstance(event, yaml.ScalarEvent):
            value = self._read_scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._read_list(depth + 1)
        else:
            value = self._read_table(depth + 1)
        self.size += 1
        if self.size > MAX_VALUES:
            raise _refused(f"The YAML, aliases expanded, has over {MAX_VALUES:,} values.", line)
        if event.anchor and not is_alias:
            self.anchors[event.anchor] = (value, self.size - size_before)
        return value

    def _read_alias(self, anchor: str, line: int) -> Any:
        if anchor not in self.anchors:
            raise _refused(f"The alias *{anchor} has no anchor before it.", line)
        value, size = self.anchors[anchor]
        self.size += size
        return value

    def _read_scalar(self, event: yaml.ScalarEvent) -> str | None:
        self.size += len(event.value) // _CHARACTERS_PER_VALUE
        is_plain = not event.style
        if self.source and event.tag not in (None, _NULL_TAG):
            return self._as_written(event)
        if is_plain and event.value in _NULLS:
            return None
        if self.source:
            return self._as_written(event)
        return event.value

    def _as_written(self, event: Any) -> Written:
        start, end = event.start_mark, event.end_mark
        source = self.source[start.line : end.line + 1]
        written = Written(event.value)
        written.line = self.first_line + start.line
        written.column = start.column
        written.style = event.style or ""
        written.tag = event.tag or ""
        written.is_before_comment = bool(_COMMENT.match(source[-1], end.column))
        if end.line < len(self.source):  # The parser adds a line end to a text that lacks one.
            source[-1] = source[-1][: end.column]
        source[0] = source[0][start.column :]
        written.source = source
        return written

    def _read_list(self, depth: int) -> Items:
        items = Items()
        for event in self._children():
            items.lines.append(self.first_line + event.start_mark.line)
            items.append(self._read_value(event, depth))
        return items

    def _read_table(self, depth: int) -> Table:
        table = Table()
        for key_event in self._children():
            key = self._read_value(key_event, depth)
            value = self._read_value(next(self.events), depth)
            first = self.first_line + key_event.start_mark.line
            table.put(str(key), value, EntryLines(first, self.last_line))
        return table

    def _children(self) -> Iterator[Any]:
        """The events up to the end of the list or table that is being read."""
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def _end_line(self, event: Any) -> int:
        line: int = self.first_line + event.end_mark.line
        if event.end_mark.column == 0:  # It ended with the line before, as a `|` block does.
            return line - 1
        return line


def _invalid(error: yaml.YAMLError, first_line: int) -> SddError:
    problem = getattr(error, "problem", None) or "a control character"
    line = first_line
    if mark := getattr(error, "problem_mark", None):
        line += mark.line
    return SddError(
        "invalid-yaml",
        f"This is not valid YAML: {problem}.",
        "Indent with spaces, keep `- item` and `key: value` lines in separate blocks, "
        "and put quotes around text that holds `: ` or starts with a symbol.",
        line=line,
    )


def _refused(message: str, line: int) -> SddError:
    return SddError("invalid-yaml", message, "Write it as plain `key: value` lines.", line=line)
