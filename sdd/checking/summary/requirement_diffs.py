"""Each requirement before and after: as a change asks, and as the main specs were edited."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from sdd.checking.summary.fork import Fork
from sdd.checking.summary.pairing import is_archived
from sdd.documents.deltas import Edit
from sdd.documents.prose_diff import prose_diff
from sdd.documents.specs import Requirement, Spec, read_spec, rewritten
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.specs.comparison import dropped_scenarios
from sdd.specs.delta_files import deltas, main_spec_path
from sdd.specs.history import History
from sdd.specs.merge import merge

_CONTEXT = 2  # Sentences. It is enough for a short scenario to be shown whole.


@dataclass(frozen=True)
class RequirementDiff:
    """`operation` is added, modified, removed, renamed, moved, or unchanged for an idle edit."""

    capability: str
    name: str
    operation: str
    before: str | None
    after: str | None
    diff: list[str]
    was: str = ""  # Its earlier name, or the capability that it was moved from.
    remark: str = ""  # The reason that a delta gives for a removal.
    scenarios: int = 0
    lost_scenarios: tuple[str, ...] = ()
    mismatch: str = ""  # How the main spec differs from what the delta expects or asked for.


@dataclass(frozen=True)
class SpecDiff:
    """What was edited in a main spec that no change in the pull request accounts for."""

    capability: str
    path: str
    requirements: list[RequirementDiff]
    other_text: list[str]  # A diff of what stands outside the requirements.


class _Wish(NamedTuple):
    """All that a delta asks of one requirement. It may both rename and modify it."""

    old_name: str
    name: str
    text: Requirement | None = None
    removal: Requirement | None = None
    modifies: bool = False


class SpecComparison:
    """Ask about each change first: `direct_edits` has whatever none of them accounts for."""

    def __init__(self, before: Project, now: Project, fork: Fork, history: History) -> None:
        self._before = before
        self._now = now
        self._fork = fork
        self._history = history
        self._accounted: dict[str, set[str]] = defaultdict(set)  # Names, by the spec's path.

    def asked_by(self, change: Change) -> list[RequirementDiff]:
        edits: dict[str, list[Edit]] = defaultdict(list)
        with suppress(SddError):  # The change's account says that its deltas can't be read.
            for file in deltas(change):
                edits[file.capability] += file.delta.edits
        drafts = {} if is_archived(change) else merge(change, history=self._history).drafts
        diffs = []
        for capability, in_capability in edits.items():
            path = self._spec_path(capability)
            drafted = drafts[path].editor.requirements if path in drafts else {}
            for wish in _wishes(in_capability):
                if is_archived(change):
                    diffs.append(self._as_archived(capability, path, wish))
                else:
                    diffs.append(self._as_proposed(capability, path, wish, drafted.get(wish.name)))
        return diffs

    def direct_edits(self) -> list[SpecDiff]:
        capabilities: dict[str, str] = {}
        for project in (self._before, self._now):
            capabilities |= {path: name for name, path in project.specs().items()}
        paths = sorted(self._fork.paths & capabilities.keys())
        # A requirement that comes with the very words of one that goes is renamed, or moved.
        gone: dict[tuple[str, ...], list[tuple[str, Requirement]]] = defaultdict(list)
        for path in paths:
            old, new = self._unaccounted(path)
            for name in old:
                if name not in new:
                    gone[tuple(old[name].words)].append((path, old[name]))

        diffs: dict[str, list[RequirementDiff]] = {path: [] for path in paths}
        for path in paths:
            old, new = self._unaccounted(path)
            for name, requirement in new.items():
                source, earlier = path, old.get(name)
                if not earlier and gone[tuple(requirement.words)]:
                    source, earlier = gone[tuple(requirement.words)].pop(0)
                diff = _compare(capabilities[path], name, earlier, requirement)
                if source != path:
                    diff = replace(diff, operation="moved", was=capabilities[source])
                if diff.operation != "unchanged":
                    diffs[path].append(diff)
        for removals in gone.values():
            for path, requirement in removals:
                diffs[path].append(
                    _compare(capabilities[path], requirement.name, requirement, None)
                )

        specs = [
            SpecDiff(capabilities[path], path, diffs[path], self._rest(path)) for path in paths
        ]
        return [spec for spec in specs if spec.requirements or spec.other_text]

    def _as_proposed(
        self, capability: str, path: str, wish: _Wish, drafted: Requirement | None
    ) -> RequirementDiff:
        """From the main spec as it is now, unless the pull request has applied the edit there."""
        spec = _spec(self._now, path)
        current = _named(spec, wish)
        awaits_rename = wish.old_name != wish.name and wish.old_name in spec.by_name
        awaits_links = drafted and current and set(drafted.links) != set(current.links)
        if _is_granted(spec, wish) and not awaits_rename and not awaits_links:
            return self._as_archived(capability, path, wish)
        after = wish.text or current
        if drafted and current and drafted.parts != current.parts:
            after = drafted  # It also holds what others have changed since the delta was written.
        if wish.removal:
            after = None
        diff = _with_wish(_compare(capability, wish.name, current, after), wish)
        if wish.modifies and not current:
            return replace(diff, operation="modified", mismatch="The main spec lacks it so far.")
        return diff

    def _as_archived(self, capability: str, path: str, wish: _Wish) -> RequirementDiff:
        spec = _spec(self._now, path)
        old = _named(_spec(self._before, path), wish)
        new = spec.by_name.get(wish.name)
        if _is_granted(spec, wish):
            mismatch = ""
        elif old == new or not prose_diff(_body(old), _body(new)):
            mismatch = "The main spec doesn't have this edit."
            old = _named(spec, wish)
            new = None if wish.removal else wish.text or old
            diff = _with_wish(_compare(capability, wish.name, old, new), wish)
            return replace(diff, mismatch=mismatch)
        else:
            mismatch = "The main spec's text, shown here, is not the delta's."
        self._accounted[path].update((wish.old_name, wish.name))
        diff = _with_wish(_compare(capability, wish.name, old, new), wish)
        return replace(diff, mismatch=mismatch)

    def _spec_path(self, capability: str) -> str:
        """A retired spec is only in the merge base."""
        with suppress(SddError):
            path = main_spec_path(self._now, capability)
            if self._now.read(path) is not None:
                return path
        return main_spec_path(self._before, capability)

    def _unaccounted(self, path: str) -> list[dict[str, Requirement]]:
        """The requirements of a spec that no change names: before, and now."""
        versions = []
        for project in (self._before, self._now):
            by_name = _spec(project, path).by_name
            versions.append(
                {name: by_name[name] for name in by_name if name not in self._accounted[path]}
            )
        return versions

    def _rest(self, path: str) -> list[str]:
        """A change that starts or retires a spec brings its title and purpose along."""
        specs = [_spec(project, path) for project in (self._before, self._now)]
        if self._accounted[path] and not all(spec.document.text for spec in specs):
            return []
        texts = []
        for spec in specs:
            removals = {requirement.line: None for requirement in spec.by_name.values()}
            texts.append(rewritten(spec, removals, []).removeprefix(spec.document.bom))
        old_text, new_text = texts
        return prose_diff(old_text, new_text)


def _spec(project: Project, path: str) -> Spec:
    """One that can't be read is a finding of the check."""
    try:
        return read_spec(project.read(path) or "")
    except SddError:
        return read_spec("")


