"""The command `sdd deliver`, for one ticket or for all, and what it reports."""

import os
import re
from dataclasses import dataclass, field, replace

from sdd.agents.options import Options
from sdd.delivery import claiming
from sdd.delivery.dispatch import Dispatcher
from sdd.delivery.endings import catch_up
from sdd.delivery.job import Rejected
from sdd.delivery.repository.base import Base
from sdd.delivery.verification import REPORT
from sdd.envelope import Envelope, Status
from sdd.errors import SddError
from sdd.project.project import undated
from sdd.wording import shell_name

# After an error with one of these codes, the next ticket would fare no better.
_STOPS_EVERY_TICKET = (
    *("usage", "config-invalid", "template-broken", "io-error", "base-busy", "signing-failed"),
    *("remote-failed", "claim-failed", "push-failed", "gh-missing", "gh-failed"),
    *("agent-missing", "agent-unauthorized", "setup-failed"),
    *("check-missing", "check-outside-work"),
    *("needs-model", "no-credentials", "unauthorized", "forbidden", "payment-required"),
    *("unknown-model", "rate-limited", "overloaded", "api-error", "connection-failed"),
    *("engine-missing", "engine-failed", "logged-out", "server-not-connected", "no-tool-calls"),
)
_STOPPED = " It stopped there, since the next ticket would fail in the same way."


@dataclass(frozen=True, kw_only=True)
class Deliveries(Envelope):
    """Each ticket's `name`, `outcome`, `summary`, `next` command and `agent_said`, in order."""

    deliveries: list[dict[str, str]] = field(default_factory=list)


def deliver(
    name: str = "",
    *,
    directory: str | os.PathLike[str] = ".",
    mode: str = "",
    resume: bool = False,
    who: str = "",
    allow_incomplete: bool = False,
    options: Options | None = None,
) -> Envelope:
    """Take the named ticket, or the next ready one, to merge. A failure keeps claim and work."""
    base = Base(directory)
    dispatcher = Dispatcher(base, mode, resume, who, allow_incomplete, options or Options())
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
    if dispatcher.resume and _was_delivered(base, name):
        warnings = catch_up(base)
        summary = f"{name} has already reached {base}."
        return Envelope(outcome="merged", executive_summary=summary, risks=warnings)
    name = base.require_open(name)
    return dispatcher.deliver(name, held.get(name))


def _was_delivered(base: Base, name: str) -> bool:
    """A change may also be archived by hand, with its work still on the branch."""
    if not base.now.is_done(name):
        return False
    return bool(base.now.read(f"{base.now.archived()[undated(name)]}/{REPORT}"))


def deliver_all(
    *,
    directory: str | os.PathLike[str] = ".",
    mode: str = "",
    resume: bool = False,
    who: str = "",
    allow_incomplete: bool = False,
    options: Options | None = None,
) -> Deliveries:
    """Deliver every ticket that is or becomes ready, going on past those that fail."""
    options = options or Options()
    dispatcher = Dispatcher(Base(directory), mode, resume, who, allow_incomplete, options)
    rows: list[dict[str, str]] = []
    risks: list[str] = []
    last_symptom = ""
    stopped = False
    while not stopped:
        try:
            ending = dispatcher.deliver_next()
        except SddError as error:
            is_general = error.code in _STOPS_EVERY_TICKET or not dispatcher.current
            if is_general and not rows:
                raise
            symptom = _symptom(dispatcher, error)
            stopped = is_general or (bool(symptom) and symptom == last_symptom)
            last_symptom = symptom
            rows.append(_row(dispatcher, "failed", str(error), _way_on(dispatcher)))
            _tell(dispatcher, f"{dispatcher.current}: {error}")
            continue
        if not ending:
            break
        last_symptom = ""
        summary = ending.executive_summary
        rows.append(_row(dispatcher, ending.outcome, summary, ending.next_recommended))
        risks += [f"{dispatcher.current}: {risk}" for risk in ending.risks]
        _tell(dispatcher, summary)

    result = _sum_up(dispatcher, rows, risks)
    if stopped:
        return replace(result, executive_summary=result.executive_summary + _STOPPED)
    return result


def _symptom(dispatcher: Dispatcher, error: SddError) -> str:
    """What a failing program printed. If two tickets in a row get it, they aren't to blame."""
    output = ""
    if isinstance(error, Rejected):
        output = error.output
    elif dispatcher.job and error.code == "agent-failed":
        output = dispatcher.job.account.last_words
    return re.sub(r"[\d\s]+", "", output.replace(dispatcher.current, ""))


def _row(dispatcher: Dispatcher, outcome: str, summary: str, next_command: str) -> dict[str, str]:
    return {
        "name": dispatcher.current,
        "outcome": outcome,
        "summary": summary,
        "next": next_command,
        "agent_said": str(dispatcher.job.account) if dispatcher.job else "",
    }


def _way_on(dispatcher: Dispatcher) -> str:
    target = shell_name(dispatcher.current) if dispatcher.job else "--all"
    return f"sdd deliver {target} --resume"


def _tell(dispatcher: Dispatcher, ending: str) -> None:
    if dispatcher.job:
        dispatcher.job.tell_account()
    dispatcher.options.observer.note(ending)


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
