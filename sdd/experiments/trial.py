"""One command in one copy, and the record of it that is fit for a model and for git."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from sdd.activity import doing
from sdd.documents.runs import Experiment
from sdd.errors import SddError
from sdd.experiments.outfit import Outfit
from sdd.experiments.sandbox import Sandbox
from sdd.experiments.throwaway import Sources, ThrowawayCopy
from sdd.scrub import safe_text
from sdd.wording import counted

HEAD_CHARACTERS = 2000
TAIL_CHARACTERS = 4000


@dataclass(frozen=True)
class Rig:
    """A sandbox, with what a project needs in it."""

    sandbox: Sandbox
    outfit: Outfit

    def copy_of(self, sources: Sources) -> ThrowawayCopy:
        return ThrowawayCopy(self.outfit.without_lent(sources))

    def run(self, copy: ThrowawayCopy, command: str, files: Mapping[str, str]) -> Experiment:
        """Nothing in the result holds a secret or a local path, not even the command."""
        for path in filter(self.outfit.holds, files):
            message = f"{path} is among the installed packages, which can't be changed."
            raise SddError("bad-path", message, "Choose another path.")
        copy.write(files)
        ending = self.sandbox.run(command, self.outfit.cell(copy.root))

        public = partial(self._public, copy)
        return Experiment(
            command=public(command),
            files={path: public(text) for path, text in files.items()},
            code=ending.code,
            stopped=ending.stopped,
            output=_start_and_end(public(ending.output).rstrip().lstrip("\n")),
        )

    def run_afresh(self, sources: Sources, experiment: Experiment) -> Experiment:
        with doing("Running the reproduction"), self.copy_of(sources) as copy:
            return self.run(copy, experiment.command, experiment.files)

    def _public(self, copy: ThrowawayCopy, text: str) -> str:
        return self.outfit.without_local_paths(safe_text(text), copy.root)


def _start_and_end(output: str) -> str:
    """Its start and its end, in whole lines where it has any."""
    if len(output) <= HEAD_CHARACTERS + TAIL_CHARACTERS:
        return output
    head = output[:HEAD_CHARACTERS]
    head = head.rpartition("\n")[0] or head
    tail = output[-TAIL_CHARACTERS:]
    tail = tail.partition("\n")[2] or tail
    left_out = counted(len(output) - len(head) - len(tail), "character")
    return f"{head}\n[{left_out} left out here.]\n{tail}"
