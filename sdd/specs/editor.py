"""One capability's spec while deltas are applied to it, and every reason to refuse an edit."""

import difflib
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sdd.documents.deltas import Edit
from sdd.documents.pins import digest
from sdd.documents.specs import Requirement, Spec, clean_name, rewritten
from sdd.errors import SddError
from sdd.specs.history import NO_HISTORY, SHALLOW, BaseRequirement
from sdd.specs.threeway import join_edits
from sdd.wording import shell_name

FindBase = Callable[[Requirement, Requirement | None], BaseRequirement]
MAX_ERRORS = 20  # Of one delta: each suggestion searches the whole spec.
_ORDER = ("renamed", "removed", "modified", "added", "")


@dataclass(frozen=True)
class Consent:
    """Acknowledgements. A `stored` one holds only for the text that its author saw."""

    change: str
    given: Collection[str] = ()
    stored: Collection[str] = ()

    def require(self, name: str, seen: str, code: str, message: str, fix: str) -> None:
        token = f"{name}@{digest(seen.split())[:8]}"
        if not {name, token} & set(map(clean_name, self.given)) and token not in self.stored:
            command = f"sdd archive {shell_name(self.change)} --accept {shlex.quote(name)}"
            quoted = token.replace("'", "''")
            store = f"add `sdd_accept: ['{quoted}']` to the change's .openspec.yaml"
            raise SddError(code, message, f"{fix} run `{command}`, or {store}.")


@dataclass
class SpecEditor:
    """`held` is the requirements by their present names; an added one starts on line 0."""

    capability: str
    spec: Spec
    consent: Consent
    held: dict[str, Requirement] = field(init=False)
    notes: list[str] = field(default_factory=list)
    done: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.held = dict(self.spec.by_name)
        self._original = {each.line: each for each in self.held.values()}
        self._copies = Counter(each.name for each in self.spec.requirements)

    def text(self) -> str:
        kept = {each.line: each for each in self.held.values()}
        added = [each for each in self.held.values() if not each.line]
        return rewritten(self.spec, {line: kept.get(line) for line in self._original}, added)

    def apply(self, edits: Collection[Edit], find_base: FindBase) -> list[SddError]:
        """Renames, removals, modifications, additions: OpenSpec's order, whatever the file's."""
        errors, seen = [], set()
        renamed = self._renamed_already(edits)
        ours = {edit.to or edit.name for edit in edits if edit.kind != "removed"}
        for edit in sorted(edits, key=lambda edit: _ORDER.index(edit.kind)):
            try:
                if (key := (edit.name, edit.kind == "renamed")) in seen:
                    message = f'The delta names "{edit.name}" twice.'
                    raise SddError("duplicate-requirement", message, "Keep one of the two.")
                seen.add(key)
                if self._copies[edit.name] > 1:
                    message = f'The {self.capability} spec has "{edit.name}" more than once.'
                    raise SddError("duplicate-requirement", message, "Keep one there.")
                if edit.kind == "renamed" and not renamed:
                    self._rename(edit)
                elif edit.kind == "removed":
                    self._remove(edit, find_base, ours)
                elif edit.kind == "modified":
                    self._modify(edit, find_base)
                elif edit.kind != "renamed":
                    self._add(edit)
            except SddError as error:
                error.line = error.line or edit.requirement.line
                errors.append(error)
                if len(errors) == MAX_ERRORS:
                    break
        return errors

    def _renamed_already(self, edits: Collection[Edit]) -> bool:
        """Chains and reused names can be recognised as done only when taken together."""
        first_names: dict[str, str] = {}
        for edit in (edit for edit in edits if edit.to):
            first_names[edit.to] = first_names.pop(edit.name, edit.name)
        if not first_names:
            return False
        added = {edit.name: edit.requirement.words for edit in edits if edit.kind == "added"}
        vacated = set(first_names.values()) - first_names.keys()
        left = all(n not in self.held or self.held[n].words == added.get(n) for n in vacated)
        return bool(vacated) and left and first_names.keys() <= self.held.keys()

    def _rename(self, edit: Edit) -> None:
        if edit.to in self.held and (edit.name not in self.held or edit.name == edit.to):
            return
        old = self._target(edit)
        self._refuse_taken(edit.to, but=edit.name)
        self.held[edit.to] = replace(self.held.pop(old.name), name=edit.to)
        self.done["renamed"] += 1

    def _remove(self, edit: Edit, find_base: FindBase, ours: Collection[str]) -> None:
        name = edit.name
        if not (now := self.held.get(name)):
            others = {other: self.held[other] for other in self.held if other not in ours}
            was = find_base(Requirement(name, ()), None).requirement
            twins = [other for other in others if was and others[other].words == was.words]
            if near := nearest(name, others) or "".join(twins[:1]):
                message = f'The {self.capability} spec has no requirement "{name}" to remove.'
                fix = f'Did you mean "{near}"? If it is gone already,'
                self.consent.require(name, near, "requirement-missing", message, fix)
            self.notes.append(f'"{name}" was not in {self.capability}, so nothing was removed.')
            return
        base = find_base(self._original.get(now.line, now), None)
        if not base.requirement:
            self._confirm_unknown(base, now, None)
        elif base.requirement.words != now.words:
            message = f'"{name}" has changed since this delta removed it.\n'
            message += difference(base.requirement, now, "then", "the spec now")
            self.consent.require(name, now.body, "clash", message, "To remove it all the same,")
        del self.held[name]
        self.done["removed"] += 1

    def _modify(self, edit: Edit, find_base: FindBase) -> None:
        now, wanted = self._target(edit), edit.requirement
        if wanted.words != now.words:
            wanted = self._reconciled(now, wanted, find_base)
        if _layout(wanted) != _layout(now):
            self.held[now.name] = replace(now, parts=wanted.parts)
            self.done["modified"] += 1

    def _reconciled(
        self, now: Requirement, wanted: Requirement, find_base: FindBase
    ) -> Requirement:
        """What the requirement should become, so that nobody else's edit is lost unseen."""
        name, base = now.name, find_base(self._original.get(now.line, now), wanted)
        if not base.requirement:
            self._confirm_unknown(base, now, wanted)
        elif not (merged := join_edits(base.requirement, now, wanted)):
            message = f'This change and another both changed the same part of "{name}".\n'
            message += difference(base.requirement, now, "before both", "the spec now") + "\n"
            message += difference(base.requirement, wanted, "before both", "this change")
            fix = "Edit the delta until it says all that should hold. Then"
            self.consent.require(name, now.body, "clash", message, fix)
        elif merged is not wanted:
            self.notes.append(f'"{name}" changed after this delta was written: both edits stand.')
            wanted = merged
        if dropped := _dropped(now, wanted):
            message = f'"{name}" would lose scenarios that the spec has: {", ".join(dropped)}.'
            fix = "MODIFIED replaces the whole requirement, so copy them in. To drop them,"
            self.consent.require(name, now.body, "scenario-dropped", message, fix)
        return wanted

    def _add(self, edit: Edit) -> None:
        if (now := self.held.get(edit.name)) and now.words == edit.requirement.words:
            return
        if not edit.kind:
            message = f'"{edit.name}" is in no section that says what to do with it.'
            fix = f"Put it under `## {'MODIFIED' if now else 'ADDED'} Requirements`."
            raise SddError("operation-missing", message, fix)
        self._refuse_taken(edit.name)
        self.held[edit.name] = replace(edit.requirement, line=0)
        self.done["added"] += 1

    def _target(self, edit: Edit) -> Requirement:
        if edit.name in self.held:
            return self.held[edit.name]
        was = {each.line for each in self._original.values() if each.name == edit.name}
        renamed = [name for name, each in self.held.items() if each.line in was]
        near = "".join(renamed) or nearest(edit.name, self.held)
        raise SddError(
            "requirement-missing",
            f'The {self.capability} spec has no requirement "{edit.name}".'
            if self.spec.document.text
            else f'There is no {self.capability} spec, so "{edit.name}" can\'t be {edit.kind}.',
            (f'Did you mean "{near}"? ' if near else "")
            + "Use the name that the spec has, or put a new requirement under ADDED. "
            "If another change adds it, archive that one first.",
        )

    def _refuse_taken(self, name: str, but: str = "") -> None:
        if twins := [held for held in self.held if held != but and _fold(held) == _fold(name)]:
            message = f'The {self.capability} spec already has a requirement "{twins[0]}".'
            fix = "Choose another name, or change that one under `## MODIFIED Requirements`."
            raise SddError("requirement-exists", message, fix)

    def _confirm_unknown(
        self, base: BaseRequirement, now: Requirement, wanted: Requirement | None
    ) -> None:
        message = (
            f'Nothing records which text of "{now.name}" this delta was written against, and '
            f"{base.doubt}. It could undo another change.\n"
        ) + difference(now, wanted, "the spec now", "this change")
        fix = {
            SHALLOW: "Run `git fetch --unshallow`. Or, if",
            NO_HISTORY: "`sdd check --fix` records it, unless an archived change edited it. Or, if",
        }.get(base.doubt, "If")
        code = "history-shallow" if base.doubt == SHALLOW else "base-unknown"
        self.consent.require(now.name, now.body, code, message, f"{fix} all of that is meant,")


