"""The ticket, `proposal.md`: reading what it states, and patching its status."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sdd.documents.commonmark import Heading
from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.run_regions import recorded_regions
from sdd.documents.ticket_terms import read_table, read_terms
from sdd.errors import SddError

if TYPE_CHECKING:
    from sdd.documents.yamltext import Table

# The parts that a ticket must state, and the headings under which each may stand.
HEADING_KEYS = {
    "problem": ("why", "intent", "intencion", "por que"),
    "way": ("approach", "what changes", "enfoque", "que cambia"),
    "criteria": (
        "acceptance criteria",
        "success criteria",
        "criterios de aceptacion",
        "criterios de exito",
    ),
}
_TITLE_LABEL = re.compile(r"^(?:change|proposal|propuesta)\s*(?::\s*|$)", re.IGNORECASE)
# A bullet or a number, and any checkbox after it.
_ITEM_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[.?\]\s*)?")
# What people list with but Markdown doesn't: a table's row, `[ ]`, `•`, `AC-1:` or `**Label:**`.
_STATEMENT_START = re.compile(r"[|•]|\[.?\]|\**[A-Z]+-?\d+\**[:.)]|\*\*[^*]+(?::\*\*|\*\*:)")
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
# Punctuation alone, or `_tbd_`, `N/A` or `**TODO**: say more`.
_PLACEHOLDER = re.compile(r"[\W_]*(?:(?i:todo|tbd|n/a)[\W_]*|(?:TODO|TBD)\**:.*)?")
# A YAML value in double or single quotes, inside which `#` starts no comment.
_QUOTED_VALUE = re.compile(r"""\A[ \t]*(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')""")
# A YAML comment with the blanks before it. The lookbehind tries a run of blanks only once.
_TRAILING_COMMENT = re.compile(r"(?<![ \t])[ \t]+#.*")


@dataclass(frozen=True)
class Ticket:
    """`faults` make the ticket ambiguous; `lacks` names the parts that it doesn't state."""

    title: str = ""
    status: str = "draft"
    reason: str = ""
    blocked_by: tuple[str, ...] = ()
    reversible: bool = True
    blast_radius: str = "low"
    criteria: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    faults: tuple[SddError, ...] = ()
    blocked_by_line: int = 0
    depends_on: tuple[str, ...] = ()  # What other tools' keys name, which needn't be changes.
    stale_plans: tuple[str, ...] = ()  # The change's files that were planned for other words.
    records_only: bool = False  # It states what the code does already, and is never delivered.


def read_ticket(document: Document) -> Ticket:
    faults = []
    try:
        terms = read_terms(document)
    except SddError as fault:
        terms = {}
        faults.append(fault.with_traceback(None))
    if structure_fault := document.fault():
        if document.conflict_line:
            faults.clear()  # The markers may be all that is wrong with the front matter.
        faults.append(structure_fault)
    criteria: list[str] = []
    lacks = []
    for part, keys in HEADING_KEYS.items():
        stated = _statements_under(document, keys)
        if not stated and not terms.get("records_only"):
            lacks.append(part)
        if part == "criteria":
            criteria = stated
    return Ticket(
        title=_title(document),
        criteria=tuple(criteria),
        lacks=tuple(lacks),
        faults=tuple(faults),
        **terms,
    )


def statements(document: Document, heading: Heading) -> list[str]:
    """A section's list items, table rows and sentences, less the placeholders."""
    groups: list[list[str]] = []  # The lines of each statement.
    in_list = False
    previous = ""
    for line in _section_lines(document, heading):
        text = line.strip()
        if marker := _ITEM_MARKER.match(line):
            in_list = True
            groups.append([line[marker.end() :].strip()])
        elif text:
            hangs_under_item = in_list and line[0].isspace()
            if hangs_under_item or _is_wrapped(previous, text):
                groups[-1].append(text)
            else:
                groups.append([text])
        previous = text
    texts = []
    for lines in groups:
        text = " ".join(lines).strip()
        if not _PLACEHOLDER.fullmatch(text):
            texts.append(text)
    return texts


def _section_lines(document: Document, heading: Heading) -> list[str]:
    """The visible lines, with blank ones in place of headings and of recorded runs."""
    content = set(document.content(heading))
    section = document.visible[heading.body - 1 : heading.last]
    lines = [line if line.rstrip() in content else "" for line in section]
    for region in recorded_regions(document):  # Its heading may be of a lower level.
        for number in range(max(region.span.start, heading.body), region.span.end + 1):
            if number <= heading.last:
                lines[number - heading.body] = ""
    return lines


def _is_wrapped(previous: str, text: str) -> bool:
    """Whether a line goes on with the sentence of the line before."""
    if not previous or _PLACEHOLDER.fullmatch(previous) or previous.startswith("|"):
        return False
    if text[0].islower():
        return True
    return not previous.endswith(_SENTENCE_ENDS) and not _STATEMENT_START.match(text)


def _title(document: Document) -> str:
    for heading in document.headings:
        if heading.level == 1:
            return _TITLE_LABEL.sub("", heading.title)
    return ""


def _statements_under(document: Document, keys: tuple[str, ...]) -> list[str]:
    """From the headings that are one of these keys or, failing those, that start with one."""
    exact = []
    longer = []
    # Titles such as "Approach: renew in place" and "Why loans expire" are no sections.
    for heading in document.sections(*keys):
        is_title = heading.level == 1 and heading == document.headings[0]
        if is_title and ": " in heading.title:
            continue
        if heading.key in keys:
            exact.append(heading)
        elif heading.level > 1:
            longer.append(heading)
    texts = []
    for heading in exact or longer:
        texts += statements(document, heading)
    return texts


def with_status(document: Document, status: str, reason: str = "") -> str:
    """The same bytes but for the `status` and `reason` entries. No reason removes that entry."""
    return with_terms(document, {"status": status, "reason": " ".join(printable(reason).split())})


def with_terms(document: Document, entries: Mapping[str, str | list[str]]) -> str:
    """The same bytes but for these entries of the front matter. An empty value removes one."""
    expected = dict(read_table(document))
    for key, value in entries.items():
        if value:
            expected[key] = value
        else:
            expected.pop(key, None)
    # YAML has more forms than a patch of lines can allow for, so the result is read back.
    try:
        for key, value in entries.items():
            document = _with_entry(document, key, value)
        is_as_expected = read_table(document) == expected
    except SddError:
        is_as_expected = False
    if not is_as_expected:
        message = "The front matter is written in a way that sdd can't patch safely."
        raise SddError("invalid-yaml", message, "Put each `key: value` on its own line.", line=1)
    return document.text


def _with_entry(document: Document, key: str, value: str | list[str]) -> Document:
    """The document with this entry in its front matter, or without it if the value is empty."""
    table = read_table(document)
    lines = list(document.lines)
    newline = document.newline
    scalar = _spelled(key, value)
    entry = f"{key}: {scalar}{newline}"
    if not document.front_matter:
        lines.insert(0, f"---{newline}{entry}---{newline}")
    elif key in table:
        first, last = table.lines[key]
        if not value:
            lines[first - 1 : last] = [_comment_alone(lines[first - 1])]
        elif value != table[key]:
            new_line = _with_value(lines[first - 1], scalar, keep_gap=bool(table[key]))
            lines[first - 1 : last] = [new_line]
    elif value:
        after = document.front_matter.line - 1
        if "status" in table:
            after = table.lines["status"].last
        lines.insert(after, _entry_indent(table, lines) + entry)
    return Document(document.bom + "".join(lines))


def _spelled(key: str, value: str | list[str]) -> str:
    from sdd.documents import yamltext

    if isinstance(value, list):
        return yamltext.one_line_list(value)
    if key == "reversible":  # As text, `false` would be put in quotes.
        return value
    return yamltext.scalar(value)


def _entry_indent(table: "Table", lines: list[str]) -> str:
    if not table:
        return ""
    topmost = min(table.lines.values())
    line = lines[topmost.first - 1]
    return line.removesuffix(line.lstrip(" "))


def _with_value(line: str, scalar: str, keep_gap: bool) -> str:
    """A `key: value  # comment` line with another value."""
    key, _, rest = line.rstrip("\r\n").partition(":")
    gap = rest.removesuffix(rest.lstrip())
    if not gap or not keep_gap:
        gap = " "
    return f"{key}:{gap}{scalar}{_comment(line)}{_line_end(line)}"


def _comment_alone(line: str) -> str:
    """What stays of a `key: value  # comment` line when its entry goes."""
    comment = _comment(line)
    if not comment:
        return ""
    return comment.strip() + _line_end(line)


def _comment(line: str) -> str:
    _key, _, rest = line.rstrip("\r\n").partition(":")
    comment = _TRAILING_COMMENT.search(_QUOTED_VALUE.sub("", rest))
    if not comment:
        return ""
    return comment[0]


def _line_end(line: str) -> str:
    return line.removeprefix(line.rstrip("\r\n"))
