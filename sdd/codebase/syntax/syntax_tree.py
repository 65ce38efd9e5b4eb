"""Parsing, within bounds. The parser is imported here alone, and only when a file needs it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from sdd.codebase.kinds import is_minified
from sdd.codebase.syntax.conditionals import without_conditionals
from sdd.codebase.syntax.languages import Language
from sdd.documents.span import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_CHARACTERS = 1_000_000
# The parser can't be interrupted, and these are what is known to stall it or to crash it.
_MAX_SQUARED_LENGTHS = 500_000_000  # Of the lines. Each node's column is counted from the margin.
_MAX_INDENTATIONS = 200
_MAX_UNCLOSED_COMMENTS = 100
_MAX_COMMENT_RUN = 1000  # In lines. Python's grammar reads to the end of a run from each of them.
_LONG_HEREDOC_NAME = re.compile(r"<<[-~]?(?:\w{200}|'[^'\n]{200}|\"[^\"\n]{200}|`[^`\n]{200})")


def parse(language: Language, text: str) -> SgNode | None:
    """The root; or none if the text is out of bounds, or this platform has no parser."""
    if not _is_within_bounds(language, text):
        return None
    try:
        from ast_grep_py import SgRoot
    except ImportError:
        return None
    for pattern in language.masked:
        text = re.sub(pattern, _with_group_blanked, text)
    text = text.encode(errors="replace").decode()
    root = SgRoot(text, language.grammar).root()
    if language.has_preprocessor and "endif" in text and (unparsed := _lines_in_error(root)):
        plain_root = SgRoot(without_conditionals(text), language.grammar).root()
        if _lines_in_error(plain_root) < unparsed:
            return plain_root
    return root


def find_nodes(
    root: SgNode, kinds: Iterable[str], only_if: Mapping[str, Mapping[str, Any]]
) -> list[SgNode]:
    """Those of these kinds, each before the nodes inside it."""
    rules = [{"kind": kind, **only_if.get(kind, {})} for kind in kinds]
    return root.find_all(any=cast(Any, rules))


def lines_of(node: SgNode) -> Span:
    extent = node.range()
    last = extent.end.line
    if extent.end.column > 0 or last == extent.start.line:  # Else it ends with a line break.
        last += 1
    return Span(extent.start.line + 1, last)


def _lines_in_error(root: SgNode) -> int:
    spans = [lines_of(node) for node in root.find_all(kind="ERROR")]
    return sum(span.end - span.start + 1 for span in spans)


def _is_within_bounds(language: Language, text: str) -> bool:
    if len(text) > MAX_CHARACTERS or is_minified(text):
        return False
    lines = text.split("\n")
    if sum(len(line) ** 2 for line in lines) > _MAX_SQUARED_LENGTHS:
        return False
    if language.grammar == "python":
        indentations = set(re.findall(r"(?m)^[ \t]*", text))
        return len(indentations) <= _MAX_INDENTATIONS and not _has_long_comment_run(lines)
    if language.grammar == "ruby":
        return not _LONG_HEREDOC_NAME.search(text)
    return text.rpartition("*/")[2].count("/*") <= _MAX_UNCLOSED_COMMENTS


def _has_long_comment_run(lines: list[str]) -> bool:
    run = 0
    for line in lines:
        first = line.lstrip()[:1]
        if first == "#":
            run += 1
        elif first:
            run = 0
        if run > _MAX_COMMENT_RUN:
            return True
    return False


def _with_group_blanked(match: re.Match[str]) -> str:
    before = match.string[match.start() : match.start(1)]
    after = match.string[match.end(1) : match.end()]
    return before + " " * len(match[1]) + after
