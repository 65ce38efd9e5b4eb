"""The links in the deltas of finished work, whose code should exist by now, and slips in others."""

from collections.abc import Iterator
from contextlib import suppress

from sdd.backlog.board import Row
from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding
from sdd.documents.specs import Requirement
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.specs.delta_files import deltas
from sdd.wording import MAX_NAMED, join_names

_FIX = "Correct the link, or take it out. It must not reach the spec as it is."


def unresolved_delta_links(scope: CheckScope) -> Iterator[Finding]:
    linked = []
    unfinished = []
    for row in scope.board.changes:
        with suppress(SddError):  # Another rule reports what can't be read.
            finished = _linked_if_finished(scope, row)
            linked += finished
            ticket = scope.board.backlog.tickets[row.name]
            if not finished and not (ticket and ticket.records_only):
                unfinished += scope.merges[row.name].links
    if unfinished:
        from sdd.checking.link_typos import misspelled_links  # Most deltas have no links.

        yield from misspelled_links(unfinished, scope.code)
    if not linked or not scope.code.view:
        return
    from sdd.evidence.gone_links import why_gone  # Other changes need none of these.
    from sdd.evidence.versions import CodeVersion

    links = [link for _, requirement in linked for link in requirement.links]
    scope.code.asked.update(link.path for link in links)
    code = CodeVersion(scope.code.view)
    found = code.fingerprints(links)
    hints_left = MAX_NAMED  # Each may take a search of all the files' names.
    for path, requirement in linked:
        gone = [link for link in requirement.links if not found[link]]
        if not gone:
            continue
        hints = [why_gone(link, code, scope.code).hint for link in gone[:hints_left]]
        hints_left -= len(hints)
        names = join_names([str(link) for link in gone])
        message = f'The work is done, but sdd can\'t find {names}, in "{requirement.name}".'
        fix = "".join(dict.fromkeys(hints)) + _FIX
        yield Finding("warning", "link-unresolved", path, requirement.line, message, fix)


def _linked_if_finished(scope: CheckScope, row: Row) -> list[tuple[str, Requirement]]:
    """Each with its delta's path. A record has rules of its own."""
    if row.tasks.done < row.tasks.total or not scope.merges[row.name].links:
        return []
    from sdd.specs.readiness import shows_work  # It imports what reads the code.

    change = Change(scope.project, row.name)
    if change.is_record or not shows_work(change):
        return []
    linked = []
    for path, _, delta in deltas(change):
        linked += [(path, edit.requirement) for edit in delta.edits if edit.kind != "removed"]
    return linked
