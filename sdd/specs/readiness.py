"""Whether a change is finished. Archived means done: it publishes specs, and frees dependants."""

from collections.abc import Iterator

from sdd.backlog.claims import is_held_here, read_claims
from sdd.backlog.gate import Backlog, obstacles, stale_plan
from sdd.documents.ticket import Ticket
from sdd.documents.verify_outcome import verification_outcome
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.specs.as_recorded import record_faults
from sdd.wording import counted, join_names, shell_name


def objections(change: Change, *, alters_specs: bool) -> Iterator[SddError]:
    """Each reason to think that the change isn't finished. Its fix is the start of a sentence."""
    name = shell_name(change.name)
    ticket = change.ticket
    if ticket and (ticket.faults or (ticket.status == "ready" and ticket.lacks)):
        message = "The ticket is ambiguous, or says ready and is incomplete."
        path = change.path("proposal")
        yield SddError("ticket-incomplete", message, f"See `sdd check {name}`", path=path)
    yield from _task_objections(change)
    if ticket:
        yield from _gate_objections(change, ticket)
    if claimed := _claim_objection(change):
        yield claimed
    yield from _verification_objections(change)
    for fault in record_faults(change):
        fault.fix = fault.fix.removesuffix(".")
        yield fault
    if not change.tasks and not shows_work(change) and (alters_specs or _is_only_an_idea(change)):
        message = "Nothing shows that it was built: no task is ticked, and it was never tested."
        fix = f"List what was done in {change.path('tasks')}, as `- [x] 1.1 Do it`"
        yield SddError("no-sign-of-work", message, fix, path=change.folder)


def refuse_if_being_delivered(change: Change) -> None:
    """This comes alone, since the other objections' advice would archive unmerged work."""
    if claimed := _claim_objection(change):
        raise claimed


def _claim_objection(change: Change) -> SddError | None:
    claim = read_claims(change.project).get(change.name)
    is_elsewhere = claim and claim.in_editor and not is_held_here(change.project, claim)
    if not claim or not (claim.started or is_elsewhere):
        return None
    name = shell_name(change.name)
    message = f"{claim.owner} has begun to deliver it, and that work isn't merged."
    fix = f"The delivery archives it, and `sdd show {name}` says how that goes on."
    fix += f" To accept an edit to the specs beforehand, run `sdd accept {name} REQUIREMENT`."
    return SddError("change-claimed", message, fix, path=change.folder)


def shows_work(change: Change) -> bool:
    """Whether a verification tested it, or a task is ticked, or every box of its ticket is.

    A record needs no work, and has `record_faults` instead.
    """
    if change.is_record or any(task.done for task in change.tasks):
        return True
    try:
        proposal = change.document("proposal")
        if proposal and proposal.boxes and all(box.done for box in proposal.boxes):
            return True
        outcome = verification_outcome(change.project.read(change.verification_path) or "")
        return outcome in ("passed", "failed")
    except SddError:  # A file that can't be read is an objection of its own.
        return False


def _is_only_an_idea(change: Change) -> bool:
    """It has no ticket, or a draft. One of OpenSpec's has no front matter to say otherwise in."""
    if not change.ticket:
        return True
    if change.ticket.faults or change.ticket.status != "draft":
        return False
    proposal = change.document("proposal")
    return bool(proposal and proposal.front_matter)


def _gate_objections(change: Change, ticket: Ticket) -> Iterator[SddError]:
    path = change.path("proposal")
    if ticket.status == "blocked":
        message = f"It is blocked: {ticket.reason}" if ticket.reason else "It is marked blocked."
        fix = f"Once that is settled, run `sdd ready {shell_name(change.name)}`"
        yield SddError("change-blocked", message, fix, path=path)
    if stale := stale_plan(change.name, ticket):
        yield SddError(stale.code, stale.message, stale.fix.removesuffix("."), path=path)
    if not ticket.blocked_by:
        return

    # No other ticket is read, so a cycle shows here as waiting.
    tickets = dict.fromkeys(change.project.changes()) | {change.name: ticket}
    backlog = Backlog.of(change.project, tickets, claims={})
    line = ticket.blocked_by_line
    still_open = [dependency for dependency in ticket.blocked_by if dependency in tickets]
    if still_open:
        message = f"It waits for {join_names(still_open)}."
        fix = f"Finish {still_open[0]} first"
        yield SddError("change-waiting", message, fix, path=path, line=line)
    for error in obstacles(change.name, backlog):
        if error.code in ("unknown-dependency", "dependency-dropped"):
            fix = error.fix.removesuffix(".")
            yield SddError(error.code, error.message, fix, path=path, line=line)


def _task_objections(change: Change) -> Iterator[SddError]:
    path = change.path("tasks")
    document = change.document("tasks")
    fault = document.fault() if document else None
    if fault:  # A broken document may hide unfinished tasks.
        fix = fault.fix.removesuffix(".")
        yield SddError(fault.code, fault.message, fix, path=path, line=fault.line)
    unfinished = [task for task in change.tasks if not task.done]
    if unfinished:
        verb = "is" if len(unfinished) == 1 else "are"
        message = f"{len(unfinished)} of {counted(len(change.tasks), 'task')} {verb} unfinished."
        line = unfinished[0].line if document else 0
        yield SddError("tasks-unfinished", message, "Tick them", path=path, line=line)
    for other_path, line in change.open_tasks_elsewhere.items():
        message = "This file has unfinished tasks."
        yield SddError("tasks-unfinished", message, "Tick them", path=other_path, line=line)


def _verification_objections(change: Change) -> Iterator[SddError]:
    path = change.verification_path
    try:
        outcome = verification_outcome(change.project.read(path) or "")
    except SddError as error:
        yield SddError(error.code, error.message, error.fix.removesuffix("."), path=path)
        return
    if outcome == "failed":
        fix = f"Mend the work and run `sdd verify {shell_name(change.name)}`"
        yield SddError("verification-failed", "Its last verification failed.", fix, path=path)
