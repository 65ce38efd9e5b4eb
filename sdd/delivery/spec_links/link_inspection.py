"""Finding out what the work does to links. It may add them and move them, and never lose one."""

from collections.abc import Sequence
from contextlib import suppress

from sdd.backlog.drift import CurrentCode
from sdd.delivery.fault import Fault
from sdd.delivery.spec_links.link_work import LinkWork, NewLink
from sdd.documents.deltas import read_delta, targets
from sdd.documents.evidence_lock import LOCK_NAME, LinkPin
from sdd.documents.link_lines import remarks_on_link_lines, without_link_lines
from sdd.documents.links import Link
from sdd.documents.specs import Requirement, read_spec
from sdd.errors import SddError
from sdd.evidence.affected import affected_requirements
from sdd.evidence.following import Follower
from sdd.evidence.gone_links import why_gone
from sdd.evidence.pinned_past import PinnedPast
from sdd.evidence.standing import LinkStanding
from sdd.evidence.versions import CodeVersion
from sdd.project.change import Change
from sdd.project.project import SPECS
from sdd.specs.brought_links import unresolved_links
from sdd.specs.delta_files import DeltaFile, deltas, main_spec_path, touched_by


def inspect_links(before: Change, after: Change, commit: str, changed: list[str]) -> LinkWork:
    """`before` is the change at the commit from which the `changed` paths differ."""
    inspector = _LinkInspector(before, after, commit)
    work = inspector.work
    for path in changed:
        if path.startswith(f"{SPECS}/") and path.lower().endswith(f"/{LOCK_NAME}"):
            work.faults.append(f"The work edits {path}, which sdd writes itself. Restore it.")
    # A spec that can't be read is an edit like any other, and the archive refuses such a delta.
    for capability, path in after.project.specs().items():
        if path in changed:
            with suppress(SddError):
                inspector.inspect_spec(capability, path)
    with suppress(SddError):
        for file in deltas(after):
            inspector.inspect_delta(file, is_edited=file.path in changed)
        for error in unresolved_links(after, earlier=before.project):
            work.unresolved.append(f"{error} {error.fix}.")

    mentioned = {touch.target for touch in touched_by(after)}
    besides = {(new.requirement, str(new.link)) for new in work.new if new.is_same or not new.was}
    for affected in affected_requirements(after.project, commit, changed, besides):
        if (affected.capability.lower(), affected.name) not in mentioned:
            work.unmentioned.append(affected)
    return work


