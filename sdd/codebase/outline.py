"""What a file defines, found by the shape of each line: no parser, so any language will do."""

import re
from collections.abc import Sequence
from functools import cache

_LONGEST_LINE = 240

# Parts of shapes. `*+` and `++` never give back what they took, so no line is slow to match.
_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|private|protected|internal|static|"
    r"abstract|final|sealed|open|override|async|unsafe|const(?= (?:fn|enum) )|inline|data|case|"
    r"suspend|partial|readonly|typedef|local)\s++)*+"
)
_NOT_A_STATEMENT = r"(?!(?:if|for|while|switch|catch|return|else|new|throw|await|case|function)\b)"

# The shapes. Each has one group, which is the name defined.

# `pub struct Loan {`, `func (l *Loan) Renew() {`, `def self.lend`
_DECLARATION = (
    rf"\s*+{_MODIFIERS}"
    r"(?:class|def[pn]?|defmodule|defmacro|enum|fn|func?|function\*?|interface|"
    r"macro_rules!|message|module|object|protocol|record|struct|sub|trait|type|union)\s++"
    r"(?:\([^)]*\)\s*)?(?:self\.)?"  # A receiver, in Go or Ruby.
    r"([\w$]++)"
    # What follows tells it from prose and from `struct loan *next`.
    r"(?=[?!]?\s*(?:[^\w\s*]|$)|\s+(?:extends|implements|struct|interface|func|do|where|final)\b)"
)
# `MAX_DAYS = 14`, not indented
_CONSTANT = r"(?:(?:export|pub|const|static|var)\s+)*+([A-Z]\w++)\s*(?::[^=]+)?=(?!=)"
# `static char *lend(int days) {`
_TYPED_FUNCTION = (
    rf"\s*+{_NOT_A_STATEMENT}"
    r"(?:[\w<\[][\w:<>\[\],.?]*+[\s*&]++)+"  # The modifiers and the return type.
    r"(?:\w++::)*+"  # The class, in C++.
    rf"{_NOT_A_STATEMENT}(\w++)\s*\("
    r"[^;]*+(?:$|(?<=[^)]);.*})"  # No semicolon, unless the body is on this line.
)
# `async renew(days): Loan {`
_METHOD = (
    rf"\s*+{_MODIFIERS}{_NOT_A_STATEMENT}#?([\w$]++)\s*"
    r"(?:<.*>)?\([^()'\"]*\)"  # The type parameters and the parameters.
    r"(?::.*)?\s*{\s*$"  # The return type and the opening brace.
)
# `const lend = (book) =>`, `exports.lend = function`
_ASSIGNED_FUNCTION = (
    r"\s*+(?:export\s+)?(?:(?:const|let|var)\s+)?"
    r"(?:[\w$]++\.)*+([\w$]++)\s*[:=]\s*"
    r"(?:async\s*)?(?:function\b|(?:\([^()]*\)|\w++)(?::[^=]+)?\s*=>)"
)
_JAVASCRIPT_CONSTANT = r"(?:export\s+)?const\s+([\w$]++)(?!\s*=\s*require)"
_PYTHON_DEFINITION = r"\s*+(?:async )?(?:c?p?def|class) +(\w+)"
_MACRO = r"#\s*define\s+(\w+)"
_SQL_CREATE = r"(?i:\s*create\s+(?:or replace\s+|unique\s+)?\w+\s+(?:if not exists\s+)?)\W?(\w+)"
_SECTION = r"\[+([^\]]+)\]"
_TOP_LEVEL_KEY = r"([\w.-]+):"

_SHAPES_BY_SUFFIXES = {
    "py pyi pyx": (_PYTHON_DEFINITION, _CONSTANT),
    "c h cc cpp cxx hh hpp hxx cu m mm java cs dart groovy": (
        _DECLARATION,
        _TYPED_FUNCTION,
        _MACRO,
    ),
    "js jsx mjs cjs ts tsx mts cts vue svelte astro": (
        _DECLARATION,
        _ASSIGNED_FUNCTION,
        _METHOD,
        _JAVASCRIPT_CONSTANT,
    ),
    "sh bash zsh": (_DECLARATION, _METHOD),
    "sql": (_SQL_CREATE,),
    "yaml yml toml ini cfg": (_SECTION, _TOP_LEVEL_KEY),
}
_DEFAULT_SHAPES = (_DECLARATION, _CONSTANT)


def definitions(path: str, lines: Sequence[str]) -> list[tuple[int, str]]:
    """Each defined name with its line, counted from 1. For Markdown, the headings."""
    suffix = path.rpartition(".")[2].lower()
    if suffix in ("md", "mdx", "markdown"):
        return _headings(lines)
    match_shape = _pattern_for(suffix).match
    outline = []
    for number, line in enumerate(lines, 1):
        match = match_shape(line, 0, _LONGEST_LINE)
        if match:
            name = match[match.lastindex or 0]  # The group of whichever shape matched.
            outline.append((number, name))
    return outline


@cache
def _pattern_for(suffix: str) -> re.Pattern[str]:
    for suffixes, shapes in _SHAPES_BY_SUFFIXES.items():
        if suffix in suffixes.split():
            return re.compile("|".join(shapes))
    return re.compile("|".join(_DEFAULT_SHAPES))


def _headings(lines: Sequence[str]) -> list[tuple[int, str]]:
    headings = []
    fenced = False
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not fenced:
            heading = re.match(r"#{1,6}\s+(\S.*)", line[:_LONGEST_LINE])
            if heading:
                headings.append((number, heading[1].rstrip()))
    return headings
