"""The findings about links, which are loaded only for specs that have some."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from sdd.backlog.board import has_begun, read_board
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding, Level
from sdd.checking.spec_advice import record_step, spec_command
from sdd.documents.deltas import Edit
from sdd.errors import SddError
from sdd.evidence.governing import Governing
from sdd.evidence.locks import lock_path
from sdd.evidence.standing import DRIFTED, LinkEvidence, LinkStanding, read_link_evidence
from sdd.project.change import Change
from sdd.specs.delta_files import deltas
from sdd.specs.open_records import OpenRecord, open_records
from sdd.wording import join_names

if TYPE_CHECKING:
    from sdd.checking.evidence_details import DriftDetails

_UNCONFIRMED = {
    "new": "It has no pin for {links}.",
    "reworded": "Its words have changed since it was confirmed.",
    "other-method": "Another method hashed {links}, so sdd can't tell what has changed.",
}


def link_findings(scope: CheckScope, linked: Sequence[Governing]) -> Iterator[Finding]:
    """`linked` are those of every spec, since the cache keeps only what was last asked for."""
    view = scope.code.view
    if not view:
        message = "Links were not checked, since sdd can't read the code from here."
        fix = "Mend the configuration. If it names a store, links can't be used: that has no code."
        yield Finding("note", "evidence-skipped", linked[0].path, 1, message, fix)
        return
    evidence = read_link_evidence(scope.project, view, linked)
    checked = [standing for standing in evidence.standings if standing.path in scope.spec_paths]
    scope.code.asked.update(standing.link.path for standing in checked)
    scope.links_checked = len(checked)
    unchecked = {each.path for each in linked} - scope.spec_paths
    other_locks = set(map(lock_path, unchecked))
    for fault in evidence.faults:
        if fault.path not in other_locks:
            yield Finding.of("error", fault)
    review = _LinkReview(scope, evidence)
    doubtful = [standing for standing in checked if standing.state != "confirmed"]
    for _, standings in groupby(doubtful, lambda each: (each.path, each.requirement.line)):
        yield from review.findings(list(standings))


class _LinkReview:
    def __init__(self, scope: CheckScope, evidence: LinkEvidence) -> None:
        self._scope = scope
        self._evidence = evidence

    def findings(self, standings: list[LinkStanding]) -> Iterator[Finding]:
        """For the links of one requirement that aren't confirmed."""
        record = self._records.get(standings[0].capability)
        for finding in self._findings(standings):
            if record and record.settles(standings[0].requirement.name):
                step = self._record_steps[record.capability]
                fix = f"The open change {record.change.name} repairs it. Review that, and run"
                finding = replace(finding, fix=f"{fix} `{step}`.")
            yield finding

    def _findings(self, standings: list[LinkStanding]) -> Iterator[Finding]:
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
        if standing.has_drifted and "--fix" not in fix:
            fix += f" {self._model_repair(standing)}"
        return _finding("error", "gone", standing, message, fix)

    def _changed(self, changed: list[LinkStanding]) -> Finding:
        first = changed[0]
        links = join_names([str(standing.link) for standing in changed])
        message = (
            f'"{first.requirement.name}" may no longer hold: {links} changed since it was '
            f"confirmed.{self._details.of_changed(changed)}"
        )
        fix = (
            f"If it still holds, run `{_confirm_command(first)}`. If not, change the spec and "
            f"then confirm it. {self._model_repair(first)}"
        )
        return _finding("warning", "changed", first, message, fix)

    def _model_repair(self, standing: LinkStanding) -> str:
        command = spec_command("specify", standing.capability)
        advice = f"`{command}` has a model repair the whole spec"
        if record := self._records.get(standing.capability):  # A second one would be refused.
            return f"{advice}, once {record.change.name} is archived."
        return f"{advice}."

    def _edits_of(self, standing: LinkStanding) -> list[tuple[str, Edit]]:
        return self._edits_under_way.get(
            (standing.capability.lower(), standing.requirement.name), []
        )

    @cached_property
    def _edits_under_way(self) -> dict[tuple[str, str], list[tuple[str, Edit]]]:
        """How claimed or started changes modify or remove requirements, by the present names."""
        edits = defaultdict(list)
        board = self._scope.board if self._scope.with_main_specs else read_board(self._scope.code)
        for row in board.changes:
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
    def _records(self) -> dict[str, OpenRecord]:
        return open_records(self._scope.project)

    @cached_property
    def _record_steps(self) -> dict[str, str]:
        return {capability: record_step(record) for capability, record in self._records.items()}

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
    return spec_command("confirm", standing.capability, standing.requirement.name)
