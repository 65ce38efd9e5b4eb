"""Recording what a change's deltas were written against, so that a merge needn't ask git."""

from sdd.documents.deltas import targets
from sdd.documents.specs import Requirement
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.record import read_record, write_record
from sdd.specs.delta_files import deltas, main_spec_path
from sdd.specs.history import NO_HISTORY, SHALLOW, UNCOMMITTED, BaseFinder, History
from sdd.specs.threeway import join_edits


def record_bases(change: Change, history: History, *, proven_only: bool = False) -> str | None:
    """Record each base that is known. Returns the record's path, if that was written.

    With `proven_only`, today's text never stands in for a base that is in doubt.
    """
    try:
        return _update_record(change, history, proven_only)
    except SddError:  # The merge reports whatever can't be read.
        return None


def _update_record(change: Change, history: History, proven_only: bool) -> str | None:
    record = read_record(change)
    bases = {capability: dict(texts) for capability, texts in record.bases.items()}
    for delta_path, capability, delta in deltas(change):
        spec_path = main_spec_path(change.project, capability)
        for now, wanted in targets(delta, change.project.read(spec_path) or ""):
            finder = BaseFinder(
                history,
                change,
                recorded=bases.get(capability, {}),
                delta_path=delta_path,
                spec_path=spec_path,
            )
            if proven_only and finder.find(now, wanted).doubt:
                continue
            base = _base_to_record(finder, now, wanted)
            if base:
                bases.setdefault(capability, {})[now.name] = base.text
    if bases == record.bases:
        return None
    return write_record(change, bases)


def _base_to_record(
    finder: BaseFinder, now: Requirement, wanted: Requirement | None
) -> Requirement | None:
    base, doubt, _ = finder.find(now, wanted)
    below = finder.text_below(now.name)
    if below and wanted and base and base.words == now.words != below.words:
        return None  # It may stand on today's text, or on that of a change which is still open.
    if doubt == UNCOMMITTED:  # Recording it now says as much as committing it now would.
        return now
    if doubt in (NO_HISTORY, SHALLOW):
        # Git can't tell, so today's text will do, unless an archived change has edited it.
        if "modified" in finder.history.archived_edits(finder.spec_path, now.name):
            return None
        return now
    if base and wanted:
        joined = join_edits(base, now, wanted)
        # Once a delta has taken in what the spec gained, it stands on the new text.
        if joined and joined.words == wanted.words:
            taken_in = [link for link in now.links if link in wanted.links]
            return now.with_links([*base.links, *taken_in])
    return base
