"""An `#if` may stand in the middle of a statement, where no grammar expects it."""

import re
from dataclasses import dataclass

_DIRECTIVE = re.compile(r"\s*+#\s*+(if|el(?:se|if)|endif)")
_NOT_CODE = re.compile(
    r"""//.*|/\*.*?(?:\*/|$)|^\s*+\*(?:[\s/].*|$)|"(?:\\.|[^"\\])*+"?|'\\?.'\s*"""
)


@dataclass
class _Conditional:
    depth: int  # Of the brackets that are open where it starts.
    is_in_statement: bool
    is_blank: bool  # Whether the branch that is being read is left out.


def without_conditionals(text: str) -> str:
    """With spaces for `#if` and its kin, and for each `#else` that can't follow its `#if`."""
    lines = []
    around = [_Conditional(0, is_in_statement=False, is_blank=False)]
    depth = 0
    is_in_statement = False
    is_continued = False
    for line in text.split("\n"):
        match = _DIRECTIVE.match(line)
        directive = match[1] if match else ""
        if directive == "if":
            around.append(_Conditional(depth, is_in_statement, around[-1].is_blank))
        elif directive == "endif" and len(around) > 1:
            around.pop()
        elif directive and len(around) > 1:
            current = around[-1]
            if is_in_statement or current.is_in_statement or depth != current.depth:
                current.is_blank = True

        if not is_continued:
            is_blank = bool(directive) or around[-1].is_blank
            is_code = not is_blank and not line.lstrip().startswith("#")
        is_continued = line.endswith("\\")
        lines.append(" " * len(line) if is_blank else line)
        if is_code and (code := _NOT_CODE.sub("", line).strip()):
            depth += code.count("{") + code.count("(") - code.count("}") - code.count(")")
            is_in_statement = code[-1] not in ";{},:"
    return "\n".join(lines)
