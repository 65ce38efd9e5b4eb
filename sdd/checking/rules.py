"""The rules of `sdd check`. A new one is a function, and a row in `RULES` at the end.

An error is only for what would break the gate or the archive.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

from sdd.backlog.gate import obstacles, stale_plan
from sdd.checking.check_scope import CheckScope
from sdd.checking.delta_links import unresolved_delta_links
from sdd.checking.delta_rules import (
    omitted_text,
    overlapping_changes,
    stacked_changes,
    unmergeable_deltas,
    weak_deltas,
)
from sdd.checking.drift_rules import drifted_citations
from sdd.checking.finding import LEVELS, Finding, Level, as_one
from sdd.checking.schema_rules import broken_schema, broken_schema_documents, ignored_store
from sdd.checking.spec_facts import spec_flaws
from sdd.errors import SddError
from sdd.evidence.governing import linked_requirements
from sdd.project.change import Change
from sdd.project.pattern_notes import unmatched_patterns
from sdd.specs.omissions import NO_PURPOSE


def apply_rules(scope: CheckScope) -> list[Finding]:
    """Every rule's findings, by file, line and level, and then in the order of the rules."""
    findings: list[Finding] = []
    for rule in RULES:
        findings += rule(scope)
    findings.sort(key=lambda finding: (finding.path, finding.line, LEVELS.index(finding.level)))
    # The gate and the merge can meet one fault; the gravest account stays.
    distinct: dict[tuple[str, int, str], Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.path, finding.line, finding.message), finding)
    return list(distinct.values())


def broken_configuration(scope: CheckScope) -> Iterator[Finding]:
    try:
        scope.project.codebase.hidden("openspec")  # This compiles the patterns of `exclude` too.
    except SddError as error:
        path = error.path or scope.project.config_path
        yield Finding.of("error", error, path)
        if not scope.code.view:
            yield Finding(
                level="note",
                code="citations-skipped",
                path=path,
                line=1,
                message=(
                    "Citations were not checked, since it isn't known which files are excluded."
                ),
                fix="Mend the configuration.",
            )


def idle_patterns(scope: CheckScope) -> Iterator[Finding]:
    project = scope.project
    if project.followed:  # A store holds none of the files that its patterns are for.
        return
    with suppress(SddError):  # A broken configuration is a finding of its own.
        for unmatched in unmatched_patterns(project):
            yield Finding(
                level="note",
                code="pattern-unmatched",
                path=project.config_path,
                line=unmatched.line,
                message=unmatched.message,
                fix=unmatched.fix,
            )


def unchecked_dependencies(scope: CheckScope) -> Iterator[Finding]:
    """One note for each release that a document cites, and that isn't here to be read."""
    first_lines: dict[tuple[str, str], int] = {}
    for cited in scope.code.unchecked:
        first_lines.setdefault((cited.document, cited.pin.release), cited.line)
    for (document, release), line in first_lines.items():
        yield Finding(
            level="note",
            code="dependency-unchecked",
            path=document,
            line=line,
            message=f"The citations of {release} were not checked: sdd can't read it here.",
            fix="To have them checked, install the project's dependencies.",
        )


def ticket_obstacles(scope: CheckScope) -> Iterator[Finding]:
    """What keeps a ticket from being ready, or would if it said that it was."""
    backlog = scope.board.backlog
    for row in scope.board.changes:
        ticket = backlog.tickets[row.name]
        if not ticket:
            continue
        change = Change(scope.project, row.name)
        for error in obstacles(row.name, backlog):
            if ticket.status == "ready" or error in ticket.faults:
                yield Finding.of("error", error, error.path or change.path("proposal"))
            elif error.code != "ticket-incomplete":  # A draft is allowed to be unfinished.
                yield Finding.of("warning", error, change.path("proposal"))


def stale_plans(scope: CheckScope) -> Iterator[Finding]:
    """One for each change, at its cause: the edit of its ticket."""
    stale = {}
    for row in scope.board.changes:
        ticket = scope.board.backlog.tickets[row.name]
        if ticket and (error := stale_plan(row.name, ticket)):
            level: Level = "error" if ticket.status == "ready" else "warning"
            stale[Change(scope.project, row.name)] = level, error
    if not stale:
        return
    from sdd.backlog.earlier_tickets import ticket_edits  # A fresh plan needs none of it.

    edits = ticket_edits(scope.project, list(stale))
    for change, (level, error) in stale.items():
        if edit := edits.get(change.name):
            error.line = edit.line
            error.message = f"{error.message}\n{edit.diff}".rstrip()
        yield Finding.of(level, error, change.path("proposal"))


def archived_paths(scope: CheckScope) -> Iterator[Finding]:
    for outdated in scope.outdated_paths:
        moves = [f"{move.source} is now {move.target}." for move in outdated.moves]
        yield Finding(
            level="note",
            code="path-archived",
            path=outdated.path,
            line=outdated.line,
            message=" ".join(moves),
            fix="Run `sdd check --fix`, which leaves a fresh plan fresh.",
        )


