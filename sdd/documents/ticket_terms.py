"""The terms in a ticket's front matter: its status, what blocks it, and how risky it is."""

import re
from typing import TYPE_CHECKING, Any

from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.wording import did_you_mean

if TYPE_CHECKING:
    from sdd.documents.yamltext import Table

_CHOICES = {
    "status": ("draft", "ready", "blocked"),
    "reversible": ("true", "false", "yes", "no"),
    "blast_radius": ("low", "wide"),
    "records_only": ("true", "false", "yes", "no"),
}
_KEYS = (*_CHOICES, "reason", "blocked_by")
# The keys that hold a ticket back, so that overlooking one would open the gate.
_GUARDS = ("blocked_by", "reversible", "blast_radius")
_MISSPELLING_SIMILARITY = 0.85
_KEY_LINE = re.compile(rf"({'|'.join(_KEYS)})\s*:", re.IGNORECASE)
# A `---` line, and then `key: value` lines of which one sets a guard.
_STRAY_FRONT_MATTER = re.compile(
    rf"^---\s*?\n(?:\w++:.*\n)*?(?:{'|'.join(_GUARDS)}) *:", re.MULTILINE
)
# `status: blocked`, `**Status:** Blocked` or `blocked_by: other`, as a line of the text.
_STRAY_BLOCK = re.compile(
    r"[\W_]*+(?:status[*_ ]*[:=][\W_]*+blocked\b|blocked_by *[:=][\W_]*+(?!none\b)\w)",
    re.IGNORECASE,
)
# How other tools say `blocked_by`.
_DEPENDENCY_KEY = re.compile(
    r"depend(?:s|s_?on|ency|encies)|blockers?|blocked_?(?:by|on)|wait(?:s|ing)_?(?:for|on)"
    r"|prerequisites?|requires|needs|after"
)
_DEPENDENCY_ENTRY = rf"(?:{_DEPENDENCY_KEY.pattern})[\"' ]*:"
# Under one of these, a key is still about the change itself.
_WRAPPERS = ("sdd", "openspec", "meta", "metadata", "ticket", "change", "proposal", "workflow")


def read_terms(document: Document) -> dict[str, Any]:
    """The fields of a `Ticket` that its front matter sets."""
    if not document.front_matter:
        _refuse_stray_terms(document)
        _refuse_stray_block(document)
        return {}
    table = read_table(document)
    terms: dict[str, Any] = {}
    for key, value in table.items():
        line = table.lines[key].first
        if key in ("reversible", "records_only"):
            terms[key] = _choice(key, value, line) in ("true", "yes")
        elif key in _CHOICES:
            terms[key] = _choice(key, value, line)
        elif key == "reason":
            terms[key] = " ".join(str(value or "").split())
        elif key == "blocked_by":
            terms[key] = _blockers(value, line)
            terms["blocked_by_line"] = line
        else:
            _refuse_hidden_guard(key, line)
            if "blocked" not in str(table.get("status")).lower():
                _refuse_hidden_block(key, value, line)
                _refuse_nested_terms(key, value, line)
    terms["depends_on"] = tuple(_dependencies(table))
    return terms


def dependencies_in_record(text: str) -> list[str]:
    """What a `.openspec.yaml` says that its change comes after, in lower case."""
    if not text or not re.search(_DEPENDENCY_ENTRY, text.lower().replace("-", "_")):
        return []
    from sdd.documents import yamltext

    return _dependencies(yamltext.load(text).folded())


def _dependencies(table: "Table") -> list[str]:
    """Each word under such a key, in lower case. A path gives its last part."""
    names = []
    for key, value in table.items():
        if key in _WRAPPERS and isinstance(value, type(table)):
            names += _dependencies(value.folded())
        elif _DEPENDENCY_KEY.fullmatch(key):
            paths = re.findall(r"[\w./-]+", str(value or "").lower())
            names += [path.rstrip("/.").rpartition("/")[2] for path in paths]
    return names


def read_blockers(document: Document) -> tuple[str, ...]:
    """The names in `blocked_by`, whatever is wrong with the other terms."""
    table = read_table(document)
    if "blocked_by" not in table:
        return ()
    return _blockers(table["blocked_by"], table.lines["blocked_by"].first)


def read_table(document: Document) -> "Table":
    """Every entry of the front matter, the team's own included."""
    from sdd.documents import yamltext  # Slow to import, and other tools write no front matter.

    _refuse_stray_terms(document)
    front_matter = document.front_matter
    if not front_matter:
        return yamltext.Table()
    return yamltext.load(front_matter.yaml, front_matter.line).folded()


