"""The tables of the survey's index, and how a file is written into them."""

import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sdd.codebase import kinds
from sdd.codebase.outline import definitions
from sdd.codebase.words import spell

VERSION = 4  # Raise it whenever a file would be indexed differently.
MAX_BYTES = 1_000_000
_CLOCK_TICK_NS = 2 * 10**9  # The coarsest file systems keep times to two seconds.
_PATH_REPEATS = 3  # A word in a file's path counts as this many in its text.

# A file's text goes in the field for its kind. Code also has its defined names and its path.
_FIELDS = ("code", "tests", "docs", "names", "paths")
_SCHEMA = (
    "CREATE TABLE files (id INTEGER PRIMARY KEY, path, stamp, kind, peripheral, digest, imports)",
    "CREATE TABLE definitions (file, line, name, PRIMARY KEY (file, line)) WITHOUT ROWID",
    "CREATE INDEX definers ON definitions (name)",
    "CREATE TABLE history AS SELECT '' AS head, '{}' AS commits",
    *(f"CREATE VIRTUAL TABLE {field} USING fts5(terms, tokenize=ascii)" for field in _FIELDS),
    f"PRAGMA user_version = {VERSION}",
)
_IMPORT_LINE = re.compile(r"\n[ \t]*(?:from|import|(?:pub )?use|#include|require\w*|\} from)\b.*")


class IndexedFile(NamedTuple):
    """`stamp` changes whenever the file may have. `kind` is "" for a file that isn't ranked."""

    id: int
    stamp: str
    kind: str
    peripheral: bool


def ensure_tables(db: sqlite3.Connection) -> None:
    """On another version's index this fails, since its tables exist, and so it is rebuilt."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version != VERSION:
        for statement in _SCHEMA:
            db.execute(statement)


class Indexer:
    """Adds, replaces and removes files. `files` is what the index holds, by path."""

    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self._db = db
        self._root = root
        self.files: dict[str, IndexedFile] = {}
        rows = db.execute("SELECT path, id, stamp, kind, peripheral FROM files").fetchall()
        for path, file_id, stamp, kind, peripheral in rows:
            self.files[os.fsdecode(path)] = IndexedFile(file_id, stamp, kind, peripheral)

    def stale_paths(self, visible: Mapping[str, os.stat_result]) -> list[str]:
        """The files that are new, or may have changed."""
        return [
            path
            for path, status in visible.items()
            if path not in self.files or self.files[path].stamp != _stamp(status)
        ]

    def update(self, path: str, status: os.stat_result) -> None:
        """Read a file, and index it unless its content is as it was."""
        stamp = _stamp(status)
        if abs(time.time_ns() - status.st_mtime_ns) <= _CLOCK_TICK_NS:
            stamp = ""  # A file written this instant could be written again under the same stamp.
        kind = "" if kinds.is_setup(path) else kinds.kind_of(path)
        content = self._read(path, status.st_size) if kind else b""
        digest = hashlib.sha256(content).digest()
        if path in self.files:
            query = "UPDATE files SET stamp = ? WHERE id = ? AND digest = ?"
            restamped = self._db.execute(query, (stamp, self.files[path].id, digest)).rowcount
            if restamped:
                return
            self.forget(path)
        self._add(path, kind=kind, text=_decode(content), stamp=stamp, digest=digest)

    def forget(self, path: str) -> None:
        file_id = self.files.pop(path).id
        for table in ("files", *_FIELDS):
            self._db.execute(f"DELETE FROM {table} WHERE rowid = ?", (file_id,))
        self._db.execute("DELETE FROM definitions WHERE file = ?", (file_id,))

    def _read(self, path: str, size: int) -> bytes:
        """A file that is too large or can't be read counts as empty."""
        if size > MAX_BYTES:
            return b""
        try:
            with open(f"{self._root}/{path}", "rb") as stream:
                return stream.read(size)
        except OSError:
            return b""

    def _add(self, path: str, *, kind: str, text: str, stamp: str, digest: bytes) -> None:
        if not text or (kind != "docs" and kinds.is_minified(text)):
            kind = ""
        peripheral = False
        imports = ""
        if kind == "code":
            peripheral = kinds.is_peripheral(path, text)
            imports = _imported_words(text)
        query = "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        row = (os.fsencode(path), stamp, kind, peripheral, digest, imports)
        file_id = self._db.execute(query, row).lastrowid
        assert file_id
        self.files[path] = IndexedFile(file_id, stamp, kind, peripheral)
        if kind:
            self._add_terms(file_id, path, kind, text)

    def _add_terms(self, file_id: int, path: str, kind: str, text: str) -> None:
        bare_path = os.path.splitext(path)[0].replace("\n", " ")
        path_line = f"{bare_path} " * _PATH_REPEATS
        text_by_field = {kind: text.removesuffix("\n") + "\n" + path_line}
        if kind == "code":
            outline = definitions(path, text.split("\n"))
            self._db.executemany(f"INSERT INTO definitions VALUES ({file_id}, ?, ?)", outline)
            text_by_field["names"] = " ".join(name for _, name in outline)
            text_by_field["paths"] = bare_path
        for field, field_text in text_by_field.items():
            query = f"INSERT INTO {field} (rowid, terms) VALUES (?, ?)"
            self._db.execute(query, (file_id, spell(field_text)))


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _decode(content: bytes) -> str:
    """A binary file has no text."""
    if b"\0" in content:
        return ""
    return content.decode("utf-8-sig", "replace")


def _imported_words(text: str) -> str:
    import_lines = " ".join(_IMPORT_LINE.findall(f"\n{text}"))
    return " ".join(re.findall(r"\w[\w-]*", import_lines))
