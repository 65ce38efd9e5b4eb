"""The terms that work is judged by, which the work itself must leave alone."""

import re
from collections.abc import Mapping

from sdd.delivery.fault import Fault
from sdd.documents import pins
from sdd.documents.link_lines import without_link_lines
from sdd.documents.markdown import Document
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES
from sdd.project.record import read_record, record_path

_CONFIG_PATH = re.compile(r"openspec/config\.ya?ml", re.IGNORECASE)
# The files of any openspec/ folder of the repository, but not source that merely has that name.
_IN_OPENSPEC = re.compile(
    r"^openspec/|/openspec/(?:changes/|specs/|schemas/|templates/|config\.ya?ml$)", re.IGNORECASE
)
# A citation whose text is only its lines, as in `[10-24](/src/a.py#L10-L24)`.
_BARE_CITATION = re.compile(
    r"\[(?:[L\d:–-]+\]\(/|[\w@./+~-]+ [\w.+!~-]+, [\d-]+\]\(dep:)[^()\s#]+#L\d+(?:-L\d+)?\)"
)
_BOX = re.compile(r"\[ ?[xX]? ?\]")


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

    faults: list[str] = []
    for path in changed:
        if _CONFIG_PATH.fullmatch(path):
            faults.append(Fault(f"The configuration was edited: {path}.", edited=path))
    for path in edited:
        faults.append(Fault(f"A ticket's terms were edited: {path}.", edited=path))
    return faults


def unagreed_edits(
    before: Change, after: Change, changed: list[str], planned: Mapping[str, str]
) -> list[str]:
    """The changed paths under openspec/ in which more has happened than the ticking of boxes."""
    own_documents = before.paths_used_as("terms", "guidance")
    unagreed = []
    for path in filter(_IN_OPENSPEC.search, changed):
        if path in planned and planned[path] == fingerprint_documents(after, [path]):
            continue
        if path in own_documents and _terms(before, path) == _terms(after, path):
            continue
        unagreed.append(path)
    return unagreed


def fingerprint_documents(change: Change, paths: list[str]) -> str:
    """A hash of what these documents ask for."""
    return pins.digest([_terms(change, path) for path in paths])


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
    """What a document asks for: ticking a box or renewing a citation doesn't alter that.

    Nor do a delta's link lines, which `inspect_links` judges.
    """
    text = change.project.read(path) or ""
    document = Document(without_link_lines(text) if path in change.spec_paths else text)
    uncited = _BARE_CITATION.sub("", pins.without_pins(document))
    lines = [line.rstrip() for line in uncited.split("\n")]
    for box in Document(uncited).boxes:
        lines[box.line - 1] = _BOX.sub("[ ]", lines[box.line - 1], count=1)
    return "\n".join(lines).strip()