def _choice(key: str, value: object, line: int) -> str:
    choices = _CHOICES[key]
    word = str(value or "").strip().lower()
    if word in choices:
        return word
    code = "unknown-status" if key == "status" else "invalid-value"
    shown = f"`{word}`" if word else "empty"
    message = f"`{key}` is {shown}, which sdd doesn't know."
    fix = f"{did_you_mean(word, choices)}Use one of: {', '.join(choices)}."
    raise SddError(code, message, fix, line=line)


def _blockers(value: object, line: int) -> tuple[str, ...]:
    """The names in `[a, b]` or in `a, b`, each once."""
    names = value or []
    if isinstance(names, str):
        names = names.split(",")
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        fix = "Write `blocked_by: [other-change]`."
        raise SddError("invalid-value", "`blocked_by` is not a list.", fix, line=line)
    return tuple(dict.fromkeys(name.strip() for name in names if name.strip()))


def _refuse_hidden_guard(key: str, line: int) -> None:
    """Other keys are the team's own, unless they may be a guard: misspelt, or merged in."""
    import difflib

    if key == "<<":
        message = "sdd doesn't follow YAML merge keys."
        raise SddError("invalid-yaml", message, "Write the keys out.", line=line)
    similar = difflib.get_close_matches(key, _GUARDS, n=1, cutoff=_MISSPELLING_SIMILARITY)
    if similar:
        guard = similar[0]
        message = f"`{key}` looks like a misspelling of `{guard}`, and would be ignored."
        fix = f"Write `{guard}`, or give your own key a name less like it."
        raise SddError("misspelt-key", message, fix, line=line)


def _refuse_hidden_block(key: str, value: object, line: int) -> None:
    """`state: blocked` and `blocked: true` mean to shut the gate, and wouldn't."""
    word = str(value).lower()
    is_like_status = re.fullmatch(r"st[atuse]{2,5}|estado", key)
    if (is_like_status and word == "blocked") or (key == "blocked" and word in ("true", "yes")):
        message = f"`{key}` says that the change is blocked, and would be ignored."
        raise SddError("misspelt-key", message, "Write `status: blocked` instead.", line=line)


def _refuse_nested_terms(key: str, value: object, line: int) -> None:
    """`sdd: {status: blocked}` and `sdd.status: blocked` hold nothing back."""
    wrapper, _, inner_key = key.partition(".")
    entries = {inner_key: value} if inner_key else value
    if wrapper not in _WRAPPERS or not isinstance(entries, dict):
        return
    for written, inner in entries.items():
        term = written.lower().replace("-", "_")
        if (term in _GUARDS and inner) or (term == "status" and str(inner).lower() == "blocked"):
            message = f"`{written}` is under `{wrapper}`, where it would be ignored."
            fix = f"Make `{term}` a key of its own, with no indent."
            raise SddError("misspelt-key", message, fix, line=line)
        _refuse_hidden_block(term, inner, line)


def _refuse_stray_block(document: Document) -> None:
    """Above its sections, a ticket without front matter may say that it is blocked."""
    if "blocked" not in document.text.lower():
        return
    has_title = False
    for line, text in enumerate(document.visible, 1):
        if text.startswith("##" if not has_title else "#"):
            return
        has_title |= text.startswith("#")
        if _STRAY_BLOCK.match(text):
            message = "This line holds the change back, but only front matter is read."
            fix = "Put it at the very top as `key: value`, between two `---` lines, or delete it."
            raise SddError("invalid-yaml", message, fix, line=line)


def _refuse_stray_terms(document: Document) -> None:
    """Front matter that is never closed, or isn't at the top, would be ignored in silence."""
    if "---" not in document.text:
        return
    if not document.front_matter:
        _refuse_unclosed_front_matter(document)
    prose = "\n".join(document.prose)
    stray = _STRAY_FRONT_MATTER.search(prose)
    if stray:
        message = "This front matter is not at the top of the file, where it would be read."
        line = prose.count("\n", 0, stray.start()) + 1
        raise SddError("invalid-yaml", message, "Move its keys to one block there.", line=line)


def _refuse_unclosed_front_matter(document: Document) -> None:
    """Refuse a file that, blank lines aside, starts with `---` and then one of sdd's keys."""
    filled_lines = ((number, text) for number, text in enumerate(document.lines, 1) if text.strip())
    line, first_text = next(filled_lines, (0, ""))
    _, second_text = next(filled_lines, (0, ""))
    if first_text.strip() == "---" and _KEY_LINE.match(second_text.strip()):
        fix = "Put `---` on a line of its own before and after it, with no indent."
        raise SddError("invalid-yaml", "The front matter is never closed.", fix, line=line)
