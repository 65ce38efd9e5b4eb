"""The last standalone exploration: keeping it, and whether a name is meant to adopt it."""

import difflib
import re
from pathlib import Path

from sdd import disk
from sdd.documents import exploration
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.project import slug
from sdd.project.stores import Store
from sdd.wording import shell_name

_TYPO_LIKENESS = 0.8


def keep_standalone(store: Store, document: str, suggested_name: str) -> None:
    with store.lock():
        store.standalone = document
        disk.write_text(_name_file(store), suggested_name)


def sound_standalone(store: Store) -> Document:
    """A crash or a full disk may have left it cut short, or filled with zeros."""
    document = Document(store.standalone)
    if "\0" in document.text or document.unclosed_line:
        message = "The saved copy of the last exploration is damaged."
        raise SddError("exploration-broken", message, 'Explore again with `sdd explore "TOPIC"`.')
    return document


def refuse_likely_typo(store: Store, name: str) -> None:
    """A slip in one change's name must not make another change, of an unrelated exploration."""
    project = store.project
    open_changes = project.changes()
    title = exploration.title(Document(store.standalone))
    if name in open_changes or name in (_suggested_name(store), slug(title)):
        return
    meant = _change_meant(name, [*open_changes, *project.archived()])
    if meant:
        fix = (
            f'Did you mean {meant}? To make a new change of the last exploration, "{title}", '
            f"run `sdd propose {shell_name(name)} --adopt`."
        )
        raise SddError("no-such-change", f"There is no change named {name}.", fix)


def _change_meant(name: str, known: list[str]) -> str:
    """One that is spelt nearly alike, or that has all the name's words."""
    words = set(name.split("-"))
    others = [other for other in known if not _is_sequel(name, other)]
    alike = difflib.get_close_matches(name, others, n=1, cutoff=_TYPO_LIKENESS)
    fuller = [other for other in others if words <= set(slug(other).split("-"))]
    return next(iter(alike + fuller), "")


def _is_sequel(name: str, other: str) -> bool:
    """As `renew-loans-ui` is to `renew-loans`, and `phase-2` to `phase-1`."""
    if set(name.split("-")) > set(other.split("-")):
        return True
    return re.sub(r"\d+", "0", name) == re.sub(r"\d+", "0", other)


def _suggested_name(store: Store) -> str:
    try:
        return _name_file(store).read_text("utf-8", "replace")
    except OSError:
        return ""


def _name_file(store: Store) -> Path:
    return disk.state_folder(store.project.root) / "last-exploration-name"
