"""Whether a change that only records what exists still does. That stands in for a sign of work."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sdd.documents.deltas import Edit
from sdd.documents.links import Link
from sdd.documents.records_only import UNMARK, SeenHashes, read_seen_hashes
from sdd.errors import SddError
from sdd.evidence.locks import words_hash
from sdd.evidence.versions import CodeVersion
from sdd.project.change import Change
from sdd.project.project import blaming
from sdd.project.record import patch_record, record_path
from sdd.specs.delta_files import deltas
from sdd.wording import join_names, shell_name

OUTDATED = "record-outdated"
_UNLINKED = "record-unlinked"


class _PlacedEdit(NamedTuple):
    path: str
    key: str
    edit: Edit

    def error(self, code: str, message: str, fix: str) -> SddError:
        return SddError(code, message, fix, path=self.path, line=self.edit.requirement.line)


def record_as_seen(change: Change) -> str:
    """Say that its deltas hold for the code as it is now. Returns the path that was written."""
    edits = _edits(change)
    code = {str(link): found for link, found in _hashes(change, edits).items() if found}
    words = {each.key: words_hash(each.edit.requirement) for each in edits}
    return patch_record(change, SeenHashes(code, words).entry())


def confirm_record(change: Change) -> list[str]:
    """The same on a person's word, which mends no link. Returns the requirements' names."""
    for fault in record_faults(change):
        if fault.code == _UNLINKED:
            raise fault
    record_as_seen(change)
    return [each.edit.name for each in _edits(change)]


def record_revised(before: Change, after: Change, was_shown: Callable[[Link], bool]) -> None:
    """Say the same of the requirements that a revision edited, as far as their code was shown."""
    seen = _seen_hashes(after)
    earlier = {each.key: each.edit.requirement.text for each in _edits(before)}
    edited = []
    left_links: set[Link] = set()  # A hash is per link, and would vouch for their requirements too.
    for each in _edits(after):
        if earlier.get(each.key) == each.edit.requirement.text:
            left_links.update(each.edit.requirement.links)
        else:
            edited.append(each)

    hashes = _hashes(after, edited)
    shown = set(filter(was_shown, hashes))
    code = seen.code | {str(link): hashes[link] for link in sorted(shown - left_links, key=str)}
    words = dict(seen.edits)
    for _, key, edit in edited:
        if edit.requirement.links and shown.issuperset(edit.requirement.links):
            words[key] = words_hash(edit.requirement)
    if (code, words) != seen:
        patch_record(after, SeenHashes(code, words).entry())


def record_faults(change: Change) -> list[SddError]:
    """Nothing for any other change, or for one whose mark the gate has refused already."""
    if not change.is_record:
        return []
    try:
        return list(_faults(change))
    except SddError as error:
        return [error]


def reworded_since(change: Change) -> list[str]:
    """Notes for the archive. A review may reword a record, but no model has read that text."""
    if not change.is_record or record_faults(change):
        return []
    words = _seen_hashes(change).edits
    notes = []
    for _, key, edit in _edits(change):
        if words[key] != words_hash(edit.requirement):
            notes.append(f'"{edit.name}" was reworded after it was compared with the code.')
    return notes


def _faults(change: Change) -> Iterator[SddError]:
    seen = _seen_hashes(change)
    edits = _edits(change)
    if not edits:
        message = "It says that it records what exists, but it has no delta."
        yield SddError("not-a-record", message, UNMARK, path=change.path("proposal"))
    hashes = _hashes(change, edits)
    confirm = f"If the code does what it says, run `sdd ready {shell_name(change.name)}`."
    for each in edits:
        name, links = each.edit.name, each.edit.requirement.links
        gone = [str(link) for link in links if not hashes[link]]
        changed = [str(link) for link in links if hashes[link] != seen.code.get(str(link))]
        has_text = each.edit.kind not in ("removed", "renamed")
        if has_text and not any(link.kind == "code" for link in links):
            message = f'"{name}" links to no code, so nothing shows that it exists.'
            fix = "Add a line such as - Code: `src/loans.py::lend`, or move it to another change."
            yield each.error(_UNLINKED, message, fix)
        elif gone:
            message = f'"{name}" links to {join_names(gone)}, which sdd can\'t find.'
            yield each.error(_UNLINKED, message, "Correct the link.")
        elif each.key not in seen.edits:
            message = f'"{name}" came into this change after it was compared with the code.'
            yield each.error(OUTDATED, message, confirm)
        elif changed:
            message = f'"{name}" was not compared with {join_names(changed)} as it is now.'
            yield each.error(OUTDATED, message, confirm)


def _seen_hashes(change: Change) -> SeenHashes:
    path = record_path(change)
    with blaming(path):
        return read_seen_hashes(change.project.read(path) or "")


def _edits(change: Change) -> list[_PlacedEdit]:
    edits = []
    for path, capability, delta in deltas(change):
        for edit in delta.edits:
            edits.append(_PlacedEdit(path, f"{edit.kind} {capability}/{edit.name}", edit))
    return edits


def _hashes(change: Change, edits: list[_PlacedEdit]) -> dict[Link, str]:
    """Empty for a link that is gone."""
    links = [link for each in edits for link in each.edit.requirement.links]
    found = CodeVersion(change.project.codebase).fingerprints(links)
    return {link: " ".join(code or ()) for link, code in found.items()}
