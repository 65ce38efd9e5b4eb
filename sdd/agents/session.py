"""One conversation with a model: the loop that every role shares."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Self

from sdd.agents import engine
from sdd.agents.engine import EngineRun, Options
from sdd.agents.ledger import Ledger
from sdd.agents.reader import Reader
from sdd.agents.roles import R, Role
from sdd.agents.toolbox import Desk, Submission, Toolbox
from sdd.agents.transcript import Transcript
from sdd.documents.escape import printable
from sdd.errors import OutsideError, SddError
from sdd.project.project import Project
from sdd.usage import Usage

MAX_REMINDERS = 2


class Session:
    """The first role's prompt is the system prompt; every role's tool is declared from the start.

    Sessions that share a `usage` add to it. With a `transcript`, the run is saved after each turn.
    """

    def __init__(
        self,
        project: Project,
        roles: Sequence[Role[Any]],
        options: Options,
        *,
        usage: Usage | None = None,
        withheld: Callable[[str], bool] = lambda path: False,
        transcript: Transcript | None = None,
    ) -> None:
        self.project, self.options, self.usage = project, options, usage or Usage()
        self.transcript = saved = transcript or Transcript({})
        self._saving = transcript is not None
        saved.engine = saved.engine or self.usage.engine or engine.choose(options)
        if saved.engine == "survey":
            fix = "Set ANTHROPIC_API_KEY, or log in to claude, or pass --engine opencode."
            raise SddError("needs-model", f"The {roles[0].name} needs a model.", fix)
        self.reader = Reader(project, Ledger(saved.ledger), withheld, options.observer.indexing)
        self.toolbox = Toolbox(self.reader, roles)
        if not saved.history:
            saved.model = model_for(project, roles[0], options)
            saved.system, saved.tools = roles[0].prompt(project), self.toolbox.definitions()
        saved.model = options.model or saved.model  # The run may have failed for its model.
        self.usage.engine, self.usage.model = saved.engine, saved.model
        self.run = EngineRun(saved, self.toolbox, options, self.usage, self.checkpoint)
        self._engine: engine.Engine = engine.module(saved.engine).start(self.run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._engine.close()

    def ask(self, role: Role[R], message: str, check: Callable[[R], list[str]]) -> Submission[R]:
        """Work until the report is in. One that failed its checks is better than none."""
        desk = self._open(Desk(role, check), talking=False)
        replies: list[str] = []
        try:
            while not desk.closed and len(replies) <= MAX_REMINDERS:
                replies.append(self._send(message))
                message = self.toolbox.say("remind", tool=role.tool)
        except OutsideError as error:
            if not desk.latest:
                error.document = max(replies, key=len, default="")
                raise
            self.options.observer.note(f"{error} Its last report is kept.")
        if desk.latest:
            return desk.latest
        cause = "never fitted the schema" if desk.refusals else "never came; it answered in prose"
        failure = OutsideError("no-report", f"The model's report {cause}.", "Try another --model.")
        failure.document = max(replies, key=len)
        raise failure

    def talk(
        self, role: Role[R], message: str, check: Callable[[R], list[str]]
    ) -> Submission[R] | None:
        """One exchange with a person. The reply streams to the observer; a report is optional."""
        desk = self._open(Desk(role, check), talking=True)
        self._send(message)
        return desk.latest if desk.closed else None

    def checkpoint(self) -> None:
        if self._saving:
            self.transcript.save(self.project.root)

    def _open(self, desk: Desk[R], talking: bool) -> Desk[R]:
        self.toolbox.desk = desk
        self.run.begin_phase(talking)
        return desk

    def _send(self, message: str) -> str:
        self.run.check_limits()
        self.transcript.reply = self._engine.send(printable(message) + self.run.warning())
        self.checkpoint()
        return self.transcript.reply


def model_for(project: Project, role: Role[Any], options: Options) -> str:
    """The flag, then the environment, then the configuration; "" leaves it to the engine."""
    settings = project.config.sdd
    asked = options.model or os.environ.get("SDD_MODEL")
    return asked or settings.models.get(role.model or role.name) or settings.model
