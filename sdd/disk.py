"""Whole-file writes and moves, and the folders outside the project where sdd keeps things."""

import hashlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from sdd.errors import SddError

_KEY_NAME_LENGTH = 40
_KEY_HASH_LENGTH = 12
_PAUSES_SECONDS = (0.01, 0.05, 0.1, 0.3, 0.5, 1)


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that nobody ever sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(text.encode("utf-8", "replace"))
            file.flush()
            os.fsync(file.fileno())
        _replace_keeping_mode(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace_keeping_mode(draft: Path, path: Path) -> None:
    if not path.exists():
        _when_free(draft.replace, path)
        return
    mode = path.stat().st_mode
    if sys.platform == "win32" and not mode & stat.S_IWRITE:  # It replaces no read-only file.
        path.chmod(mode | stat.S_IWRITE)
        try:
            _when_free(draft.replace, path)
        finally:
            path.chmod(mode)
    else:
        draft.chmod(mode)
        _when_free(draft.replace, path)


def rename(folder: Path, target: Path) -> None:
    _when_free(folder.rename, target)


def _when_free(move: Callable[[Path], object], target: Path) -> None:
    """Windows refuses while a file is open, as a virus scanner or an editor has it for a moment."""
    if sys.platform == "win32":
        for seconds in _PAUSES_SECONDS:
            with suppress(PermissionError):
                move(target)
                return
            time.sleep(seconds)
    move(target)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Windows may not let it go just after a program has used it, and that must fail nothing."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="sdd-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def cache_folder(root: Path) -> Path:
    """Where this project's rebuildable data goes. It may not exist yet."""
    home = Path(os.environ.get("SDD_CACHE_DIR") or platformdirs.user_cache_dir("sdd"))
    return home / _project_key(root)


def state_folder(root: Path) -> Path:
    """Where this project's transcripts, locks and worktrees go, private to the user."""
    home = Path(os.environ.get("SDD_STATE_DIR") or platformdirs.user_state_dir("sdd"))
    folder = home.absolute() / _project_key(root)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"sdd keeps its runs in {home}, and can't write there: {error.strerror}."
        raise SddError("io-error", message, "Set SDD_STATE_DIR to a folder of yours.") from None
    return folder


def _project_key(root: Path) -> str:
    """The project's name for people, and a hash of its path to tell namesakes apart."""
    path_hash = hashlib.sha256(os.fsencode(root)).hexdigest()
    return f"{root.name[:_KEY_NAME_LENGTH]}-{path_hash[:_KEY_HASH_LENGTH]}"
