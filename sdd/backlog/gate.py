"""The gate: every change's state, computed from what the files say. It fails closed."""

import posixpath
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from sdd.backlog.claims import Claim, Stage, read_claims
from sdd.backlog.first_step import FirstStep
from sdd.documents.schema import PROPOSAL
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.archive_index import Drop
from sdd.project.change import Change
from sdd.project.names import may_be_archived_as, undated
from sdd.project.project import Project
from sdd.wording import MAX_NAMED, as_sentence, did_you_mean, in_words, join_names, shell_name

State = Literal["exploring", "draft", "blocked", "waiting", "ready", "claimed", "done", "dropped"]

NO_TICKET = "There is no ticket yet."
DRAFT = "The ticket is a draft."
READY = "Delivery may take it."
ARCHIVED = "It is archived."
RECORDS = "It only records what exists, so it is reviewed and archived, and never delivered."

# What each part of a ticket says, and its usual heading.
_TICKET_PARTS = {
    "problem": ("why it is needed", "Why"),
    "way": ("what changes", "What Changes"),
    "criteria": ("how to tell that it is done", "Acceptance Criteria"),
}
# For each stage: what the claim's owner is doing, and the command to run next.
_STAGE_WORDING: dict[str, tuple[str, str]] = {
    Stage.CLAIMED: ("holds it.", "sdd deliver {}"),
    Stage.WORKING: ("is delivering it.", "sdd show {}"),
    Stage.FAILED: ("holds it, and its delivery failed.", "sdd deliver {} --resume"),
    Stage.AWAITING_APPROVAL: ("built it, and it awaits a second check.", "sdd approve {}"),
    Stage.IN_REVIEW: ("built it, and it is in review.", "sdd show {}"),
}
_UNKNOWN_STAGE_WORDING = ("holds it.", "sdd release {} --force")
_MAX_TICKETS_FOR_HINTS = 300  # Each hint compares a name with those of all the tickets.


@dataclass(frozen=True)
class Verdict:
    """A change's state, why it is so, and the command to run next."""

    state: State
    reason: str
    next: str


@dataclass(frozen=True)
class Backlog:
    """All that the gate needs: each open change's ticket, the archived names, and the claims."""

    tickets: Mapping[str, Ticket | None]
    done: Mapping[str, str]  # As `Project.archived` gives them.
    claims: Mapping[str, Claim]
    drop_of: Callable[[str], Drop | None] = lambda name: None

    @classmethod
    def of(
        cls, project: Project, tickets: Mapping[str, Ticket | None], claims: Mapping[str, Claim]
    ) -> "Backlog":
        """These tickets and claims, with the project's archive."""
        archived = project.archived()
        return cls(tickets, archived, claims, archived.drop_of)

    def dropped(self, name: str) -> Drop | None:
        """None once an open change has taken the name again."""
        return None if name in self.tickets else self.drop_of(name)

    def is_done(self, name: str) -> bool:
        if name in self.tickets or undated(name) not in self.done or self.dropped(name):
            return False
        newest_folder = posixpath.basename(self.done[undated(name)])
        return may_be_archived_as(name, newest_folder)

    def is_known(self, name: str) -> bool:
        return name in self.tickets or self.is_done(name) or bool(self.dropped(name))

    def open_among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self.tickets]

    @cached_property
    def tangled(self) -> Collection[str]:
        """The changes that are on a cycle or lead to one; usually none."""
        remaining = {name: ticket.blocked_by for name, ticket in self.tickets.items() if ticket}
        sorter = TopologicalSorter(remaining)
        with suppress(CycleError):  # The sorter still gives out all that no cycle holds up.
            sorter.prepare()
        while sorter.is_active():
            for name in sorter.get_ready():
                sorter.done(name)
                remaining.pop(name, None)
        return remaining

    def ahead_of(self, name: str) -> dict[str, str]:
        """Every change that this one waits for, directly or not, and through which other."""
        through: dict[str, str] = {}
        queue = deque([name])
        while queue:
            waiting = queue.popleft()
            ticket = self.tickets.get(waiting)
            if not ticket:
                continue
            for dependency in ticket.blocked_by:
                if dependency not in through:
                    through[dependency] = waiting
                    queue.append(dependency)
        return through


