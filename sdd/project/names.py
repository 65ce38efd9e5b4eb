"""The names of changes: making a good one, and telling which change a path means."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sdd.errors import UsageError

MAX_NAME = 100

_ARCHIVE = "archive"
_HYPHENATED_WORDS = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
# The archive's own folder, and the device names that Windows allows no folder to have.
_RESERVED_NAME = re.compile(r"archive|con|prn|aux|nul|com\d|lpt\d")
_LEADING_DATES = re.compile(r"^(?:\d{4}-\d\d-\d\d[-_])+")  # `2025-01-31-`, once or more.
_CAMEL_CASE_BOUNDARY = "([a-z])([A-Z][a-z])"  # The `wLo` of `renewLoans`.


def slug(text: str, limit: int = MAX_NAME) -> str:
    """A good name for a change, made from any text; "" if the text has nothing to go on."""
    decomposed = unicodedata.normalize("NFKD", text)
    unaccented = "".join(char for char in decomposed if not unicodedata.combining(char))
    spaced = re.sub(_CAMEL_CASE_BOUNDARY, r"\1 \2", unaccented)
    words = re.findall("[a-z0-9]+", spaced.lower())
    name = "-".join(words)
    if len(name) > limit:
        whole_words, _, _ = name[: limit + 1].rpartition("-")
        name = whole_words or name[:limit]
    if _RESERVED_NAME.fullmatch(name):
        return f"{name}-change"
    return name


def undated(folder: str) -> str:
    return _LEADING_DATES.sub("", folder)


def dates_of(folder: str) -> str:
    """They put namesakes in order. The second of one day has that date twice, and sorts later."""
    return folder.removesuffix(undated(folder))


def is_archived_as(name: str, folder: str) -> bool:
    """Whether the archive's folder is this name after any dates. It may be a dated name itself."""
    before, found, after = folder.rpartition(name)
    return bool(found) and not after and not undated(before)


def may_be_archived_as(name: str, folder: str) -> bool:
    """The first release put the day of archiving, which is no earlier, in place of a name's own."""
    return is_archived_as(name, folder) or (undated(name) == undated(folder) and folder >= name)


def folder_meant(name: str, archive: Sequence[str]) -> str:
    """The newest of the archive's folders that has this name, or nothing."""
    if name in archive:
        return name
    for is_meant in (is_archived_as, may_be_archived_as):
        for folder in sorted(archive, key=dates_of, reverse=True):
            if is_meant(_fold(name), _fold(folder)):
                return folder
    return ""


def spelled_as_known(name: str, known: Collection[str]) -> str:
    """The one known name that differs only as macOS and Windows allow it to; else this one."""
    if name in known:
        return name
    folded = _fold(name)
    alike = [other for other in known if _fold(other) == folded]
    return alike[0] if len(alike) == 1 else name


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def require_good_name(name: str) -> str:
    """The name, if a new change may have it."""
    good_name = slug(name)
    if name == good_name and _HYPHENATED_WORDS.fullmatch(name):
        return name
    raise UsageError(
        "bad-name",
        f"{name[:MAX_NAME]!r} can't name a change: use lower-case words joined by hyphens.",
        f"Try {good_name or 'a name such as renew-loans'}.",
    )


def change_meant(given: str, changes: Path, known: Collection[str], starts: Sequence[Path]) -> str:
    """The folder in `changes` that a name or a path means: `c`, or `archive/2026-01-02-c`.

    A path may be from any of the `starts`. One that leads to no change comes back as it was given.
    """
    if given not in known:
        given = given.strip()
    is_path = any(character in given for character in "/\\.")
    if given in known or not is_path or "\0" in given:
        return spelled_as_known(given, known)
    return spelled_as_known(_folder_at(given, changes, starts), known)


def _folder_at(given: str, changes: Path, starts: Sequence[Path]) -> str:
    path = os.path.expanduser(given.replace("\\", "/"))
    places = list(_places_in(changes, path, [*starts, changes.parent, changes]))
    for place in places:
        if os.path.lexists(changes / place):
            return _change_folder(place)
    # The change may be a new one, or be only in a commit. Then the path itself has to spell it.
    spelled = f"/{Path(path).as_posix()}/"
    for place in places:
        folder = _change_folder(place)
        if f"/changes/{folder}/" in spelled or spelled == f"/{folder}/":
            return folder
    return given


def _places_in(changes: Path, path: str, starts: Sequence[Path]) -> Iterator[Path]:
    """Where in `changes` the path leads from each start, as written and with its links followed."""
    for start in starts:
        for tidy in (os.path.abspath, os.path.realpath):
            with suppress(ValueError):  # It leads elsewhere.
                place = Path(tidy(start / path)).relative_to(changes)
                if place.parts:
                    yield place


def _change_folder(place: Path) -> str:
    if place.parts[0] == _ARCHIVE:
        return "/".join(place.parts[:2])
    return place.parts[0]
