"""A project with some of its files replaced in memory, so that unsaved edits can be checked."""

from collections.abc import Mapping
from typing import Any

from sdd.project.files import FolderEntry
from sdd.project.project import Project


class Overlay(Project):
    """`texts` has each replaced file by path, and None for a deleted one. Writes go there too."""

    def __init__(self, project: Project, texts: Mapping[str, str | None]) -> None:
        super().__init__(project.root)
        self.codebase = project.codebase
        self.texts = dict(texts)

    def read(self, path: str) -> str | None:
        if path in self.texts:
            return self.texts[path]
        return super().read(path)

    def write(self, path: str, text: str) -> None:
        self.path(path)  # It refuses a link now, as the real write would.
        self.texts[path] = text

    def entries(self, folder: str) -> list[Any]:
        entries: dict[str, Any] = {entry.name: entry for entry in super().entries(folder)}
        for path, text in self.texts.items():
            name, slash, _ = path.removeprefix(f"{folder}/").partition("/")
            if not path.startswith(f"{folder}/") or name.startswith("."):
                continue
            if text is not None:
                entries.setdefault(name, FolderEntry(name, is_folder=bool(slash)))
            elif not slash:
                entries.pop(name, None)
        return [entries[name] for name in sorted(entries)]
