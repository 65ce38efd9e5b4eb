"""Names that a document gives beside a citation, and that the cited lines no longer have."""

import re
from collections import defaultdict
from collections.abc import Sequence

from sdd.backlog.drift import CurrentCode, Drift
from sdd.backlog.drift_diffs import drift_diffs
from sdd.documents.markdown import Document
from sdd.wording import join_names

_MARKED_NAME = re.compile(r"`((?:\w+(?:\.|::|#))*(\w+))(?:\([^`]*\))?`")  # `Loan.renew()`


def lost_name_notes(code: CurrentCode, drifts: Sequence[Drift]) -> list[str]:
    """Ask before the documents are edited, since the drifts know their lines by number."""
    changed = [drift for drift in drifts if drift.state == "changed" and drift.now]
    places = defaultdict(list)
    for diff in drift_diffs(code, changed):
        drift = diff.drift
        assert drift.now
        lost = _words(diff.cited) - _words(drift.now.span.of(code.lines(drift.now.path)))
        line = Document(code.project.read(drift.document) or "").lines[drift.line - 1]
        for name, last_part in _MARKED_NAME.findall(line):
            if last_part in lost and not drift.path.endswith(f".{last_part}"):
                places[name].append(f"{drift.document}:{drift.line}")

    notes = []
    for name, named_at in places.items():
        where = join_names(list(dict.fromkeys(named_at)))
        notes.append(f"`{name}` is no longer in the cited lines. Correct the name at {where}.")
    return notes


def _words(lines: Sequence[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))
