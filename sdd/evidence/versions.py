"""One version of the code, in which links are looked up: the working tree, or a commit."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sdd import git
from sdd.codebase.view import MAX_FILE_BYTES, Codebase
from sdd.documents.links import Link
from sdd.evidence.hash_cache import HashCache

if TYPE_CHECKING:  # Imported where they are used: a warm check parses nothing.
    from sdd.codebase.syntax.fingerprint import Excerpt
    from sdd.codebase.syntax.outlined import OutlinedFile

_CACHED_FILES = 32


class Fingerprint(NamedTuple):
    """Two of them can be compared only if they have the same method."""

    method: str
    hash: str


class CodeVersion:
    """A commit, given by its id; or else the working tree. What `view` hides is in neither."""

    def __init__(self, view: Codebase, commit: str = "", cache: HashCache | None = None) -> None:
        self.view = view
        self.commit = commit
        self._cache = cache or HashCache()
        self.file = lru_cache(maxsize=_CACHED_FILES)(self._open)

    def excerpt(self, link: Link) -> Excerpt | None:
        """The code that a link names, with its lines; None if there is no such file or symbol."""
        from sdd.codebase.syntax.fingerprint import excerpt_of

        file = self.file(link.path)
        return excerpt_of(file, link.symbol) if file else None

    def fingerprints(self, links: Iterable[Link]) -> dict[Link, Fingerprint | None]:
        """Each link's hash, or None if it is gone. Each file is read once."""
        by_path: dict[str, list[Link]] = {}
        found: dict[Link, Fingerprint | None] = {}
        for link in links:
            by_path.setdefault(link.path, []).append(link)
            found[link] = None
        for path, content in self.contents(by_path):
            known = self._cache.of_file(path, hashlib.sha256(content).hexdigest())
            missing = {link.symbol for link in by_path[path]} - known.keys()
            if missing:
                known.update(_hash_symbols(_outlined(path, content), missing))
            for link in by_path[path]:
                method, _, digest = known[link.symbol].partition(" ")
                found[link] = Fingerprint(method, digest) if digest else None
        return found

    def contents(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Those of these files that there are, each with its bytes."""
        if self.commit:
            return self._committed(paths)
        return self._on_disk(paths)

    def _on_disk(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        for path in self.view.visible_among(paths):
            with suppress(OSError), open(f"{self.view.root}/{path}", "rb", buffering=0) as file:
                if file.seek(0, 2) <= MAX_FILE_BYTES:
                    file.seek(0)
                    yield path, file.readall()

    def _committed(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """A lock names the commit, so git is given only an id and paths inside the root."""
        if not re.fullmatch("[0-9a-f]{7,64}", self.commit):
            return
        plain = [path for path in paths if path.isprintable() and ".." not in path.split("/")]
        shown = [path for path in plain if not self.view.hidden(path)]
        names = [f"{self.commit}:./{path}" for path in shown]
        for path, content in zip(shown, git.blobs(self.view.root, names, git.OFFLINE), strict=True):
            if content is not None and len(content) <= MAX_FILE_BYTES:
                yield path, content

    def _open(self, path: str) -> OutlinedFile | None:
        for _, content in self.contents([path]):
            return _outlined(path, content)
        return None


def _outlined(path: str, content: bytes) -> OutlinedFile:
    from sdd.codebase.syntax.outlined import OutlinedFile

    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        with suppress(UnicodeDecodeError):
            return OutlinedFile(path, content.decode("utf-16"))
    return OutlinedFile(path, content.decode("utf-8", "surrogateescape"))


def _hash_symbols(file: OutlinedFile, symbols: Iterable[str]) -> dict[str, str]:
    from sdd.codebase.syntax.fingerprint import excerpt_of

    hashes = {}
    for symbol in symbols:
        excerpt = excerpt_of(file, symbol)
        hashes[symbol] = f"{excerpt.method} {excerpt.hash}" if excerpt else ""
    return hashes
