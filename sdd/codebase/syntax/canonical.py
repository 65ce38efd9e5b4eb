"""A syntax tree as one text, which is the same for all the ways to lay the code out.

Only tokens and their nesting go in, and not the grammar's names, which change more often.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sdd.codebase.syntax.tree_outline import by_kind

if TYPE_CHECKING:
    from ast_grep_py import SgNode

GAP = "\x1f"
_OPEN = "\x02"
_CLOSE = "\x03"
_CLOSERS = (")", "]", "}", ">")
_LITERAL = re.compile(r"string|char|heredoc|nowdoc|regex")


class Form(NamedTuple):
    """What a node comes to. `parts` are the forms that it is made of."""

    kind: str
    text: str
    parts: Sequence[Form] = ()
    is_parenthesized: bool = False


Rule = Callable[[str, list[Form]], Form | None]  # From a node's kind and its children's forms.


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What is mere layout in one language, beyond space, comments and trailing commas."""

    rules: Mapping[str, Rule] = field(default_factory=dict)  # By node kinds, with spaces between.
    # For node kinds that are read as text, the one spelling of it. Other literals stay as written.
    spellings: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    # For a node kind, the pattern of those that are to stay as written after all.
    verbatim: Mapping[str, str] = field(default_factory=dict)
    keeps_space: str | None = (
        None  # The node kind in which the space between children may mean something.
    )
    directives: str = "#!"  # The pattern of a comment that changes what the code does.
    opens_block: str = ""  # The pattern of one that the comments right after it belong to.
    has_optional_semicolons: bool = False


class FormReader:
    """Reads nodes of one language, one at a time."""

    def __init__(self, layout: Layout) -> None:
        self._rules = {"parenthesized_expression": unparenthesized, **by_kind(layout.rules)}
        self._spellings = by_kind(layout.spellings)
        self._verbatim = layout.verbatim
        self._keeps_space = layout.keeps_space
        self._directive = re.compile(layout.directives)
        self._opens_block = re.compile(layout.opens_block or "(?!)")
        self._drops_semicolons = layout.has_optional_semicolons
        self._source = ""  # Of the node that is being read, which is done up to `_position`.
        self._position = 0
        self._is_in_block = False

    def directives(self, comments: Iterable[str]) -> list[str]:
        return [_plain(comment) for comment in comments if self._directive.search(comment)]

    def read(self, *nodes: SgNode) -> str:
        """The text of a node, or of a run of them: a definition with its decorators."""
        forms = [form for node in nodes for form in self._read_node(node)]
        whole = self._reduce("source_file", forms)
        return whole.text if whole else ""

    def _read_node(self, root: SgNode) -> list[Form]:
        """It uses no recursion, since a long chain of `+` is a deep tree."""
        self._source = root.text()
        self._position = 0
        self._is_in_block = False
        result: list[Form] = []
        stack = [("", iter([root]), result)]
        while stack:
            kind, children, forms = stack[-1]
            for child in children:
                child_kind = child.kind()
                if forms and kind == self._keeps_space:
                    self._add_space(forms, child.text())
                if not self._is_token(child, child_kind) and (inner := child.children()):
                    stack.append((child_kind, iter(inner), []))
                    break
                self._add_token(forms, child_kind, child.text())
            else:
                stack.pop()
                if stack and (form := self._reduce(kind, forms)):
                    stack[-1][2].append(form)
        self._add_token(result, "", self._source[self._position :])
        return result

    def _is_token(self, node: SgNode, kind: str) -> bool:
        if kind in self._verbatim and re.search(self._verbatim[kind], node.text()):
            return True
        if kind in self._rules:
            return False
        return kind in self._spellings or kind.endswith("comment") or bool(_LITERAL.search(kind))

    def _add_space(self, forms: list[Form], following: str) -> None:
        start = max(self._position, self._source.find(following, self._position))
        forms.append(Form("space", self._source[self._position : start]))
        self._position = start

    def _add_token(self, forms: list[Form], kind: str, text: str) -> None:
        start = self._source.find(text, self._position)
        if start > self._position:
            # Some grammars have no node for some of the text.
            skipped = self._source[self._position : start].replace("\\\n", "").strip()
            if skipped:
                forms.append(Form("", skipped))
        self._position = max(self._position, start + len(text))

        if kind.endswith("comment"):
            self._is_in_block = self._is_in_block or bool(self._opens_block.match(text))
            if self._is_in_block or self._directive.search(text):
                forms.append(Form("directive", _plain(text)))
            return
        self._is_in_block = False
        if kind in self._spellings:
            forms.append(Form(kind, self._spellings[kind](text)))
        elif _LITERAL.search(kind):
            forms.append(Form(kind, text))
        elif text.strip() and kind != "line_continuation":
            forms.append(Form(kind, text.strip()))

    def _reduce(self, kind: str, forms: list[Form]) -> Form | None:
        if not forms:
            return None
        if rule := self._rules.get(kind):
            return rule(kind, forms)
        if self._drops_semicolons:
            forms = without(forms, ";")
        return group(kind, without_trailing_comma(forms))


