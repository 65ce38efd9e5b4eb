"""Runs kept in the state folder after each turn, so that `--resume` can go on with one."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ValidationError

from sdd import disk
from sdd.agents.reports import validation_problems
from sdd.agents.transcript import Transcript
from sdd.errors import SddError, UsageError
from sdd.exploring.request import ExploreRequest
from sdd.exploring.run_format import read_run
from sdd.wording import shell_name

VERSION = 1
RUNS_KEPT = 50

# The request comes first in the file, so the first such entry is its own.
_CHANGE_ENTRY = re.compile(rb'"change"\s*:\s*"(?P<name>[^"]*)"')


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
    run = _latest(root, asked.change) or _standalone_if_newest(root)
    if not run:
        message = f"There is no run to resume for {asked.change or 'this project'}."
        raise SddError("nothing-to-resume", message, "Start one by leaving out --resume.")
    began_on = run.transcript.engine
    if engine.lower() not in ("", "auto", began_on):
        message = f"The run began on the {began_on} engine, and can't move to {engine}."
        raise UsageError("usage", message, "Leave out --engine, or start again without --resume.")
    return replace(run, request=run.request.resumed_by(asked))


def reassign_runs(root: Path, change: str, new_name: str) -> None:
    """Have a change's runs follow it. They keep their times, which say which one is the last."""
    for file in _newest_first(root):
        with suppress(FileNotFoundError, SddError):  # It has just ended, or can't be resumed.
            content = file.read_bytes()
            if _change_in(content) != change:
                continue
            run = _load(root, file, content)
            run.request.change = new_name
            if findings := run.request.findings:
                places = [
                    path.replace(f"/{change}/", f"/{new_name}/") for path in findings.artifacts
                ]
                run.request.findings = replace(findings, name=new_name, artifacts=places)
            status = file.stat()
            run.save()
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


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
        name = shell_name(request.findings.name)
        return f"The exploration is saved: run `{request.resume_command}` or `sdd propose {name}`."
    return f"The run is saved: go on with `{request.resume_command}`."


def _latest(root: Path, change: str) -> SavedRun | None:
    """The run that was saved last: for that change, if one is named.

    A damaged run is never passed over for an older one, which would be the wrong one.
    """
    for file in _newest_first(root):
        try:
            content = file.read_bytes()
        except FileNotFoundError:  # Its run has just ended.
            continue
        if not change or _change_in(content) == change:
            return _load(root, file, content)
    return None


def _standalone_if_newest(root: Path) -> SavedRun | None:
    """A standalone run may be given its name as it is resumed."""
    for file in _newest_first(root)[:1]:
        content = file.read_bytes()
        if not _change_in(content):
            return _load(root, file, content)
    return None


def _change_in(content: bytes) -> str:
    """Whose run it is, if that can be told. It can even of a file that is cut short."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(content)["job"]["change"])
    entry = _CHANGE_ENTRY.search(content)
    if not entry:
        return ""
    return entry["name"].decode(errors="replace")


def _load(root: Path, file: Path, content: bytes) -> SavedRun:
    fix = "Start again by leaving out --resume."
    try:
        data = json.loads(content)
        if not isinstance(data, dict) or data.get("v") != VERSION:
            message = "The saved run is damaged, or is from a later sdd."
            raise SddError("run-damaged", message, fix, path=str(file))
        request, transcript = read_run(data)
    except (ValueError, RecursionError) as error:
        message = f"The saved run is damaged: {_first_fault(error)}"
        raise SddError("run-damaged", message, fix, path=str(file)) from None
    return SavedRun(root, request, transcript, file.stem)


def _first_fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return validation_problems(error)[0]
    return f"{error}."


def _newest_first(root: Path) -> list[Path]:
    times = {}
    for file in _folder(root).glob("*.json"):
        with suppress(FileNotFoundError):  # Another run may end, and discard its file.
            if file.is_file():
                times[file] = file.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)


def _folder(root: Path) -> Path:
    return disk.state_folder(root) / "runs"
