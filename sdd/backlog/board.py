"""The board: each change's state, progress and drift, and the graph of what waits for what."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from sdd.backlog.claims import read_claims
from sdd.backlog.drift import CurrentCode, Drift, pinned, trace
from sdd.backlog.gate import Backlog, State, verdict_for
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, Project, undated
from sdd.wording import shell_name


@dataclass(frozen=True)
class TaskCount:
    done: int = 0
    total: int = 0

    def __str__(self) -> str:
        return f"{self.done}/{self.total}" if self.total else "-"


@dataclass(frozen=True)
class Row:
    """`drift` counts citations by state, less those that the change's own work may have caused."""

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

    @property
    def drift_summary(self) -> str:
        return ", ".join(f"{count} {state}" for state, count in self.drift.items() if count) or "-"


@dataclass(frozen=True)
class Board:
    root: str
    changes: list[Row]
    backlog: Backlog = field(repr=False)
    drifts: list[Drift] = field(default_factory=list, repr=False)

    def to_json(self) -> dict[str, Any]:
        return {"root": self.root, "changes": [asdict(row) for row in self.changes]}

    def graph(self, linked_only: bool = False) -> str:
        """Mermaid, with an arrow from each change to those that wait for it."""
        edges = [(other, row.name) for row in self.changes for other in row.blocked_by]
        names = [] if linked_only else [row.name for row in self.changes]
        names += [name for edge in edges for name in edge]
        ids = {name: f"n{number}" for number, name in enumerate(dict.fromkeys(names))}
        lines = ["flowchart LR"]
        for name, node in ids.items():
            known = name in self.backlog.tickets or self.backlog.is_done(name)
            state = verdict_for(name, self.backlog).state if known else "unknown"
            label = re.sub(r"[^\w .-]", lambda char: f"#{ord(char[0])};", name)
            lines.append(f'    {node}["{label} ({state})"]')
        return "\n".join(lines + [f"    {ids[first]} --> {ids[then]}" for first, then in edges])


def read_board(code: CurrentCode, names: Collection[str] | None = None) -> Board:
    """The open changes, or those named. Documents are let go of as soon as they are counted."""
    project, tickets, tasks, cited = code.project, {}, {}, []
    for name in project.changes():
        change = Change(project, name)
        tickets[name] = change.ticket
        if names is None or name in names:
            tasks[name] = _tasks(change)
            cited += pinned(change)
    backlog = Backlog(tickets, project.archived(), read_claims(project))
    drifts = defaultdict(list)
    for one in trace(code, cited):
        if one.state == "moved" or not (one.change in backlog.claims or tasks[one.change].done):
            drifts[one.change].append(one)
    rows = [
        _row(name, f"{CHANGES}/{name}", tickets[name], tasks[name], backlog, drifts[name])
        for name in tasks
    ]
    return Board(str(project.root), rows, backlog, [d for name in tasks for d in drifts[name]])


def read_archive(project: Project, folders: Sequence[str]) -> Board:
    backlog, rows = Backlog({}, project.archived(), {}), []
    for folder in folders:
        change = Change(project, undated(folder), f"{ARCHIVE}/{folder}")
        rows.append(_row(change.name, change.folder, change.ticket, _tasks(change), backlog, []))
    return Board(str(project.root), rows, backlog)


def _tasks(change: Change) -> TaskCount:
    with suppress(SddError):  # `sdd check` reports what can't be read.
        return TaskCount(sum(task.done for task in change.tasks), len(change.tasks))
    return TaskCount()


def _row(
    name: str,
    path: str,
    ticket: Ticket | None,
    tasks: TaskCount,
    backlog: Backlog,
    drift: list[Drift],
) -> Row:
    verdict, claim = verdict_for(name, backlog), backlog.claims.get(name)
    built_by_hand = verdict.state == "draft" and 0 < tasks.total == tasks.done
    counts: Counter[str] = Counter(one.state for one in drift)
    return Row(
        name=name,
        title=(ticket.title if ticket else "") or name,
        state=verdict.state,
        reason=verdict.reason,
        blocked_by=list(ticket.blocked_by if ticket else ()),
        assigned_to=claim.owner if claim else None,
        tasks=tasks,
        drift={state: counts[state] for state in ("gone", "changed", "moved")},
        next=f"sdd archive {shell_name(name)}" if built_by_hand else verdict.next,
        path=path,
    )
