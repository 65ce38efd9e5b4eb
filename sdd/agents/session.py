"""One conversation with a model, in which one role or several take their turns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

from sdd.activity import doing
from sdd.agents.brief import how_to_experiment
from sdd.agents.choice import ENGINES, NO_MODEL, choose_engine, choose_model
from sdd.agents.desk import Desk
from sdd.agents.options import Options
from sdd.agents.reader import Reader
from sdd.agents.role import R, Result_co, Role, RoleSpec, Submission
from sdd.agents.run import EngineRun
from sdd.agents.toolbox import Toolbox
from sdd.agents.transcript import Transcript
from sdd.documents.escape import printable
from sdd.errors import OutsideError, SddError
from sdd.experiments.lab import Lab
from sdd.experiments.sandbox import Sandbox, sandbox_if_asked
from sdd.project.project import Project
from sdd.usage import Usage

MAX_REMINDERS = 2


def perform(
    role: Role[R, Result_co], project: Project, options: Options, usage: Usage
) -> Result_co:
    """Take a role from its brief to its result in a conversation of its own, adding to `usage`."""
    with Session(project, [role.spec], options, usage=usage) as session:
        return session.perform(role)


@contextmanager
def offering_by_hand(advice: str) -> Iterator[None]:
    """Add to a refusal for want of a model what a person can do without one."""
    try:
        yield
    except SddError as error:
        if error.code == "needs-model":
            error.fix += f" {advice}"
        raise


class Session:
    """The first role sets the system prompt, the model and what is withheld.

    The tools of all the roles are declared from the start, since none can be added midway. A
    `transcript` that has a history is resumed, and `checkpoint` is called after each turn.
    """

    def __init__(
        self,
        project: Project,
        specs: Sequence[RoleSpec[Any]],
        options: Options,
        *,
        usage: Usage | None = None,
        transcript: Transcript | None = None,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        self.project = project
        self.options = options
        self.observer = options.observer
        self.usage = usage or Usage()
        self.transcript = transcript or Transcript()

        first = specs[0]
        self._settle_engine(first)
        lab = Lab(self._sandbox_for(first), self.transcript.runs)
        self.reader = Reader(
            project, self.transcript.ledger, first.withheld, self.observer.indexing, lab
        )
        self.toolbox = Toolbox(self.reader, specs)
        self._settle_prompt_and_model(first)
        self._run = EngineRun(self.transcript, self.toolbox, options, self.usage, checkpoint)
        self._engine = ENGINES[self.transcript.engine].load().start(self._run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._engine.close()
        self.reader.lab.close()

    def perform(self, role: Role[R, Result_co]) -> Result_co:
        submission = self.ask(role, role.brief(self.reader))
        return role.finish(self.reader, submission)

    def ask(self, role: Role[R, Any], message: str) -> Submission[R]:
        """Work until the report is in. One that failed its checks is better than none."""
        desk = self._open_desk(role, talking=False)
        replies: list[str] = []
        try:
            while not desk.closed and len(replies) <= MAX_REMINDERS:
                replies.append(self._send(message))
                message = self.toolbox.notice("remind", tool=role.spec.submit_tool)
            if not desk.latest:
                raise _no_report(desk)
        except OutsideError as error:
            if not desk.latest:
                error.document = max(replies, key=len, default="")
                raise
            self.observer.note(f"{error} Its last report is kept.")
        return desk.latest

    def talk(self, role: Role[R, Any], message: str) -> Submission[R] | None:
        """One exchange with a person. The reply streams to the observer; a report is optional."""
        desk = self._open_desk(role, talking=True)
        self._send(message)
        return desk.accepted

    def _settle_engine(self, spec: RoleSpec[Any]) -> None:
        """A resumed run stays on its engine, and so do the sessions that share a usage."""
        engine = self.transcript.engine or self.usage.engine
        engine = engine or choose_engine(self.options, self.project.config.sdd, spec.model_key)
        if engine == NO_MODEL:
            fix = "Set ANTHROPIC_API_KEY, or log in to claude, or pass --engine openai or opencode."
            raise SddError("needs-model", "This step needs a model.", fix)
        self.transcript.engine = engine
        self.usage.engine = engine

    def _sandbox_for(self, spec: RoleSpec[Any]) -> Sandbox | None:
        """A resumed run goes on as it began, unless the flag now turns experiments off."""
        if not spec.may_experiment:
            return None
        flag = self.options.experiments
        if self.transcript.declares("run"):
            return sandbox_if_asked(flag is not False)
        sandbox = sandbox_if_asked(flag)
        if sandbox and self.transcript.history:
            self.observer.note("This run began without experiments, and can't gain them midway.")
            return None
        return sandbox

    def _settle_prompt_and_model(self, spec: RoleSpec[Any]) -> None:
        transcript = self.transcript
        if not transcript.history:
            transcript.model = choose_model(self.options, self.project.config.sdd, spec.model_key)
            transcript.system = spec.prompt(self.project) + how_to_experiment(self.reader, spec)
            transcript.tools = self.toolbox.definitions()
        elif self.options.model:  # The run may have failed because of its model.
            transcript.model = self.options.model
        self.usage.model = transcript.model

    def _open_desk(self, role: Role[R, Any], talking: bool) -> Desk[R]:
        desk = Desk(role.spec, partial(role.problems, self.reader))
        self.toolbox.desk = desk
        self._run.begin_phase(talking)
        return desk

    def _send(self, message: str) -> str:
        self._run.check_limits()
        self._run.tighten_limits()
        with doing("Thinking"):
            reply = self._engine.send(self._run.with_warning(printable(message)))
        self.transcript.reply = reply
        self._run.checkpoint()
        return reply


def _no_report(desk: Desk[Any]) -> OutsideError:
    if desk.refusals:
        message = "The model's report never fitted the schema."
    else:
        message = "The model's report never came; it answered in prose."
    return OutsideError("no-report", message, "Try another --model.")
