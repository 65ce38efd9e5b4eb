"""Where explorations and tickets are kept: in files, in Engram, in both, or nowhere."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import get_args

from filelock import FileLock

from sdd import disk
from sdd.documents.markdown import Document
from sdd.errors import SddError, UsageError
from sdd.project import journal
from sdd.project.change import Change
from sdd.project.config import StoreKind
from sdd.project.engram import Engram
from sdd.project.names import slug
from sdd.project.project import Project

# The kinds of document that a store keeps, and the last part of each one's key in Engram.
STORED_KINDS = {"exploration": "explore", "proposal": "proposal"}
_MAX_GENERATED_NAME = 40


class Store:
    """Documents go by change and kind, `exploration` or `proposal`. Making one checks Engram."""

    def __init__(self, project: Project, backend: str = "") -> None:
        self.project = project
        self.backend = backend or project.config.sdd.store
        backends = get_args(StoreKind)
        if self.backend not in backends:
            fix = f"Use {', '.join(backends)}."
            raise UsageError("usage", f"There is no store {backend!r}.", fix)
        self.keeps_files = self.backend in ("openspec", "hybrid")
        self.engram = None
        if self.backend in ("engram", "hybrid"):
            self.engram = Engram(project.root.name, str(project.root))

    def read(self, name: str, kind: str) -> Document | None:
        """The file if there is one, else what Engram has."""
        if self.backend != "engram":
            document = Change(self.project, name).document(kind)
            if document:
                return document
        if self.engram:
            text = self.engram.read(_engram_key(name, kind))
            if text:
                return Document(text)
        return None

    def remembered(self, name: str) -> dict[str, str]:
        """What Engram has of a change, by the names that `save` gave."""
        if not self.engram:
            return {}
        texts = {}
        for kind in STORED_KINDS:
            key = _engram_key(name, kind)
            text = self.engram.read(key)
            if text:
                texts[f"engram:{key}"] = text
        return texts

    def copy_remembered(self, name: str, new_name: str) -> None:
        """Give Engram's documents a second name. It refuses to replace others under that name."""
        if not self.engram:
            return
        texts = {}
        for kind in STORED_KINDS:
            text = self.engram.read(_engram_key(name, kind))
            if self.engram.read(_engram_key(new_name, kind)) not in (None, text):
                message = f"Engram has another change named {new_name}."
                raise SddError("name-taken", message, "Choose another name.")
            if text:
                texts[new_name, kind] = text
        self._save_to_engram(texts)

    def retire_remembered(self, name: str, new_name: str) -> None:
        """Free a name in Engram, whose documents are kept under the other one."""
        for kind in STORED_KINDS:
            if self.engram and self.engram.read(_engram_key(name, kind)):
                self.engram.retire(_engram_key(name, kind), _engram_key(new_name, kind))

    def taken(self, name: str) -> bool:
        if name in self.project.changes() or name in self.project.archived():
            return True
        return any(self.read(name, kind) for kind in STORED_KINDS)

    def free_name(self, words: str, besides: Container[str] = ()) -> str:
        """A name from these words that no change has: `renew`, else `renew-2`, and so on."""
        stem = slug(words, _MAX_GENERATED_NAME) or "change"
        name = stem
        number = 1
        while name in besides or self.taken(name):
            number += 1
            name = f"{stem}-{number}"
        return name

    def save(
        self,
        documents: Mapping[tuple[str, str], str],
        other_files: Mapping[str, str | None] | None = None,
    ) -> list[str]:
        """Save them all and say where they went. A failure hands the documents over.

        `other_files`, by path, are written along with them, or deleted if they have no text.
        """
        files: dict[str, str | None] = {}
        for (name, kind), text in documents.items():
            path = Change(self.project, name).path(kind)
            if self.keeps_files:
                files[path] = text
        files |= other_files or {}
        try:
            journal.write_all(self.project, files, self.lock())
            in_engram = self._save_to_engram(documents)
        except SddError as error:
            error.document = "\n".join(documents.values())
            raise
        return [*files, *in_engram]

    def _save_to_engram(self, documents: Mapping[tuple[str, str], str]) -> list[str]:
        if not self.engram:
            return []
        places = []
        for (name, kind), text in documents.items():
            key = _engram_key(name, kind)
            self.engram.save(key, text)
            places.append(f"engram:{key}")
        return places

    def recover(self) -> None:
        """Finish a save that was killed halfway."""
        with self.lock():
            if self.keeps_files:
                journal.finish_writes(self.project)

    def lock(self) -> FileLock:
        """Held from the look at what exists to the write, so that two runs can't both win."""
        return FileLock(self._state_file("store.lock"), is_singleton=True)

    @property
    def standalone(self) -> str:
        """This project's last exploration that no change has adopted."""
        file = self._state_file("last-exploration.md")
        if not file.exists():
            return ""
        return file.read_bytes().decode(errors="replace")

    @standalone.setter
    def standalone(self, text: str) -> None:
        disk.write_text(self._state_file("last-exploration.md"), text)

    def _state_file(self, name: str) -> Path:
        return disk.state_folder(self.project.root) / name


def _engram_key(name: str, kind: str) -> str:
    return f"sdd/{name}/{STORED_KINDS[kind]}"
