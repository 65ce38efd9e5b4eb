"""The terms that work is judged by, which the work itself must leave alone."""

import re

from sdd.documents import pins
from sdd.documents.markdown import Document
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES
from sdd.project.record import read_record, record_path

_CONFIG_PATH = re.compile(r"openspec/config\.ya?ml", re.IGNORECASE)
# `- [x]` or `1. [X]`. The group is all that comes before the box.
_TICKED_BOX = re.compile(r"^(\s*(?:[-*+]|\d+[.)])\s+)\[[xX]\]", re.MULTILINE)


def same_terms(one: Change, other: Change) -> bool:
    paths = one.paths_used_as("terms") + other.paths_used_as("terms")
    return all(_terms(one, path) == _terms(other, path) for path in paths)


def forbidden_edits(
    before: Change, after: Change, changed: list[str], *, by_hand: bool
) -> list[str]:
    """A fault for each of the `changed` paths that alters what some work is judged by."""
    if not after.document("proposal"):
        return [f"The ticket was moved or archived, which is sdd's step. Restore {after.folder}."]

    edited = _edited_terms(before, after, changed)
    # A person may also have other changes in hand, and may consent to what an archive drops.
    if not by_hand:
        edited += [path for path in changed if _is_in_another_change(path, after)]
        if read_record(after).accept != read_record(before).accept:
            edited.append(record_path(after))

    faults = []
    for path in changed:
        if _CONFIG_PATH.fullmatch(path):
            faults.append(f"The configuration was edited: {path}.")
    for path in edited:
        faults.append(f"A ticket's terms were edited: {path}.")
    return faults


def _edited_terms(before: Change, after: Change, changed: list[str]) -> list[str]:
    if not before.ticket:
        return []
    edited = []
    for path in before.paths_used_as("terms"):
        if path in changed and _terms(before, path) != _terms(after, path):
            edited.append(path)
    return edited


def _is_in_another_change(path: str, change: Change) -> bool:
    if path.startswith((f"{change.folder}/", f"{ARCHIVE}/")):
        return False
    return path.startswith(f"{CHANGES}/")


def _terms(change: Change, path: str) -> str:
    """What a document asks for: ticking a box or renewing a citation doesn't alter that."""
    document = Document(change.project.read(path) or "")
    uncited = pins.LINK.sub("", pins.without_pins(document))
    unticked = _TICKED_BOX.sub(r"\1[ ]", uncited)
    return "\n".join(line.rstrip() for line in unticked.split("\n"))
