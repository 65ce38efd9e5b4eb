"""A thin virtual environment over the user's Python, for one checkout alone.

It loads the import hook whatever a command does to PYTHONPATH, and it takes what pip installs,
so the user's own environment is never pointed at a temporary worktree.
"""

import os
import shutil
from importlib.metadata import Distribution
from pathlib import Path

from sdd.delivery.workbench.interpreter import Interpreter, run_python
from sdd.delivery.workbench.launchers import write_launcher, write_python_script
from sdd.errors import OutsideError
from sdd.scrub import scrub

_HOOK_MODULE = "_sdd_import_hook"
_ENTRY_POINT_SCRIPT = """\
import sys
from {module} import {name}
if __name__ == "__main__":
    sys.exit({function}())
"""
_PLAIN_SCRIPT = """\
import runpy
runpy.run_path({path!a}, run_name="__main__")
"""


class Layer:
    def __init__(self, under: Interpreter, folder: Path) -> None:
        self.under = under
        self.folder = folder
        self.scripts = folder / ("Scripts" if os.name == "nt" else "bin")
        self._python = str(self.scripts / "python")

    def build(self, hook: Path) -> None:
        """What was installed into an earlier layer in this folder stays."""
        if not (self.scripts / "activate").exists():  # It is the last file that `venv` writes.
            self._create()
        pattern = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
        site_packages = next(self.folder.glob(pattern))
        shutil.copy(hook, site_packages / f"{_HOOK_MODULE}.py")
        # Named to be read last, after the files of whatever is installed into the layer.
        (site_packages / "zzz_sdd.pth").write_bytes(os.fsencode(self._path_file()))
        self._add_entry_points()
        if self.under.is_virtual:
            self._add_other_programs()

    def _create(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        arguments = ("-I", "-m", "venv", "--clear", "--without-pip", str(self.folder))
        done = run_python(self.under.executable, self.folder.parent, *arguments)
        if done.returncode:
            message = f"{self.under.program} can't make the virtual environment for the checks."
            fix = "See that `python -m venv --without-pip` works, or put another Python on PATH."
            error = OutsideError("setup-failed", message, fix)
            error.document = scrub((done.stdout + done.stderr).decode("utf-8", "replace"))
            raise error

    def _path_file(self) -> str:
        """The folders also get plain lines, by which pip keeps them out of its isolated builds."""
        lines = []
        for folder in self.under.folders:
            if os.name == "nt" and not folder.isascii():  # Pythons differ on this file's encoding.
                lines.append(f"import sys; sys.path.append({folder!a})")
            else:
                lines.append(folder)
        for folder in self.under.folders:
            if folder.endswith("-packages"):
                lines.append(f"import site; site.addsitedir({folder!a})")
        lines.append(f"import {_HOOK_MODULE}")
        return "\n".join(lines) + "\n"

    def _add_entry_points(self) -> None:
        for folder in self.under.metadata_folders():
            for entry in Distribution.at(folder).entry_points.select(group="console_scripts"):
                if entry.attr and self._lacks(entry.name) and self._is_unders(entry.name):
                    name = entry.attr.partition(".")[0]
                    source = _ENTRY_POINT_SCRIPT.format(
                        module=entry.module, name=name, function=entry.attr
                    )
                    write_python_script(self.scripts / entry.name, self._python, source)

    def _is_unders(self, name: str) -> bool:
        """A program of that name from elsewhere, as from pipx, keeps its place on the PATH."""
        found = shutil.which(name)
        if not found or self.under.is_virtual:
            return True
        user_scripts = os.path.expanduser("~/.local/bin")
        folders = (os.path.dirname(self.under.program), self.under.scripts, user_scripts)
        return os.path.dirname(os.path.realpath(found)) in map(os.path.realpath, folders)

    def _add_other_programs(self) -> None:
        """`python -m ruff`, for one, looks for its program beside the interpreter."""
        for program in Path(self.under.scripts).glob("*"):
            if not program.is_file() or program.is_symlink() or not self._lacks(program.name):
                continue
            if os.name == "nt":
                shutil.copy(program, self.scripts)
            elif _is_python_script(program):
                source = _PLAIN_SCRIPT.format(path=str(program))
                write_python_script(self.scripts / program.name, self._python, source)
            elif os.access(program, os.X_OK):
                write_launcher(self.scripts / program.name, [str(program)])

    def _lacks(self, name: str) -> bool:
        spellings = (name, name.removesuffix(".exe"))
        return not any(os.path.lexists(self.scripts / spelling) for spelling in spellings)


def _is_python_script(program: Path) -> bool:
    with program.open("rb") as file:
        first_line = file.readline(1000)
    return first_line.startswith(b"#!") and b"python" in first_line.rpartition(b"/")[2]