def unfounded_records(scope: CheckScope) -> Iterator[Finding]:
    """What keeps a change that only records what exists from being archived."""
    for row in scope.board.changes:
        ticket = scope.board.backlog.tickets[row.name]
        if ticket and ticket.records_only:
            from sdd.specs.as_recorded import OUTDATED, record_faults  # It reads the code.

            for fault in record_faults(Change(scope.project, row.name)):
                yield Finding.of("warning" if fault.code == OUTDATED else "error", fault, row.path)


def broken_documents(scope: CheckScope) -> Iterator[Finding]:
    for document in scope.documents:
        if not document.fault:
            continue
        never_delivered = document.kind.in_delivery == "withheld"
        open_fence = document.fault.code == "fence-unclosed"
        if never_delivered or (open_fence and document.kind.id != "tasks"):
            yield Finding.of("warning", document.fault, document.path)
        else:
            yield Finding.of("error", document.fault, document.path)


def damaged_pins(scope: CheckScope) -> Iterator[Finding]:
    for document in scope.documents:
        if document.pins_fault:
            yield Finding.of("warning", document.pins_fault, document.path)


def damaged_reproductions(scope: CheckScope) -> Iterator[Finding]:
    for document in scope.documents:
        if document.reproduction_fault:
            yield Finding.of("warning", document.reproduction_fault, document.path)


def empty_documents(scope: CheckScope) -> Iterator[Finding]:
    for document in scope.documents:
        if document.blank:
            yield Finding(
                level="warning",
                code="empty-document",
                path=document.path,
                line=1,
                message="The document is empty, and counts as not written.",
                fix="Write it, or delete it.",
            )


def tasks_without_checkboxes(scope: CheckScope) -> Iterator[Finding]:
    without_tasks = {row.name for row in scope.board.changes if not row.tasks.total}
    for document in scope.documents:
        if document.kind.id != "tasks" or document.blank or document.fault:
            continue
        if document.change in without_tasks and not document.uncounted:
            yield Finding(
                level="note",
                code="no-tasks",
                path=document.path,
                line=1,
                message="There is no checkbox here, so no task is counted.",
                fix="Write each as `- [ ] 1.1 Do it`.",
            )


def uncounted_tasks(scope: CheckScope) -> Iterator[Finding]:
    for document in scope.documents:
        for weight, error in document.uncounted:
            yield Finding.of(weight, error)


def citations_past_the_end(scope: CheckScope) -> Iterator[Finding]:
    """Citations without a pin, whose lines are in none of the files that they may mean."""

    def length(path: str) -> int:
        return len(scope.code.lines(path))

    for cited in scope.mentions:
        if not cited.paths:
            yield Finding(
                level="warning",
                code="citation-no-file",
                path=cited.document,
                line=cited.line,
                message=f"{cited.written}:{cited.lines} cites lines of a file that doesn't exist.",
                fix="Correct the path or, for a file to create, remove the line numbers.",
            )
            continue
        # A file that can't be read has no lines, and proves nothing.
        if not all(0 < length(path) < cited.last for path in cited.paths):
            continue
        longest = max(cited.paths, key=length)
        yield Finding(
            level="warning",
            code="citation-past-end",
            path=cited.document,
            line=cited.line,
            message=(
                f"{cited.written}:{cited.lines} is past the end of the file: "
                f"{longest} ends at line {length(longest)}."
            ),
            fix="Correct the line numbers, or remove them.",
        )


def flawed_main_specs(scope: CheckScope) -> Iterator[Finding]:
    """Warnings about the main specs, at most one of a kind for each."""
    without_purpose = []
    for path, flaw in spec_flaws(scope.project, scope.spec_paths, scope.kept):
        if flaw.code == NO_PURPOSE:
            without_purpose.append(Finding.of("note", flaw, path))
        else:
            yield Finding.of("warning", flaw, path)
    yield from as_one(without_purpose)


def drifted_links(scope: CheckScope) -> Iterator[Finding]:
    linked = list(linked_requirements(scope.project)) if scope.spec_paths else []
    if any(each.path in scope.spec_paths for each in linked):
        from sdd.checking.evidence_rules import link_findings  # Other specs need none of it.

        yield from link_findings(scope, linked)


RULES: tuple[Callable[[CheckScope], Iterator[Finding]], ...] = (
    broken_configuration,
    idle_patterns,
    drifted_citations,
    unchecked_dependencies,
    ticket_obstacles,
    stale_plans,
    unfounded_records,
    archived_paths,
    broken_documents,
    broken_schema,
    broken_schema_documents,
    ignored_store,
    damaged_pins,
    damaged_reproductions,
    empty_documents,
    tasks_without_checkboxes,
    uncounted_tasks,
    citations_past_the_end,
    weak_deltas,
    omitted_text,
    unmergeable_deltas,
    stacked_changes,
    overlapping_changes,
    unresolved_delta_links,
    flawed_main_specs,
    drifted_links,
)
