"""The kinds of document that a change may hold, and what each is to sdd."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from sdd.documents import globs

if TYPE_CHECKING:
    from sdd.documents.artifacts import Artifact

# A delivery never sees what is withheld, is judged by the terms, and is helped by the guidance.
DeliveryUse = Literal["withheld", "terms", "guidance"]
# When a document is to be written. One that comes after the tasks may or may not report on them.
Timing = Literal["before-ticket", "before-work", "after-tasks", "after-work"]


@dataclass(frozen=True)
class DocumentKind:
    """`files` are names or globs in the change's folder. sdd writes to the first."""

    id: str
    files: tuple[str, ...]
    pinned: bool = False  # Its citations are traced for drift.
    in_delivery: DeliveryUse = "guidance"
    is_one_file: bool = True  # One Markdown file, under the first of these names that exists.
    is_plan: bool = False  # The schema asks for it, beside the ticket.
    timing: Timing = "before-work"
    artifacts: tuple["Artifact", ...] = ()  # What a custom schema calls it, and says of it.

    @property
    def names(self) -> list[str]:
        """Its id, and the schema's own for it."""
        return list(dict.fromkeys([self.id, *(artifact.id for artifact in self.artifacts)]))

    @property
    def has_own_form(self) -> bool:
        """Whether the schema says how it reads. Deltas keep the form that can be merged."""
        is_described = any(each.template or each.instruction for each in self.artifacts)
        return is_described and self.id != "specs"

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
    file: str = ""  # Its `schema.yaml`: a path in the project, or the whole path of the user's.

    def kind(self, id: str) -> DocumentKind:
        return self._kinds_by_id[id]

    def is_anothers(self, path: str, id: str) -> bool:
        """Whether a path from the change's folder belongs to a kind other than this one.

        The ticket, the deltas and the exploration come first, and then a name before a glob.
        """
        claims = []
        for position, kind in enumerate(self.kinds):
            is_guidance = kind.in_delivery == "guidance"
            patterns = kind.files
            if is_guidance:
                patterns = tuple(file for each in kind.artifacts for file in each.files)
            for pattern in patterns:
                if globs.matches(pattern, path):
                    claims.append((is_guidance, globs.is_glob(pattern), position, kind.id))
        return bool(claims) and min(claims)[-1] != id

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
