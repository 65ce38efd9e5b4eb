"""The definitions in a syntax tree, gathered in one pass over the nodes that matter."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from sdd.codebase.syntax.definition import CONSTRUCTORS, FUNCTIONS, TYPES, VALUES, Definition
from sdd.codebase.syntax.languages import BODY, NAMESPACE, Language
from sdd.codebase.syntax.node_names import INSTANCE, Named, declared
from sdd.codebase.syntax.syntax_tree import find_nodes, lines_of
from sdd.documents.span import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_DEPTH = 20  # A definition inside more than this many is left out.

_Value = TypeVar("_Value")


class _Scope(NamedTuple):
    end: int  # As an offset in the text.
    owner: Definition | None = None
    namespace: tuple[str, ...] = ()
    is_local: bool = False  # Whether the variables in it are of no interest outside.


def definitions_in(root: SgNode, language: Language, text: str) -> list[Definition]:
    """In the order of the file, each before those inside it."""
    return _Gatherer(language, text).gather(root)


class _Gatherer:
    """It keeps track of what is around a node, since asking a node for that is slow."""

    def __init__(self, language: Language, text: str) -> None:
        self._language = language
        self._text = text
        self._namers = by_kind(language.definitions)
        self._scopes = [_Scope(len(text) + 1)]
        self._definitions: list[Definition] = []
        self._known: set[tuple[str, ...]] = set()
        self._comment_starts: dict[int, int] = {}  # By last line, for those that begin a line.
        self._before: dict[int, SgNode] = {}  # Decorators and comments, by where they end.
        self._wrappers: dict[tuple[int, str], SgNode] = {}  # By the key of what is inside.

    def gather(self, root: SgNode) -> list[Definition]:
        language = self._language
        wrappers = language.wrappers.split()
        prefaces = f"{language.comments} {language.decorators}".split()
        kinds = {*self._namers, *wrappers, *prefaces}
        for node in find_nodes(root, kinds, by_kind(language.only_if)):
            kind = node.kind()
            if kind in prefaces:
                self._note_preface(node)
            if kind in wrappers:
                self._note_wrapper(node)
            if kind in self._namers:
                self._enter(node)
        return self._definitions

    def _note_preface(self, node: SgNode) -> None:
        extent = node.range()
        self._before[self._skip_space_back(extent.end.index)] = node
        start = extent.start.index
        if not self._text[start - extent.start.column : start].strip():
            lines = lines_of(node)
            self._comment_starts[lines.end] = lines.start

    def _note_wrapper(self, node: SgNode) -> None:
        children = node.named_children()
        kinds = [child.kind() for child in children if child.kind() != "comment"]
        if kinds and kinds.count(kinds[-1]) == 1:
            (inner,) = [child for child in children if child.kind() == kinds[-1]]
            self._wrappers[_key(inner)] = self._wrappers.get(_key(node), node)

    def _enter(self, node: SgNode) -> None:
        extent = node.range()
        while self._scopes[-1].end <= extent.start.index:
            self._scopes.pop()
        scope = self._scopes[-1]
        inner = scope._replace(end=extent.end.index)
        namer = self._namers[node.kind()]

        if namer == BODY:
            self._scopes.append(inner._replace(is_local=True))
        elif namer == NAMESPACE:
            self._enter_namespace(node, inner)
        elif not scope.owner or len(scope.owner.names) < MAX_DEPTH:
            found = declared(node, namer) if isinstance(namer, str) else namer(node)
            added = [self._add(node, named, scope) for named in found if all(named.names)]
            if added and (owner := added[0]):
                is_local = owner.kind in FUNCTIONS + VALUES
                self._scopes.append(inner._replace(owner=owner, is_local=is_local))

    def _enter_namespace(self, node: SgNode, inner: _Scope) -> None:
        for named in declared(node, NAMESPACE):
            if node.field("body"):
                namespace = (*inner.namespace, *named.names)[:MAX_DEPTH]
                self._scopes.append(inner._replace(namespace=namespace))
            else:
                self._scopes[0] = self._scopes[0]._replace(namespace=named.names)

    def _add(self, node: SgNode, named: Named, scope: _Scope) -> Definition | None:
        names = self._qualify(named, scope)
        if not names:
            return None
        nodes = self._with_decorators(self._wrappers.get(_key(node), node))
        first = lines_of(nodes[0]).start
        if not scope.owner or scope.owner.line < first:
            while first - 1 in self._comment_starts:
                first = self._comment_starts[first - 1]
        span = Span(first, lines_of(nodes[-1]).end)
        line = lines_of(named.node).start
        kind = _kind(named, scope.owner)
        is_test = self._is_inline_test(nodes[:-1], scope.owner)
        definition = Definition(
            names, kind, span, line, scope.owner, scope.namespace, nodes, is_test
        )
        self._definitions.append(definition)
        self._known.add(names)
        return definition

    def _is_inline_test(self, decorators: tuple[SgNode, ...], owner: Definition | None) -> bool:
        if owner and owner.is_inline_test:
            return True
        mark = self._language.test_mark
        return bool(mark) and any(re.match(mark, node.text()) for node in decorators)

    def _qualify(self, named: Named, scope: _Scope) -> tuple[str, ...]:
        """Its qualified name; or nothing, for a local variable and for what has one already."""
        owner = scope.owner
        if len(named.names) > 1 and named.names[0] == INSTANCE:
            if not owner or owner.name not in CONSTRUCTORS:
                return ()
            names = (*owner.names[:-1], *named.names[1:])
            return () if names in self._known else names
        if not named.names or (scope.is_local and named.kind in (*VALUES, "prototype")):
            return ()
        if not owner:
            return named.names
        if owner.kind == "type" and named.kind in TYPES and named.names == (owner.name,):
            return ()  # `typedef struct loan {...} loan;`
        return (*owner.names, *named.names)

    def _with_decorators(self, node: SgNode) -> tuple[SgNode, ...]:
        decorators = self._language.decorators.split()
        nodes = [node]
        while earlier := self._before.get(self._skip_space_back(node.range().start.index)):
            node = earlier
            if node.kind() in decorators:
                nodes.append(node)
        return tuple(reversed(nodes))

    def _skip_space_back(self, offset: int) -> int:
        while offset and self._text[offset - 1].isspace():
            offset -= 1
        return offset


def _kind(named: Named, owner: Definition | None) -> str:
    is_member = len(named.names) > 1 or (owner is not None and owner.kind in TYPES)
    if named.kind == "function" and is_member:
        return "method"
    if named.kind == "variable" and named.names[-1].isupper():
        return "constant"
    if named.kind == "variable" and is_member:
        return "field"
    return named.kind


def _key(node: SgNode) -> tuple[int, str]:
    return node.range().start.index, node.kind()


def by_kind(table: Mapping[str, _Value]) -> dict[str, _Value]:
    spread: dict[str, _Value] = {}
    for kinds, value in table.items():
        spread |= dict.fromkeys(kinds.split(), value)
    return spread
