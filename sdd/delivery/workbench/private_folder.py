"""Where the files that serve one checkout's commands are kept: in the state folder."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

from sdd import disk
from sdd.delivery.repository.clone import Clone

_KEY_LENGTH = 12
_OWNER_FILE = "checkout"


def private_folder(clone: Clone, root: Path, purpose: str) -> Path:
    """The folder for the project at `root`. It is made if it is missing."""
    key = hashlib.sha256(os.fsencode(root / purpose)).hexdigest()[:_KEY_LENGTH]
    folder = _all_folders(clone) / key
    if not (folder / _OWNER_FILE).exists():
        disk.write_text(folder / _OWNER_FILE, str(root))
    return folder


def remove_unused_folders(clone: Clone) -> None:
    """Those whose checkout is gone."""
    for owner_file in _all_folders(clone).glob(f"*/{_OWNER_FILE}"):
        with suppress(OSError):  # Another delivery is removing it.
            if not os.path.exists(owner_file.read_text("utf-8")):
                shutil.rmtree(owner_file.parent)


def _all_folders(clone: Clone) -> Path:
    return disk.state_folder(clone.top).resolve() / "benches"
