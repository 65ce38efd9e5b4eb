"""The findings about links, which are loaded only for specs that have some."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from sdd.backlog.board import has_begun
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding, Level
from sdd.documents.deltas import Edit
from sdd.errors import SddError
from sdd.evidence.governing import Governing
from sdd.evidence.standing import DRIFTED, Evidence, LinkStanding, read_evidence
from sdd.project.change import Change
from sdd.project.project import slug
from sdd.specs.delta_files import deltas
from sdd.wording import join_names

if TYPE_CHECKING:
    from sdd.checking.evidence_details import DriftDetails

_UNCONFIRMED = {
    "new": "It has no pin for {links}.",
    "reworded": "Its words have changed since it was confirmed.",
    "other-method": "Another method hashed {links}, so sdd can't tell what has changed.",
}


def link_findings(scope: CheckScope, linked: Sequence[Governing]) -> Iterator[Finding]:
    view = scope.code.view
    if not view:
        message = "Links were not checked, since sdd can't read the code from here."
        fix = "Mend the configuration. If it names a store, links can't be used: that has no code."
        yield Finding("note", "evidence-skipped", linked[0].path, 1, message, fix)
        return
    evidence = read_evidence(scope.project, view, linked)
    scope.code.asked.update(standing.link.path for standing in evidence.standings)
    for fault in evidence.faults:
        yield Finding.of("error", fault)
    review = _LinkReview(scope, evidence)
    doubtful = [standing for standing in evidence.standings if standing.state != "confirmed"]
    for _, standings in groupby(doubtful, lambda each: (each.path, each.requirement.line)):
        yield from review.findings(list(standings))


class _LinkReview:
    def __init__(self, scope: CheckScope, evidence: Evidence) -> None:
        self._scope = scope
        self._evidence = evidence

    def findings(self, standings: list[LinkStanding]) -> Iterator[Finding]:
        """For the links of one requirement that aren't confirmed."""
        for standing in standings:
            if standing.state == "gone":
                yield self._gone(standing)
        changed = [standing for standing in standings if standing.state == "changed"]
        if changed and not self._edits_of(changed[0]):
            yield self._changed(changed)
        unconfirmed = [standing for standing in standings if standing.state not in DRIFTED]
        if unconfirmed:
            yield _unconfirmed(unconfirmed)

    def _gone(self, standing: LinkStanding) -> Finding:
        for change, edit in self._edits_of(standing):
            if _drops(edit, standing):
                message = f"{standing.link} is gone, and {change} takes the link out."
                return _finding(
                    "note", "gone", standing, message, "Finish and archive that change."
                )
        message, fix = self._details.of_gone(standing)
        return _finding("error", "gone", standing, message, fix)

    def _changed(self, changed: list[LinkStanding]) -> Finding:
        first = changed[0]
        links = join_names([str(standing.link) for standing in changed])
        message = (
            f'"{first.requirement.name}" may no longer hold: {links} changed since it was '
            f"confirmed.{self._details.of_changed(changed)}"
        )
        change = slug(f"update {first.requirement.name}")
        topic = shlex.quote(f"bring {first.requirement.name} in {first.capability} up to date")
        fix = (
            f"If it still holds, run `{_confirm_command(first)}`. If not, change the spec: "
            f"edit it and then confirm it, or start a change with `sdd new {change} {topic}`."
        )
        return _finding("warning", "changed", first, message, fix)

    def _edits_of(self, standing: LinkStanding) -> list[tuple[str, Edit]]:
        return self._edits_under_way.get(
            (standing.capability.lower(), standing.requirement.name), []
        )

    @cached_property
    def _edits_under_way(self) -> dict[tuple[str, str], list[tuple[str, Edit]]]:
        """How claimed or started changes modify or remove requirements, by the present names."""
        edits = defaultdict(list)
        for row in self._scope.board.changes:
            if not has_begun(row.state == "claimed", row.tasks):
                continue
            with suppress(SddError):  # That change's own review reports it.
                for _, capability, delta in deltas(Change(self._scope.project, row.name)):
                    old_names = {edit.to: edit.name for edit in delta.edits if edit.to}
                    for edit in delta.edits:
                        if edit.kind in ("modified", "removed"):
                            name = old_names.get(edit.name, edit.name)
                            edits[capability.lower(), name].append((row.name, edit))
        return edits

    @cached_property
    def _details(self) -> "DriftDetails":
        from sdd.checking.evidence_details import DriftDetails  # It loads the outlines.

        return DriftDetails(self._scope.code, self._evidence.code)


def _drops(edit: Edit, standing: LinkStanding) -> bool:
    if edit.kind == "removed":
        return True
    wanted = edit.requirement
    return standing.link.kind in wanted.link_kinds and standing.link not in wanted.links


def _unconfirmed(standings: list[LinkStanding]) -> Finding:
    first = standings[0]
    sentences = [f'"{first.requirement.name}" is not confirmed.']
    for state, sentence in _UNCONFIRMED.items():
        if links := [str(standing.link) for standing in standings if standing.state == state]:
            sentences.append(sentence.format(links=join_names(links)))
    fix = f"If the code does what it says, run `{_confirm_command(first)}`."
    return _finding("note", "unconfirmed", first, " ".join(sentences), fix)


def _finding(level: Level, what: str, standing: LinkStanding, message: str, fix: str) -> Finding:
    return Finding(level, f"evidence-{what}", standing.path, standing.line, message, fix)


def _confirm_command(standing: LinkStanding) -> str:
    names = [standing.capability, standing.requirement.name]
    if any(name.startswith("-") for name in names):
        names.insert(0, "--")
    return f"sdd confirm {shlex.join(names)}"
