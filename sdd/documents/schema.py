"""The kinds of document that a change may hold, and what each is to sdd."""

from dataclasses import dataclass
from typing import Literal

# A delivery never sees what is withheld, is judged by the terms, and is helped by the guidance.
DeliveryUse = Literal["withheld", "terms", "guidance"]


@dataclass(frozen=True)
class DocumentKind:
    """`files` are names or globs in the change's folder. sdd writes to the first."""

    id: str
    files: tuple[str, ...]
    requires: tuple[str, ...] = ()  # What it is written from. A missing one blocks nothing.
    pinned: bool = False  # Its citations are traced for drift.
    in_delivery: DeliveryUse = "guidance"

    @property
    def is_one_file(self) -> bool:
        return "*" not in self.files[0]


@dataclass(frozen=True)
class Schema:
    """The kinds are in the order in which they are written and read."""

    name: str
    kinds: tuple[DocumentKind, ...]

    def kind(self, id: str) -> DocumentKind:
        return next(kind for kind in self.kinds if kind.id == id)

    @property
    def single_files(self) -> list[str]:
        return [kind.id for kind in self.kinds if kind.is_one_file]

    @property
    def pinned(self) -> list[str]:
        return [kind.id for kind in self.kinds if kind.pinned]

    @property
    def plans(self) -> list[str]:
        """The kinds that are written from the ticket, directly or through one another."""
        plans: list[str] = []
        for kind in self.kinds:
            sources = {"proposal", *plans}
            if sources.intersection(kind.requires):
                plans.append(kind.id)
        return plans


EXPLORATION = DocumentKind(
    "exploration", ("exploration.md", "explore.md"), pinned=True, in_delivery="withheld"
)
PROPOSAL = DocumentKind(
    "proposal", ("proposal.md",), requires=("exploration",), pinned=True, in_delivery="terms"
)
SPEC_DRIVEN = Schema(
    "spec-driven",
    (
        EXPLORATION,
        PROPOSAL,
        DocumentKind("specs", ("specs/**/*.md", "spec.md"), ("proposal",), in_delivery="terms"),
        DocumentKind("design", ("design.md",), requires=("proposal",), pinned=True),
        DocumentKind("tasks", ("tasks.md",), requires=("specs", "design")),
    ),
)
