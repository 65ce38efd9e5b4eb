"""One thing that a file defines."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sdd.documents.span import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

FUNCTIONS = ("function", "method", "prototype", "macro", "test")
VALUES = ("constant", "variable", "field")
TYPES = ("class", "interface", "struct", "enum", "trait", "impl", "type")
TITLED = ("suite", "test", "section")  # Their names are free text.
CONSTRUCTORS = ("__init__", "__post_init__", "constructor", "initialize", "__construct")


@dataclass(frozen=True, eq=False)
class Definition:
    """`kind` is one of those above, `module`, or `definition` for what was found by text."""

    names: tuple[str, ...]  # From the outermost: ("Loan", "renew").
    kind: str
    span: Span  # With its decorators, and the comments right above it.
    line: int  # The one that has its name.
    parent: "Definition | None" = field(default=None, repr=False)  # What it is written inside.
    namespace: tuple[str, ...] = ()  # In C++, C# and PHP. A symbol may leave it out.
    # Its decorators and its code, without the comments above; empty if it was found by text.
    # What would confuse the parser is blank in them: a `masked` macro, or some of an `#if`.
    nodes: "tuple[SgNode, ...]" = field(default=(), repr=False)
    is_inline_test: bool = False  # As under Rust's `#[cfg(test)]`.

    @property
    def name(self) -> str:
        return self.names[-1]

    @property
    def qualified_name(self) -> str:
        """`Loan.renew` in every language, and `Loan > renews once` for a title."""
        return self.name_within(None)

    @property
    def length(self) -> int:
        return self.span.end - self.span.start + 1

    def name_within(self, outer: "Definition | None") -> str:
        """Its qualified name, less that of a definition around it."""
        names = self.names
        if outer:
            names = names[len(outer.names) :] or names[-1:]
        if any(around.kind in TITLED for around in (self, *self.ancestors())):
            return " > ".join(names)
        return ".".join(names)

    def ancestors(self) -> list["Definition"]:
        """From the innermost."""
        if not self.parent:
            return []
        return [self.parent, *self.parent.ancestors()]
