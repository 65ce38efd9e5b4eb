"""Verifying work done by hand, in the user's own checkout."""

import os

from sdd.agents.engine import Observer
from sdd.delivery import verification
from sdd.delivery.base import Base
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.wording import shell_name


def verify(
    name: str, *, directory: str | os.PathLike[str] = ".", observer: Observer | None = None
) -> Envelope:
    """Run the base's checks on the files as they are, and write `verify-report.md`."""
    base = Base(directory)
    clone, project = base.clone, base.project
    fetched, local = clone.tip(base.branch, clone.remote), clone.tip(base.branch)
    if not local and not fetched:
        base.refresh()
    elif fetched and (not local or clone.contains(fetched, local)):
        base.now = base.at(fetched)
    change = Change(project, project.existing(name))
    word = shell_name(change.name)
    if not change.ticket:
        fix = f"Write it with `sdd propose {word}`."
        raise SddError("no-ticket", f"{change.name} has no ticket to verify against.", fix)
    work = verification.verify(base, change, (observer or Observer()).note, by_hand=True)
    project.write(work.path, report := work.report(base))
    summary = f"{change.name} passes its checks"
    summary += ", and needs a second check." if work.risks else "."
    if not work.results:
        summary = f"`sdd.delivery.checks` is empty on {base}, so nothing has tested {change.name}."
    return Envelope(
        status="blocked" if work.failures else "success" if work.results else "partial",
        outcome="failed" if work.failures else "verified" if work.results else "unchecked",
        executive_summary=" ".join(work.failures) or summary,
        detailed_report=report,
        artifacts=[work.path],
        risks=work.risks,
        next_recommended=f"sdd {'verify' if work.failures else 'archive'} {word}",
    )
