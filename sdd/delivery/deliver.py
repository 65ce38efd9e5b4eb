"""Delivering tickets: claim, hand the work to the agent, and see it through to its ending."""

import os
import shutil
from dataclasses import dataclass, field

from sdd.agents import engine
from sdd.agents.engine import Options
from sdd.backlog.claims import Claim
from sdd.delivery import claiming, programs
from sdd.delivery.base import Base
from sdd.delivery.claim import LOST, nothing_ready
from sdd.delivery.develop import develop
from sdd.delivery.endings import catch_up
from sdd.delivery.job import DeliveryJob
from sdd.envelope import Envelope
from sdd.errors import OutsideError, SddError, UsageError
from sdd.usage import Usage
from sdd.wording import shell_name

# The next ticket would fare no better.
_GENERAL = ("remote-failed", "claim-failed", "agent-missing", "gh-missing", "needs-model", "usage")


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
    run = _DeliveryQueue(base, mode, resume, who, options or Options())
    if name:
        held = claiming.refresh_and_prune(base)
        if resume and base.now.is_done(name):
            summary = f"{name} has already reached {base}."
            return Envelope(outcome="merged", executive_summary=summary, risks=catch_up(base))
        name = base.existing(name)
        return run.deliver(name, held.get(name))
    if done := run.deliver_next(only_own=resume):
        return done
    if resume:
        fix = "Name the ticket, or leave out --resume to take the next ready one."
        raise SddError("nothing-to-resume", "No delivery of this checkout has failed.", fix)
    raise nothing_ready(base)


def deliver_all(
    *,
    directory: str | os.PathLike[str] = ".",
    mode: str = "",
    resume: bool = False,
    who: str = "",
    options: Options | None = None,
) -> Deliveries:
    """Deliver every ticket that is or becomes ready, going on past those that fail."""
    run = _DeliveryQueue(Base(directory), mode, resume, who, options or Options())
    rows: list[dict[str, str]] = []
    risks: list[str] = []
    stopped = False
    while not stopped:
        try:
            if not (done := run.deliver_next()):
                break
            outcome, summary, after = done.outcome, done.executive_summary, done.next_recommended
            risks += [f"{run.name}: {risk}" for risk in done.risks]
            run.options.observer.note(summary)
        except SddError as error:
            if (stopped := error.code in _GENERAL or not run.name) and not rows:
                raise
            outcome, summary = "failed", str(error)
            after = f"sdd deliver {shell_name(run.name) if run.started else '--all'} --resume"
            run.options.observer.note(f"{run.name}: {error}")
        rows.append({"name": run.name, "outcome": outcome, "summary": summary, "next": after})
    failed = [row for row in rows if row["outcome"] == "failed"]
    merged = sum(row["outcome"] == "merged" for row in rows)
    waiting = [row for row in rows if row["outcome"] not in ("failed", "merged")]
    counts = f"{merged} merged, {len(waiting)} waiting for someone, {len(failed)} failed."
    idle = None if rows else nothing_ready(run.base)
    return Deliveries(
        status="partial" if failed else "success",
        outcome="failed" if failed else "delivered" if rows else "nothing_ready",
        executive_summary=f"{idle} {idle.fix}" if idle else counts,
        detailed_report=run.base.now.templates.render("documents/deliveries.md", rows=rows).strip(),
        next_recommended=next((row["next"] for row in failed + waiting), "sdd list"),
        risks=risks,
        usage=run.usage,
        deliveries=rows,
    )


@dataclass
class _DeliveryQueue:
    """One command's wishes, and the ticket in hand. `started` means that its claim was had."""

    base: Base
    mode: str
    resume: bool
    who: str
    options: Options
    usage: Usage = field(default_factory=Usage)
    tried: set[str] = field(default_factory=set)
    name: str = ""
    started: bool = False

    def deliver_next(self, only_own: bool = False) -> Envelope | None:
        """This checkout's own claims come first. A ticket lost to a rival is passed over."""
        while True:
            self.name, self.started = "", False
            held = claiming.refresh_and_prune(self.base)
            own = (claim for claim in held.values() if claiming.is_ours(self.base, claim))
            names = [claim.name for claim in own if self._is_waiting(claim)]
            if not only_own:
                names += [name for name in self.base.ready() if name not in held]
            self.name = next((name for name in names if name not in self.tried), "")
            if not self.name:
                return None
            self.tried.add(self.name)
            try:
                return self.deliver(self.name, held.get(self.name))
            except SddError as error:
                if error.code not in LOST or self.started:
                    raise

    def _is_waiting(self, claim: Claim) -> bool:
        if claim.started:
            return self.resume and claim.stage == "failed"
        return not self.who or claim.owner == claiming.whoever(self.base, self.who)

    def deliver(self, name: str, claim: Claim | None) -> Envelope:
        base, begun = self.base, claim and claim.started
        if claim and not claiming.is_ours(base, claim):
            raise claiming.refusal(base, claim)
        base.admit(name, fresh=not begun)
        # A resumed team stays a team, or resuming would be a way round its reviewer.
        mode = self.mode or ("team" if claim and claim.team else base.settings.mode)
        self._require(mode)
        with claiming.running(base, name):
            if claim and begun and not self.resume:
                raise claiming.refusal(base, claim)
            job = DeliveryJob(
                base, claim or claiming.take(base, name, self.who), self.options, self.usage
            )
            # Whoever began a delivery stays its deliverer, and so can't approve it.
            owner = claiming.whoever(base, self.who) if self.who and not begun else job.claim.owner
            job.record(owner=owner, stage="working", started=True, team=mode == "team", note="")
            self.started = True
            with job.recording_failure(f"Go on with `sdd deliver {shell_name(name)} --resume`."):
                return develop(job)

    def _require(self, mode: str) -> None:
        """Refuse before any claim if something is missing."""
        base, settings, root = self.base, self.base.settings, self.base.project.root
        if mode not in ("adhoc", "team"):
            raise UsageError("usage", f"There is no mode {mode!r}.", "Use adhoc or team.")
        if settings != base.project.config.sdd.delivery and len(self.tried) < 2:
            self.options.observer.note(f"The delivery settings on {base} apply; yours differ.")
        program = programs.agent(settings, root)[0][0]
        relative = os.path.dirname(program) and not os.path.isabs(program)
        if relative and not base.clone.ask("ls-tree", base.now.commit, "--", program, cwd=root):
            message = f"The coding agent `{program}` isn't on {base}, so a worktree won't have it."
            raise OutsideError("agent-missing", message, "Commit it, or give its whole path.")
        if settings.finish == "pr" and not (base.clone.remote and shutil.which("gh")):
            message = "`finish: pr` needs the `gh` program and `sdd.delivery.remote`."
            raise OutsideError("gh-missing", message, "Provide both, or set `finish: branch`.")
        if mode == "team":
            self.usage.engine = self.usage.engine or engine.choose(self.options)
            if self.usage.engine == "survey":
                fix = "Set ANTHROPIC_API_KEY, log in to claude, or use `--mode adhoc`."
                raise SddError("needs-model", "The team's planner and reviewer need a model.", fix)
