"""A project as one command sees it that writes nothing, and so needn't look twice."""

from functools import lru_cache
from os import DirEntry
from pathlib import Path

from sdd.project.project import Project

# Enough for a usual project. All the files of a very large one would fill the memory.
_KEPT_TEXTS = 256
_KEPT_LISTINGS = 2048


class StillProject(Project):
    """What it has lately read or listed is not looked at again."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._text_of = lru_cache(_KEPT_TEXTS)(super().read)
        self._listing_of = lru_cache(_KEPT_LISTINGS)(super().entries)
        self._kept_names = self.change_names()

    def read(self, path: str) -> str | None:
        return self._text_of(path)

    def entries(self, folder: str) -> list[DirEntry[str]]:
        return list(self._listing_of(folder))
