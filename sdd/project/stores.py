"""Where explorations and tickets are kept: in files, in Engram, in both, or nowhere."""

import json
from collections.abc import Container, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import get_args

from filelock import FileLock

from sdd import disk
from sdd.documents.markdown import Document
from sdd.errors import SddError, UsageError
from sdd.project import config
from sdd.project.change import Change
from sdd.project.engram import Engram
from sdd.project.project import Project, slug

_KEYS = {"exploration": "explore", "proposal": "proposal"}


class Store:
    """Documents go by change and kind, `exploration` or `proposal`. Making one checks Engram."""

    def __init__(self, project: Project, kind: str = "") -> None:
        self.project, self.kind = project, kind or project.config.sdd.store
        if self.kind not in (kinds := get_args(config.StoreKind)):
            raise UsageError("usage", f"There is no store {kind!r}.", f"Use {', '.join(kinds)}.")
        self.files = self.kind in ("openspec", "hybrid")
        self.engram = None
        if self.kind in ("engram", "hybrid"):
            self.engram = Engram(project.root.name, str(project.root))

    def read(self, name: str, kind: str) -> Document | None:
        document = Change(self.project, name).document(kind) if self.kind != "engram" else None
        if not document and self.engram and (text := self.engram.read(_key(name, kind))):
            return Document(text)
        return document

    def remembered(self, name: str) -> dict[str, str]:
        """What Engram has of a change, by the names that `save` gave."""
        keys = [_key(name, kind) for kind in _KEYS]
        return {f"engram:{k}": text for k in keys if self.engram and (text := self.engram.read(k))}

    def taken(self, name: str) -> bool:
        if name in self.project.changes() or name in self.project.archived():
            return True
        return any(self.read(name, kind) for kind in _KEYS)

    def free_name(self, words: str, besides: Container[str] = ()) -> str:
        name = slug(words, 40) or "change"
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        return next(name for name in names if name not in besides and not self.taken(name))

    def save(self, documents: Mapping[tuple[str, str], str]) -> list[str]:
        """Save them all and say where they went. A failure hands the documents over."""
        paths = {Change(self.project, name).path(kind): t for (name, kind), t in documents.items()}
        files = paths if self.files else {}
        keys = {_key(*which): text for which, text in documents.items() if self.engram}
        try:
            self._write(files)
            for key, text in keys.items():
                if self.engram:
                    self.engram.save(key, text)
        except SddError as error:
            error.document = "\n".join(documents.values())
            raise
        return [*files, *(f"engram:{key}" for key in keys)]

    @property
    def standalone(self) -> str:
        """This project's last exploration that no change has adopted."""
        file = self._state("last-exploration.md")
        return file.read_bytes().decode(errors="replace") if file.exists() else ""

    @standalone.setter
    def standalone(self, text: str) -> None:
        disk.write_text(self._state("last-exploration.md"), text)

    def lock(self) -> FileLock:
        """Held from the look at what exists to the write, so that two runs can't both win."""
        return FileLock(self._state("store.lock"), is_singleton=True)

    def recover(self) -> None:
        """Finish the writes of a run that was killed among them, leaving later edits alone."""
        journal = self._state("pending.json")
        with self.lock():
            if self.files and journal.exists():
                with suppress(ValueError):  # A damaged journal must not bar every later run.
                    for path, (before, after) in json.loads(journal.read_bytes()).items():
                        if self.project.read(path) == before:
                            self.project.write(path, after)
                journal.unlink()

    def _write(self, files: dict[str, str]) -> None:
        """All or none: a failure undoes the writes, and a kill leaves the journal to `recover`."""
        journal, project = self._state("pending.json"), self.project
        steps = {path: (project.read(path), text) for path, text in files.items()}
        folders = {up for path in files for up in project.path(path).parents if not up.exists()}
        with self.lock():
            try:
                if len(steps) > 1:
                    disk.write_text(journal, json.dumps(steps))
                for path, text in files.items():
                    project.write(path, text)
            except (OSError, KeyboardInterrupt) as error:
                self._undo(steps, folders)
                journal.unlink(missing_ok=True)
                if isinstance(error, KeyboardInterrupt):
                    raise
                message = f"{', '.join(files)} could not be written: {error.strerror or error}."
                fix = "Check the permissions and the free space."
                raise SddError("write-failed", message, fix) from None
            if len(steps) > 1:
                journal.unlink()

    def _undo(self, steps: dict[str, tuple[str | None, str]], folders: set[Path]) -> None:
        for path, (before, after) in steps.items():
            if self.project.read(path) != after:
                continue
            if before is None:
                self.project.path(path).unlink()
            else:
                self.project.write(path, before)
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()

    def _state(self, name: str) -> Path:
        return disk.state_folder(self.project.root) / name


def _key(name: str, kind: str) -> str:
    return f"sdd/{name}/{_KEYS[kind]}"
