"""What a piece of work does to the links in the specs, and to the code that they name."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sdd.documents.links import Link
from sdd.evidence.affected import Affected
from sdd.wording import join_names


class NewLink(NamedTuple):
    """One that the work added, or put in the place of the link that it `was`."""

    path: str  # Of the spec or the delta.
    capability: str
    requirement: str
    link: Link
    was: Link | None = None
    is_same: bool = False  # Whether the code is as it was, but for its name and place.
    is_correction: bool = False  # Whether the link that it was had never led anywhere.


@dataclass
class LinkWork:
    new: list[NewLink] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # The specs in which only links differ.
    # By a delta's path and a requirement's line: all its links, where some must be copied in.
    completed: dict[str, dict[int, list[Link]]] = field(default_factory=dict)
    unmentioned: list[Affected] = field(default_factory=list)
    dead: list[tuple[str, Link]] = field(default_factory=list)  # In the change's own requirements.
    unresolved: list[str] = field(default_factory=list)  # A failure for each that it brings itself.
    unlinked: list[str] = field(default_factory=list)  # The change's requirements that have none.

    @property
    def notes(self) -> list[str]:
        """For the closing lines."""
        if not self.unlinked:
            return []
        names = join_names([f'"{name}"' for name in self.unlinked])
        return [f"There are no links for {names}, so `sdd check` won't see that code change."]

    @property
    def distinct(self) -> list[NewLink]:
        """A link may be moved both in a spec and in the delta for it."""
        return list(dict.fromkeys(new._replace(path="") for new in self.new))
