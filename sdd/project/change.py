"""One change's folder, read as far as someone asks."""

from dataclasses import replace
from functools import cached_property

from sdd.documents.markdown import Box, Document
from sdd.documents.schema import EXPLORATION, SPEC_DRIVEN, DeliveryUse
from sdd.documents.ticket import Ticket, read_ticket, statements
from sdd.errors import SddError
from sdd.project.project import CHANGES, Project, first_present


class Change:
    """`kind` is the id of a kind of document in its `schema`. The folder need not exist."""

    def __init__(self, project: Project, name: str, folder: str = "") -> None:
        self.project, self.name = project, name
        self.folder = folder or f"{CHANGES}/{name}"
        self.schema = SPEC_DRIVEN
        self._documents: dict[str, Document | None] = {}

    def path(self, kind: str) -> str:
        return f"{self.folder}/{self._names[kind]}"

    def paths(self, kind: str) -> list[str]:
        """The files of one kind. A single file has its path even while it is absent."""
        if self.schema.kind(kind).is_one_file:
            return [self.path(kind)]
        return self.spec_paths

    def paths_used_as(self, *uses: DeliveryUse) -> list[str]:
        """The files that a delivery puts to these uses, in the order of reading."""
        found = []
        for kind in self.schema.kinds:
            if kind.in_delivery in uses:
                found += self.paths(kind.id)
        return found

    @cached_property
    def _names(self) -> dict[str, str]:
        entries = self.project.entries(self.folder)
        return {kind.id: first_present(entries, kind.files) for kind in self.schema.kinds}

    def document(self, kind: str) -> Document | None:
        """The document, or None if it is absent or blank."""
        if kind not in self._documents:
            text = self.project.read(self.path(kind)) or ""
            self._documents[kind] = Document(text) if text.strip("\ufeff \t\r\n") else None
        return self._documents[kind]

    @cached_property
    def ticket(self) -> Ticket | None:
        """A ticket that can't be read is a ticket with a fault, so that the gate stays shut."""
        try:
            document = self.document("proposal")
        except SddError as error:
            return Ticket(faults=(error.with_traceback(None),))
        return self.ticket_in(document) if document else None

    def ticket_in(self, document: Document) -> Ticket:
        """The ticket that this text would make. A ready one answers for all that delivery reads."""
        ticket = read_ticket(document)
        if ticket.status != "ready":
            return ticket
        try:
            for path in (self.path("design"), self.path("tasks"), *self.spec_paths):
                if (other := Document(self.project.read(path) or "")).conflict:
                    other.require_sound(path)
            return self.with_scenarios(ticket)
        except SddError as error:
            return replace(ticket, faults=(*ticket.faults, error.with_traceback(None)))

    def with_scenarios(self, ticket: Ticket) -> Ticket:
        """The ticket, with the scenarios of the delta specs as its criteria if it has none."""
        if ticket.criteria:
            return ticket
        scenarios = [
            heading.title
            for path in self.spec_paths
            for document in [Document(self.project.read(path) or "")]
            for heading in document.sections("scenario", "escenario")
            if statements(document, heading)
        ]
        if not scenarios:
            return ticket
        lacks = tuple(part for part in ticket.lacks if part != "criteria")
        return replace(ticket, criteria=tuple(scenarios), lacks=lacks)

    @cached_property
    def tasks(self) -> list[Box]:
        document = self.document("tasks")
        return document.boxes if document else []

    @cached_property
    def spec_paths(self) -> list[str]:
        """The change's delta specs, wherever other tools put them."""
        flat = [e.name for e in self.project.entries(self.folder) if e.name.lower() == "spec.md"]
        nested = self.project.markdown_under(f"{self.folder}/specs")
        return nested + [f"{self.folder}/{name}" for name in flat]


def open_changes(project: Project) -> dict[str, Change]:
    return {name: Change(project, name) for name in project.changes()}


def is_exploration(path: str) -> bool:
    return f"/{CHANGES}/" in f"/{path}" and path.rpartition("/")[2].lower() in EXPLORATION.files
