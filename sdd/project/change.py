"""One change's folder, read as far as someone asks."""

from dataclasses import replace
from functools import cached_property

from sdd.documents.markdown import Box, Document
from sdd.documents.schema import EXPLORATION, SPEC_DRIVEN, DeliveryUse
from sdd.documents.ticket import Ticket, read_ticket, statements
from sdd.errors import SddError
from sdd.project.project import CHANGES, Project, first_present

_BLANKS = "\ufeff \t\r\n"


class Change:
    """`kind` is the id of a kind of document in its `schema`. The folder need not exist."""

    def __init__(self, project: Project, name: str, folder: str = "") -> None:
        self.project = project
        self.name = name
        self.folder = folder or f"{CHANGES}/{name}"
        self.schema = SPEC_DRIVEN
        self._documents: dict[str, Document | None] = {}

    def path(self, kind: str) -> str:
        return f"{self.folder}/{self._file_names[kind]}"

    def paths(self, kind: str) -> list[str]:
        """The files of one kind. A single file has its path even while it is absent."""
        if self.schema.kind(kind).is_one_file:
            return [self.path(kind)]
        return self.spec_paths

    def paths_used_as(self, *uses: DeliveryUse) -> list[str]:
        """The files that a delivery puts to these uses, in the order of reading."""
        paths = []
        for kind in self.schema.kinds:
            if kind.in_delivery in uses:
                paths += self.paths(kind.id)
        return paths

    @cached_property
    def spec_paths(self) -> list[str]:
        """The change's delta specs, wherever other tools put them."""
        file_names = self.schema.kind("specs").files
        flat = []
        for entry in self.project.entries(self.folder):
            if entry.name.lower() in file_names:
                flat.append(f"{self.folder}/{entry.name}")
        nested = self.project.markdown_under(f"{self.folder}/specs")
        return nested + flat

    def document(self, kind: str) -> Document | None:
        """The document, or None if it is absent or blank."""
        if kind not in self._documents:
            text = self.project.read(self.path(kind)) or ""
            self._documents[kind] = Document(text) if text.strip(_BLANKS) else None
        return self._documents[kind]

    @cached_property
    def tasks(self) -> list[Box]:
        document = self.document("tasks")
        if not document:
            return []
        return document.boxes

    @cached_property
    def ticket(self) -> Ticket | None:
        """A ticket that can't be read is a ticket with a fault, so that the gate stays shut."""
        try:
            document = self.document("proposal")
        except SddError as error:
            return Ticket(faults=(error.with_traceback(None),))
        if not document:
            return None
        return self.ticket_in(document)

    def ticket_in(self, document: Document) -> Ticket:
        """The ticket that this text would make.

        A ready ticket also takes on the faults of the other files that delivery reads.
        """
        ticket = read_ticket(document)
        if ticket.status != "ready":
            return ticket
        try:
            self._refuse_merge_conflicts()
            return self.with_scenarios(ticket)
        except SddError as error:
            return replace(ticket, faults=(*ticket.faults, error.with_traceback(None)))

    def with_scenarios(self, ticket: Ticket) -> Ticket:
        """The ticket, with the scenarios of the delta specs as its criteria if it has none."""
        if ticket.criteria:
            return ticket
        scenarios = self._scenario_titles()
        if not scenarios:
            return ticket
        lacks = tuple(part for part in ticket.lacks if part != "criteria")
        return replace(ticket, criteria=tuple(scenarios), lacks=lacks)

    @cached_property
    def _file_names(self) -> dict[str, str]:
        """Each kind's file, spelled as it is on disk."""
        entries = self.project.entries(self.folder)
        return {kind.id: first_present(entries, kind.files) for kind in self.schema.kinds}

    def _refuse_merge_conflicts(self) -> None:
        for path in self.paths_used_as("guidance") + self.spec_paths:
            document = Document(self.project.read(path) or "")
            if document.conflict_line:
                document.require_sound(path)

    def _scenario_titles(self) -> list[str]:
        """The scenarios in the delta specs that state something."""
        titles = []
        for path in self.spec_paths:
            document = Document(self.project.read(path) or "")
            for heading in document.sections("scenario", "escenario"):
                if statements(document, heading):
                    titles.append(heading.title)
        return titles


def open_changes(project: Project) -> dict[str, Change]:
    return {name: Change(project, name) for name in project.changes()}


def is_exploration(path: str) -> bool:
    is_in_a_change = f"/{CHANGES}/" in f"/{path}"
    _, _, file_name = path.rpartition("/")
    return is_in_a_change and file_name.lower() in EXPLORATION.files
