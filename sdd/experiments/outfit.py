"""What a command has besides the copy: the project's installed packages, and its variables."""

import os
from pathlib import Path

from sdd.codebase.dependencies.bounds import Bounds, real
from sdd.codebase.view import Codebase
from sdd.experiments import lending
from sdd.experiments.confiners import SYSTEM_PATH, Cell, Loan
from sdd.experiments.throwaway import Sources, is_real
from sdd.scrub import scrub_for_git, without_folder

_VARIABLES = {
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "USER": "sandbox",
    "PYTHONUNBUFFERED": "1",  # Or what a stopped program had printed would be lost.
    "PYTHONDONTWRITEBYTECODE": "1",  # Or an edit within the same second could go unseen.
    "CARGO_NET_OFFLINE": "true",
}
_ROOT = "\0"  # It stands for the project's root while paths are rewritten.


class Outfit:
    """`codebase` is the user's checkout. What a setup has installed in the `work` comes first."""

    def __init__(self, codebase: Codebase, work: Codebase | None = None) -> None:
        owners = dict.fromkeys(lending.needed_folders(codebase), codebase)
        self.places = [codebase.root]
        if work and work.root != codebase.root:
            needed = lending.needed_folders(work)
            if any(folder.is_relative_to(work.top or work.root) for folder in needed):
                owners = dict.fromkeys(needed, work) | owners
                self.places.insert(0, work.root)

        self._labels = dict.fromkeys(owners, "[installed]")
        if codebase.top:
            self._labels[codebase.top] = "[repository]"
        self._folders = sorted(owners, key=self._precedence)
        self._loans = []
        masked = {}
        for folder, owner in owners.items():
            for part in lending.parts_to_lend(folder):
                self._loans.append(Loan(real(part), part))
                if real(part) not in masked:
                    masked[real(part)] = lending.hidden_within(real(part), Bounds(owner))
        self._masked = [path for paths in masked.values() for path in paths]

    def holds(self, path: str) -> bool:
        """Whether a path of the project lies in a folder that is lent, and so is not copied."""
        return not self.without_lent({path: Path()})

    def without_lent(self, sources: Sources) -> dict[str, Path]:
        lent = tuple(f"{path}/" for loan in self._loans for path in self._paths_to(loan.place))
        return {path: file for path, file in sources.items() if not f"{path}/".startswith(lent)}

    def cell(self, copy: Path) -> Cell:
        loans = []
        for loan in sorted(self._loans, key=lambda loan: loan.place):
            # A command may have put a link where the folder is to be mounted.
            mount_points = [copy / path for path in self._paths_to(loan.place)]
            if loan.source.exists() and all(map(_is_mountable, mount_points)):
                loans.append(loan)
        return Cell(copy, self.places, loans, self._masked, self._variables(copy))

    def without_local_paths(self, text: str, copy: Path) -> str:
        """Paths in the project start from its root, and other folders get a label."""
        labels = {path: label for path, label in self._labels.items() if not self._paths_to(path)}
        labels |= dict.fromkeys([*self.places, copy], _ROOT)
        for folder in sorted(labels, key=lambda folder: len(str(folder)), reverse=True):
            text = without_folder(text, folder, labels[folder])
        return scrub_for_git(text.replace(f"{_ROOT}/", "").replace(_ROOT, "."))

    def _variables(self, copy: Path) -> dict[str, str]:
        variables = dict(_VARIABLES)
        programs = []
        for folder in self._folders:
            variables = lending.variables_for(folder) | variables
            programs += [path for path in (folder / "bin", folder / ".bin") if path.is_dir()]
        variables["PATH"] = os.pathsep.join(map(str, [*programs, *SYSTEM_PATH]))

        # Before any installed release of the project, which no edit would reach.
        import_roots = [self.places[0]]
        if os.path.isdir(copy / "src") and not os.path.exists(copy / "src/__init__.py"):
            import_roots.insert(0, self.places[0] / "src")
        variables["PYTHONPATH"] = os.pathsep.join(map(str, import_roots))
        return variables

    def _precedence(self, folder: Path) -> tuple[bool, bool]:
        return not self._paths_to(folder), not lending.is_virtual_environment(folder)

    def _paths_to(self, place: Path) -> list[Path]:
        return [place.relative_to(root) for root in self.places if place.is_relative_to(root)]


def _is_mountable(point: Path) -> bool:
    return is_real(point) and (os.path.isdir(point) or not os.path.exists(point))
