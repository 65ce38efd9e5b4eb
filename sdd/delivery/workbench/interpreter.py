"""A Python that the checks will use, and what has been installed into it from local folders."""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sdd import git
from sdd.delivery.workbench.import_hook import read_source
from sdd.process import find

PROBE_SECONDS = 60
_PROBE = """
import sys
sys.path = [entry for entry in sys.path if entry]  # Nothing from the current folder.
import json, os, sysconfig
assert sys.version_info >= (3, 6)
print("\\n" + json.dumps({
    "executable": sys.executable,
    "prefix": sys.prefix,
    "scripts": sysconfig.get_path("scripts"),
    "library": os.path.dirname(os.__file__),
    "path": sys.path,
}))
"""


@dataclass(frozen=True)
class Interpreter:
    program: str  # As it was found, which may be a version manager's shim.
    executable: str
    prefix: str
    scripts: str
    folders: list[str]  # Where it finds what has been installed, in order.

    @property
    def is_virtual(self) -> bool:
        return Path(self.prefix, "pyvenv.cfg").exists() or Path(self.prefix, "conda-meta").exists()

    def metadata_folders(self) -> Iterator[Path]:
        for folder in self.folders:
            yield from Path(folder).glob("*.dist-info")

    def sources(self) -> list[str]:
        """The folders that things are imported from, or that they were installed from."""
        installed_from = [read_source(str(folder))[0] for folder in self.metadata_folders()]
        on_path = [folder for folder in self.folders if not folder.endswith("-packages")]
        return [source for source in installed_from + on_path if source]


def first_python(path: str) -> str:
    """The Python that comes first on a PATH, or ""."""
    for folder in filter(os.path.isabs, path.split(os.pathsep)):
        for name in ("python3", "python"):
            program = find(os.path.join(folder, name))
            if program:
                return program
    return ""


def python_of_environment(path: str) -> str:
    """The Python of the virtual environment in which a path names a program, or ""."""
    scripts = os.path.dirname(path)
    if os.path.isabs(path) and os.path.exists(os.path.join(scripts, os.pardir, "pyvenv.cfg")):
        return first_python(scripts)
    return ""


def probe(program: str, root: Path) -> Interpreter | None:
    """None if it doesn't run, or is too old. A shim chooses its version by the files in `root`."""
    try:
        done = run_python(program, root, "-c", _PROBE)
        facts = json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return None
    standard = (facts["library"], os.path.join(facts["library"], "lib-dynload"))
    folders = [entry for entry in facts["path"] if entry not in standard and os.path.exists(entry)]
    return Interpreter(program, facts["executable"], facts["prefix"], facts["scripts"], folders)


def run_python(program: str, cwd: Path, *args: str) -> subprocess.CompletedProcess[bytes]:
    env = git.environment()
    env.pop("PYTHONPATH", None)
    return subprocess.run(
        [program, *args],
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=PROBE_SECONDS,
    )
