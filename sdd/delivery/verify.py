"""The command `sdd verify`: a report on work done by hand, in the user's own checkout."""

import os
from typing import NamedTuple

from sdd.agents.options import Observer
from sdd.backlog.next_step import no_ticket, refuse_record
from sdd.backlog.stint import has_stint, require_applied
from sdd.delivery.in_editor.judging import held_job, judge
from sdd.delivery.in_editor.remedies import Remedy, how_to_get_checks, remedies_for
from sdd.delivery.repository.base import Base
from sdd.delivery.verification import Verification, verify_work_by_hand
from sdd.envelope import Envelope, Status
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.wording import shell_name


class Verified(NamedTuple):
    envelope: Envelope
    remedies: list[Remedy]  # Its summary has them too, as one paragraph.
    page: str  # The report, for a terminal that shows the remedies after it; "" if none.


def verify(
    name: str | None = None,
    *,
    directory: str | os.PathLike[str] = ".",
    observer: Observer | None = None,
) -> Envelope:
    """Run the base's checks on the files as they are, and write `verify-report.md`.

    With no name, it is the change that `sdd apply` took for this branch.
    """
    return verify_with_remedies(name, directory, observer or Observer()).envelope


def verify_with_remedies(
    name: str | None, directory: str | os.PathLike[str], observer: Observer
) -> Verified:
    if name is None:
        name = require_applied(Project.find(directory), "verify")
    base = Base(directory)
    base.use_newest_known_commit()
    change = Change(base.project, base.project.require_open(name))
    if not change.ticket:
        raise no_ticket(change, f"{change.name} has no ticket to verify against.")
    refuse_record(change, "verify")

    is_applied = has_stint(base.project, change.name)
    if is_applied:
        work = judge(held_job(base, change.name, observer))
    else:
        work = verify_work_by_hand(base, change, observer.note)
        _refuse_unbegun_draft(work)
        base.project.write(work.path, work.report(base))

    status, outcome = _ending(work)
    next_command = f"sdd archive {shell_name(change.name)}"
    if work.failures:
        next_command = f"sdd verify {shell_name(change.name)}"
    elif is_applied and work.risks:
        status, outcome = "blocked", "needs_delivery"
        next_command = f"sdd deliver {shell_name(change.name)} --resume"
    remedies = remedies_for(base, work)
    summary = " ".join([_summary(base, work), *work.links.notes])
    shown = work if remedies else work.without_unlinked()
    envelope = Envelope(
        status=status,
        outcome=outcome,
        executive_summary=" ".join(each.in_words for each in remedies) or summary,
        detailed_report=shown.report_with_output(base),
        artifacts=[work.path],
        risks=work.risks,
        next_recommended=next_command,
    )
    page = work.report_before_failures(base) if remedies else ""
    return Verified(envelope, remedies, page)


def _refuse_unbegun_draft(work: Verification) -> None:
    """A failed report would stay in its folder, and speak of work that nobody has tried."""
    ticket = work.change.ticket
    if work.paths or not ticket or ticket.status != "draft":
        return
    name = shell_name(work.change.name)
    message = f"{work.change.name} is a draft, and there is no work to verify."
    fix = f"Complete its ticket, run `sdd ready {name}`, and build it. `sdd show {name}` says more."
    raise SddError("nothing-to-verify", message, fix)


def _ending(work: Verification) -> tuple[Status, str]:
    if work.failures:
        return "blocked", "failed"
    if not work.results:
        return "partial", "unchecked"
    return "success", "verified"


def _summary(base: Base, work: Verification) -> str:
    name = work.change.name
    proof = f" {work.proof.account}" if work.proof else ""
    if not work.results:
        tester = "no check" if work.proof else "nothing"
        untested = f"`sdd.delivery.checks` is empty on {base}, so {tester} has tested {name}."
        return f"{untested}{proof} {how_to_get_checks(base)}"
    if work.risks:
        return f"{name} passes its checks, and needs a second check.{proof}"
    return f"{name} passes its checks.{proof}"
