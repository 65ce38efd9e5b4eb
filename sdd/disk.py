"""Whole-file writes, and the folders outside the project where sdd keeps things."""

import hashlib
import os
from pathlib import Path

import platformdirs

from sdd.errors import SddError

_KEY_NAME_LENGTH = 40
_KEY_HASH_LENGTH = 12


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that nobody ever sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(text.encode("utf-8", "replace"))
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
