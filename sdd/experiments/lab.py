"""A conversation's experiments: its copy of the project, and its numbered runs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from sdd import git
from sdd.codebase.view import Codebase
from sdd.documents import escape
from sdd.documents.markdown import Document
from sdd.documents.runs import Experiment, read_evidence, read_reproduction, reproduction_section
from sdd.errors import SddError
from sdd.experiments.sandbox import Sandbox
from sdd.experiments.throwaway import Sources, Stamp, ThrowawayCopy, stamp, visible_sources
from sdd.wording import counted, join_names

if TYPE_CHECKING:  # Every reader has a lab, and few run anything.
    from sdd.experiments.trial import Rig

_NOT_RUNNABLE = (126, 127)  # The shell's codes for a program that it can't find or start.
_WORD = re.compile(r"\b[A-Za-z]{3,}\b")  # Times, counts and addresses differ from run to run.
_MAX_QUOTED_OUTPUT = 1000
_RUN_AFRESH = "Run it again with `fresh` and all of its `files`, and give that run's number."

Withheld = Callable[[str], bool]


class Lab:
    """Without a sandbox it runs nothing, though it still knows the runs that were recorded."""

    def __init__(self, sandbox: Sandbox | None = None, runs: list[Experiment] | None = None):
        self.sandbox = sandbox
        self.runs = [] if runs is None else runs
        self._rig: Rig | None = None
        self._copy: ThrowawayCopy | None = None
        self._runs_in_copy = 0
        self._stamps: dict[str, Stamp] = {}  # Of the project's files, when it last looked.
        self._withheld: Withheld | None = None
        self._replays: dict[str, Experiment] = {}

    def close(self) -> None:
        """Throw the copy away. The next run gets a new one."""
        if self._copy:
            self._copy.close()
        self._copy = None
        self._runs_in_copy = 0

    def start_over(self) -> None:
        """For a new job, before which packages may have been installed."""
        self.close()
        self._rig = None
        self._replays.clear()

    def run(
        self, codebase: Codebase, withheld: Withheld, command: str, files: Mapping[str, str]
    ) -> Experiment:
        rig, sources = self._look_at(codebase, withheld)
        copy = self._copy = self._copy or rig.copy_of(sources)
        altered = dict.fromkeys([*copy.altered(), *(path for path in files if path in sources)])
        setting = _setting(codebase, self._runs_in_copy, list(altered))
        is_fresh = not self._runs_in_copy
        self._runs_in_copy += 1
        experiment = rig.run(copy, command, files)

        number = max((run.number for run in self.runs), default=0) + 1
        experiment = replace(experiment, number=number, setting=setting, is_fresh=is_fresh)
        self.runs.append(experiment)
        return experiment

    def recall(self, exploration: Document) -> None:
        """Take up the runs of a document that the model is shown, under the numbers there."""
        for recorded in read_evidence(exploration):
            own = self.find(recorded.number)
            if own:
                self.runs.remove(own)
            self.runs.append(recorded)

    def find(self, number: int) -> Experiment | None:
        return next((run for run in self.runs if run.number == number), None)

    def absence(self, number: int) -> str:
        numbers = sorted(run.number for run in self.runs)
        if not numbers:
            return f"There is no run {number}: nothing was run. Leave it out."
        return f"There is no run {number}. The runs are {', '.join(map(str, numbers))}."

    def reproduce(self, codebase: Codebase, withheld: Withheld, number: int) -> Experiment:
        """Replay a run as a ticket will hold it, or say why it is no reproduction."""
        original = self.find(number)
        if not original:
            raise _unfit(self.absence(number), "")
        rig, sources = self._look_at(codebase, withheld)
        # What is tried must be what delivery will read, and Markdown doesn't keep every byte.
        section = reproduction_section(original)
        stored = read_reproduction(Document(section))
        assert stored
        _require_storable(stored, codebase, number)
        if section not in self._replays:
            self._replays[section] = rig.run_afresh(sources, stored)
        replay = self._replays[section]
        _require_same_failure(original, replay)
        return replace(replay, command=stored.command, files=stored.files)

    def _look_at(self, codebase: Codebase, withheld: Withheld) -> tuple["Rig", Sources]:
        """A copy is of no more use once the project's code has changed, or another role asks."""
        from sdd.experiments.outfit import Outfit
        from sdd.experiments.trial import Rig

        if not self.sandbox:
            raise _unfit("Experiments are off, so nothing can be run.", "Leave it out.")
        rig = self._rig = self._rig or Rig(self.sandbox, Outfit(codebase))
        visible = visible_sources(codebase)
        sources = {path: file for path, file in visible.items() if not withheld(path)}
        code = [path for path in sources if not path.startswith("openspec/")]
        stamps = {path: stamp(sources[path]) for path in code}
        if stamps != self._stamps or withheld != self._withheld:
            self.close()
            self._replays.clear()
        self._stamps = stamps
        self._withheld = withheld
        return rig, sources


def _setting(codebase: Codebase, earlier_runs: int, altered: list[str]) -> str:
    setting = "in a copy of the project" if earlier_runs else "in a fresh copy of the project"
    commit = git.commit_id(codebase.root) if codebase.top else ""
    if commit:
        setting += f" at {escape.code(commit[:12])}"
    if earlier_runs:
        setting += f", after {counted(earlier_runs, 'other run')} there"
    if altered:
        setting += f", with changes to {join_names(list(map(escape.code, altered)))}"
    return setting


def _require_storable(stored: Experiment, codebase: Codebase, number: int) -> None:
    """On the work, its files must not take the place of any that the work has changed."""
    from sdd.scrub import MARK

    existing = [path for path in stored.files if stamp(codebase.root / path) != (0, 0)]
    if existing:
        message = f"Run {number} replaces {join_names(existing)}, and its files must all be new."
        raise _unfit(message, "Put the test in a file of its own, and run that.")
    if MARK in "".join([stored.command, *stored.files.values()]):
        message = f"Run {number} holds what looks like a secret, which can't go into a ticket."
        raise _unfit(message, 'Run it again with a plain stand-in, such as "secret".')


def _require_same_failure(original: Experiment, replay: Experiment) -> None:
    """One that fails for want of an earlier run's files would fail on any work too."""
    lead = f"In a fresh copy, run {original.number}"
    if replay.code == 0:
        raise _unfit(f"{lead} passes.", "A reproduction must exit non-zero until the work is done.")
    if replay.code is None:
        fix = "It must fail by itself: if the fault is a hang, put it under `timeout 10`."
        raise _unfit(f"{lead} is {replay.ending}.", fix)

    said = f"{replay.ending}: {replay.output[-_MAX_QUOTED_OUTPUT:]!r}"
    if replay.code in _NOT_RUNNABLE:
        raise _unfit(f"{lead} can't start its program ({said}).", _RUN_AFRESH)
    new_words = set(_WORD.findall(replay.output)).difference(_WORD.findall(original.output))
    is_alike = not new_words or original.is_fresh
    if replay.code != original.code or not is_alike:
        raise _unfit(f"{lead} ends differently ({said}).", _RUN_AFRESH)


def _unfit(message: str, fix: str) -> SddError:
    return SddError("no-reproduction", message, fix)
