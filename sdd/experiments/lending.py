"""Which folders of the machine a command may read, and which files in them it may not."""

import os
from contextlib import suppress
from pathlib import Path

from sdd.codebase.dependencies.bounds import Bounds, real
from sdd.codebase.dependencies.environments import environment_folders
from sdd.codebase.dependencies.rust_stores import rust_toolchain
from sdd.codebase.dependencies.store import Workplace
from sdd.codebase.view import Codebase
from sdd.experiments.confiners import SYSTEM_FOLDERS

_SCRIPT_ENDINGS = ("package.json", ".js", ".mjs", ".cjs", ".ts")
_TOOLCHAIN_PARTS = ("bin", "lib", "lib64", "libexec", "include")
_CONDA_PARTS = ("share", "ssl", "conda-meta")
_LOGIN_FILES = ("pip.conf", "npmrc", ".condarc")


def needed_folders(codebase: Codebase) -> list[Path]:
    """Those that `dep:` paths lead to, and the toolchains that have no source to read there."""
    place = Workplace(codebase)
    toolchains = []
    node = place.installation("node")
    if node and place.has(*_SCRIPT_ENDINGS):
        toolchains.append(node.parent.parent)
    if place.has("Cargo.toml") and (rust := rust_toolchain(place)):
        toolchains.append(rust)
    folders = environment_folders(codebase) + list(filter(place.bounds.admits, toolchains))
    return [folder for folder in dict.fromkeys(folders) if not _is_systems(folder, codebase)]


def parts_to_lend(folder: Path) -> list[Path]:
    """A toolchain may be in a folder such as `~/.local`, whose other parts are private."""
    is_whole = is_virtual_environment(folder) or (folder / "pkg/tool").is_dir()  # Go's own.
    if is_whole or folder.name == "node_modules" or not (folder / "bin").is_dir():
        return [folder]
    names: tuple[str, ...] = _TOOLCHAIN_PARTS
    if (folder / "conda-meta").is_dir():
        names += _CONDA_PARTS
    parts = [folder / name for name in names if (folder / name).is_dir()]
    return [part for part in parts if real(part).is_relative_to(real(folder))]


def is_virtual_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").is_file()


def variables_for(folder: Path) -> dict[str, str]:
    """What tells a tool where that folder is, since the home folder isn't the user's."""
    if is_virtual_environment(folder):
        return {"VIRTUAL_ENV": str(folder)}
    if folder.name == "registry":
        return {"CARGO_HOME": str(folder.parent)}
    if (folder / "cache/download").is_dir():
        return {"GOMODCACHE": str(folder)}
    if folder.name == "gems" and folder.parent.name != "bundler":
        return {"GEM_PATH": f"{folder.parent}{os.pathsep}"}
    return {}


def hidden_within(folder: Path, bounds: Bounds) -> list[Path]:
    """The secret and the excluded files and folders among some packages."""
    if variables_for(folder).keys() & {"CARGO_HOME", "GOMODCACHE"}:
        return []  # These hold only published code, and may hold millions of files.
    hidden = []
    for parent, folders, names in os.walk(folder):
        for name in [name for name in folders if bounds.hides_as_written(Path(parent, name), "/")]:
            folders.remove(name)
            hidden.append(Path(parent, name))
        for name in names:
            if name in _LOGIN_FILES or bounds.hides_as_written(Path(parent, name)):
                hidden.append(Path(parent, name))
    return [path for path in hidden if not path.is_symlink() and not _is_certificates(path)]


def _is_systems(folder: Path, codebase: Codebase) -> bool:
    """Whether the sandbox has it anyway. It never has a checkout or a home, even under /usr."""
    if any(map(folder.is_relative_to, (codebase.top or codebase.root, Path.home()))):
        return False
    return any(map(folder.is_relative_to, SYSTEM_FOLDERS))


def _is_certificates(path: Path) -> bool:
    """Many a package can't start without its list of authorities, which is public."""
    if path.suffix != ".pem" or not path.is_file():
        return False
    with suppress(OSError):
        content = path.read_bytes()
        return b"BEGIN CERTIFICATE" in content and b"PRIVATE KEY" not in content
    return False
