"""The two programs that can confine a command, and how each is told what it may reach."""

import glob
import json
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sdd.experiments.supervision import Limits

SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_SETTINGS = (
    *("alternatives", "ld.so.cache", "passwd", "group", "hosts", "nsswitch.conf", "localtime"),
    *("os-release", "protocols", "services", "mime.types", "ssl/certs", "java-*"),
)
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
)
_PEOPLES_FOLDERS = (
    "/Users",
    "/home",
    "/root",
    "/Volumes",
    "/mnt",
    "/media",
    "/tmp",
    "/var/folders",
)
_THREADS_PER_PROCESS = 8  # The kernel counts each as a process.


class Loan(NamedTuple):
    """A folder of the machine that a command may read, and where the command finds it."""

    source: Path
    place: Path


@dataclass(frozen=True)
class Cell:
    """All that a command may reach. `copy` is the one folder that it may write in."""

    copy: Path
    places: list[Path]  # The checkouts that the copy stands in for. It works in the first.
    loans: list[Loan] = field(default_factory=list)
    masked: list[Path] = field(default_factory=list)  # Within the loans' sources.
    variables: dict[str, str] = field(default_factory=dict)


class Invocation(NamedTuple):
    argv: list[str]
    env: dict[str, str]  # The confining program's own, which a command can read in /proc.


def in_bubblewrap(program: str, cell: Cell, argv: list[str], limits: Limits) -> Invocation:
    """The copy is mounted at the checkout's own path, where an editable install looks for it."""
    arguments = [program, *_ISOLATION]
    for path in (*SYSTEM_FOLDERS, *_system_settings()):
        arguments += ["--ro-bind-try", path, path]
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/dev/shm", *_private_within_system(cell)):
        arguments += ["--size", str(limits.scratch), "--tmpfs", folder]
    for place in cell.places:
        arguments += ["--bind", str(cell.copy), str(place)]
    for loan in cell.loans:
        arguments += ["--ro-bind", str(loan.source), str(loan.place)]
        arguments += _masks(loan, cell.masked)
    arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(cell.places[0])]

    kernel_limits = [
        f"--data={limits.memory}",
        f"--fsize={limits.disk}",
        f"--nproc={limits.processes * _THREADS_PER_PROCESS}",
        "--core=0",
    ]
    variables = {"HOME": "/tmp", **cell.variables}
    arguments += ["--", "/usr/bin/prlimit", *kernel_limits, *_with_only(variables), *argv]
    return Invocation(arguments, env={})


def in_srt(program: str, cell: Cell, argv: list[str], limits: Limits) -> Invocation:
    """It has no mounts, so links in the copy lead to the loans, and the checkout is denied."""
    scratch = cell.copy.with_name("scratch")
    scratch.mkdir(exist_ok=True)
    variables = {"HOME": str(scratch), "TMPDIR": str(scratch)}
    variables |= cell.variables
    if "PYTHONPATH" in variables:
        variables["PYTHONPATH"] = variables["PYTHONPATH"].replace(
            str(cell.places[0]), str(cell.copy)
        )
    for loan in cell.loans:
        folder = _within_copy(cell, loan.place)
        if folder and not folder.exists():
            folder.mkdir(parents=True)
            for entry in loan.source.iterdir():
                (folder / entry.name).symlink_to(entry)

    private = [*map(Path, _PEOPLES_FOLDERS), *_private_folders(cell), *cell.places, *cell.masked]
    writable = [str(cell.copy), str(scratch)]
    tools = [str(Path(program).resolve().parent.parent)]  # It runs a helper of its own inside.
    settings = {
        "network": {"allowedDomains": [], "deniedDomains": []},
        "filesystem": {
            "denyRead": sorted({os.path.realpath(path) for path in private}),
            "allowRead": writable + tools + [str(loan.source) for loan in cell.loans],
            "allowWrite": writable,
            "denyWrite": ["/tmp/claude", "/private/tmp/claude"],  # It allows these unasked.
        },
    }
    settings_file = cell.copy.with_name("srt.json")
    settings_file.write_text(json.dumps(settings))
    arguments = [program, "--settings", str(settings_file), "--", *_with_only(variables), *argv]
    helpers = filter(None, map(shutil.which, ("node", "rg", "bwrap", "socat")))
    path = [*map(os.path.dirname, helpers), *SYSTEM_PATH]
    return Invocation(arguments, env={"PATH": os.pathsep.join(path), "HOME": str(scratch)})


def _with_only(variables: dict[str, str]) -> list[str]:
    return ["/usr/bin/env", "-i", *(f"{name}={value}" for name, value in variables.items())]


def _system_settings() -> list[str]:
    paths = []
    for pattern in _SETTINGS:
        paths += glob.glob(f"/etc/{pattern}")
    return paths


def _private_folders(cell: Cell) -> list[Path]:
    """The home folder, the one with the other copies, and any repository around the project."""
    folders = [Path.home().resolve(), Path(tempfile.gettempdir()).resolve()]
    for place in cell.places:
        folders += [parent for parent in place.parents if (parent / ".git").exists()]
    return folders


def _private_within_system(cell: Cell) -> list[str]:
    """A home or a checkout may lie under /usr, as `/usr/src/app` does in many containers."""
    private = []
    for folder in _private_folders(cell):
        if folder.is_dir() and any(str(folder).startswith(f"{top}/") for top in SYSTEM_FOLDERS):
            private.append(str(folder))
    return private


def _masks(loan: Loan, masked: list[Path]) -> list[str]:
    arguments = []
    for path in masked:
        if not path.is_relative_to(loan.source):
            continue
        place = str(loan.place / path.relative_to(loan.source))
        if path.is_dir():
            arguments += ["--tmpfs", place, "--remount-ro", place]
        elif path.exists():
            arguments += ["--ro-bind", "/dev/null", place]
    return arguments


def _within_copy(cell: Cell, path: Path) -> Path | None:
    for place in cell.places:
        if path.is_relative_to(place):
            return cell.copy / path.relative_to(place)
    return None