def read_backlog(project: Project) -> Backlog:
    """What the gate needs, from the files as they are now."""
    with project.keeping_names():
        tickets = {name: Change(project, name).ticket for name in project.changes()}
    return Backlog.of(project, tickets, read_claims(project))


def verdict_for(name: str, backlog: Backlog) -> Verdict:
    """The first of these cases that applies. A change is ready only if no other does."""
    argument = shell_name(name)
    if backlog.is_done(name):
        return Verdict("done", ARCHIVED, f"sdd show {argument}")
    if drop := backlog.dropped(name):
        return Verdict("dropped", drop.reason, f"sdd show {argument}")
    if name not in backlog.tickets:
        return Verdict("blocked", "There is no such change.", "sdd list")

    ticket = backlog.tickets[name]
    if name in backlog.claims:
        return _claimed_verdict(backlog.claims[name], ticket, argument)
    if not ticket:
        return Verdict("exploring", NO_TICKET, f"sdd propose {argument}")
    if ticket.faults:
        fault = ticket.faults[0]
        file_name = posixpath.basename(fault.path) or PROPOSAL.files[0]
        return Verdict("blocked", f"{file_name}: {fault.message}", f"sdd check {argument}")
    awaits_archive = ticket.records_only and ticket.status == "draft"
    if ticket.status != "ready" and not awaits_archive:
        if ticket.lacks == ("criteria",):  # Its specs are unread so far, and may have a scenario.
            ticket = replace(ticket, lacks=())
        return held_verdict(name, ticket, backlog)

    errors = obstacles(name, backlog)
    if errors:
        reason = " ".join(error.message for error in errors)
        return Verdict("blocked", reason, f"sdd check {argument}")
    if stale := stale_plan(name, ticket):
        return Verdict("blocked", _stale_reason(stale, argument), f"sdd revise {argument}")
    still_open = backlog.open_among(ticket.blocked_by)
    if still_open:
        reason = f"It waits for {join_names(still_open)}."
        return Verdict("waiting", reason, f"sdd show {shell_name(still_open[0])}")
    if ticket.records_only:
        return Verdict("draft", RECORDS, f"sdd archive {argument}")
    return Verdict("ready", READY, f"sdd deliver {argument}")


def held_verdict(name: str, ticket: Ticket, backlog: Backlog) -> Verdict:
    """For a ticket that says draft or blocked. `sdd ready` is next only if it would be accepted."""
    argument = shell_name(name)
    errors = obstacles(name, backlog, ticket)
    command = f"sdd ready {argument}"
    remark = ""
    if ticket.lacks and not ticket.faults:
        step = FirstStep(f"Fill in {_missing_headings(ticket)} in proposal.md", command)
        remark = f" {step}"
        command = f"sdd show {argument}"
    elif errors:
        remark = f" {errors[0].message}"
        command = f"sdd check {argument}"
    elif stale := stale_plan(name, ticket):
        remark = f" {_stale_reason(stale, argument)}"
        command = f"sdd revise {argument}"
    if ticket.status == "blocked":
        return Verdict("blocked", ticket.reason or "It is marked blocked.", command)
    return Verdict("draft", DRAFT + remark, command)


def stale_plan(name: str, ticket: Ticket) -> SddError | None:
    """It closes the gate, and yet is no obstacle to `sdd ready`, which says that the plan holds."""
    if not ticket.stale_plans:
        return None
    argument = shell_name(name)
    message = (
        f"The ticket has changed since its plan was written: {join_names(ticket.stale_plans)}."
    )
    fix = f"Run `sdd revise {argument}` to update the plan, or `sdd ready {argument}` if it holds."
    return SddError("plan-stale", message, fix)


def _stale_reason(stale: SddError, argument: str) -> str:
    """A row has one next command, and here a person chooses between two."""
    return f"{stale.message} If the plan still holds, `sdd ready {argument}` says so."


def describe(name: str, state: State, reason: str) -> str:
    """A verdict as sentences that name the change."""
    if reason.startswith(DRAFT):
        return f"The ticket for {name} is a draft.{reason.removeprefix(DRAFT)}"
    if state in ("blocked", "dropped"):
        return f"{name} is {state}: {as_sentence(reason)}"
    standing = {"exploring": "being explored", "draft": "a draft"}.get(state, state)
    return f"{name} is {standing}. {reason}"


