"""The hashes of linked code, kept in the user's cache so that an unchanged file isn't parsed."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from sdd import codebase
from sdd.cache import read_cache, write_cache

_CACHE = "links.json"
_Hashes = dict[str, str]  # By symbol: the method and the hash, or "" for one that isn't there.


class HashCache:
    """With no project's root, it is in memory only."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root
        self._stamp = _hasher_stamp() if root else ""
        self._saved = self._load()
        self._used: dict[str, _Hashes] = {}

    def of_file(self, path: str, content_id: str) -> _Hashes:
        """What is known of a file that has this content. The caller adds to it."""
        key = f"{content_id[:32]} {path}"
        if key not in self._used:
            self._used[key] = dict(self._saved.get(key, {}))
        return self._used[key]

    def save(self) -> None:
        """Keep what was asked for, and forget the rest."""
        if self._root and self._used != self._saved:
            write_cache(self._root, _CACHE, {self._stamp: self._used})

    def _load(self) -> dict[str, _Hashes]:
        if not self._root:
            return {}
        with suppress(KeyError, AttributeError):
            saved: dict[str, _Hashes] = read_cache(self._root, _CACHE)[self._stamp]
            if all(isinstance(each, str) for file in saved.values() for each in file.values()):
                return saved
        return {}


def _hasher_stamp() -> str:
    """It changes when sdd's hashing or the parser is installed again."""
    with os.scandir(Path(codebase.__file__).with_name("syntax")) as entries:
        times = [entry.stat().st_mtime_ns for entry in entries if entry.is_file()]
    parser = find_spec("ast_grep_py")
    installed = os.stat(parser.origin).st_mtime_ns if parser and parser.origin else 0
    return f"{sum(times)} {installed}"
