"""A file by its syntax: what it defines, what holds a line, and where it uses a name.

file = OutlinedFile("src/loans.py", text)
(renew,) = file.find("Loan.renew")
renew.span.of(file.lines)
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sdd.codebase.syntax.definition import FUNCTIONS, VALUES, Definition
from sdd.codebase.syntax.languages import language_of
from sdd.codebase.syntax.spelling import names_given
from sdd.codebase.syntax.syntax_tree import find_nodes, lines_of, parse
from sdd.codebase.syntax.text_outline import definitions_by_text
from sdd.codebase.syntax.tree_outline import definitions_in
from sdd.documents.span import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_DESCENT = 100
_ELSE = re.compile(r"(?m)^[ \t]*+#[ \t]*+el(?:se|if)\b")
_DECLARATION = re.compile(r"[^{=;]*+;\s*+")  # `class Loan;`


class Uses(NamedTuple):
    """The lines that have a name. In a file that isn't parsed, all count as code."""

    in_code: list[int]
    in_prose: list[int]  # Only in a comment or a string.


class OutlinedFile:
    """It does no I/O, and parses at the first question. The path says which language it is in."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        self.lines: Sequence[str] = self.text.removesuffix("\n").split("\n")
        self.language = language_of(path)

    @classmethod
    def of_lines(cls, path: str, lines: Sequence[str]) -> OutlinedFile:
        file = cls(path, "\n".join([*lines, ""]))
        file.lines = lines
        return file

    @cached_property
    def root(self) -> SgNode | None:
        """Its syntax tree. With none, every answer comes from the shapes of its lines."""
        if not self.language:
            return None
        return parse(self.language, self.text)

    @cached_property
    def definitions(self) -> list[Definition]:
        """In the order of the file, each before those inside it."""
        if self.language and self.root:
            return definitions_in(self.root, self.language, self.text)
        return definitions_by_text(self.path, self.lines)

    def members(self, parent: Definition | None) -> list[Definition]:
        """The definitions right inside one, or at the top of the file."""
        return self._members.get(parent, [])

    def holding(self, line: int) -> Definition | None:
        """The innermost definition around a line. Of several on one line, it is the outermost."""
        holder = None
        while inner := self._member_at(holder, line):
            is_set_by_constructor = holder and holder.kind in FUNCTIONS and inner.kind in VALUES
            if is_set_by_constructor or (holder and holder.line == inner.line == line):
                break
            holder = inner
        return holder

    def find(self, symbol: str) -> list[Definition]:
        """What a symbol names here, overloads and `impl` blocks included.

        `lend` is the function of that name if there is one, and else any method of that name.
        """
        matches = self.find_all(symbol)
        in_full = [match for match in matches if self.is_named_in_full(match, symbol)]
        matches = in_full or matches
        # A constructor that assigns to a property only uses it.
        return [match for match in matches if not _is_set_in_function(match)] or matches

    def find_all(self, symbol: str) -> list[Definition]:
        """All that a symbol may name, less any inside another, as a constructor is in its class."""
        matches = self._best_matches(symbol, self.definitions)
        if all(match.kind == "prototype" for match in matches):
            matches += self._best_matches(symbol, self._missed)
        outer = set(matches)
        return [match for match in matches if outer.isdisjoint(match.ancestors())]

    def is_named_in_full(self, definition: Definition, symbol: str) -> bool:
        return names_given(definition, symbol, self.path) == len(definition.names)

    def uses(self, name: str) -> Uses:
        """Where an identifier stands, its definitions included. Nothing resolves it to a type."""
        if name not in self.text:
            return Uses([], [])
        starts, ends = self._prose_with(name)
        in_code = set()
        in_prose = set()
        line = 1
        counted = 0
        for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", self.text):
            line += self.text.count("\n", counted, match.start())
            counted = match.start()
            place = bisect_right(starts, counted) - 1
            if place >= 0 and counted < ends[place]:
                in_prose.add(line)
            else:
                in_code.add(line)
        return Uses(sorted(in_code), sorted(in_prose - in_code))

    def thought_at(self, line: int, max_lines: int) -> Span:
        """The largest definition or statement around a line that has at most so many lines."""
        holder = self.holding(line)
        if holder and holder.length <= max_lines:
            return holder.span
        thought = Span(line, line)
        nodes = [self.root] if self.root else []
        for _ in range(_MAX_DESCENT):
            children = [child for node in nodes[:2] for child in _children_at(node, line)]
            nodes = []
            for child in children:
                span = lines_of(child)
                if span.end - span.start < max_lines:
                    thought = Span(min(thought.start, span.start), max(thought.end, span.end))
                else:
                    nodes.append(child)
        return thought

    def whole(self, span: Span, max_lines: int) -> Span:
        """A span, widened so that it cuts no definition or statement of at most so many lines."""
        start = self.thought_at(span.start, max_lines).start
        return Span(start, self.thought_at(span.end, max_lines).end)

    @cached_property
    def _members(self) -> dict[Definition | None, list[Definition]]:
        members: dict[Definition | None, list[Definition]] = {}
        for definition in self.definitions:
            members.setdefault(definition.parent, []).append(definition)
        return members

    @cached_property
    def _missed(self) -> list[Definition]:
        """What only the text shows, after a syntax error or under an `#else`."""
        if not self.root or not (self.root.find(kind="ERROR") or _ELSE.search(self.text)):
            return []
        known_lines = {definition.line for definition in self.definitions}
        missed = []
        for definition in definitions_by_text(self.path, self.lines):
            is_declaration = _DECLARATION.fullmatch(self.lines[definition.line - 1])
            if definition.line not in known_lines and not is_declaration:
                missed.append(definition)
        return missed

    def _best_matches(self, symbol: str, definitions: list[Definition]) -> list[Definition]:
        """Those of which it gives the most names: `Loan.Loan` is no class in Loan.java."""
        given = {}
        for definition in definitions:
            if definition.name in symbol:
                given[definition] = names_given(definition, symbol, self.path)
        most = max([1, *given.values()])
        return [definition for definition, count in given.items() if count == most]

    def _member_at(self, parent: Definition | None, line: int) -> Definition | None:
        members = self.members(parent)
        place = bisect_left(members, line, key=lambda member: member.span.end)
        if place < len(members) and members[place].span.start <= line:
            return members[place]
        return None

    def _prose_with(self, name: str) -> tuple[list[int], list[int]]:
        """Where comments and strings start and end. `"Loan"` and `"desk.lend"` pass for code."""
        starts: list[int] = []
        ends: list[int] = []
        if not self.language or not self.root:
            return starts, ends
        strings = self.language.strings.split()
        for node in find_nodes(self.root, self.language.comments.split() + strings, {}):
            text = node.text()
            is_reference = node.kind() in strings and re.fullmatch(r"[\w.:\\]+", text)
            if name in text and not is_reference:
                extent = node.range()
                starts.append(extent.start.index)
                ends.append(extent.end.index)
        return starts, ends


def _is_set_in_function(definition: Definition) -> bool:
    parent = definition.parent
    return definition.kind in VALUES and parent is not None and parent.kind in FUNCTIONS


def _children_at(node: SgNode, line: int) -> list[SgNode]:
    """The first and the last of its children that touch a line."""
    children = node.named_children()
    first = bisect_left(children, line, key=lambda child: lines_of(child).end)
    stop = bisect_right(children, line, key=lambda child: lines_of(child).start)
    touching = children[first:stop]
    return touching[:1] + touching[1:][-1:]
