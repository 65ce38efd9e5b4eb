"""Answers about changes and specs, each kept while all that it came from is untouched."""

import json
import os
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdd.cache import read_cache, write_cache
from sdd.checking.stamps import Stamps
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.project import CHANGES, SPECS

if TYPE_CHECKING:
    from sdd.specs.history import History

_VERSION = 1


class KeptAnswers:
    """One file in the cache. Make it before any file is read. None stands for no answer."""

    def __init__(self, root: Path, file_name: str) -> None:
        self._root = root
        self._file_name = file_name
        self._stamps = Stamps(root)
        self._asked: dict[str, str | None] = {}  # Each folder's stamp.
        self._has_news = False

    def about_change(self, name: str, ticket: Ticket | None) -> Any:
        waits = bool(ticket and ticket.blocked_by)
        return self._recall(f"{CHANGES}/{name}", self._stamps.of_change(name, waits))

    def about_specs(self) -> Any:
        return self._recall(SPECS, self._stamps.shared)

    def keep_for_change(
        self, name: str, answer: object, history: "History", errors: Sequence[SddError]
    ) -> None:
        """Not if the merge lacked something that may be there next time."""
        has_failed = any(error.code == "unreadable" or error.exit_code != 1 for error in errors)
        if has_failed or history.was_lacking:
            return
        archive = self._stamps.archive if history.has_read_archive else ""
        if archive is not None:
            self._keep(f"{CHANGES}/{name}", answer, archive)

    def keep_for_specs(self, answer: object) -> None:
        self._keep(SPECS, answer, archive="")

    def save(self) -> None:
        if not self._has_news:
            return
        entries = {}
        for folder, entry in self._entries.items():
            if os.path.isdir(self._root / folder):
                entries[folder] = entry
        write_cache(self._root, self._file_name, {"seal": _seal(entries), "entries": entries})

    def _recall(self, folder: str, stamp: str | None) -> Any:
        self._asked[folder] = stamp
        if folder not in self._entries:
            return None
        kept_stamp, archive, answer = self._entries[folder]
        if kept_stamp != stamp or (archive and archive != self._stamps.archive):
            return None
        return answer

    def _keep(self, folder: str, answer: object, archive: str) -> None:
        if stamp := self._asked[folder]:
            self._entries[folder] = [stamp, archive, answer]
            self._has_news = True

    @cached_property
    def _entries(self) -> dict[str, list[Any]]:
        """By folder: its stamp, the archive's stamp if that was read too, and the answer."""
        content = read_cache(self._root, self._file_name)
        entries = content.get("entries", {})
        if content.get("seal") != _seal(entries):
            return {}
        return dict(entries)


def _seal(entries: object) -> str:
    """The checksum shows damage that leaves the JSON well formed."""
    return f"{_VERSION} {zlib.crc32(json.dumps(entries).encode())}"
