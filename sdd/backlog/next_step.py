"""The step that works next. The gate sees only tickets; this looks at a change's other files."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sdd import git
from sdd.backlog import claims, gate
from sdd.backlog.claims import Claim, Stage
from sdd.backlog.gate import Backlog, Verdict
from sdd.documents import pins
from sdd.documents.ticket import Ticket
from sdd.documents.verify_outcome import verification_outcome
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.elsewhere import directory_flag
from sdd.project.project import Project
from sdd.wording import join_names, shell_name

_ALL_TICKED = "The work is done: all its tasks are ticked."


class Outlook(NamedTuple):
    """What a change's files say of its next step. It is small, so that the files can be let go."""

    is_finished: bool = False  # It was built by hand or with another tool, and never made ready.
    has_failed: bool = False  # Its last verification did.
    ticket_command: str = ""  # If it has no ticket.
    held_ticket: Ticket | None = None  # A draft or blocked one, as `sdd ready` would see it.


def outlook_of(change: Change) -> Outlook:
    ticket = change.ticket
    if ticket and (ticket.faults or ticket.status == "ready" or ticket.records_only):
        return Outlook()
    is_blocked = ticket and ticket.status == "blocked"
    is_stale = ticket and ticket.stale_plans
    if not is_blocked and not is_stale and _all_ticked(change):
        return Outlook(is_finished=True, has_failed=_has_failed(change))
    if not ticket:
        return Outlook(ticket_command=_ticket_command(change))
    return Outlook(held_ticket=change.as_ready(ticket, scenarios_wanted=1))


def advise(project: Project, name: str, outlook: Outlook, backlog: Backlog) -> Verdict:
    """The gate's state, with a command that won't be refused for anything that the files show."""
    verdict = gate.verdict_for(name, backlog)
    if verdict.state == "claimed":
        return _for_this_checkout(project, backlog.claims[name], verdict)
    if verdict.state == "ready":
        return _for_ready(project, name, verdict)
    if outlook.has_failed:
        reason = "All its tasks are ticked, but its last verification failed."
        return replace(verdict, reason=reason, next=f"sdd verify {shell_name(name)}")
    if outlook.is_finished:
        return _for_finished(project, name, backlog, verdict)
    if outlook.held_ticket:
        return gate.held_verdict(name, outlook.held_ticket, backlog)
    return replace(verdict, next=outlook.ticket_command or verdict.next)


def no_ticket(change: Change, message: str) -> SddError:
    """The refusal of a command that needs a ticket."""
    if change.schema_fault:
        return change.schema_fault
    fix = f"Run `{_ticket_command(change)}`, or write {change.path('proposal')} by hand."
    if change.project.followed:
        fix = f"Write {change.project.root / change.path('proposal')}, by hand or with OpenSpec."
    return SddError("no-ticket", message, fix)


def refuse_record(change: Change, verb: str) -> None:
    """For a command that is about work."""
    if change.is_record:
        message = f"{change.name} only records what exists, so there is nothing to {verb}."
        fix = f"Review it with `sdd show {shell_name(change.name)}`, and then archive it."
        raise SddError("records-only", message, fix)


def _ticket_command(change: Change) -> str:
    """The command that gives a change its first ticket, or shows what stops that."""
    name = shell_name(change.name)
    if change.project.followed:  # A store has no code to write one from.
        return f"sdd show {name}"
    try:
        exploration = change.document("exploration")
        if exploration:
            exploration.require_sound(change.path("exploration"))
            pins.read_pins(exploration)
    except SddError:
        return f"sdd check {name}"
    command = f"sdd propose {name}" if exploration else f"sdd new {name}"
    if not change.project.top:
        command += " --init-repo"
    return command


def _all_ticked(change: Change) -> bool:
    """Never of a broken list, which may hide open tasks."""
    try:
        document = change.document("tasks")
        if not document or not change.tasks:
            return False
        is_ticked = all(task.done for task in change.tasks) and not document.fault()
        return is_ticked and not change.open_tasks_elsewhere
    except SddError:
        return False


def _has_failed(change: Change) -> bool:
    try:
        report = change.project.read(change.verification_path)
    except SddError:  # `sdd check` reports it.
        return False
    return verification_outcome(report or "") == "failed"


def _for_finished(project: Project, name: str, backlog: Backlog, verdict: Verdict) -> Verdict:
    ticket = backlog.tickets[name] or Ticket()
    errors = gate.obstacles(name, backlog, replace(ticket, lacks=()))
    if errors:
        reason = f"{_ALL_TICKED} {errors[0].message}"
        return replace(verdict, reason=reason, next=f"sdd check {shell_name(name)}")
    still_open = backlog.open_among(ticket.blocked_by)
    if still_open:
        reason = f"{_ALL_TICKED} It waits for {join_names(still_open)}."
        return replace(verdict, reason=reason, next=f"sdd show {shell_name(still_open[0])}")
    command = f"sdd archive {shell_name(name)}"
    if project.followed:
        command += f" {directory_flag(project.root)}"
    return replace(verdict, reason=_ALL_TICKED, next=command)


def _for_ready(project: Project, name: str, verdict: Verdict) -> Verdict:
    if project.followed:
        reason = "It is ready, but sdd can't deliver from a store."
    elif not project.top:
        reason = "Delivery may take it once it is committed in a git repository."
    else:
        return verdict
    return replace(verdict, reason=reason, next=f"sdd show {shell_name(name)}")


def _for_this_checkout(project: Project, claim: Claim, verdict: Verdict) -> Verdict:
    """Only the checkout that holds a claim may go on with it, and only someone else may approve."""
    show = f"sdd show {shell_name(claim.name)}"
    goes_on = verdict.next.startswith(("sdd deliver", "sdd apply"))
    if goes_on and not claims.is_held_here(project, claim):
        reason = f"{verdict.reason} It goes on in the checkout that claimed it."
        return replace(verdict, reason=reason, next=show)
    if verdict.next.startswith("sdd apply"):
        from sdd.backlog.stint import unmerged_branch  # Few boards need it.

        with suppress(SddError):  # `sdd apply` says what is damaged.
            if unmerged_branch(project, claim.name):
                return replace(verdict, next=f"sdd verify {shell_name(claim.name)}")
    if claim.stage == Stage.AWAITING_APPROVAL:
        user = git.attempt(project.root, "config", "user.name").stdout
        if user.casefold().split() == claim.owner.casefold().split():
            reason = f"{verdict.reason} Someone else runs `{verdict.next}`."
            return replace(verdict, reason=reason, next=show)
    return verdict