def group(kind: str, forms: Sequence[Form]) -> Form | None:
    """A node with one child is that child, and one with none is nothing."""
    if len(forms) < 2:
        return forms[0] if forms else None
    return Form(kind, _OPEN + _joined(forms) + _CLOSE, forms)


def flat(kind: str, forms: Sequence[Form]) -> Form:
    """For a node whose tokens show its extent."""
    return Form(kind, _joined(forms), forms)


def token(text: str) -> Form:
    return Form(text, text)


def without(forms: Sequence[Form], *kinds: str) -> list[Form]:
    return [form for form in forms if form.kind not in kinds]


def without_trailing_comma(forms: list[Form]) -> list[Form]:
    """A comma that follows no item is a hole in an array, and stays."""
    end = len(forms)
    if forms and forms[-1].kind in _CLOSERS:
        end -= 1
    if end > 1 and forms[end - 1].kind == "," and forms[end - 2].kind not in (",", "["):
        return forms[: end - 1] + forms[end:]
    return forms


def unparenthesized(kind: str, forms: list[Form]) -> Form | None:
    """The nesting already says what parentheses do."""
    inner = group(kind, without(forms, "(", ")"))
    return inner and inner._replace(is_parenthesized=True)


def chain(kind: str, forms: list[Form], operators: Sequence[str]) -> Form | None:
    """`a && (b && c)` is `a && b && c`."""
    if len(forms) != 3 or forms[1].kind not in operators:
        return group(kind, forms)
    chained = f"chain {forms[1].kind}"
    links: list[Form] = []
    for form in forms:
        links += form.parts if form.kind == chained else [form]
    return group(chained, links)


def sorting_runs(forms: Sequence[Form], *kinds: str) -> list[Form]:
    """With neighbours of these kinds in order, as a formatter puts imports."""
    ordered: list[Form] = []
    run: list[Form] = []
    for form in forms:
        if form.kind in kinds:
            run.append(form)
        else:
            ordered += [*sorted(run), form]
            run = []
    return ordered + sorted(run)


def renamed_forms(
    form: str, names: Sequence[str], spellings: Iterable[Sequence[str]]
) -> Iterator[str]:
    """A definition's form as it would be under other names, which are paired from the last."""
    for old_names in spellings:
        everywhere = form
        for name, old_name in zip(reversed(names), reversed(old_names), strict=False):
            word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
            replacement = old_name.replace("\\", r"\\")
            yield word.sub(replacement, form, count=1)
            everywhere = word.sub(replacement, everywhere)
            yield everywhere


def escaped(text: str) -> str:
    """A string's content, such that the contents of two strings can be joined."""
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _joined(forms: Sequence[Form]) -> str:
    return GAP.join([form.text for form in forms])


def _plain(comment: str) -> str:
    return " ".join(comment.split())
