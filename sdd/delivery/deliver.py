"""The command `sdd deliver`, for one ticket or for all, and what it reports."""

import os
from dataclasses import dataclass, field

from sdd.agents.options import Options
from sdd.delivery import claiming
from sdd.delivery.base import Base
from sdd.delivery.dispatch import Dispatcher
from sdd.delivery.endings import catch_up
from sdd.envelope import Envelope, Status
from sdd.errors import SddError
from sdd.wording import shell_name

# After an error with one of these codes, the next ticket would fare no better.
_STOPS_EVERY_TICKET = (
    "remote-failed",
    "claim-failed",
    "agent-missing",
    "gh-missing",
    "needs-model",
    "usage",
)


@dataclass(frozen=True, kw_only=True)
class Deliveries(Envelope):
    """Each ticket's `name`, `outcome`, `summary` and `next` command, in the order taken."""

    deliveries: list[dict[str, str]] = field(default_factory=list)


def deliver(
    name: str = "",
    *,
    directory: str | os.PathLike[str] = ".",
    mode: str = "",
    resume: bool = False,
    who: str = "",
    options: Options | None = None,
) -> Envelope:
    """Take the named ticket, or the next ready one, to merge. A failure keeps claim and work."""
    base = Base(directory)
    dispatcher = Dispatcher(base, mode=mode, resume=resume, who=who, options=options or Options())
    if name:
        return _deliver_named(dispatcher, name)
    ending = dispatcher.deliver_next(only_own=resume)
    if ending:
        return ending
    if resume:
        fix = "Name the ticket, or leave out --resume to take the next ready one."
        raise SddError("nothing-to-resume", "No delivery of this checkout has failed.", fix)
    raise claiming.nothing_ready(base)


def _deliver_named(dispatcher: Dispatcher, name: str) -> Envelope:
    base = dispatcher.base
    held = claiming.refresh_and_prune(base)
    if dispatcher.resume and base.now.is_done(name):
        warnings = catch_up(base)
        summary = f"{name} has already reached {base}."
        return Envelope(outcome="merged", executive_summary=summary, risks=warnings)
    name = base.require_open(name)
    return dispatcher.deliver(name, held.get(name))


def deliver_all(
    *,
    directory: str | os.PathLike[str] = ".",
    mode: str = "",
    resume: bool = False,
    who: str = "",
    options: Options | None = None,
) -> Deliveries:
    """Deliver every ticket that is or becomes ready, going on past those that fail."""
    options = options or Options()
    dispatcher = Dispatcher(Base(directory), mode=mode, resume=resume, who=who, options=options)
    rows: list[dict[str, str]] = []
    risks: list[str] = []
    stopped = False
    while not stopped:
        try:
            ending = dispatcher.deliver_next()
        except SddError as error:
            stopped = error.code in _STOPS_EVERY_TICKET or not dispatcher.current
            if stopped and not rows:
                raise
            options.observer.note(f"{dispatcher.current}: {error}")
            rows.append(_failure_row(dispatcher, error))
            continue
        if not ending:
            break
        options.observer.note(ending.executive_summary)
        rows.append(_ending_row(dispatcher.current, ending))
        risks += [f"{dispatcher.current}: {risk}" for risk in ending.risks]
    return _sum_up(dispatcher, rows, risks)


def _ending_row(name: str, ending: Envelope) -> dict[str, str]:
    return {
        "name": name,
        "outcome": ending.outcome,
        "summary": ending.executive_summary,
        "next": ending.next_recommended,
    }


def _failure_row(dispatcher: Dispatcher, error: SddError) -> dict[str, str]:
    target = shell_name(dispatcher.current) if dispatcher.has_started else "--all"
    return {
        "name": dispatcher.current,
        "outcome": "failed",
        "summary": str(error),
        "next": f"sdd deliver {target} --resume",
    }


def _sum_up(dispatcher: Dispatcher, rows: list[dict[str, str]], risks: list[str]) -> Deliveries:
    base = dispatcher.base
    failed = [row for row in rows if row["outcome"] == "failed"]
    waiting = [row for row in rows if row["outcome"] not in ("failed", "merged")]
    merged_count = len(rows) - len(failed) - len(waiting)

    status: Status = "success"
    outcome = "delivered"
    summary = f"{merged_count} merged, {len(waiting)} waiting for someone, {len(failed)} failed."
    if failed:
        status = "partial"
        outcome = "failed"
    elif not rows:
        reason = claiming.nothing_ready(base)
        outcome = "nothing_ready"
        summary = f"{reason} {reason.fix}"

    unfinished = failed + waiting
    return Deliveries(
        status=status,
        outcome=outcome,
        executive_summary=summary,
        detailed_report=base.now.templates.render("documents/deliveries.md", rows=rows).strip(),
        next_recommended=unfinished[0]["next"] if unfinished else "sdd list",
        risks=risks,
        usage=dispatcher.usage,
        deliveries=rows,
    )
