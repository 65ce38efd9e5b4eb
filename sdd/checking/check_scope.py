"""What the rules of `sdd check` look at. Whatever several of them need is worked out once.

Only small facts are kept: the parsed documents of thousands of changes would fill the memory.
"""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from sdd.backlog.board import Board, has_begun
from sdd.backlog.drift import CurrentCode
from sdd.backlog.folder_paths import ArchivedFolders, OutdatedPaths
from sdd.backlog.mentions import Mention, mentions
from sdd.checking.kept_answers import KeptAnswers
from sdd.checking.spec_facts import TrialMerge, trial_merge
from sdd.documents import pins
from sdd.documents.markdown import Document
from sdd.documents.run_regions import recorded_regions
from sdd.documents.schema import DocumentKind
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.specs.causes import STACKING_CODES, Foundations
from sdd.specs.delta_files import Touch, touched_by
from sdd.specs.history import History
from sdd.specs.omissions import Omission
from sdd.specs.uncounted import uncounted_boxes


class DocumentFacts(NamedTuple):
    """What reading one of a change's single files showed."""

    change: str
    kind: DocumentKind
    path: str
    blank: bool = False
    fault: SddError | None = None  # It can't be read, or its structure is a guess.
    pins_fault: SddError | None = None
    reproduction_fault: SddError | None = None
    uncounted: tuple[Omission, ...] = ()  # In a task list.


class CheckScope:
    """The board's rows are the changes to check, while its backlog has every open one."""

    def __init__(
        self,
        code: CurrentCode,
        board: Board,
        history: History,
        *,
        with_main_specs: bool,
        named_specs: Collection[str] = (),
        kept: KeptAnswers | None = None,
    ) -> None:
        self.project = code.project
        self.code = code
        self.board = board
        self.kept = kept
        self.with_main_specs = with_main_specs  # All of them.
        self.spec_paths = set(self.project.specs().values() if with_main_specs else named_specs)
        self.links_checked = 0
        self.documents: list[DocumentFacts] = []
        self.mentions: list[Mention] = []  # Of the changes whose work hasn't begun.
        self.outdated_paths: list[OutdatedPaths] = []  # Of the changes that aren't claimed.
        archived = ArchivedFolders(self.project)
        for row in board.changes:
            change = Change(self.project, row.name)
            self.documents += _inspect_documents(change)
            if row.state != "claimed":
                self.outdated_paths += archived.paths_in(row.name)
            if not has_begun(row.state == "claimed", row.tasks):
                self.mentions += mentions(code, change)
        # A pass of its own: alternating the two kinds of work measured nearly a tenth slower.
        self.merges: dict[str, TrialMerge] = {}  # By change.
        for row in board.changes:
            ticket = board.backlog.tickets[row.name]
            change = Change(self.project, row.name)
            self.merges[row.name] = trial_merge(change, ticket, history, kept)

    @cached_property
    def touched(self) -> dict[str, list[Touch]]:
        """The requirements that each open change names. The changes to check come first."""
        touched = {name: merged.touched for name, merged in self.merges.items()}
        for name in self.board.backlog.tickets:
            if name not in touched:
                touched[name] = touched_by(Change(self.project, name))
        return touched

    @cached_property
    def foundations(self) -> dict[SddError, str]:
        """The errors that come from building on another open change, each with that change."""
        foundations = {}
        index = Foundations(self.touched)
        for name, merged in self.merges.items():
            errors = [error for error in merged.errors if error.code in STACKING_CODES]
            awaited = self.board.backlog.ahead_of(name) if errors else {}
            for error in errors:
                if foundation := index.find(error, name, awaited):
                    foundations[error] = foundation
        return foundations


def _inspect_documents(change: Change) -> list[DocumentFacts]:
    documents = []
    for kind in change.schema.kinds:
        if not kind.is_one_file:
            continue
        try:
            facts = _inspect(change, kind)
        except SddError as error:
            path = error.path or change.path(kind.id)
            facts = DocumentFacts(change.name, kind, path, fault=error.with_traceback(None))
        if facts:
            documents.append(facts)
    return documents


def _inspect(change: Change, kind: DocumentKind) -> DocumentFacts | None:
    """None if there is no such file."""
    path = change.path(kind.id)
    document = change.document(kind.id)
    if not document:
        if change.project.read(path) is None:
            return None
        return DocumentFacts(change.name, kind, path, blank=True)
    if kind.id != "proposal":  # The ticket's own faults come from the gate.
        document.require_sound(path)
    if kind.id == "tasks":
        uncounted = tuple(uncounted_boxes(document, path))
        return DocumentFacts(change.name, kind, path, uncounted=uncounted)
    try:
        pins.read_pins(document)
    except SddError as error:
        return DocumentFacts(change.name, kind, path, pins_fault=error.with_traceback(None))
    return DocumentFacts(change.name, kind, path, reproduction_fault=_reproduction_fault(document))


def _reproduction_fault(document: Document) -> SddError | None:
    if not recorded_regions(document):
        return None
    from sdd.documents.runs import read_reproduction  # Few tickets have one.

    try:
        read_reproduction(document)
    except SddError as error:
        return error.with_traceback(None)
    return None
