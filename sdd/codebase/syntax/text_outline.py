"""Definitions with no parser: the shape of a line starts one, and indentation ends it."""

import re
from collections.abc import Sequence

from sdd.codebase import outline
from sdd.codebase.syntax.definition import Definition
from sdd.codebase.syntax.languages import language_of
from sdd.codebase.syntax.tree_outline import MAX_DEPTH
from sdd.documents.span import Span

MAX_DEFINITIONS = 20_000
_PREFACE = re.compile(r"\s*+(?:@|#(?![a-z])|//|/\*|\*|--)")
_GOES_ON = re.compile(r"\s*+(?:[)\]}{]|end\b|where\b|- )")  # The dash is of a list in YAML.
# These stand at the margin without ending a block: blank lines, comments, `#if` and C's labels.
_ASIDE = re.compile(r"\s*+(?:$|#(?!\w++\()|//)")
_ASIDE_OR_LABEL = re.compile(rf"{_ASIDE.pattern}|\s*+\w++:(?!:)")
_DEFINE = re.compile(r"#\s*define\b")
_TABLE = re.compile(r"\[+[^\]]+\]+\s*(?:#.*)?$")


def definitions_by_text(path: str, lines: Sequence[str]) -> list[Definition]:
    starts = outline.definitions(path, lines)[:MAX_DEFINITIONS]
    is_markdown = path.lower().endswith((".md", ".mdx", ".markdown"))
    language = language_of(path)
    aside = _ASIDE_OR_LABEL if language and language.has_preprocessor else _ASIDE
    definitions: list[Definition] = []
    around: list[Definition] = []
    for place, (line, name) in enumerate(starts):
        while around and around[-1].span.end < line:
            around.pop()
        if len(around) >= MAX_DEPTH:
            continue
        parent = around[-1] if around else None
        if is_markdown or _TABLE.match(lines[line - 1]):
            span = Span(line, _end_of_section(lines, starts, place))
            definition = Definition((name,), "section", span, line, parent)
        else:
            names = (*parent.names, name) if parent else (name,)
            last_taken = definitions[-1].line if definitions else 0
            start = _start_of_preface(lines, line, last_taken)
            span = Span(start, _end_of_block(lines, line, aside))
            definition = Definition(names, "definition", span, line, parent)
        definitions.append(definition)
        around.append(definition)
    return definitions


def _start_of_preface(lines: Sequence[str], start: int, last_taken: int) -> int:
    while start > last_taken + 1 and _PREFACE.match(lines[start - 2]):
        start -= 1
    return start


def _end_of_block(lines: Sequence[str], start: int, aside: re.Pattern[str]) -> int:
    """The last of the lines that are indented further, or that close them."""
    depth = _indentation(lines[start - 1])
    end = start
    if _DEFINE.match(lines[start - 1]):
        while end < len(lines) and lines[end - 1].endswith("\\"):
            end += 1
        return end
    for number in range(start + 1, len(lines) + 1):
        line = lines[number - 1]
        if aside.match(line):
            continue
        indentation = _indentation(line)
        if indentation < depth or (indentation == depth and not _GOES_ON.match(line)):
            break
        end = number
    return end


def _end_of_section(lines: Sequence[str], starts: list[tuple[int, str]], place: int) -> int:
    """The last line with text before the next table, or the next heading that is no lower."""
    level = _level(lines[starts[place][0] - 1])
    end = len(lines)
    for later in range(place + 1, len(starts)):
        line, _ = starts[later]
        if _level(lines[line - 1]) <= level:
            end = line - 1
            break
    while not lines[end - 1].strip():
        end -= 1
    return end


def _level(heading: str) -> int:
    """A key comes below every heading and table."""
    if heading.startswith("["):
        return 0
    return len(heading) - len(heading.lstrip("#")) or MAX_DEPTH


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
