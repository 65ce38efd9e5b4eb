"""Whether changes' deltas would merge. The answers are cached, since `list` must be quick."""

from collections.abc import Collection, Mapping
from pathlib import Path

from sdd.checking.kept_answers import KeptAnswers
from sdd.documents.ticket import Ticket
from sdd.project.change import Change
from sdd.project.still import StillProject


def unmergeable(root: Path, tickets: Mapping[str, Ticket | None]) -> set[str]:
    """Those of these changes that fail."""
    if not tickets:
        return set()
    kept = KeptAnswers(root, "merges.json")
    answers = {name: kept.about_change(name, ticket) for name, ticket in tickets.items()}
    unknown = [name for name, fails in answers.items() if fails is None]
    failing = try_merges(root, unknown, kept)
    kept.save()
    return failing | {name for name, fails in answers.items() if fails}


def try_merges(root: Path, names: Collection[str], kept: KeptAnswers | None = None) -> set[str]:
    """Those that fail."""
    if not names:
        return set()
    from sdd.specs.history import History  # These are slow to import, and seldom needed.
    from sdd.specs.merge import merge

    project = StillProject(root)
    history = History(project)
    failing = set()
    for name in names:
        change = Change(project, name)
        errors = merge(change, history=history, only_errors=True).errors
        is_record = change.ticket and change.ticket.records_only
        if errors or (is_record and _is_untrue(change)):
            failing.add(name)
        if kept and not is_record:  # A record depends on the code too.
            kept.keep_for_change(name, bool(errors), history, errors)
    return failing


def _is_untrue(record: Change) -> bool:
    from sdd.specs.as_recorded import record_faults  # It reads the code.

    return bool(list(record_faults(record)))
