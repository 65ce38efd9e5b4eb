"""What an `explore` or a `new` was asked for and how far it has come, so that it can resume."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sdd.agents import transcript
from sdd.agents.transcript import Transcript
from sdd.errors import SddError, UsageError
from sdd.project.project import Project

# A resumed run never does these unasked: the project may have changed since they were meant.
_ASKED_AGAIN = ("overwrite", "plan", "commit")


@dataclass
class ExploreRequest:
    """`findings` are set once the exploration is saved and only the ticket is left to write."""

    command: str
    topic: str
    change: str
    interactive: bool
    challenge: bool
    overwrite: bool
    init_repo: bool
    store: str
    park: str = ""
    plan: bool = False
    commit: bool = False
    asked_for_ticket: bool = False
    findings: dict[str, Any] | None = None

    @property
    def may_write_ticket(self) -> bool:
        return self.command == "new" or self.interactive

    @property
    def wants_ticket(self) -> bool:
        return self.asked_for_ticket or (self.command == "new" and not self.interactive)

    @property
    def resume_command(self) -> str:
        named = ["--change", self.change] if self.command == "explore" else [self.change]
        flags = [f"--{flag}" for flag in _ASKED_AGAIN if getattr(self, flag)]
        return shlex.join(
            ["sdd", self.command, *(named if self.change else []), "--resume", *flags]
        )


def resumed(
    project: Project, asked: ExploreRequest, engine: str
) -> tuple[ExploreRequest, Transcript]:
    """The saved run, with whatever this command line adds to it."""
    saved = transcript.latest(project.root, asked.change)
    if not saved and asked.change:  # A standalone run may be given its name now.
        saved = transcript.latest(project.root, "")
        saved = saved if saved and not saved.job["change"] else None
    if not saved:
        message = f"There is no run to resume for {asked.change or 'this project'}."
        raise SddError("nothing-to-resume", message, "Start one by leaving out --resume.")
    if engine.lower() not in ("", "auto", saved.engine):
        message = f"The run began on the {saved.engine} engine, and can't move to {engine}."
        raise UsageError("usage", message, "Leave out --engine, or start again without --resume.")
    given = {key: value for key, value in vars(asked).items() if value or key in _ASKED_AGAIN}
    job = ExploreRequest(**saved.job | given | {"topic": saved.job["topic"]})
    if asked.topic or asked.interactive:
        job.findings = None
    saved.job = vars(job)
    return job, saved


@contextmanager
def resumable(job: ExploreRequest, saved: Transcript) -> Iterator[None]:
    """Tell whoever meets a failure what was kept, and how to go on."""
    try:
        yield
    except (SddError, KeyboardInterrupt) as error:
        hint = f"The run is saved: go on with `{job.resume_command}`."
        if job.findings and not (job.park or job.store or job.overwrite):
            name = shlex.quote(job.findings["name"])
            hint = f"The exploration is saved: run `{job.resume_command}` or `sdd propose {name}`."
        if saved.history and isinstance(error, KeyboardInterrupt):
            error.add_note(hint)
        elif saved.history and isinstance(error, SddError) and error.code != "ticket-exists":
            error.fix += f" {hint}"
        raise
