"""Runs kept in the state folder after each turn, so that `--resume` can go on with one."""

import json
import os
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sdd import disk
from sdd.agents.transcript import Transcript
from sdd.errors import SddError, UsageError
from sdd.exploring.request import ExploreRequest

VERSION = 1
RUNS_KEPT = 50


def _new_id() -> str:
    return f"{time.time_ns()}-{os.getpid()}"


@dataclass(frozen=True)
class SavedRun:
    """The request and the transcript both change as the run goes on; `save` stores them anew."""

    root: Path
    request: ExploreRequest
    transcript: Transcript = field(default_factory=Transcript)
    id: str = field(default_factory=_new_id)

    def save(self) -> None:
        data = {"job": self.request.to_json(), **self.transcript.to_json()}
        data.update(id=self.id, v=VERSION)
        disk.write_text(self._file, json.dumps(data))

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)

    @property
    def _file(self) -> Path:
        return _folder(self.root) / f"{self.id}.json"


def run_to_resume(root: Path, asked: ExploreRequest, engine: str) -> SavedRun:
    """The last run of the change that is asked for, with whatever this command line adds."""
    run = _latest(root, asked.change)
    if not run and asked.change:
        newest = _latest(root, change="")
        if newest and not newest.request.change:  # A standalone run may be given its name now.
            run = newest
    if not run:
        message = f"There is no run to resume for {asked.change or 'this project'}."
        raise SddError("nothing-to-resume", message, "Start one by leaving out --resume.")
    began_on = run.transcript.engine
    if engine.lower() not in ("", "auto", began_on):
        message = f"The run began on the {began_on} engine, and can't move to {engine}."
        raise UsageError("usage", message, "Leave out --engine, or start again without --resume.")
    return replace(run, request=run.request.resumed_by(asked))


def prune_runs(root: Path) -> None:
    for file in _newest_first(root)[RUNS_KEPT:]:
        file.unlink(missing_ok=True)


@contextmanager
def offering_resume(run: SavedRun) -> Iterator[None]:
    """Tell whoever meets a failure what was kept, and how to go on."""
    try:
        yield
    except KeyboardInterrupt as interruption:
        if run.transcript.history:
            interruption.add_note(_resume_hint(run.request))
        raise
    except SddError as error:
        if run.transcript.history and error.code != "ticket-exists":
            error.fix += f" {_resume_hint(run.request)}"
        raise


def _resume_hint(request: ExploreRequest) -> str:
    propose_does_the_same = not (request.park or request.store or request.overwrite)
    if request.findings and propose_does_the_same:
        name = shlex.quote(request.findings.name)
        return f"The exploration is saved: run `{request.resume_command}` or `sdd propose {name}`."
    return f"The run is saved: go on with `{request.resume_command}`."


def _latest(root: Path, change: str) -> SavedRun | None:
    """The run that was saved last: for that change, if one is named."""
    for file in _newest_first(root):
        run = _load(root, file)
        if run and change in ("", run.request.change):
            return run
    return None


def _load(root: Path, file: Path) -> SavedRun | None:
    """None if it is damaged, or from a later sdd."""
    try:
        data = json.loads(file.read_bytes())
        if data["v"] != VERSION:
            return None
        request = ExploreRequest.from_json(data["job"])
        return SavedRun(root, request, Transcript.from_json(data), data["id"])
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _newest_first(root: Path) -> list[Path]:
    return sorted(_folder(root).glob("*.json"), key=lambda file: -file.stat().st_mtime_ns)


def _folder(root: Path) -> Path:
    return disk.state_folder(root) / "runs"
