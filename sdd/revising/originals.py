"""The documents that a revision starts from, and whether the change may be revised at all."""

import posixpath
from dataclasses import dataclass

from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES, Project, blaming, slug
from sdd.project.stores import STORED_KINDS, Store
from sdd.revising.held_changes import refuse_if_handed_over, require_unclaimed
from sdd.revising.overlay import Overlay
from sdd.wording import did_you_mean, shell_name

MAX_CHARACTERS = 400_000


@dataclass(frozen=True)
class Originals:
    """Each document's text and kind, by its path. One that Engram keeps has its file's path."""

    name: str
    texts: dict[str, str]
    kinds: dict[str, str]
    keeps_files: bool

    @property
    def folder(self) -> str:
        return f"{CHANGES}/{self.name}"

    def change(self, project: Project) -> Change:
        """The change with these texts. What is written to it stays in memory."""
        return Change(Overlay(project, self.texts), self.name)

    def short(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/")

    def kind_of(self, path: str) -> str:
        return self.kinds.get(path, "specs")  # Only a delta can be new.

    def path_meant(self, project: Project, written: str) -> str:
        """The document that an edit names, by its path or its kind; or else a new delta."""
        name = posixpath.normpath(written.strip().replace("\\", "/"))
        _, _, name = name.rpartition(f"{self.folder}/")
        exact = [path for path in self.texts if self.short(path) == name]
        spelled = [path for path in self.texts if self.short(path).lower() == name.lower()]
        of_kind = [path for path, kind in self.kinds.items() if kind == name.lower()]
        for paths in (exact, spelled, of_kind):
            if len(paths) == 1:
                return paths[0]

        capability = name.removeprefix("specs/").removesuffix("/spec.md")
        is_safe = all(step and step == slug(step) for step in capability.split("/"))
        is_delta = name == f"specs/{capability}/spec.md"
        if is_delta and self.keeps_files and (is_safe or capability in project.specs()):
            return f"{self.folder}/{name}"
        fix = f"Edit one of {', '.join(map(self.short, self.texts))}."
        if self.keeps_files:
            fix += " Only a delta can be new, as specs/lower-case-name/spec.md."
        raise SddError("bad-edit", "The change has no such document.", fix)


def read_originals(store: Store, given: str) -> Originals:
    project = store.project
    change = Change(project, _require_change(store, given))
    require_unclaimed(project, change.name)
    if change.schema_fault:
        raise change.schema_fault
    texts = {}
    kinds = {}
    for kind in change.schema.kinds:
        for path, document in _documents(store, change, kind.id).items():
            if path not in texts and path != change.verification_path:
                _require_sound(path, document)
                texts[path] = document.text
                kinds[path] = kind.id

    argument = shell_name(change.name)
    if not texts:
        fix = f'Start with `sdd new {argument} "TOPIC"`.'
        raise SddError("no-documents", f"{change.name} has no document to revise.", fix)
    if sum(map(len, texts.values())) > MAX_CHARACTERS:
        message = f"The documents of {change.name} have more than {MAX_CHARACTERS:,} characters."
        raise SddError("too-large", message, "Split the change, or edit it by hand.")
    originals = Originals(change.name, texts, kinds, store.keeps_files)
    ticket = originals.change(project).ticket
    if ticket and ticket.faults:
        with blaming(change.path("proposal")):
            raise ticket.faults[0]
    return originals


def _require_change(store: Store, given: str) -> str:
    project = store.project
    if store.backend == "none":
        message = "Revising edits what is kept, and the none store keeps nothing."
        raise SddError("needs-files", message, "Add --store openspec.")
    name = project.change_meant(given)
    if store.remembered(name) and (name in project.changes() or not project.archive_folder(name)):
        return project.require_usable(name)
    if not store.keeps_files:
        fix = f"{did_you_mean(name, project.changes())}For files, add --store openspec."
        raise SddError("no-such-change", f"Engram has no change named {name}.", fix)
    refuse_if_handed_over(project, name)
    return project.require_open(given)


def _documents(store: Store, change: Change, kind: str) -> dict[str, Document]:
    found = {}
    if kind in STORED_KINDS:
        found[change.path(kind)] = store.read(change.name, kind)
    elif store.keeps_files:
        found = {path: change.document_at(path) for path in change.paths(kind)}
    return {path: document for path, document in found.items() if document}


def _require_sound(path: str, document: Document) -> None:
    """Otherwise it is a guess which parts of it an edit may reach."""
    if is_markdown(path):
        document.require_sound(path)
        with blaming(path):
            read_pins(document)


def is_markdown(path: str) -> bool:
    """A custom schema may also ask for other text, such as an API's description."""
    return path.lower().endswith(".md")