def _missing_headings(ticket: Ticket) -> str:
    return in_words([f'"{_TICKET_PARTS[part][1]}"' for part in ticket.lacks])


def _incomplete(ticket: Ticket) -> SddError:
    unsaid = in_words([_TICKET_PARTS[part][0] for part in ticket.lacks], "or")
    fix = f"Fill in {_missing_headings(ticket)}."
    if "criteria" in ticket.lacks:
        fix += " A scenario in its specs counts as a criterion too."
    return SddError("ticket-incomplete", f"The ticket doesn't say {unsaid}.", fix)


def _claimed_verdict(claim: Claim, ticket: Ticket | None, argument: str) -> Verdict:
    stage = claim.stage
    if stage == Stage.WORKING and not claim.started:
        stage = Stage.CLAIMED
    doing, command = _STAGE_WORDING.get(stage, _UNKNOWN_STAGE_WORDING)
    if stage == Stage.CLAIMED and claim.in_editor:
        doing = "is building it, by hand or with an editor's agent."
        command = "sdd deliver {} --resume" if claim.note else "sdd apply {}"
    if stage == Stage.AWAITING_APPROVAL:
        doing += f" `sdd approve {argument} --dry-run` shows the diff."
    if claim.pull_request and claim.pull_request not in claim.note:
        doing += f" It has a pull request ({claim.pull_request})."
    reason = f"{claim.owner} {doing} {claim.note}"
    if ticket and ticket.status == "blocked":
        block = as_sentence(ticket.reason or "no reason is given")
        reason = f"Its ticket is blocked: {block} {reason}"
        command = "sdd ready {}"
    on_one_line = " ".join(reason.split())
    return Verdict("claimed", on_one_line, command.format(argument))


def obstacles(name: str, backlog: Backlog, ticket: Ticket | None = None) -> list[SddError]:
    """What would keep a change's ticket, or this reading of it, from being ready."""
    ticket = ticket or backlog.tickets.get(name)
    if not ticket:
        return []
    errors = list(ticket.faults)
    if ticket.lacks and not ticket.faults:
        errors.append(_incomplete(ticket))

    line = ticket.blocked_by_line
    unknown = [dependency for dependency in ticket.blocked_by if not backlog.is_known(dependency)]
    for dependency in unknown[:MAX_NAMED]:
        message = f"Its dependency {dependency} is unknown."
        fix = f"{_spelling_hint(name, dependency, backlog)}Correct it or remove it in `blocked_by`."
        errors.append(SddError("unknown-dependency", message, fix, line=line))
    for dependency in ticket.blocked_by:
        if drop := backlog.dropped(dependency):
            message = dropped_dependency(dependency, drop.reason)
            fix = "Remove it from `blocked_by`, or drop this change too."
            errors.append(SddError("dependency-dropped", message, fix, line=line))

    cycle = _shortest_cycle(name, backlog)
    if cycle:
        message = f"Its dependencies are circular: {join_names(cycle)}."
        fix = "Remove one of them from a `blocked_by`."
        errors.append(SddError("dependency-cycle", message, fix, line=line))
    return errors


def dropped_dependency(name: str, reason: str) -> str:
    """Why a change that waited for this one is blocked."""
    return f"Its dependency {name} was dropped: {as_sentence(reason)}"


def _spelling_hint(name: str, dependency: str, backlog: Backlog) -> str:
    """Which other change an unknown dependency may mean."""
    if len(backlog.tickets) > _MAX_TICKETS_FOR_HINTS:
        return ""
    others = [other for other in backlog.tickets if other != name]
    return did_you_mean(dependency, others)


def _shortest_cycle(name: str, backlog: Backlog) -> list[str]:
    """The way from a change back to itself, such as `a, b, a`; empty if there is none."""
    if name not in backlog.tangled:
        return []
    through = backlog.ahead_of(name)
    if name not in through:
        return []
    backwards = [name, through[name]]
    while backwards[-1] != name:
        backwards.append(through[backwards[-1]])
    return list(reversed(backwards))