def _wishes(edits: list[Edit]) -> Iterator[_Wish]:
    wishes = {edit.to: _Wish(edit.name, edit.to) for edit in edits if edit.to}
    removals = []
    for edit in edits:
        wish = wishes.get(edit.name, _Wish(edit.name, edit.name))
        if edit.kind == "removed":
            removals.append(wish._replace(removal=edit.requirement))
        elif not edit.to:
            wishes[edit.name] = wish._replace(
                text=edit.requirement, modifies=edit.kind == "modified"
            )
    given_up = {wish.old_name for wish in wishes.values() if wish.old_name != wish.name}
    for wish in wishes.values():
        if wish.text and wish.old_name == wish.name and wish.name in given_up:
            wish = wish._replace(old_name="")  # A new requirement takes over the name.
        yield wish
    yield from removals


def _named(spec: Spec, wish: _Wish) -> Requirement | None:
    """Under its old name, or under its new one if the rename has been made."""
    if not wish.old_name:
        return None
    return spec.by_name.get(wish.old_name) or spec.by_name.get(wish.name)


def _is_granted(spec: Spec, wish: _Wish) -> bool:
    requirement = spec.by_name.get(wish.name)
    if wish.removal or not requirement:
        return bool(wish.removal) and not requirement
    return not wish.text or wish.text.words == requirement.words


def _compare(
    capability: str, name: str, old: Requirement | None, new: Requirement | None
) -> RequirementDiff:
    diff = RequirementDiff(
        capability=capability,
        name=name,
        operation="unchanged",
        before=old.body.strip() if old else None,
        after=new.body.strip() if new else None,
        diff=prose_diff(_body(old), _body(new), _CONTEXT),
    )
    if old and new:
        diff = replace(diff, lost_scenarios=tuple(dropped_scenarios(old, new)))
        if old.name != name:
            return replace(diff, operation="renamed", was=old.name)
        return replace(diff, operation="modified") if diff.diff else diff
    if whole := old or new:
        operation = "added" if new else "removed"
        return replace(diff, operation=operation, scenarios=len(whole.parts) - 1)
    return diff


def _with_wish(diff: RequirementDiff, wish: _Wish) -> RequirementDiff:
    """What the delta itself says, even if the spec lacks the requirement that it names."""
    if wish.removal:
        diff = replace(diff, remark=wish.removal.body.strip())
    if diff.before is not None or diff.after is not None:
        return diff
    if wish.removal:
        return replace(diff, operation="removed")
    return replace(diff, operation="renamed", was=wish.old_name)


def _body(requirement: Requirement | None) -> str:
    return requirement.body if requirement else ""
