"""Whether a change is finished. Archived means done: it publishes specs, and frees dependants."""

import re
from collections.abc import Iterator

from sdd.backlog.claims import read_claims
from sdd.backlog.gate import Backlog, obstacles
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.wording import join_names, shell_name

_REPORT = "verify-report.md"
_OUTCOME_LINE = re.compile(r"^<!-- sdd:verified (\w+) -->\s*$", re.MULTILINE)
# Before that line was written, the outcome was the first word below the title.
_OPENING_WORD = re.compile(r"\s*(?:#.*\s*)?(?:\*\*|__)(Failed|Passed|Not tested)\.")
# Other tools write `**Verdict**: FAIL`, or the word under a heading.
_VERDICT = re.compile(
    r"^[#*\-\d. ]*+(?:final )?verdict\W*+(pass|fail)(?:ed)?\b", re.IGNORECASE | re.MULTILINE
)


def objections(change: Change) -> Iterator[SddError]:
    """Each reason to think that the change isn't finished. Its fix is the start of a sentence."""
    yield from _ticket_objections(change)
    yield from _task_objections(change)
    name = shell_name(change.name)
    claim = read_claims(change.project).get(change.name)
    if claim and claim.started:
        message = f"{claim.owner} has begun to deliver it, and that work isn't merged."
        yield SddError("change-claimed", message, f"See `sdd show {name}`", path=change.folder)
    if _verification(change) == "failed":
        fix = f"Mend the work and run `sdd verify {name}`"
        path = _report_path(change)
        yield SddError("verification-failed", "Its last verification failed.", fix, path=path)
    elif not shows_work(change) and not change.tasks and (lack := _lack_of_ticket(change)):
        message = f"Nothing shows that it was built: {lack}, and no task is ticked."
        fix = f"Tick what is done in {change.path('tasks')}"
        yield SddError("no-sign-of-work", message, fix, path=change.folder)


def shows_work(change: Change) -> bool:
    return any(task.done for task in change.tasks) or _verification(change) is not None


def _lack_of_ticket(change: Change) -> str:
    """Work by hand needs no task list, if its ticket is ready or is OpenSpec's, with no status."""
    if not change.ticket:
        return "it has no ticket"
    if change.ticket.faults or change.ticket.status != "draft":
        return ""
    proposal = change.document("proposal")
    front_matter = proposal.front_matter if proposal else None
    if front_matter and "draft" in front_matter.yaml.lower():
        return "its ticket is a draft"
    return ""


def _ticket_objections(change: Change) -> Iterator[SddError]:
    ticket = change.ticket
    if not ticket:
        return
    name = shell_name(change.name)
    path = change.path("proposal")
    if ticket.faults or (ticket.status == "ready" and ticket.lacks):
        message = "The ticket is ambiguous, or says ready and is incomplete."
        yield SddError("ticket-incomplete", message, f"See `sdd check {name}`", path=path)
    if ticket.status == "blocked":
        message = f"It is blocked: {ticket.reason}" if ticket.reason else "It is marked blocked."
        fix = "Once that is settled, set its `status` to ready"
        yield SddError("change-blocked", message, fix, path=path)
    if not ticket.blocked_by:
        return

    # No other ticket is read, so a cycle shows here as waiting.
    tickets = dict.fromkeys(change.project.changes()) | {change.name: ticket}
    backlog = Backlog(tickets=tickets, done=change.project.archived(), claims={})
    line = ticket.blocked_by_line
    still_open = [dependency for dependency in ticket.blocked_by if dependency in tickets]
    if still_open:
        message = f"It waits for {join_names(still_open)}."
        fix = f"Finish {still_open[0]} first"
        yield SddError("change-waiting", message, fix, path=path, line=line)
    for error in obstacles(change.name, backlog):
        if error.code == "unknown-dependency":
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
        message = f"{len(unfinished)} of {len(change.tasks)} tasks are unfinished."
        line = unfinished[0].line if document else 0
        yield SddError("tasks-unfinished", message, "Tick them", path=path, line=line)


def _report_path(change: Change) -> str:
    return change.project.first_file(change.folder, _REPORT)


def _verification(change: Change) -> str | None:
    """The outcome of the last verification, "" if its report gives none; None with no report."""
    text = change.project.read(_report_path(change)) or ""
    if not text.strip():
        return None
    document = Document(text)
    if outcomes := _OUTCOME_LINE.findall(text.removeprefix(document.bom)):
        return str(outcomes[-1])
    visible = "\n".join(document.visible)
    if opening := _OPENING_WORD.match(visible):
        return opening[1].lower()
    if verdicts := _VERDICT.findall(visible):
        return f"{verdicts[-1].lower()}ed"
    return ""
