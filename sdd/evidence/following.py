"""Where the code of a link that is gone has moved to, or what it has been renamed to."""

import posixpath
import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from sdd.backlog import trail
from sdd.backlog.drift import CurrentCode
from sdd.codebase.syntax.canonical import renamed_forms
from sdd.codebase.syntax.definition import TITLED, VALUES, Definition
from sdd.codebase.syntax.fingerprint import Excerpt, excerpt_from, hash_of
from sdd.codebase.syntax.languages import language_of
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.syntax.spelling import words_of
from sdd.documents.evidence_lock import LinkPin
from sdd.documents.links import Link
from sdd.evidence.locks import lock_path
from sdd.evidence.pinned_past import PinnedPast
from sdd.evidence.replaced_links import last_names
from sdd.evidence.standing import LinkStanding
from sdd.evidence.versions import CodeVersion

MAX_FILES = 200  # That are parsed in the search for one link.
MAX_FILES_FOR_NEW_NAME = 20  # In these, every definition is hashed.
_MIN_LIKENESS = 0.6


class Successor(NamedTuple):
    link: Link
    is_same: bool  # Whether it is the pinned code, but for its name and place.


class Follower:
    """It names a successor only when there is just one."""

    def __init__(self, current: CurrentCode, code: CodeVersion, past: PinnedPast) -> None:
        self._current = current
        self._code = code
        self._past = past
        self._candidates = lru_cache(maxsize=MAX_FILES_FOR_NEW_NAME + 1)(self._definitions_in)
        self._changed_since = lru_cache(maxsize=None)(self._list_changed)

    def successor(self, standing: LinkStanding) -> Successor | None:
        link, pin = standing.link, standing.pin
        path = self._current.follow_renames(link.path)
        in_renamed_file = link._replace(path=path)
        excerpt = self._code.excerpt(in_renamed_file)
        if excerpt:
            return Successor(in_renamed_file, is_same=bool(pin and pin.hash == excerpt.hash))
        if not pin:
            return None

        pinned = self._past.find(pin, lock_path(standing.path))
        paths = _likeliest(in_renamed_file, self._changed_since(pin.commit))
        return self._search(in_renamed_file, pin, pinned.version if pinned else None, paths)

    def lookalike(self, standing: LinkStanding) -> Link | None:
        """The definition, new since the pin, that is most like the pinned code. It is a guess."""
        link, pin = standing.link, standing.pin
        pinned = pin and link.symbol and self._past.find(pin, lock_path(standing.path))
        if not pin or not pinned:
            return None
        changed = _likeliest(link, self._changed_since(pin.commit))[:MAX_FILES_FOR_NEW_NAME]
        likeness = {}
        for path in dict.fromkeys([link.path, *changed]):
            for definition, excerpt in self._candidates(path):
                found = Link(link.kind, path, _spelled_like(link, definition))
                share = _likeness(pinned.excerpt, excerpt)
                if share >= _MIN_LIKENESS and not pinned.version.excerpt(found):
                    likeness[found] = share
        return max(likeness, key=likeness.__getitem__, default=None)

    def predecessor(self, link: Link, now: CodeVersion, paths: Collection[str]) -> Successor | None:
        """The search, run backwards by a follower of an earlier version. `paths` differ from it."""
        excerpt = now.excerpt(link)
        if not excerpt or self._code.excerpt(link):
            return None
        pin = LinkPin("", "", str(link), excerpt.hash, excerpt.method, "")
        return self._search(link, pin, now, _likeliest(link, sorted(paths)))

    def _search(
        self, link: Link, pin: LinkPin, then: CodeVersion | None, paths: list[str]
    ) -> Successor | None:
        """What was there `then`, beside the pinned code, is a twin and no successor."""
        namesakes = self._in_files(link, self._mentioning(link, paths))
        newcomers = [each for each in namesakes if not then or not then.excerpt(each)]
        same = _only([each for each in newcomers if namesakes[each].hash == pin.hash])
        if link.symbol:
            for searched in ([link.path], paths[:MAX_FILES_FOR_NEW_NAME]):
                same = same or _only(list(self._renamed(link, pin, then, searched)))
        if same:
            return Successor(same, is_same=True)
        edited = _only(newcomers) if then and link.symbol else None
        return Successor(edited, is_same=False) if edited else None

    def _renamed(
        self, link: Link, pin: LinkPin, then: CodeVersion | None, paths: list[str]
    ) -> Iterator[Link]:
        """The definitions that would have the pin's hash under the link's name."""
        old_names = last_names(link.symbol)
        for path in paths:
            for definition, excerpt in self._candidates(path):
                forms = renamed_forms(excerpt.form, definition.names, old_names)
                if not any(hash_of(form) == pin.hash for form in forms):
                    continue
                found = Link(link.kind, path, _spelled_like(link, definition))
                # Without the past to go by, `DAYS = 14` may have a twin by chance.
                may_be_twin = then.excerpt(found) if then else definition.kind in VALUES
                if not may_be_twin:
                    yield found

    def _definitions_in(self, path: str) -> list[tuple[Definition, Excerpt]]:
        file = self._code.file(path)
        if not file:
            return []
        return [(same[0], excerpt_from(file, same)) for same in _by_name(file)]

    def _in_files(self, link: Link, paths: list[str]) -> dict[Link, Excerpt]:
        found = {}
        for path in paths[:MAX_FILES]:
            moved = link._replace(path=path)
            if excerpt := self._code.excerpt(moved):
                found[moved] = excerpt
        return found

    def _list_changed(self, commit: str) -> list[str]:
        """All of the files, if git can't say which."""
        changed = trail.changed_since(self._current.project, commit)
        if changed is None:
            return list(self._code.view.files())
        return changed

    def _mentioning(self, link: Link, paths: list[str]) -> list[str]:
        word = "".join(words_of(link.symbol)[-1:]).encode()
        return [path for path, content in self._code.contents(paths) if word in content]


def _likeliest(link: Link, changed: list[str]) -> list[str]:
    """The files in the link's language, and first those with its file's name."""
    paths = [path for path in changed if _is_same_language(path, link.path)]
    file_name = posixpath.basename(link.path)
    return sorted(paths, key=lambda path: posixpath.basename(path) != file_name)


def _only(links: list[Link]) -> Link | None:
    distinct = set(links)
    return distinct.pop() if len(distinct) == 1 else None


def _by_name(file: OutlinedFile) -> list[list[Definition]]:
    groups: dict[tuple[str, ...], list[Definition]] = {}
    for definition in file.definitions:
        groups.setdefault(definition.names, []).append(definition)
    return list(groups.values())


def _likeness(one: Excerpt, other: Excerpt) -> float:
    """The share of their words that they have in common."""
    words = [re.findall(r"\w+", "\n".join(excerpt.lines)) for excerpt in (one, other)]
    return SequenceMatcher(None, words[0], words[1]).quick_ratio()


def _spelled_like(link: Link, definition: Definition) -> str:
    if "::" in link.symbol and definition.kind not in TITLED:
        return "::".join(definition.names)
    return definition.qualified_name


def _is_same_language(path: str, other: str) -> bool:
    languages = [language_of(each) for each in (path, other)]
    grammars = {language.grammar if language else "" for language in languages}
    if grammars <= {"javascript", "typescript", "tsx"} or grammars <= {"c", "cpp"}:
        return True
    return posixpath.splitext(path)[1] == posixpath.splitext(other)[1]
