"""One change's folder, read as far as someone asks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from sdd.documents.drop_note import DROP_NOTE
from sdd.documents.markdown import Box, Document
from sdd.documents.records_only import refuse_false_mark
from sdd.documents.schema import EXPLORATION, DeliveryUse, DocumentKind, Schema
from sdd.documents.ticket import Ticket, read_ticket, statements
from sdd.documents.ticket_terms import dependencies_in_record
from sdd.errors import SddError
from sdd.project.archive_index import Drop, drop_in
from sdd.project.project import ARCHIVE, CHANGES, Project, blaming
from sdd.project.schemas import RECORD, SchemaChoice
from sdd.wording import shell_name

_BLANKS = "\ufeff \t\r\n"
_TASKS_WITHOUT_MATCH = "tasks.md"
_TASK_LIST_PATH = r"(?i)(?<![a-z])(?:tasks|todo)(?![a-z]).*\.md$"
_SET_ASIDE = (
    r"(?i)(?<![a-z])(?:old|backup|previous|superseded|template|example|deferred|future|follow.?up)"
    r"s?(?![a-z])"
)
VERIFICATION_FILES = (
    "verify-report.md",
    "verify_report.md",
    "verification-report.md",
    "verify.md",
    "verification.md",
)


class Change:
    """`kind` is the id of a kind of document in its `schema`. The folder need not exist."""

    def __init__(self, project: Project, name: str, folder: str = "") -> None:
        self.project = project
        self.name = name
        self.folder = folder or f"{CHANGES}/{name}"
        self._documents: dict[str, Document | None] = {}
        self._records: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._listings: dict[str, dict[str, str]] = {}

    @property
    def schema(self) -> Schema:
        """One that is unknown or broken gives the usual kinds, and the ticket a fault."""
        return self._choice.schema

    @property
    def schema_fault(self) -> SddError | None:
        return self._choice.fault

    @property
    def drop(self) -> Drop | None:
        """Why it was given up, if it was."""
        if DROP_NOTE in self._listing(self.folder) and self.folder.startswith(f"{ARCHIVE}/"):
            return drop_in(self.project, self.folder)
        return None

    @cached_property
    def stray_drop_note(self) -> SddError | None:
        """The fault of an open change whose drop was cut off, or that was moved back by hand."""
        note = self._listing(self.folder).get(DROP_NOTE)
        if not note or self.folder != f"{CHANGES}/{self.name}":
            return None
        message = "The change is marked as dropped, yet it is not in the archive."
        fix = f'Run `sdd drop {shell_name(self.name)} "why"`, or delete this file to keep it.'
        return SddError("drop-unfinished", message, fix, path=f"{self.folder}/{note}")

    def path(self, kind: str) -> str:
        """A kind's file, as it is spelled on disk. Of several task lists, the one in hand."""
        if kind not in self._paths:
            if kind == "tasks" and not self.schema.kind(kind).is_one_file:
                self._paths[kind] = self._task_list_in_hand()
            else:
                self._paths[kind] = self._first_present(self.schema.kind(kind).files)
        return self._paths[kind]

    def paths(self, kind: str) -> list[str]:
        """The files of one kind. A single file has its path even while it is absent."""
        if kind == "specs":
            return self.spec_paths
        document_kind = self.schema.kind(kind)
        if document_kind.is_one_file:
            return [self.path(kind)]
        paths = self._matching(document_kind)
        if kind == "tasks":
            return paths or [self._first_present((_TASKS_WITHOUT_MATCH,))]
        return [path for path in paths if self._is_document(path)]

    @property
    def verification_path(self) -> str:
        """Where the report of its last verification is, in whatever letter case."""
        return self._first_present(VERIFICATION_FILES)

    def paths_used_as(self, *uses: DeliveryUse) -> list[str]:
        """The files that a delivery puts to these uses, in the order of reading."""
        # A glob may take in the ticket or the exploration, which keep their own use.
        use_by_path: dict[str, DeliveryUse] = {}
        for kind in self.schema.kinds:
            for path in self.paths(kind.id):
                if kind.in_delivery != "guidance":
                    use_by_path[path] = kind.in_delivery
                elif not is_exploration(path):
                    use_by_path.setdefault(path, "guidance")
        return [path for path, use in use_by_path.items() if use in uses]

    @cached_property
    def spec_paths(self) -> list[str]:
        """The change's delta specs, wherever other tools put them."""
        file_names = self.schema.kind("specs").files
        present = self._listing(self.folder)
        flat = [f"{self.folder}/{present[name]}" for name in file_names if name in present]
        if "specs" not in present:
            return flat
        return self.project.markdown_under(f"{self.folder}/specs") + flat

    def document(self, kind: str) -> Document | None:
        """The document, or None if it is absent or blank."""
        return self.document_at(self.path(kind))

    def document_at(self, path: str) -> Document | None:
        if path not in self._documents:
            text = self.project.read(path) or ""
            self._documents[path] = Document(text) if text.strip(_BLANKS) else None
        return self._documents[path]

    @cached_property
    def tasks(self) -> list[Box]:
        """Those of the file in hand come first, so that the first open one is in that file."""
        boxes = []
        for path in dict.fromkeys([self.path("tasks"), *self.paths("tasks")]):
            document = self.document_at(path)
            if document:
                boxes += document.boxes
        return boxes

    @cached_property
    def open_tasks_elsewhere(self) -> dict[str, int]:
        """The first open task's line in each file like `tasks-web.md` or `phase-2/tasks.md`."""
        lines = {}
        for path in self._files:
            name = path.removeprefix(self.folder)
            is_named_so = re.search(_TASK_LIST_PATH, name) and not re.search(_SET_ASIDE, name)
            if not is_named_so or path in self.paths("tasks") or path in self.spec_paths:
                continue
            with suppress(SddError):  # Nothing shows that it holds tasks.
                document = self.document_at(path) or Document("")
                if unfinished := [box for box in document.boxes if not box.done]:
                    lines[path] = unfinished[0].line
        return lines

    @cached_property
    def ticket(self) -> Ticket | None:
        """A ticket that can't be read is a ticket with a fault, so that the gate stays shut."""
        try:
            document = self.document("proposal")
        except SddError as error:
            return Ticket(faults=(error.with_traceback(None),))
        if document:
            return self.ticket_in(document)
        if self.schema_fault:
            return Ticket(faults=(self.schema_fault,))
        return None

    def ticket_in(self, document: Document) -> Ticket:
        """The ticket that this text would make."""
        ticket = self._with_other_dependencies(read_ticket(document))
        if self.schema_fault:
            ticket = replace(ticket, faults=(*ticket.faults, self.schema_fault))
        if self.stray_drop_note:
            ticket = replace(ticket, faults=(*ticket.faults, self.stray_drop_note))
        if ticket.records_only and not ticket.faults:
            ticket = self._with_mark_checked(ticket)
        if not ticket.faults:
            ticket = self._with_stale_plans(ticket, document)
        if ticket.status == "ready":
            return self.as_ready(ticket)
        return ticket

    @property
    def is_record(self) -> bool:
        """Whether its ticket says that it only records what exists, and may say so."""
        return bool(self.ticket and self.ticket.records_only and not self.ticket.faults)

    @property
    def has_plan_record(self) -> bool:
        """Found without parsing, so that most changes need no import."""
        return "sdd_planned" in self._read_record(f"{self.folder}/{RECORD}").lower()

    @cached_property
    def planned_for(self) -> dict[str, str]:
        """For each kind of plan that has a record, the hash of the ticket that it was made for."""
        if not self.has_plan_record:
            return {}
        from sdd.documents.planned_for import read_planned

        path = f"{self.folder}/{RECORD}"
        with blaming(path):
            return read_planned(self._read_record(path))

    def plan_paths(self) -> dict[str, list[str]]:
        """The files of each kind of plan that has been written."""
        others = [*self.paths_used_as("withheld"), self.path("proposal"), self.verification_path]
        written = {}
        for kind in self.schema.plans:
            paths = [path for path in self.paths(kind) if path not in others]
            if paths := list(filter(self.document_at, paths)):
                written[kind] = paths
        return written

    def as_ready(self, ticket: Ticket, scenarios_wanted: int | None = None) -> Ticket:
        """A ready ticket also takes on the faults of the other files that delivery reads."""
        try:
            self._refuse_merge_conflicts()
            return self.with_scenarios(ticket, scenarios_wanted)
        except SddError as error:
            return replace(ticket, faults=(*ticket.faults, error.with_traceback(None)))

    def with_scenarios(self, ticket: Ticket, wanted: int | None = None) -> Ticket:
        """The ticket, with the scenarios of the delta specs as its criteria if it has none."""
        if ticket.criteria:
            return ticket
        scenarios = list(islice(self._scenario_titles(), wanted))
        if not scenarios:
            return ticket
        lacks = tuple(part for part in ticket.lacks if part != "criteria")
        return replace(ticket, criteria=tuple(scenarios), lacks=lacks)

    def _with_other_dependencies(self, ticket: Ticket) -> Ticket:
        """Another tool's key may list anything, so only the changes in it count."""
        names = list(ticket.depends_on)
        with suppress(SddError):  # A broken record is a finding of its own.
            names += dependencies_in_record(self._read_record(f"{self.folder}/{RECORD}"))
        if set(names) <= set(ticket.blocked_by):  # Listing all the changes for each is slow.
            return ticket
        awaited = [name for name in self.project.change_names().among(names) if name != self.name]
        return replace(ticket, blocked_by=tuple(dict.fromkeys([*ticket.blocked_by, *awaited])))

    @cached_property
    def _choice(self) -> SchemaChoice:
        return self.project.schemas.of_change(self.folder, self._read_record)

    def _read_record(self, path: str) -> str:
        if path not in self._records:
            self._records[path] = self.project.read(path) or ""
        return self._records[path]

    def _with_mark_checked(self, ticket: Ticket) -> Ticket:
        try:
            refuse_false_mark(ticket, self._read_record(f"{self.folder}/{RECORD}"), self.tasks)
        except SddError as error:
            return replace(ticket, faults=(error.with_traceback(None),))
        return ticket

    def _with_stale_plans(self, ticket: Ticket, document: Document) -> Ticket:
        """A record that can't be read is a fault, since it may hide a stale plan."""
        try:
            if not self.planned_for:
                return ticket
            from sdd.documents.planned_for import ticket_hash

            now = ticket_hash(document, self.project.prefix)
            stale_kinds = [kind for kind, then in self.planned_for.items() if then != now]
            if not stale_kinds:
                return ticket
            written = self.plan_paths()
        except SddError as error:
            return replace(ticket, faults=(error.with_traceback(None),))
        names = []
        for kind in stale_kinds:
            names += [path.removeprefix(f"{self.folder}/") for path in written.get(kind, [])]
        return replace(ticket, stale_plans=tuple(dict.fromkeys(names)))

    def _first_present(self, files: tuple[str, ...]) -> str:
        """The path of the first of these files that exists, in any case; else of the first."""
        for file in files:
            folder, _, name = f"{self.folder}/{file}".rpartition("/")
            spelling = self._listing(folder).get(name.lower())
            if spelling:
                return f"{folder}/{spelling}"
        return f"{self.folder}/{files[0]}"

    def _listing(self, folder: str) -> dict[str, str]:
        """The names in a folder, by their lower case."""
        if folder not in self._listings:
            entries = self.project.entries(folder)
            self._listings[folder] = {entry.name.lower(): entry.name for entry in entries}
        return self._listings[folder]

    def _matching(self, kind: DocumentKind) -> list[str]:
        return [path for path in self._files if kind.matches(path.removeprefix(f"{self.folder}/"))]

    @cached_property
    def _files(self) -> list[str]:
        return self.project.files_under(self.folder)

    def _is_document(self, path: str) -> bool:
        """A schema may also ask for pictures and the like, which are no faulty Markdown."""
        if path.lower().endswith(".md"):
            return True
        try:
            return "\0" not in (self.project.read(path) or "")
        except SddError:
            return False

    def _task_list_in_hand(self) -> str:
        """The first that has an open task, or a fault that may hide one; else the first."""
        paths = self.paths("tasks")
        for path in paths:
            try:
                document = self.document_at(path)
            except SddError:
                return path
            if document and (document.fault() or not all(box.done for box in document.boxes)):
                return path
        return paths[0]

    def _refuse_merge_conflicts(self) -> None:
        for path in self.paths_used_as("guidance") + self.spec_paths:
            document = self.document_at(path)
            if document and document.conflict_line:
                document.require_sound(path)

    def _scenario_titles(self) -> Iterator[str]:
        """The scenarios in the delta specs that state something."""
        for path in self.spec_paths:
            document = self.document_at(path) or Document("")
            for heading in document.sections("scenario", "escenario"):
                if statements(document, heading):
                    yield heading.title


def open_changes(project: Project) -> dict[str, Change]:
    return {name: Change(project, name) for name in project.changes()}


def is_exploration(path: str) -> bool:
    is_in_a_change = f"/{CHANGES}/" in f"/{path}"
    _, _, file_name = path.rpartition("/")
    return is_in_a_change and file_name.lower() in EXPLORATION.files
