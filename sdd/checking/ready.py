"""`ready`: opening the gate, for a change that could then be delivered and archived."""

import os
from dataclasses import replace

from sdd.backlog.manage import Marked, open_gate, proposal_made_ready
from sdd.checking.check import check
from sdd.checking.finding import Finding
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import SPECS
from sdd.project.record import record_path
from sdd.specs.as_recorded import confirm_record
from sdd.specs.omissions import NO_PURPOSE
from sdd.wording import shell_name

# Once the work has begun, it is judged by the delta as it was agreed.
_NOTED_CODES = (NO_PURPOSE, "link-misspelled", "citation-past-end", "citation-no-file")


def ready(name: str, *, directory: str | os.PathLike[str] = ".") -> Marked:
    """Open the gate for a complete ticket, and confirm its citations against today's code."""
    change, proposal = proposal_made_ready(name, directory)
    findings = check(change.name, directory=change.project.root).findings
    _refuse_unmergeable(change, findings)
    compared = confirm_record(change) if change.is_record else []
    noted = [finding for finding in findings if finding.code in _NOTED_CODES]
    notes = [f"{each.path}:{each.line}: {each.message} {each.fix}" for each in noted]
    marked = open_gate(change, proposal)
    return replace(marked, compared=compared, notes=marked.notes + notes)


def _refuse_unmergeable(change: Change, findings: list[Finding]) -> None:
    """The gate reads no spec. What a change that this one waits for will add is no error."""
    merged_paths = {*change.spec_paths, record_path(change), change.folder}
    for finding in findings:
        concerns_merge = finding.path in merged_paths or finding.path.startswith(SPECS)
        if finding.level == "error" and concerns_merge:
            raise SddError(
                finding.code,
                f"{change.name} can't be ready, as it couldn't be archived. {finding.message}",
                f"{finding.fix} Then run `sdd ready {shell_name(change.name)}` again.",
                path=finding.path,
                line=finding.line,
            )
