"""The throwaway copy of a project's files."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from sdd.codebase.view import Codebase
from sdd.errors import SddError

MAX_COPY_BYTES = 4 << 30

# It waits for its input to close, which happens however sdd ends. Neither step follows a link.
_SWEEP = 'read _; chmod -R u+rwX "$1"; rm -rf "$1"'

Stamp = tuple[int, int]
Sources = Mapping[str, Path]  # For each path in a copy, the file or the link to take it from.


def visible_sources(codebase: Codebase) -> dict[str, Path]:
    """What the read tools may show, and the links among it. In the sandbox, none leads out."""
    paths = [path for path in codebase.files() if os.access(codebase.root / path, os.R_OK)]
    for path in sorted(set(codebase.paths()).difference(paths)):
        location = codebase.root / path
        if location.is_symlink() and is_real(location.parent) and not codebase.hidden(path):
            paths.append(path)
    return {path: codebase.root / path for path in paths}


def is_real(path: Path) -> bool:
    """Whether no link is on the way to it. It need not exist."""
    return os.path.realpath(path) == str(path)


def stamp(path: Path) -> Stamp:
    """It changes whenever the file does."""
    try:
        status = path.lstat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_ctime_ns


class ThrowawayCopy:
    """A command may have left anything in it, so sdd never follows a link there."""

    def __init__(self, sources: Sources) -> None:
        _require_small_enough(sources)
        holder = Path(tempfile.mkdtemp(prefix="sdd-copy-")).resolve()
        self._sweeper = subprocess.Popen(
            ["/bin/sh", "-c", _SWEEP, "sh", holder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.root = holder / "copy"
        self._stamps: dict[str, Stamp] = {}
        try:
            self._fill(sources)
        except OSError as error:
            self.close()
            message = f"The project can't be copied to {holder.parent}: {error}."
            fix = "Mend that, or set TMPDIR to a folder with more room."
            raise SddError("io-error", message, fix) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        self._sweeper.communicate()

    def write(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            file = self.root / path
            fix = "Choose another path."
            if not is_real(file.parent):
                raise SddError("bad-path", f"{path} can't be written through a link.", fix)
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.unlink(missing_ok=True)
                file.write_bytes(text.encode("utf-8", "replace"))
                file.chmod(0o755 if text.startswith("#!") else 0o644)
            except OSError as error:
                message = f"{path} can't be written: {error.strerror}."
                raise SddError("bad-path", message, fix) from None

    def altered(self) -> list[str]:
        """The project's files that have been changed or removed here."""
        return [path for path, was in self._stamps.items() if stamp(self.root / path) != was]

    def _fill(self, sources: Sources) -> None:
        """The links come last, so that nothing is written through one."""
        self.root.mkdir()
        for path in sorted(sources, key=lambda path: sources[path].is_symlink()):
            target = self.root / path
            if sources[path].is_symlink() and not is_real(target.parent):
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(sources[path], target, follow_symlinks=False)
            self._stamps[path] = stamp(target)


def _require_small_enough(sources: Sources) -> None:
    if sum(stamp(source)[0] for source in sources.values()) > MAX_COPY_BYTES:
        message = f"The project's files come to over {MAX_COPY_BYTES >> 30} GB, too much to copy."
        raise SddError("too-large", message, "List the large ones under `sdd.exclude`.")
