"""Running a ticket's reproduction on the base and on the work, and what that proves."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sdd import git
from sdd.codebase.view import Codebase
from sdd.delivery.fault import Fault
from sdd.delivery.repository.base import Base
from sdd.documents.markdown import Document
from sdd.documents.runs import Experiment, read_reproduction
from sdd.errors import SddError
from sdd.experiments.outfit import Outfit
from sdd.experiments.sandbox import find_sandbox
from sdd.experiments.throwaway import Sources, is_real, visible_sources
from sdd.experiments.trial import Rig
from sdd.project.project import Project
from sdd.scrub import scrub_for_git


@dataclass(frozen=True)
class Proof:
    """`obstacle` says why it wasn't run on both sides. Templates know it as `proof`."""

    commit: str
    on_base: Experiment | None = None
    on_work: Experiment | None = None
    obstacle: str = ""

    @property
    def verdict(self) -> str:
        if self.on_work and self.on_work.code != 0:
            return "Still fails"
        if self.on_work and self.on_base and self.on_base.code:
            return "Proved"
        return "Not proved"

    @property
    def account(self) -> str:
        if self.on_work and self.on_work.code != 0:
            return f"The ticket's reproduction still fails on the work ({self.on_work.ending})."
        if not self.on_base:
            return f"The ticket's reproduction wasn't run, so it proves nothing. {self.obstacle}"
        if self.on_base.code is None:
            return f"On the base, the ticket's reproduction was {self.on_base.ending}."
        if self.on_base.code == 0:
            return "The ticket's reproduction passes on the base too, so it proves nothing."
        return "The ticket's reproduction fails on the base, and passes on the work."

    @property
    def failures(self) -> list[str]:
        fix = "Mend the work until the command under the ticket's Reproduction passes."
        return [Fault(self.account, fix)] if self.verdict == "Still fails" else []

    @property
    def doubts(self) -> list[str]:
        """Reasons for a second check."""
        return [self.account] if self.verdict == "Not proved" else []


def prove(
    base: Base, commit: str, ticket: Document, work: Project, tell: Callable[[str], None]
) -> Proof | None:
    """None if the ticket has no reproduction. `commit` is what the work is compared with."""
    on_work = None
    try:
        reproduction = read_reproduction(ticket)
        if not reproduction:
            return None
        sandbox = find_sandbox()
        tell("running the reproduction, on the work and on the base")
        exclude = base.now.config.sdd.exclude
        codebase = Codebase(work.root, exclude)
        # Both sides get the same packages, so that only the code can make the difference.
        rig = Rig(sandbox, Outfit(Codebase(base.project.root, exclude), codebase))
        sources = visible_sources(codebase)
        on_work = rig.run_afresh(sources, reproduction)
        with tempfile.TemporaryDirectory(prefix="sdd-") as folder:
            earlier = _sources_at(base, commit, work, sources, Path(folder).resolve())
            shown = {path: file for path, file in earlier.items() if not codebase.hidden(path)}
            on_base = rig.run_afresh(shown, reproduction)
    except SddError as error:
        return Proof(commit, on_work=on_work, obstacle=scrub_for_git(f"{error} {error.fix}"))
    return Proof(commit, on_base, on_work)


def _sources_at(base: Base, commit: str, work: Project, now: Sources, folder: Path) -> Sources:
    """The work's files with its diff undone. A checkout of the commit would lack the submodules.

    A submodule stays as the work has it, which can only keep a fix from being proved.
    """
    index = {"GIT_INDEX_FILE": str(folder / "index")}
    git.git(work.root, "read-tree", commit, env=index)
    present = set(git.git(work.root, "ls-files", "-z", env=index).split("\0"))
    changed = set(base.clone.changed(work, commit))
    restored = sorted(changed & present)
    export = ("checkout-index", f"--prefix={folder}/files/", "-z", "--stdin")
    git.git(work.root, *export, stdin="\0".join(restored), env=index)

    sources = {path: file for path, file in now.items() if path not in changed}
    for path in restored:
        file = folder / "files" / work.prefix / path
        if is_real(file.parent) and (file.is_symlink() or file.is_file()):
            sources[path] = file
    return sources
