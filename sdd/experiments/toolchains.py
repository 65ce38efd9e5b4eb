"""The interpreters and compilers of the user's own that lie outside the system's folders."""

import os
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from sdd.experiments.confiners import SYSTEM_FOLDERS

_QUESTION_SECONDS = 20


class _Toolchain(NamedTuple):
    program: str
    suffixes: tuple[str, ...]  # Of the files that need it.
    # What makes it print its folder. Its place on the PATH may be a version manager's stand-in.
    question: tuple[str, ...]


_TOOLCHAINS = (
    _Toolchain("python3", (".py",), ("-I", "-c", "import sys; print(sys.prefix)")),
    _Toolchain(
        "node",
        (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"),
        ("-p", "path.resolve(process.execPath, '../..')"),
    ),
    _Toolchain("rustc", (".rs",), ("--print", "sysroot")),
    _Toolchain("go", (".go",), ("env", "GOROOT")),
    _Toolchain("ruby", (".rb",), ("-e", "puts RbConfig::CONFIG['prefix']")),
)
# Such a folder may be `~/.local`, whose `share` and `state` are private.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pkg", "src", "go.env", "VERSION")


class Download(NamedTuple):
    """Where a toolchain keeps the packages that it has fetched."""

    suffix: str
    variable: str
    default: str
    part: str  # What may be read of that folder, which may also hold a login.


DOWNLOADS = (
    Download(".rs", "CARGO_HOME", "~/.cargo", "registry"),
    Download(".go", "GOMODCACHE", "~/go/pkg/mod", ""),
)


def toolchain_prefixes(suffixes: Collection[str], checkout: Path) -> list[Path]:
    """The folder of each that such files need. Nothing in the checkout is run, or has a say."""
    prefixes = []
    for toolchain in _TOOLCHAINS:
        if not any(suffix in suffixes for suffix in toolchain.suffixes):
            continue
        program = shutil.which(toolchain.program, path=_path_outside(checkout))
        if program and (prefix := _ask(program, toolchain.question, checkout)):
            prefixes.append(prefix)
    return prefixes


def parts_of(prefix: Path) -> list[Path]:
    """What a toolchain needs of its folder; nothing if the sandbox has that anyway."""
    if any(prefix.is_relative_to(folder) for folder in SYSTEM_FOLDERS):
        return []
    parts = _PARTS
    if not (prefix / "VERSION").exists():  # Only Go needs its sources.
        parts = _PARTS[: _PARTS.index("pkg")]
    return [prefix / part for part in parts if (prefix / part).exists()]


def _path_outside(checkout: Path) -> str:
    folders = filter(os.path.isabs, os.get_exec_path())
    outside = [folder for folder in folders if not Path(folder).resolve().is_relative_to(checkout)]
    return os.pathsep.join(outside)


def _ask(program: str, question: tuple[str, ...], checkout: Path) -> Path | None:
    try:
        answer = subprocess.run(
            [program, *question],
            cwd="/",
            env={**os.environ, "PATH": _path_outside(checkout), "PWD": "/"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_QUESTION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    prefix = Path(os.fsdecode(answer.stdout).strip())
    if answer.returncode or not prefix.is_absolute():
        return None
    return prefix
