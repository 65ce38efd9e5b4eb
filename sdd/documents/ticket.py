"""The ticket, `proposal.md`: reading its terms, and patching its status."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sdd.documents.escape import printable
from sdd.documents.markdown import Document, Heading
from sdd.errors import SddError
from sdd.wording import did_you_mean

if TYPE_CHECKING:
    from sdd.documents.yamltext import Table

_PARTS = {
    "problem": ("why", "intent", "intencion", "por que"),
    "way": ("approach", "what changes", "enfoque", "que cambia"),
    "criteria": (
        *("acceptance criteria", "success criteria"),
        *("criterios de aceptacion", "criterios de exito"),
    ),
}
_CHOICES = {
    "status": ("draft", "ready", "blocked"),
    "reversible": ("true", "false", "yes", "no"),
    "blast_radius": ("low", "wide"),
}
_KEYS = (*_CHOICES, "reason", "blocked_by")
_GUARDS = ("blocked_by", "reversible", "blast_radius")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[.?\]\s*)?")
_PLACEHOLDER = re.compile(r"[\W_]*(?:(?i:todo|tbd|n/a)[\W_]*|(?:TODO|TBD)\**:.*)?")
_KEY_LINE = re.compile(rf"({'|'.join(_KEYS)})\s*:", re.IGNORECASE)
_STRAY = re.compile(rf"^---\s*?\n(?:\w++:.*\n)*?(?:{'|'.join(_GUARDS)}) *:", re.MULTILINE)
_QUOTED = re.compile(r"""[ \t]*(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')|""")
_REMARK = re.compile(r"(?<![ \t])[ \t]+#.*")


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


def read_ticket(document: Document) -> Ticket:
    faults = []
    try:
        terms = _terms(document)
    except SddError as fault:
        terms, faults = {}, [fault.with_traceback(None)]
    if broken := document.fault():
        faults = [broken] if document.conflict else [*faults, broken]
    stated = {part: _stated(document, keys) for part, keys in _PARTS.items()}
    title = next((heading.title for heading in document.headings if heading.level == 1), "")
    return Ticket(
        title=re.sub(r"(?i)^(?:change|proposal|propuesta)\s*(?::\s*|$)", "", title),
        criteria=tuple(stated["criteria"]),
        lacks=tuple(part for part, statements in stated.items() if not statements),
        faults=tuple(faults),
        **terms,
    )


def with_status(document: Document, status: str, reason: str = "") -> str:
    """The same bytes but for the `status` and `reason` entries. No reason removes that entry."""
    wanted = {"status": status, "reason": " ".join(printable(reason).split())}
    expected = {key: value for key, value in _table(document).items() if key not in wanted}
    expected |= {key: value for key, value in wanted.items() if value}
    try:
        for key, value in wanted.items():
            document = Document(document.bom + "".join(_with_entry(document, key, value)))
        if _table(document) == expected:
            return document.text
    except SddError:
        pass
    message = "The front matter is written in a way that sdd can't patch safely."
    raise SddError("invalid-yaml", message, "Put each `key: value` on its own line.", line=1)


def _with_entry(document: Document, key: str, value: str) -> list[str]:
    from sdd.documents import yamltext

    lines, newline, table = list(document.lines), document.newline, _table(document)
    text = yamltext.scalar(value)
    if not (front := document.front_matter):
        return [f"---{newline}{key}: {text}{newline}---{newline}", *lines]
    if key not in table:
        after = table.lines["status"][1] if "status" in table else front[1] - 1
        sibling = lines[min(table.lines.values())[0] - 1] if table else ""
        indent = sibling[: len(sibling) - len(sibling.lstrip(" "))]
        return [*lines[:after], f"{indent}{key}: {text}{newline}" * bool(value), *lines[after:]]
    if table[key] == value and value:
        return lines
    first, last = table.lines[key]
    line = lines[first - 1].rstrip("\r\n")
    end = lines[first - 1][len(line) :]
    name, _, rest = line.partition(":")
    gap = rest[: len(rest) - len(rest.lstrip())] if table[key] else ""
    found = _REMARK.search(_QUOTED.sub("", rest, count=1))
    remark = found[0] if found else ""
    kept = remark.strip() + end if remark else ""
    lines[first - 1 : last] = [f"{name}:{gap or ' '}{text}{remark}{end}" if value else kept]
    return lines


def _table(document: Document) -> "Table":
    from sdd.documents import yamltext  # Slow to import, and other tools write no front matter.

    _refuse_stray_terms(document)
    return yamltext.load(*(document.front_matter or ("", 1))).folded()


def _terms(document: Document) -> dict[str, Any]:
    if not document.front_matter:
        _refuse_stray_terms(document)
        return {}
    table = _table(document)
    terms: dict[str, Any] = {}
    for key, value in table.items():
        line = table.lines[key][0]
        if key in _CHOICES:
            terms[key] = _choice(key, value, line)
        elif key == "reason":
            terms[key] = " ".join(str(value or "").split())
        elif key == "blocked_by":
            names = value.split(",") if isinstance(value, str) else value or []
            if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
                fix = "Write `blocked_by: [other-change]`."
                raise SddError("invalid-value", "`blocked_by` is not a list.", fix, line=line)
            terms[key] = tuple(dict.fromkeys(filter(None, map(str.strip, names))))
            terms["blocked_by_line"] = line
        else:
            _refuse_misspelling(key, line)
    if "reversible" in terms:
        terms["reversible"] = terms["reversible"] in ("true", "yes")
    return terms


def _refuse_misspelling(key: str, line: int) -> None:
    """Other keys are the team's own, but a slip in one of the guards would open the gate."""
    import difflib

    if key == "<<":
        message = "sdd doesn't follow YAML merge keys."
        raise SddError("invalid-yaml", message, "Write the keys out.", line=line)
    if near := difflib.get_close_matches(key, _GUARDS, n=1, cutoff=0.85):
        message = f"`{key}` looks like a misspelling of `{near[0]}`, and would be ignored."
        fix = f"Write `{near[0]}`, or give your own key a name less like it."
        raise SddError("misspelt-key", message, fix, line=line)


def _choice(key: str, value: object, line: int) -> str:
    if (word := str(value or "").strip().lower()) in _CHOICES[key]:
        return word
    raise SddError(
        "unknown-status" if key == "status" else "invalid-value",
        f"`{key}` is {f'`{word}`' if word else 'empty'}, which sdd doesn't know.",
        f"{did_you_mean(word, _CHOICES[key])}Use one of: {', '.join(_CHOICES[key])}.",
        line=line,
    )


def _refuse_stray_terms(document: Document) -> None:
    """Front matter that is never closed, or isn't at the top, would be ignored in silence."""
    if "---" not in document.text:
        return
    written = ((n, text.strip()) for n, text in enumerate(document.lines, 1) if text.strip())
    (line, first), (_, second) = next(written, (0, "")), next(written, (0, ""))
    if first == "---" and _KEY_LINE.match(second) and not document.front_matter:
        fix = "Put `---` on a line of its own before and after it, with no indent."
        raise SddError("invalid-yaml", "The front matter is never closed.", fix, line=line)
    if stray := _STRAY.search(prose := "\n".join(document.prose)):
        message = "This front matter is not at the top of the file, where it would be read."
        line = prose.count("\n", 0, stray.start()) + 1
        raise SddError("invalid-yaml", message, "Move its keys to one block there.", line=line)


def _stated(document: Document, keys: tuple[str, ...]) -> list[str]:
    # Titles such as "Why loans expire" and "Approach: renew in place" are no sections.
    titles = [first for first in document.headings[:1] if first.level == 1 and ": " in first.title]
    headings = [heading for heading in document.sections(*keys) if heading not in titles]
    exact = [heading for heading in headings if heading.key in keys]
    chosen = exact or [heading for heading in headings if heading.level > 1]
    return [text for heading in chosen for text in statements(document, heading)]


def statements(document: Document, heading: Heading) -> list[str]:
    """A section's list items and paragraphs, less the placeholders."""
    found: list[list[str]] = []
    listed = False
    for line in document.content(heading):
        if item := _ITEM.match(line):
            listed, line = True, line[item.end() :]
        elif listed and line[0].isspace():
            found[-1].append(line.strip())
            continue
        found.append([line.strip()])
    texts = (" ".join(parts).strip() for parts in found)
    return [text for text in texts if not _PLACEHOLDER.fullmatch(text)]
