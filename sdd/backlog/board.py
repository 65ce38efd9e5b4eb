"""The board: each change's state, progress and drift, and the graph of what waits for what."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sdd.backlog.claims import Claim, read_claims
from sdd.backlog.drift import CurrentCode, Drift, pinned, trace
from sdd.backlog.drift_causes import by_cause
from sdd.backlog.gate import ARCHIVED, DRAFT, NO_TICKET, READY, Backlog, State, Verdict, verdict_for
from sdd.backlog.handover import held_up
from sdd.backlog.next_step import Outlook, advise, outlook_of
from sdd.backlog.waiting_work import conflicting
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.archive_index import drop_in
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, Project, undated
from sdd.wording import shell_name

_DRIFT_WORST_FIRST = ("gone", "changed", "moved")


@dataclass(frozen=True)
class TaskCount:
    done: int = 0
    total: int = 0

    def __str__(self) -> str:
        if not self.total:
            return "-"
        return f"{self.done}/{self.total}"


@dataclass(frozen=True)
class Row:
    """`drift` counts citations by state, less those that the change's own work may have caused.

    `drift_causes` counts as `sdd check` reports: once, however many documents cite the code.
    """

    name: str
    title: str
    state: State
    reason: str
    blocked_by: list[str]
    assigned_to: str | None
    tasks: TaskCount
    drift: dict[str, int]
    next: str
    path: str
    drift_causes: dict[str, int] = field(default_factory=dict, kw_only=True)

    @property
    def is_plain(self) -> bool:
        """Whether the reason says no more than the state does."""
        return self.reason in (NO_TICKET, DRAFT, READY)

    @property
    def drift_summary(self) -> str:
        """Such as `1 gone, 2 moved`."""
        counts = [f"{count} {state}" for state, count in self.drift_causes.items() if count]
        return ", ".join(counts) or "-"


@dataclass(frozen=True)
class Board:
    root: str
    changes: list[Row]
    backlog: Backlog = field(repr=False)
    drifts: list[Drift] = field(default_factory=list, repr=False)
    notes: list[str] = field(default_factory=list)  # What a fetch showed to be left over here.

    def to_json(self) -> dict[str, Any]:
        document = {"root": self.root, "changes": [asdict(row) for row in self.changes]}
        if self.notes:
            return document | {"notes": self.notes}
        return document

    def graph(self, linked_only: bool = False) -> str:
        """Mermaid, with an arrow from each change to those that wait for it."""
        edges = []
        for row in self.changes:
            for dependency in row.blocked_by:
                edges.append((dependency, row.name))

        names = []
        if not linked_only:
            names = [row.name for row in self.changes]
        for edge in edges:
            names.extend(edge)

        lines = ["flowchart LR"]
        nodes = {}
        for number, name in enumerate(dict.fromkeys(names)):
            nodes[name] = f"n{number}"
            lines.append(f'    {nodes[name]}["{self._label(name)}"]')
        for dependency, waiting in edges:
            lines.append(f"    {nodes[dependency]} --> {nodes[waiting]}")
        return "\n".join(lines)

    def _label(self, name: str) -> str:
        state = "unknown"
        if self.backlog.is_known(name):
            state = verdict_for(name, self.backlog).state
        # Mermaid takes any character by its number: `"` is `#34;`.
        escaped = re.sub(r"[^\w .-]", lambda symbol: f"#{ord(symbol.group())};", name)
        return f"{escaped} ({state})"


def read_board(code: CurrentCode, names: Collection[str] | None = None) -> Board:
    """The open changes, or those named. Documents are let go of as soon as they are counted."""
    project = code.project
    project.require_plans_here()
    tickets = {}  # Of every open change, since one that is shown may wait for any other.
    task_counts = {}  # Of the changes to show.
    outlooks = {}
    citations = []
    with project.keeping_names():
        for name in project.changes():
            change = Change(project, name)
            tickets[name] = change.ticket
            if names is None or name in names:
                task_counts[name] = count_tasks(change)
                outlooks[name] = outlook_of(change)
                citations += pinned(change)
    backlog = Backlog.of(project, tickets, read_claims(project))

    drifts_by_change = defaultdict(list)
    for drift in trace(code, citations):
        is_claimed = drift.change in backlog.claims
        if drift.state == "moved" or not has_begun(is_claimed, task_counts[drift.change]):
            drifts_by_change[drift.change].append(drift)

    verdicts = _verdicts(project, outlooks, backlog)
    rows = []
    drifts = []
    for name, tasks in task_counts.items():
        row = _row(
            name=name,
            path=f"{CHANGES}/{name}",
            ticket=tickets[name],
            tasks=tasks,
            verdict=verdicts[name],
            claim=backlog.claims.get(name),
            causes=list(by_cause(code, drifts_by_change[name])),
        )
        rows.append(row)
        drifts += drifts_by_change[name]
    return Board(root=str(project.root), changes=rows, backlog=backlog, drifts=drifts)


def _verdicts(
    project: Project, outlooks: dict[str, Outlook], backlog: Backlog
) -> dict[str, Verdict]:
    verdicts = {}
    ready = {}
    for name, outlook in outlooks.items():
        verdicts[name] = advise(project, name, outlook, backlog)
        ticket = backlog.tickets[name]
        if ticket and verdicts[name].state == "ready" and verdicts[name].reason == READY:
            ready[name] = ticket
    return verdicts | held_up(project, ready) | conflicting(project, backlog.claims, verdicts)


def has_begun(is_claimed: bool, tasks: TaskCount) -> bool:
    """From then on, the work itself may be what changed, shortened or deleted the cited code."""
    return is_claimed or tasks.done > 0


def read_archive(project: Project, folders: Sequence[str]) -> Board:
    """The archived changes in these folders."""
    archived = project.archived()
    backlog = Backlog.of(project, tickets={}, claims={})
    open_names = set(project.changes())
    rows = []
    for folder in folders:
        change = Change(project, undated(folder), f"{ARCHIVE}/{folder}")
        verdict = Verdict("done", ARCHIVED, f"sdd show {shell_name(change.name)}")
        if drop := drop_in(project, change.folder):
            verdict = replace(verdict, state="dropped", reason=drop.reason)
        has_namesake = change.name in open_names or archived.newest(change.name) != change.folder
        if has_namesake:
            verdict = replace(verdict, next=f"sdd show {shell_name(f'archive/{folder}')}")
        rows.append(untraced_row(change, verdict))
    return Board(root=str(project.root), changes=rows, backlog=backlog)


def untraced_row(change: Change, verdict: Verdict, claim: Claim | None = None) -> Row:
    """For a change that isn't open here, so that today's code says nothing of its citations."""
    return _row(
        name=change.name,
        path=change.folder,
        ticket=change.ticket,
        tasks=count_tasks(change),
        verdict=verdict,
        claim=claim,
        causes=[],
    )


def count_tasks(change: Change) -> TaskCount:
    try:
        tasks = change.tasks
    except SddError:  # `sdd check` reports what can't be read.
        return TaskCount()
    return TaskCount(done=sum(task.done for task in tasks), total=len(tasks))


def _row(
    *,
    name: str,
    path: str,
    ticket: Ticket | None,
    tasks: TaskCount,
    verdict: Verdict,
    claim: Claim | None,
    causes: list[list[Drift]],
) -> Row:
    ticket = ticket or Ticket()
    drift_counts = dict.fromkeys(_DRIFT_WORST_FIRST, 0)
    cause_counts = dict.fromkeys(_DRIFT_WORST_FIRST, 0)
    for drifts in causes:
        drift_counts[drifts[0].state] += len(drifts)
        cause_counts[drifts[0].state] += 1

    return Row(
        name=name,
        title=ticket.title or name,
        state=verdict.state,
        reason=verdict.reason,
        blocked_by=list(ticket.blocked_by),
        assigned_to=claim.owner if claim else None,
        tasks=tasks,
        drift=drift_counts,
        drift_causes=cause_counts,
        next=verdict.next,
        path=path,
    )
