"""The code as it was when it was pinned, as far as git still has it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sdd import git
from sdd.codebase.syntax.fingerprint import Excerpt
from sdd.codebase.view import Codebase
from sdd.documents.evidence_lock import LinkPin
from sdd.documents.links import Link
from sdd.evidence.versions import CodeVersion

MAX_VERSIONS = 10  # Of one file, that are searched for the pinned code.
_CACHED_COMMITS = 16


class PinnedCode(NamedTuple):
    version: CodeVersion
    excerpt: Excerpt


class PinnedPast:
    def __init__(self, view: Codebase) -> None:
        self._view = view
        self._at = lru_cache(maxsize=_CACHED_COMMITS)(self._version)
        self._log = lru_cache(maxsize=None)(self._commits)

    def find(self, pin: LinkPin, lock_path: str) -> PinnedCode | None:
        """Only what has the pin's hash is taken for it."""
        link = Link.parse("code", pin.was or pin.link)
        for commit in self._likely_commits(pin, link.path, lock_path):
            version = self._at(commit)
            excerpt = version.excerpt(link)
            if excerpt and excerpt.hash == pin.hash:
                return PinnedCode(version, excerpt)
        return None

    def _likely_commits(self, pin: LinkPin, path: str, lock_path: str) -> Iterator[str]:
        """Code is often confirmed before it is committed, and a squash drops the commit."""
        if pin.commit:
            yield pin.commit
        yield from self._log("--", path)
        if re.fullmatch("[0-9a-f]+", pin.hash):
            yield from self._log(f"-S{pin.hash}", "--no-textconv", "--", lock_path)

    def _version(self, commit: str) -> CodeVersion:
        return CodeVersion(self._view, commit)

    def _commits(self, *selection: str) -> list[str]:
        if not self._view.top or not selection[-1].isprintable():
            return []
        arguments = ("log", f"-{MAX_VERSIONS}", "--format=%H", *selection)
        return git.attempt(self._view.root, *arguments, env=git.OFFLINE).stdout.split()
