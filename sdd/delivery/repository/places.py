"""Where a delivery's worktrees are on the disk."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from sdd import disk
from sdd.delivery.repository.clone import Clone
from sdd.delivery.repository.whole_checkout import discard_worktree


def clone_state_folder(clone: Clone) -> Path:
    """The same folder, whichever of the clone's worktrees the command runs in."""
    return disk.state_folder(_repository(clone)).resolve()


def _repository(clone: Clone) -> Path:
    if clone.shared.name == ".git":
        return clone.shared.parent
    return clone.shared


def choose_scratch_folder(clone: Clone, usual: Path) -> Path:
    """Never one inside the user's checkout, since tools search the folders above their own."""
    if not _is_in_checkout(clone, usual):
        return usual
    home = Path(tempfile.gettempdir()).resolve()
    while _is_in_checkout(clone, home) and home != home.parent:
        home = home.parent
    top = Path(tempfile.mkdtemp(prefix="sdd-", dir=home), usual.name)
    note = _note_of_scratch(clone, usual)
    note.parent.mkdir(exist_ok=True)
    note.write_bytes(os.fsencode(top))
    return top


def discard_scratch(clone: Clone, usual: Path) -> None:
    """Wherever it was made, and even by a run that was killed."""
    discard_worktree(clone, usual)
    note = _note_of_scratch(clone, usual)
    if not note.exists():
        return
    top = Path(os.fsdecode(note.read_bytes()))
    if top.name == usual.name and top.parent.name.startswith("sdd-"):
        discard_worktree(clone, top)
        with suppress(OSError):
            top.parent.rmdir()
    note.unlink()


def _is_in_checkout(clone: Clone, folder: Path) -> bool:
    return folder.is_relative_to(clone.top) or folder.is_relative_to(_repository(clone))


def _note_of_scratch(clone: Clone, usual: Path) -> Path:
    return clone.shared / "sdd" / f"{usual.name}.scratch"