class _LinkInspector:
    def __init__(self, before: Change, after: Change, commit: str) -> None:
        self.work = LinkWork()
        self._before = before.project
        self._after = after.project
        self._old_code = CodeVersion(self._after.codebase, commit)
        self._code = CodeVersion(self._after.codebase)
        self._current = CurrentCode(self._after)

    def inspect_spec(self, capability: str, path: str) -> None:
        old_text, text = self._before.read(path) or "", self._after.read(path) or ""
        old, new = read_spec(old_text).requirements, read_spec(text).requirements
        says_the_same = [each.words for each in old] == [each.words for each in new]
        if not says_the_same or without_link_lines(old_text) != without_link_lines(text):
            return
        self.work.paths.append(path)
        self._refuse_remarks(path, old_text, text)
        for earlier, requirement in zip(old, new, strict=True):
            for link in self._compare(path, capability, requirement, earlier.links):
                self._refuse_removal(path, requirement, link)

    def inspect_delta(self, file: DeltaFile, is_edited: bool) -> None:
        """A kind of link that a delta doesn't name stays as the spec has it."""
        path, capability, delta = file
        old_text = self._before.read(path) or ""
        spec_text = self._before.read(main_spec_path(self._before, capability)) or ""
        if is_edited:
            self._refuse_remarks(path, f"{old_text}\n{spec_text}", delta.spec.document.text)
        written = {edit.name: edit.requirement for edit in read_delta(old_text).edits}
        in_spec = {wanted.line: now.links for now, wanted in targets(delta, spec_text) if wanted}
        for edit in delta.edits:
            if edit.kind in ("removed", "renamed"):
                continue
            requirement = edit.requirement
            earlier = written.get(edit.name, Requirement(edit.name, ()))
            links = in_spec.get(requirement.line, ())
            implied = [link for link in links if link.kind not in earlier.link_kinds]
            own = [link for link in earlier.links if link not in links]
            self._inspect_edit(file, requirement, earlier, implied, own)

    def _inspect_edit(
        self,
        file: DeltaFile,
        requirement: Requirement,
        earlier: Requirement,
        implied: list[Link],
        own: list[Link],
    ) -> None:
        path = file.path
        lost = self._compare(path, file.capability, requirement, [*earlier.links, *implied], own)
        for link in lost:
            if link not in implied:
                self._refuse_removal(path, requirement, link)
        if not earlier.link_kinds <= requirement.link_kinds and not set(lost) - set(implied):
            text = f'The work deletes a link line of "{earlier.name}" in {path}.'
            self.work.faults.append(Fault(text, "Put it back."))
        if left_out := [link for link in lost if link.kind in requirement.link_kinds]:
            links = [*requirement.links, *left_out]
            self.work.completed.setdefault(path, {})[requirement.line] = links

        gained = [new for new in self.work.new if new.capability == file.capability]
        is_linked_in_spec = any(new.requirement == requirement.name for new in gained)
        if not (requirement.links or lost or is_linked_in_spec):
            self.work.unlinked.append(requirement.name)
        moved = {new.was for new in gained}
        for link in dict.fromkeys([*requirement.links, *lost]):
            if link not in moved and not self._code.excerpt(link):
                self.work.dead.append((requirement.name, link))

    def _compare(
        self,
        path: str,
        capability: str,
        requirement: Requirement,
        earlier: Sequence[Link],
        own: Sequence[Link] = (),
    ) -> list[Link]:
        """Note the links that it has gained, and return those that it has lost outright.

        `own` are those of the earlier links that the change brings, and no spec has yet.
        """
        added = []
        for link in requirement.links:
            if link in earlier:
                continue
            if self._code.excerpt(link) and not link.path.startswith("openspec/"):
                added.append(link)
            else:
                hint = why_gone(link, self._code, self._current).hint
                self.work.faults.append(
                    f'The work links "{requirement.name}" in {path} to {link}, which is no file '
                    f"or definition of the code. {hint}Write it as path::symbol."
                )
        missing = [link for link in earlier if link not in requirement.links]
        moves = self._pair(missing, added)
        corrections = self._corrections([link for link in missing if link in own], added, moves)
        moves |= corrections
        for old, (link, is_same) in moves.items():
            is_correction = old in corrections
            new = NewLink(path, capability, requirement.name, link, old, is_same, is_correction)
            self.work.new.append(new)
        successors = {link for link, _ in moves.values()}
        for link in added:
            if link not in successors:
                self.work.new.append(NewLink(path, capability, requirement.name, link))
        return [link for link in missing if link not in moves]

    def _pair(self, missing: list[Link], added: list[Link]) -> dict[Link, tuple[Link, bool]]:
        """A link may move only from code that the work took away, to code that the work wrote."""
        if not missing:
            return {}
        then = self._old_code.fingerprints([*missing, *added])
        now = self._code.fingerprints([*missing, *added])
        vacated = [link for link in missing if then[link] and not now[link]]
        written = [link for link in added if then[link] != now[link]]
        moves = {}
        for old in vacated:
            if twin := self._twin(old, [link for link in written if link.kind == old.kind]):
                moves[old] = (twin, True)
        taken = {link for link, _ in moves.values()}
        for old in vacated:
            candidates = [link for link in written if link.kind == old.kind]
            if candidates and old not in moves:  # Two definitions may have become one.
                successor = min(candidates, key=lambda link: link in taken)
                moves[old] = (successor, False)
                taken.add(successor)
        return moves

    def _corrections(
        self, missing: list[Link], added: list[Link], moves: dict[Link, tuple[Link, bool]]
    ) -> dict[Link, tuple[Link, bool]]:
        """A link that never led anywhere guards no code, so any of its kind may take its place."""
        taken = {link for link, _ in moves.values()}
        corrections = {}
        for old in missing:
            candidates = [link for link in added if link.kind == old.kind]
            if candidates and not self._old_code.excerpt(old) and not self._code.excerpt(old):
                successor = min(candidates, key=lambda link: link in taken)
                corrections[old] = (successor, False)
                taken.add(successor)
        return corrections

    def _twin(self, old: Link, candidates: list[Link]) -> Link | None:
        """The candidate that is the same code, under another name or in another file."""
        was = self._old_code.excerpt(old)
        if not was or not candidates:
            return None
        pin = LinkPin("", "", str(old), was.hash, was.method, self._old_code.commit)
        standing = LinkStanding("", "", Requirement("", ()), old, "gone", pin)
        follower = Follower(self._current, self._code, PinnedPast(self._code.view))
        successor = follower.successor(standing)
        hashes = {was.hash}
        if successor and successor.is_same and (renamed := self._code.excerpt(successor.link)):
            hashes.add(renamed.hash)
        for link, code in self._code.fingerprints(candidates).items():
            if code and code.hash in hashes:
                return link
        return None

    def _refuse_removal(self, path: str, requirement: Requirement, link: Link) -> None:
        self.work.faults.append(
            f'The work takes the link {link} from "{requirement.name}" in {path}. Put it back: '
            "a link may only be pointed at the same code, where the work moved or renamed it."
        )

    def _refuse_remarks(self, path: str, old_text: str, text: str) -> None:
        if remarks_on_link_lines(text) - remarks_on_link_lines(old_text):
            fault = f"The work writes more than links on a link line in {path}."
            self.work.faults.append(Fault(fault, "Take the other words out."))
