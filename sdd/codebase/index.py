"""The survey's index: SQLite FTS5 in the user's cache, brought up to date before every use."""

import json
import math
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from sdd import disk
from sdd.activity import doing
from sdd.codebase.commits import recent_commits
from sdd.codebase.indexer import Indexer, ensure_tables
from sdd.codebase.view import Codebase
from sdd.errors import OutsideError

_WAIT_SECONDS = 20
_THROWAWAY = ""  # To SQLite, no name means a temporary database.

Progress = Callable[[int, int], None]  # It is told how many files are done, and of how many.
T = TypeVar("T")


def consult(codebase: Codebase, ask: Callable[["Index"], T], progress: Progress | None = None) -> T:
    """Answer from the saved index; failing that from a new one; failing that from a throwaway."""

    def answer_from(database: Path | str) -> T:
        db = sqlite3.connect(database, timeout=_WAIT_SECONDS, isolation_level=None)
        with closing(db), db:
            # One transaction, so that a second run waits and a killed one leaves no trace.
            db.execute("BEGIN IMMEDIATE")
            ensure_tables(db)
            return ask(Index(db, codebase, progress))

    saved = disk.cache_folder(codebase.root) / "survey.sqlite"
    with suppress(OSError, sqlite3.Error):
        return _answer_or_rebuild(saved, answer_from)
    try:
        return answer_from(_THROWAWAY)
    except sqlite3.Error as error:
        fix = "Free some space in the temporary folder, and use a Python whose SQLite has FTS5."
        raise OutsideError("index-failed", f"The index can't be built: {error}.", fix) from None


def _answer_or_rebuild(saved: Path, answer_from: Callable[[Path], T]) -> T:
    saved.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return answer_from(saved)
    # SQLite doesn't notice damage inside a value, so that shows as any of these.
    except (sqlite3.Error, ValueError, LookupError, TypeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise  # It isn't damaged: another run is using it.
        saved.unlink()
        return answer_from(saved)


class Index:
    """Queries over the visible files, and their recent commits.

    A field is `code`, `tests`, `docs`, `names` or `paths`; each has its own statistics.
    """

    def __init__(self, db: sqlite3.Connection, codebase: Codebase, progress: Progress | None):
        self._db = db
        self.codebase = codebase
        # Git lists the files and reads the history on another core while this one works.
        with ThreadPoolExecutor(2) as pool:
            listing = pool.submit(codebase.files)
            last_head, saved_commits = db.execute("SELECT head, commits FROM history").fetchone()
            history = pool.submit(recent_commits, codebase, last_head, json.loads(saved_commits))
            indexer = Indexer(db, codebase.root)
            _refresh(indexer, listing.result(), progress)
        self.files = indexer.files
        self._path_by_id = {file.id: path for path, file in self.files.items()}
        head, self.commits = history.result()
        if head != last_head:
            db.execute("UPDATE history SET head = ?, commits = ?", (head, json.dumps(self.commits)))

    def search(self, field: str, terms: Iterable[str]) -> dict[str, float]:
        """BM25 for each file that has any of the terms."""
        any_term = " OR ".join(f'"{term}"' for term in terms)
        query = f"SELECT rowid, -bm25({field}) FROM {field}(?)"
        rows = self._db.execute(query, (any_term or '""',))
        return {self._path_by_id[file_id]: score for file_id, score in rows}

    def count(self, field: str, term: str) -> int:
        """How many files have the term."""
        query = f"SELECT count(*) FROM {field}(?)"
        (count,) = self._db.execute(query, (f'"{term}"',)).fetchone()
        return int(count)

    def definers(self, name: str) -> list[str]:
        """The files that define exactly this name."""
        rows = self._db.execute("SELECT DISTINCT file FROM definitions WHERE name = ?", (name,))
        return [self._path_by_id[file_id] for (file_id,) in rows]

    def definition_counts(self) -> dict[str, int]:
        rows = self._db.execute("SELECT file, count(*) FROM definitions GROUP BY file")
        return {self._path_by_id[file_id]: count for file_id, count in rows}

    def definition_lines(self, path: str) -> list[int]:
        query = "SELECT line FROM definitions WHERE file = ? ORDER BY line"
        return [line for (line,) in self._db.execute(query, (self.files[path].id,))]

    def lines(self, path: str) -> list[str]:
        """A file's terms, line for line, less the extra line that holds its path."""
        file = self.files[path]
        query = f"SELECT terms FROM {file.kind} WHERE rowid = ?"
        (terms,) = self._db.execute(query, (file.id,)).fetchone()
        return str(terms).split("\n")[:-1]

    def imports(self, path: str) -> list[str]:
        """The words on a file's import lines."""
        query = "SELECT imports FROM files WHERE id = ?"
        (words,) = self._db.execute(query, (self.files[path].id,)).fetchone()
        return str(words).split()


def _refresh(
    indexer: Indexer, visible: Mapping[str, os.stat_result], progress: Progress | None
) -> None:
    for path in indexer.files.keys() - visible.keys():
        indexer.forget(path)
    stale = indexer.stale_paths(visible)
    with doing("Indexing"):
        for done, path in enumerate(stale, 1):
            indexer.update(path, visible[path])
            if progress:
                progress(done, len(stale))


def rarity(count: int, total: int) -> float:
    """How telling a term is that `count` of `total` files have: BM25's inverse frequency."""
    return math.log(1 + (total - count + 0.5) / (count + 0.5))
