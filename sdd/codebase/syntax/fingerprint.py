"""A hash of a file or of a definition, which ignores comments, formatting and position."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sdd.codebase.syntax.canonical import GAP, FormReader
from sdd.codebase.syntax.definition import Definition
from sdd.codebase.syntax.layouts import layout_of
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.syntax.syntax_tree import lines_of
from sdd.codebase.syntax.text_form import text_form
from sdd.documents.span import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Locks hold these. Whatever gives the same code another hash needs a new number.
BY_SYNTAX = "syntax-1"
BY_TEXT = "text-1"
_HASH_DIGITS = 16
_LAST_DEFINITION_WINS = ("python", "ruby", "javascript", "typescript", "tsx")


@dataclass(frozen=True)
class Excerpt:
    """What a link names. Overloads, or a type and its `impl` blocks, are several spans."""

    file: OutlinedFile
    spans: Sequence[Span]
    method: str
    form: str

    @property
    def hash(self) -> str:
        return hash_of(self.form)

    @property
    def lines(self) -> list[str]:
        return [line for span in self.spans for line in span.of(self.file.lines)]


def hash_of(form: str) -> str:
    return hashlib.sha256(form.encode(errors="surrogatepass")).hexdigest()[:_HASH_DIGITS]


def excerpt_of(file: OutlinedFile, symbol: str) -> Excerpt | None:
    """The whole file if there is no symbol; None if the file doesn't define it."""
    if not symbol:
        return _whole(file)
    definitions = file.find(symbol)
    if not definitions and file.path.endswith("_test.go"):
        definitions = file.find(symbol.partition("/")[0])  # A subtest is in its test.
    if not definitions:
        return None
    return excerpt_from(file, definitions)


def excerpt_from(file: OutlinedFile, definitions: Sequence[Definition]) -> Excerpt:
    spans = [definition.span for definition in definitions]
    if not file.language or not file.root:
        forms = [text_form(file.path, span.of(file.lines)) for span in spans]
        return Excerpt(file, spans, BY_TEXT, GAP.join(forms))
    reader = FormReader(layout_of(file.language.grammar))
    forms = [_definition_form(file, definition, reader) for definition in definitions]
    if file.language.grammar not in _LAST_DEFINITION_WINS:
        forms.sort()
    return Excerpt(file, spans, BY_SYNTAX, GAP.join(forms))


def _whole(file: OutlinedFile) -> Excerpt:
    spans = [Span(1, len(file.lines))]
    if not file.language or not file.root:
        return Excerpt(file, spans, BY_TEXT, text_form(file.path, file.lines))
    reader = FormReader(layout_of(file.language.grammar))
    form = reader.read(file.root) + _masked(file, file.root)
    return Excerpt(file, spans, BY_SYNTAX, form)


def _definition_form(file: OutlinedFile, definition: Definition, reader: FormReader) -> str:
    if not definition.nodes:  # The parser lost its way here.
        return text_form(file.path, definition.span.of(file.lines))
    nodes = [*definition.nodes, *_left_outside(definition.nodes[-1])]
    above = file.lines[definition.span.start - 1 : lines_of(nodes[0]).start - 1]
    forms = reader.directives(line.strip() for line in above)
    forms += _go_context(nodes[0], reader)
    forms.append(reader.read(*nodes))
    forms += [_masked(file, node) for node in nodes]
    return GAP.join(filter(None, forms))


def _left_outside(node: SgNode) -> list[SgNode]:
    """Ruby's heredocs, and the rest of a definition that the parser ended too soon."""
    last_line = lines_of(node).end
    column = node.range().start.column
    rest = []
    following = node.next()
    while following and following.kind() in ("heredoc_body", "ERROR"):
        start = following.range().start
        if following.kind() == "ERROR" and start.line >= last_line and start.column <= column:
            break
        rest.append(following)
        following = following.next()
    return rest


def _go_context(node: SgNode, reader: FormReader) -> list[str]:
    """A constant may take its value from those above it, and from its place among them."""
    if node.kind() != "const_spec":
        return []
    above = [other for other in node.prev_all() if other.kind() == "const_spec"]
    source = next((each for each in [node, *above] if each.field("value")), node)
    context = ["const"]
    if source is not node:
        context += [reader.read(part) for part in source.field_children("type")]
        context += [reader.read(part) for part in source.field_children("value")]
    if source.find(kind="iota"):
        context.append(str(len(above)))
    return context


def _masked(file: OutlinedFile, node: SgNode) -> str:
    """What the parser was not shown: some macros and `#if`s, and bytes that aren't UTF-8."""
    parsed = node.text()
    start = node.range().start.index
    written = file.text[start : start + len(parsed)]
    if written == parsed:
        return ""
    hidden = "".join(ours for ours, shown in zip(written, parsed, strict=False) if ours != shown)
    return re.sub(r"\s", "", hidden)
