"""A folder of installed packages, and what the finders of such folders have in common."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sdd.codebase.dependencies.bounds import Bounds, real
from sdd.codebase.view import Codebase

MAX_MANIFEST_BYTES = 20_000_000
UNKNOWN_VERSION = "unversioned"

_NAME = re.compile(r"[\w@][\w@./+~-]{0,200}", re.ASCII)
_VERSION = re.compile(r"\w[\w.+!~-]{0,80}", re.ASCII)


class Release(NamedTuple):
    name: str
    version: str

    @classmethod
    def of(cls, name: str, version: object) -> "Release":
        """Both come from a stranger's files, and go into documents."""
        if not isinstance(version, str) or not _VERSION.fullmatch(version):
            version = UNKNOWN_VERSION
        return cls(name if is_name(name) else "package", version)

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class Package:
    name: str  # What follows `dep:`.
    location: Path  # Its folder, or its only file.
    release_of: Callable[[str], Release]  # By a path inside it, since some share a folder.

    @classmethod
    def of(cls, name: str, location: Path, release: Release) -> "Package":
        return cls(name, location, lambda path: release)


@dataclass(frozen=True)
class PackageStore:
    """A site-packages, a node_modules, a cache of modules, or a standard library."""

    title: str  # For a model, so it names no place outside the project.
    folder: Path
    packages: Callable[[], Iterable[Package]]
    prefix: Path | None = None  # The whole environment or toolchain, with its programs.
    is_ambient: bool = False  # It is this machine's default, which the project didn't choose.
    is_standard: bool = False


class Workplace:
    """The project, as a finder sees it."""

    def __init__(self, codebase: Codebase) -> None:
        self.root = codebase.root
        self.bounds = Bounds(codebase)
        top = codebase.top or codebase.root
        self.upward = [each for each in (self.root, *self.root.parents) if each.is_relative_to(top)]
        self._files = list(codebase.files())

    def folders_with(self, *endings: str) -> list[Path]:
        """The root and the folders above it, and then each one that has such a file."""
        below = {path.rpartition("/")[0] for path in self._files if path.endswith(endings)}
        by_depth = sorted(below - {""}, key=lambda folder: (folder.count("/"), folder))
        return self.upward + [self.root / folder for folder in by_depth]

    def has(self, *endings: str) -> bool:
        return any(path.endswith(endings) for path in self._files)

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def installation(self, program: str, language: str = "") -> Path | None:
        """Where a program on the PATH really is. For a shim, that is what pyenv or rbenv runs."""
        found = shutil.which(program)
        if not found or not self.bounds.admits(Path(found).absolute()):
            return None
        if Path(found).parent.name != "shims":
            return real(Path(found))
        manager = Path(found).parent.parent
        choices = [os.environ.get(f"{manager.name.lstrip('.').upper()}_VERSION", "")]
        choices += [text_of(folder / f".{language}-version") for folder in self.upward]
        choices.append(text_of(manager / "version"))
        chosen = re.match(r"[\w.-]*", "\n".join(choices).strip())
        for version in reversed(entries(manager / "versions")):
            if chosen and f"{version.name}.".startswith(f"{chosen[0]}."):
                return real(version / "bin" / program)
        return None


def is_name(name: str) -> bool:
    """Whether it can be a package's name, and a path that stays inside its folder."""
    return bool(_NAME.fullmatch(name)) and not {"", ".", ".."} & set(name.split("/"))


def text_of(file: Path) -> str:
    """Nothing for what is absent, unreadable or no ordinary file."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                content = stream.read(MAX_MANIFEST_BYTES)
            return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return ""


def first_match(pattern: str, text: str) -> str:
    """The pattern's group, or nothing. `^` and `$` hold at each line."""
    match = re.search(pattern, text, re.MULTILINE)
    return match[1] if match else ""


def entries(folder: Path) -> list[Path]:
    """In the order of their names, with numbers compared as numbers."""
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return []
    names.sort(key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(9), name))
    return [folder / name for name in names]


def folders_in(variable: str, *defaults: str) -> Iterator[Path]:
    """Those that an environment variable lists, or else these."""
    for folder in os.environ.get(variable, "").split(os.pathsep):
        if os.path.isabs(folder):
            yield Path(folder)
    if not os.environ.get(variable):
        yield from (Path(os.path.expanduser(default)) for default in defaults)