def nearest(name: str, names: Iterable[str]) -> str:
    """The name that was probably meant: nearly the same, or the same with words added."""
    folded, own = {_fold(other): other for other in names}, _fold(name)
    close = difflib.get_close_matches(own, folded, n=1, cutoff=0.8)
    close = close or [o for o in folded if f" {o} " in f" {own} " or f" {own} " in f" {o} "]
    return folded[close[0]] if close else ""


def difference(old: Requirement, new: Requirement | None, before: str, after: str) -> str:
    texts = (old.body.split("\n"), new.body.split("\n") if new else [])
    lines = difflib.unified_diff(*texts, before, after, lineterm="", n=1)
    return "\n".join(f"    {line}".rstrip() for line in lines if not line.startswith("@@"))


@lru_cache(maxsize=8192)
def _fold(name: str) -> str:
    return " ".join(name.casefold().split())


def _layout(requirement: Requirement) -> list[str]:
    """Indentation has meaning in a list or an example; blank lines and trailing blanks don't."""
    return [line.rstrip() for line in requirement.body.split("\n") if line.strip()]


def _dropped(old: Requirement, new: Requirement) -> list[str]:
    """The titles of the scenarios that are gone. One with a new title and its old steps isn't."""
    titles, unmatched = Counter(title for title, _ in new.parts), []
    for title, text in old.parts:
        titles[title] -= 1
        if titles[title] < 0:
            unmatched.append((title, text))
    steps = Counter(_steps(text) for title, text in new.parts if titles[title] > 0)
    dropped = []
    for title, text in unmatched:
        steps[_steps(text)] -= 1
        if steps[_steps(text)] < 0:
            dropped.append(f'"{title}"')
    return dropped


def _steps(scenario: str) -> str:
    return " ".join(scenario.partition("\n")[2].split())
