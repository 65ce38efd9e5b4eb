"""The gate: every change's state, computed from what the files say. It fails closed."""

from collections import deque
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from sdd.backlog.claims import Claim, read_claims
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project, undated
from sdd.wording import MAX_NAMED, did_you_mean, join_names, shell_name

State = Literal["exploring", "draft", "blocked", "waiting", "ready", "claimed", "done"]

_LACKS = {
    "problem": "a problem (## Why)",
    "way": "a way (## Approach or ## What Changes)",
    "criteria": "a criterion (## Acceptance Criteria, or a scenario in its specs)",
}
_STAGES = {
    "claimed": ("holds it.", "sdd deliver {}"),
    "working": ("is delivering it.", "sdd show {}"),
    "failed": ("holds it, and its delivery failed.", "sdd deliver {} --resume"),
    "awaiting approval": ("built it, and it awaits a second check.", "sdd approve {}"),
    "in review": ("built it, and it is in review.", "sdd show {}"),
}
_MAX_COMPARED = 300


@dataclass(frozen=True)
class Verdict:
    state: State
    reason: str
    next: str


@dataclass(frozen=True)
class Backlog:
    """All that the gate needs: each open change's ticket, the archived names, and the claims."""

    tickets: Mapping[str, Ticket | None]
    done: Collection[str]
    claims: Mapping[str, Claim]

    def is_done(self, name: str) -> bool:
        return name not in self.tickets and (name in self.done or undated(name) in self.done)

    @cached_property
    def tangled(self) -> Collection[str]:
        """The changes that are on a cycle or lead to one; usually none."""
        needs = {name: ticket.blocked_by for name, ticket in self.tickets.items() if ticket}
        order = TopologicalSorter(needs)
        with suppress(CycleError):  # It still gives out all that no cycle holds up.
            order.prepare()
        while free := order.get_ready():
            order.done(*free)
            for name in free:
                needs.pop(name, None)
        return needs

    def ahead_of(self, name: str) -> dict[str, str]:
        """Every change that this one waits for, directly or not, and through which other."""
        through: dict[str, str] = {}
        queue = deque([name])
        while queue:
            ticket = self.tickets.get(current := queue.popleft())
            for other in ticket.blocked_by if ticket else ():
                if other not in through:
                    through[other] = current
                    queue.append(other)
        return through


def read_backlog(project: Project) -> Backlog:
    """What the gate needs, from the files as they are now."""
    tickets = {name: Change(project, name).ticket for name in project.changes()}
    return Backlog(tickets, project.archived(), read_claims(project))


def verdict_for(name: str, backlog: Backlog) -> Verdict:
    word = shell_name(name)
    if backlog.is_done(name):
        return Verdict("done", "It is archived.", f"sdd show {word}")
    if name not in backlog.tickets:
        return Verdict("blocked", "There is no such change.", "sdd list")
    if claim := backlog.claims.get(name):
        stage = "claimed" if claim.stage == "working" and not claim.started else claim.stage
        doing, command = _STAGES.get(stage, ("holds it.", "sdd release {} --force"))
        reason = " ".join(f"{claim.owner} {doing} {claim.note}".split())
        return Verdict("claimed", reason, command.format(word))
    if not (ticket := backlog.tickets[name]):
        return Verdict("exploring", "There is no ticket yet.", f"sdd propose {word}")
    if ticket.faults:
        file = ticket.faults[0].path.rpartition("/")[2] or "proposal.md"
        return Verdict("blocked", f"{file}: {ticket.faults[0].message}", f"sdd check {word}")
    if ticket.status == "draft":
        return Verdict("draft", "The ticket is a draft.", f"sdd ready {word}")
    if ticket.status == "blocked":
        return Verdict("blocked", ticket.reason or "It is marked blocked.", f"sdd ready {word}")
    if found := obstacles(name, backlog):
        return Verdict("blocked", " ".join(error.message for error in found), f"sdd check {word}")
    if waits := [other for other in ticket.blocked_by if other in backlog.tickets]:
        reason = f"It waits for {join_names(waits)}."
        return Verdict("waiting", reason, f"sdd show {shell_name(waits[0])}")
    return Verdict("ready", "Delivery may take it.", f"sdd deliver {word}")


def obstacles(name: str, backlog: Backlog) -> list[SddError]:
    """What would keep a change's ticket from being ready, whatever its status says."""
    if not (ticket := backlog.tickets.get(name)):
        return []
    found = list(ticket.faults)
    if ticket.lacks and not found:
        message = f"The ticket lacks {' and '.join(_LACKS[part] for part in ticket.lacks)}."
        found.append(SddError("ticket-incomplete", message, "Write what is missing."))
    line = ticket.blocked_by_line
    unknown = [o for o in ticket.blocked_by if o not in backlog.tickets and not backlog.is_done(o)]
    for other in unknown[:MAX_NAMED]:
        few = len(backlog.tickets) <= _MAX_COMPARED
        hint = did_you_mean(other, (n for n in backlog.tickets if n != name)) if few else ""
        fix = f"{hint}Correct it or remove it in `blocked_by`."
        message = f"Its dependency {other} is unknown."
        found.append(SddError("unknown-dependency", message, fix, line=line))
    if cycle := _cycle(name, backlog):
        message = f"Its dependencies are circular: {join_names(cycle)}."
        fix = "Remove one of them from a `blocked_by`."
        found.append(SddError("dependency-cycle", message, fix, line=line))
    return found


def _cycle(name: str, backlog: Backlog) -> list[str]:
    """The shortest way from a change back to itself."""
    if name not in backlog.tangled or name not in (came_from := backlog.ahead_of(name)):
        return []
    way = [name, came_from[name]]
    while way[-1] != name:
        way.append(came_from[way[-1]])
    return way[::-1]
