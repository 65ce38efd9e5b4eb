"""The kinds of document that a change may hold, and what each is to sdd."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sdd.documents import globs

# A delivery never sees what is withheld, is judged by the terms, and is helped by the guidance.
DeliveryUse = Literal["withheld", "terms", "guidance"]


@dataclass(frozen=True)
class DocumentKind:
    """`files` are names or globs in the change's folder. sdd writes to the first."""

    id: str
    files: tuple[str, ...]
    pinned: bool = False  # Its citations are traced for drift.
    in_delivery: DeliveryUse = "guidance"
    is_one_file: bool = True  # One Markdown file, under the first of these names that exists.
    is_plan: bool = False  # The schema asks for it, beside the ticket.

    def matches(self, path: str) -> bool:
        """Whether a path from the change's folder is of this kind."""
        return any(globs.matches(pattern, path) for pattern in self.files)


@dataclass(frozen=True)
class Schema:
    """The kinds are in the order in which they are written and read.

    Every schema has the five of `SPEC_DRIVEN`, whether or not it asks for them as plans.
    """

    name: str
    kinds: tuple[DocumentKind, ...]

    def kind(self, id: str) -> DocumentKind:
        return self._kinds_by_id[id]

    @property
    def pinned(self) -> list[str]:
        return [kind.id for kind in self.kinds if kind.pinned]

    @property
    def plans(self) -> list[str]:
        return [kind.id for kind in self.kinds if kind.is_plan]

    @cached_property
    def _kinds_by_id(self) -> dict[str, DocumentKind]:
        return {kind.id: kind for kind in self.kinds}


EXPLORATION = DocumentKind(
    "exploration", ("exploration.md", "explore.md"), pinned=True, in_delivery="withheld"
)
PROPOSAL = DocumentKind("proposal", ("proposal.md",), pinned=True, in_delivery="terms")
DELTAS = DocumentKind(
    "specs", ("specs/**/*.md", "spec.md"), in_delivery="terms", is_one_file=False, is_plan=True
)
DESIGN = DocumentKind("design", ("design.md",), pinned=True, is_plan=True)
TASKS = DocumentKind("tasks", ("tasks.md",), is_plan=True)
SPEC_DRIVEN = Schema("spec-driven", (EXPLORATION, PROPOSAL, DELTAS, DESIGN, TASKS))
