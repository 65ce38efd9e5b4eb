"""One capability's spec while deltas are applied to it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from sdd.documents.deltas import Edit
from sdd.documents.link_edits import merged_links
from sdd.documents.links import Link
from sdd.documents.specs import Requirement, Spec, rewritten
from sdd.errors import SddError
from sdd.specs.comparison import difference, dropped_scenarios, folded, layout, nearest_name
from sdd.specs.consent import Consent, scenarios_in_words
from sdd.specs.history import BaseFinder, BaseRequirement
from sdd.specs.threeway import join_edits

MAX_ERRORS = 20  # Of one delta: each suggestion searches the whole spec.
_ORDER = ("renamed", "removed", "modified", "added", "")  # The last is an edit in no section.


class Overwrite(NamedTuple):
    """An accepted edit to a requirement that has changed, or may have, since the delta."""

    base: Requirement | None  # None if it isn't known.
    now: Requirement
    wanted: Requirement | None  # None for a removal.


class SpecEditor:
    """Edits `requirements` in memory, while `spec` stays as it was read.

    A requirement keeps its line through renames and edits. An added one has line 0.
    """

    def __init__(self, capability: str, spec: Spec, consent: Consent) -> None:
        self.capability = capability
        self.spec = spec
        self.consent = consent
        self.requirements = dict(spec.by_name)  # By their present names.
        self.notes: list[str] = []
        self.losses: list[str] = []  # A sentence for the scenarios that each acceptance gives up.
        self.overwrites: list[Overwrite] = []
        self.counts: Counter[str] = Counter()  # The edits that took effect, by operation.
        self.restated: set[str] = set()  # The names that were added or modified, if only alike.
        self._originals = {original.line: original for original in spec.by_name.values()}
        self._copies = Counter(original.name for original in spec.requirements)

    def apply(self, edits: Collection[Edit], bases: BaseFinder) -> list[SddError]:
        """Renames, removals, modifications, additions: OpenSpec's order, whatever the file's."""
        renames_are_done = self._renames_are_done(edits)
        kept_names = {edit.to or edit.name for edit in edits if edit.kind != "removed"}
        named_in_renames: set[str] = set()
        named_in_others: set[str] = set()
        errors = []
        for edit in sorted(edits, key=lambda edit: _ORDER.index(edit.kind)):
            named_so_far = named_in_renames if edit.kind == "renamed" else named_in_others
            try:
                self._refuse_duplicates(edit, named_so_far)
                if edit.kind == "renamed":
                    if not renames_are_done:
                        self._rename(edit)
                elif edit.kind == "removed":
                    self._remove(edit.name, bases, kept_names)
                elif edit.kind == "modified":
                    self._modify(edit, bases)
                else:
                    self._add(edit)
            except SddError as error:
                error.line = error.line or edit.requirement.line
                errors.append(error)
                if len(errors) == MAX_ERRORS:
                    break
        return errors

    def text(self) -> str:
        """The spec's own bytes, but for the edits."""
        by_line = {requirement.line: requirement for requirement in self.requirements.values()}
        replacements = {line: by_line.get(line) for line in self._originals}
        return rewritten(self.spec, replacements, self.added())

    def added(self) -> list[Requirement]:
        """In the order in which they were added."""
        return [requirement for requirement in self.requirements.values() if not requirement.line]

    def is_untouched(self, name: str) -> bool:
        return self.requirements.get(name) == self.spec.by_name.get(name)

    def new_names(self) -> dict[str, str | None]:
        """What each requirement of the spec is called now; None if it was removed."""
        by_line = {requirement.line: name for name, requirement in self.requirements.items()}
        return {original.name: by_line.get(line) for line, original in self._originals.items()}

    def _refuse_duplicates(self, edit: Edit, named_so_far: set[str]) -> None:
        """A delta may name a requirement once in a rename, and once in any other edit."""
        if edit.name in named_so_far:
            message = f'The delta names "{edit.name}" twice.'
            raise SddError("duplicate-requirement", message, "Keep one of the two.")
        named_so_far.add(edit.name)
        if self._copies[edit.name] > 1:
            message = f'The {self.capability} spec has "{edit.name}" more than once.'
            raise SddError("duplicate-requirement", message, "Keep one there.")

    def _renames_are_done(self, edits: Collection[Edit]) -> bool:
        """Chains and reused names can be recognised as done only when taken together."""
        first_names: dict[str, str] = {}  # By last name: A to B and B to C give {C: A}.
        for edit in edits:
            if edit.to:
                first_names[edit.to] = first_names.pop(edit.name, edit.name)
        vacated = set(first_names.values()) - first_names.keys()
        if not vacated:
            return False
        # A name that was given up is gone by now, unless the delta gave it to a new requirement.
        added_words = {edit.name: edit.requirement.words for edit in edits if edit.kind == "added"}
        for name in vacated:
            holder = self.requirements.get(name)
            if holder and holder.words != added_words.get(name):
                return False
        return all(last_name in self.requirements for last_name in first_names)

    def _rename(self, edit: Edit) -> None:
        old_name_remains = edit.name in self.requirements and edit.name != edit.to
        if edit.to in self.requirements and not old_name_remains:
            return
        old = self._target(edit)
        self._refuse_taken(edit.to, own_name=edit.name)
        del self.requirements[old.name]
        self.requirements[edit.to] = replace(old, name=edit.to)
        self.counts["renamed"] += 1

    def _remove(self, name: str, bases: BaseFinder, kept_names: Collection[str]) -> None:
        now = self.requirements.get(name)
        if not now:
            similar_name = self._meant_for_removal(name, bases, kept_names)
            if similar_name:
                self.consent.confirm_missing_removal(self.capability, name, similar_name)
            self.notes.append(f'"{name}" was not in {self.capability}, so nothing was removed.')
            return
        base = bases.find(self._original(now), None).without_links()
        now = now.without_links()
        if not base.requirement:
            self.consent.confirm_unknown_base(base.doubt, now, None)
            self.overwrites.append(Overwrite(None, now, None))
        elif base.requirement.words != now.words:
            self.consent.confirm_changed_removal(base.requirement, now)
            self.overwrites.append(Overwrite(base.requirement, now, None))
            self._note_loss(now, dropped_scenarios(now, base.requirement))
        del self.requirements[name]
        self.counts["removed"] += 1

    def _meant_for_removal(self, name: str, bases: BaseFinder, kept_names: Collection[str]) -> str:
        """What a missing name may stand for: a similar name, or its old text under a new one."""
        former = bases.find(Requirement(name, ()), None).requirement
        candidates = [other for other in self.requirements if other not in kept_names]
        similar_name = nearest_name(name, candidates)
        if similar_name:
            return similar_name
        for candidate in candidates:
            if former and self.requirements[candidate].words == former.words:
                return candidate
        return ""

    def _modify(self, edit: Edit, bases: BaseFinder) -> None:
        now = self._target(edit)
        wanted = edit.requirement
        has_other_links = wanted.link_kinds and set(wanted.links) != set(now.links)
        base = BaseRequirement()
        if wanted.words != now.words or has_other_links:
            base = bases.find(self._original(now), wanted)
        base_links = base.requirement.links if base.requirement else ()
        links = merged_links(base_links, now.links, wanted.links, wanted.link_kinds)
        self._note_links(now, wanted, links)

        if _changes_only_links(base.requirement, wanted) and wanted.words != now.words:
            self.notes.append(f'"{now.name}" keeps its newer words: this delta changes only links.')
            wanted = now
        elif wanted.words != now.words:
            said = self._reconcile(
                now.without_links(), wanted.without_links(), base.without_links()
            )
            if said.words != wanted.words or not wanted.links:
                wanted = said
        elif layout(wanted.without_links()) == layout(now.without_links()):
            wanted = now
        self._store(now, wanted.with_links(links))

    def _store(self, now: Requirement, new: Requirement) -> None:
        self.restated.add(now.name)
        if layout(new) != layout(now):
            self.requirements[now.name] = replace(now, parts=new.parts)
            self.counts["modified"] += 1

    def _note_links(self, now: Requirement, wanted: Requirement, links: Collection[Link]) -> None:
        for link in now.links:
            if link not in links:
                self.notes.append(f'"{now.name}" no longer links to {link}.')
            elif link.kind in wanted.link_kinds and link not in wanted.links:
                self.notes.append(f'"{now.name}" keeps {link}, which this delta may not have seen.')

    def _reconcile(
        self, now: Requirement, wanted: Requirement, base: BaseRequirement
    ) -> Requirement:
        """What the requirement should say, so that nobody else's edit is lost unseen."""
        joined = None
        if not base.requirement:
            self.consent.confirm_unknown_base(base.doubt, now, wanted)
        elif base.requirement.words == wanted.words:  # Joining would apply nothing of the delta.
            self.consent.confirm_reversal(now, wanted)
        else:
            joined = join_edits(base.requirement, now, wanted)
            if not joined:
                self.consent.confirm_clash(base.requirement, now, wanted)
            elif joined.words != wanted.words:
                note = f'"{now.name}" changed after this delta was written: both edits stand.'
                self.notes.append(note)
            elif base.is_assumed:
                self.notes.append(_unknown_order(now, wanted))
        if joined:
            wanted = joined
        else:
            self.overwrites.append(Overwrite(base.requirement, now, wanted))
        dropped = dropped_scenarios(now, wanted)
        if dropped:
            self.consent.confirm_dropped_scenarios(now, dropped)
        self._note_loss(now, dropped)
        return wanted

    def _note_loss(self, now: Requirement, titles: list[str]) -> None:
        if titles:
            self.losses.append(f'The spec loses {scenarios_in_words(titles)} of "{now.name}".')

    def _add(self, edit: Edit) -> None:
        now = self.requirements.get(edit.name)
        if now and now.words == edit.requirement.words:
            self._store(now, now.with_links([*now.links, *edit.requirement.links]))
            return
        if not edit.kind:
            operation = "MODIFIED" if now else "ADDED"
            message = f'"{edit.name}" is in no section that says what to do with it.'
            fix = f"Put it under `## {operation} Requirements`."
            raise SddError("operation-missing", message, fix)
        self._refuse_taken(edit.name)
        self.requirements[edit.name] = replace(edit.requirement, line=0)
        self.restated.add(edit.name)
        self.counts["added"] += 1

    def _original(self, requirement: Requirement) -> Requirement:
        """The requirement as it was read, and so under the name that its history has."""
        return self._originals.get(requirement.line, requirement)

    def _target(self, edit: Edit) -> Requirement:
        """The requirement that an edit names, or a refusal that suggests one."""
        if edit.name in self.requirements:
            return self.requirements[edit.name]
        if self.spec.document.text:
            message = f'The {self.capability} spec has no requirement "{edit.name}".'
        else:
            message = f'There is no {self.capability} spec, so "{edit.name}" can\'t be {edit.kind}.'
        fix = "Use the name that the spec has, or put a new requirement under ADDED."
        suggestion = self._renamed_to(edit.name) or nearest_name(edit.name, self.requirements)
        if suggestion:
            fix = f'Did you mean "{suggestion}"? {fix}'
        raise SddError("requirement-missing", message, fix)

    def _renamed_to(self, old_name: str) -> str:
        """The name that an earlier edit gave a requirement of the spec, or ""."""
        original = self.spec.by_name.get(old_name)
        if original:
            for name, requirement in self.requirements.items():
                if requirement.line == original.line:
                    return name
        return ""

    def _refuse_taken(self, name: str, own_name: str = "") -> None:
        folded_name = folded(name)
        for other in self.requirements:
            if other != own_name and folded(other) == folded_name:
                message = f'The {self.capability} spec already has a requirement "{other}".'
                fix = "Choose another name, or change that one under `## MODIFIED Requirements`."
                raise SddError("requirement-exists", message, fix)


def _changes_only_links(base: Requirement | None, wanted: Requirement) -> bool:
    if not base or not wanted.link_kinds:
        return False
    return base.words == wanted.words and set(base.links) != set(wanted.links)


def _unknown_order(now: Requirement, wanted: Requirement) -> str:
    diff = difference(now, wanted, "the spec before", "this change")
    return (
        f"Git's history of \"{now.name}\" starts with this delta, so sdd can't tell whether the "
        f"spec was edited after it was written. See that all of this is meant.\n{diff}"
    )
