"""Starting a delivery: pick a ticket, see that nothing is missing, claim it, and develop it."""

import os
from dataclasses import dataclass, field

from sdd.agents.choice import ENGINES, NO_MODEL, choose_engine, choose_model, require_model
from sdd.agents.options import Options
from sdd.backlog.claims import Claim, Stage
from sdd.delivery import claiming
from sdd.delivery.coder.presets import agent_command
from sdd.delivery.develop import develop
from sdd.delivery.holds import require_edits_on_base, require_no_hold
from sdd.delivery.in_editor.leaving import move_to_delivery
from sdd.delivery.job import DeliveryJob
from sdd.delivery.pull_request import require_gh
from sdd.delivery.repository.base import Base
from sdd.delivery.risks import why_only_delivery
from sdd.envelope import Envelope
from sdd.errors import OutsideError, SddError, UsageError
from sdd.usage import Usage
from sdd.wording import shell_name


@dataclass
class Dispatcher:
    """What one `sdd deliver` was asked for, and how far it has got."""

    base: Base
    mode: str
    resume: bool
    who: str
    allow_incomplete: bool
    options: Options
    usage: Usage = field(default_factory=Usage)
    tried: set[str] = field(default_factory=set)
    current: str = ""  # The ticket that `deliver_next` picked last.
    job: DeliveryJob | None = None  # Its delivery, once the claim was had.

    def deliver_next(self, *, only_own: bool = False) -> Envelope | None:
        """None if no ticket is left. One that is lost to a rival is passed over."""
        while True:
            self.current = ""
            self.job = None
            held = claiming.refresh_and_prune(self.base)
            candidates = self._candidates(held, only_own=only_own)
            if not candidates:
                return None
            self.current = candidates[0]
            self.tried.add(self.current)
            try:
                return self.deliver(self.current, held.get(self.current))
            except SddError as error:
                if self.job or error.code not in claiming.LOST_TO_RIVAL:
                    raise

    def _candidates(self, held: dict[str, Claim], *, only_own: bool) -> list[str]:
        """The tickets that are still to be tried. This checkout's own claims come first."""
        names = [claim.name for claim in held.values() if self._is_ours_to_deliver(claim)]
        if not only_own:
            names += [name for name in self.base.ready() if name not in held]
        return [name for name in names if name not in self.tried]

    def _is_ours_to_deliver(self, claim: Claim) -> bool:
        if not claiming.is_ours(self.base, claim) or claim.in_editor:
            return False
        if claim.started:
            return self.resume and claim.stage == Stage.FAILED
        return not self.who or claim.owner == claiming.acting_name(self.base, self.who)

    def deliver(self, name: str, claim: Claim | None) -> Envelope:
        """Deliver one ticket. `claim` is the one that it already has, if any."""
        base = self.base
        if claim and not claiming.is_ours(base, claim):
            raise claiming.refusal(base, claim)
        from_editor = bool(claim and claim.in_editor)
        if claim and from_editor and not self.resume:
            raise claiming.refusal(base, claim)
        is_begun = bool(claim and claim.started) or from_editor
        base.admit(name, fresh=not is_begun)
        require_no_hold(base, name)
        if is_begun and self.resume and not from_editor:
            require_edits_on_base(base, name)
        mode = self._mode_for(claim)
        try:
            self._check_before_claiming(mode, needs_agent=not from_editor)
        except OutsideError as error:
            if error.code == "agent-missing" and not is_begun and not why_only_delivery(base, name):
                error.fix += f" Or build it yourself, with `sdd apply {shell_name(name)}`."
            raise

        with claiming.lock_delivery(base, name):
            is_new_claim = not claim
            if not claim:
                claim = claiming.take(base, name, self.who)
            elif claim.started and not self.resume:
                raise claiming.refusal(base, claim)
            job = DeliveryJob(base, claim, self.options, self.usage)
            job.may_give_back = is_new_claim
            if from_editor:
                move_to_delivery(job)
            self._begin(job, mode)
            with job.recording_failure(f"Go on with `sdd deliver {shell_name(name)} --resume`."):
                return develop(job, resumed=is_begun)

    def _begin(self, job: DeliveryJob, mode: str) -> None:
        job.record(
            owner=self._deliverer(job.claim),
            stage=Stage.WORKING,
            started=True,
            team=mode == "team",
            allow_incomplete=self.allow_incomplete or job.claim.allow_incomplete,
            note="",
        )
        self.job = job

    def _mode_for(self, claim: Claim | None) -> str:
        if self.mode:
            return self.mode
        # A resumed team stays a team, or resuming would be a way round its reviewer.
        if claim and claim.team:
            return "team"
        return self.base.settings.mode

    def _deliverer(self, claim: Claim) -> str:
        """Whoever began a delivery stays its deliverer, and so can't approve it."""
        if self.who and not claim.started:
            return claiming.acting_name(self.base, self.who)
        return claim.owner

    def _check_before_claiming(self, mode: str, *, needs_agent: bool) -> None:
        """Refuse if something that the delivery will need is missing."""
        base = self.base
        settings = base.settings
        if mode not in ("adhoc", "team"):
            raise UsageError("usage", f"There is no mode {mode!r}.", "Use adhoc or team.")
        is_first_ticket = len(self.tried) <= 1
        if settings != base.project.config.sdd.delivery and is_first_ticket:
            self.options.observer.note(f"The delivery settings on {base} apply; yours differ.")
        if needs_agent:  # Work from an editor may be finished, and its user have no other agent.
            _require_agent(base)
        base.clone.require_committable()
        if settings.finish == "pr":
            require_gh(base)
        if mode == "team":
            self._choose_engine()

    def _choose_engine(self) -> None:
        """Once for all the tickets."""
        if self.usage.engine:
            return
        settings = self.base.project.config.sdd
        engine = choose_engine(self.options, settings, "reviewer")
        if engine == NO_MODEL:
            fix = "Set ANTHROPIC_API_KEY, log in to claude, or use `--mode adhoc`."
            raise SddError("needs-model", "The team's planner and reviewer need a model.", fix)
        for key in ("planner", "reviewer"):
            require_model(engine, choose_model(self.options, settings, key))
        ENGINES[engine].load().require_access()
        self.usage.engine = engine


def _require_agent(base: Base) -> None:
    root = base.project.root
    program = agent_command(base.settings, root).program
    is_relative_path = os.path.dirname(program) and not os.path.isabs(program)
    if is_relative_path and not base.clone.ask("ls-tree", base.now.commit, "--", program, cwd=root):
        message = f"The coding agent `{program}` isn't on {base}, so a worktree won't have it."
        raise OutsideError("agent-missing", message, "Commit it, or give its whole path.")
