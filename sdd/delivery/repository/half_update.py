"""Undoing a merge that was killed while it wrote a checkout's files.

Git writes the files, then the index, then the branch. Stopped in between, it takes what it wrote
for the user's edits. So a journal says beforehand what is coming, and what was already edited.
"""

import json
import os
import subprocess
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from sdd import disk
from sdd.delivery.repository.checkout import Checkout, Difference, TreeEntry
from sdd.errors import OutsideError, SddError

_DISK_BLOCK_BYTES = 4096  # A write that is cut short ends at a multiple of this.


@dataclass(frozen=True)
class _Update:
    """The lists hold only paths that it changes, and say how they stood before it began."""

    old: str
    new: str
    edited: list[str]
    staged: list[str]
    skipped: list[str]


def merge_with_journal(
    checkout: Checkout, commit: str, *options: str
) -> subprocess.CompletedProcess[str]:
    """Run `git merge` so that `undo_half_update` can follow a kill. Hold the clone's lock."""
    undo_half_update(checkout)
    _require_unlocked(checkout)
    update = _plan(checkout, commit)
    disk.write_text(_journal(checkout), json.dumps(asdict(update)))
    result = checkout.attempt("merge", "-q", *options, commit)
    if result.returncode:
        undo_half_update(checkout)  # A filter that fails, or a full disk, also stops git halfway.
    else:
        _journal(checkout).unlink()
    return result


def undo_half_update(checkout: Checkout) -> None:
    """Put back what an unfinished merge wrote, and nothing else. Hold the clone's lock."""
    journal = _journal(checkout)
    if not journal.exists():
        return
    update = _read(journal)
    if update and _was_cut_short(checkout, update):
        _require_unlocked(checkout)
        _undo(checkout, update)
    journal.unlink()


def _journal(checkout: Checkout) -> Path:
    return checkout.git_folder / "sdd" / "update.json"


def _read(journal: Path) -> _Update | None:
    """None if it is damaged. Nothing is touched then, and git names the files in its way."""
    try:
        return _Update(**json.loads(journal.read_bytes()))
    except (ValueError, TypeError):
        return None


def _require_unlocked(checkout: Checkout) -> None:
    lock = checkout.git_folder / "index.lock"
    if lock.exists():
        message = f"Git is at work in {checkout.top}, or was killed there."
        raise OutsideError("git-locked", message, f"If no git is running, delete {lock}.")


def _plan(checkout: Checkout, commit: str) -> _Update:
    old = checkout.git("merge-base", "HEAD", commit)
    coming = checkout.differences(old, commit)
    unedited = _matching(checkout, {path: one.old for path, one in coming.items()})
    staged = checkout.differences("--cached", old)
    skipped, _assumed = checkout.index_flags()
    return _Update(
        old=old,
        new=commit,
        edited=sorted(coming.keys() - unedited),
        staged=sorted(coming.keys() & staged.keys()),
        skipped=sorted(coming.keys() & skipped),
    )


def _was_cut_short(checkout: Checkout, update: _Update) -> bool:
    if not checkout.commit_id(update.old) or not checkout.commit_id(update.new):
        return False  # They have been pruned since.
    stopped_at_conflicts = (checkout.git_folder / "MERGE_HEAD").exists()
    return not stopped_at_conflicts and not checkout.contains("HEAD", update.new)


def _undo(checkout: Checkout, update: _Update) -> None:
    coming = checkout.differences(update.old, update.new)
    for path in checkout.differences(update.old, "HEAD"):  # The user has committed these.
        coming.pop(path, None)
    restaged = _undo_in_index(checkout, update, coming)
    for path in restaged.union(update.edited):
        coming.pop(path, None)
    _undo_on_disk(checkout, coming)


def _undo_in_index(checkout: Checkout, update: _Update, coming: dict[str, Difference]) -> set[str]:
    """Returns the paths at which the user has staged something."""
    staged = checkout.differences("--cached", "HEAD")
    written = {}
    for path in coming.keys() & staged.keys() - set(update.staged):
        if staged[path].new == coming[path].new:
            written[path] = coming[path].old
    checkout.stage_entries(written)
    checkout.apply_to(written.keys() & update.skipped, "update-index", "--skip-worktree")
    return staged.keys() - written.keys()


def _undo_on_disk(checkout: Checkout, coming: dict[str, Difference]) -> None:
    """A file that holds neither version has been edited since, and stays."""
    unwritten = _matching(checkout, {path: one.old for path, one in coming.items()})
    changed = {path: one for path, one in coming.items() if path not in unwritten}
    written = _matching(checkout, {path: one.new for path, one in changed.items()})
    for path, (_old, new) in changed.items():
        if new.is_file and (path in written or _is_torn(checkout, path, new)):
            (checkout.top / path).unlink()
        if new.is_file and not _is_on_disk(checkout, path):
            with suppress(OSError):  # Only empty folders go.
                os.removedirs((checkout.top / path).parent)

    missing = []
    for path, (old, _new) in changed.items():
        if old.is_file and not os.path.lexists(checkout.top / path):
            missing.append(path)
    try:
        checkout.apply_to(missing, "checkout-index", "--index")
    except SddError as error:
        error.message = f"A merge was cut short, and its files can't be put back. {error.message}"
        raise


def _matching(checkout: Checkout, entries: dict[str, TreeEntry]) -> set[str]:
    """The paths at which the disk holds just these entries, line ends and filters considered."""
    files = {path: entry for path, entry in entries.items() if entry.is_file}
    present = {path for path in entries if _is_on_disk(checkout, path)}
    matching = entries.keys() - files.keys() - present
    if not files:
        return matching

    # An index of its own, since the user's may tell git to overlook a file.
    index = _journal(checkout).with_suffix(".index")
    index.parent.mkdir(exist_ok=True)
    index.unlink(missing_ok=True)
    index.with_suffix(".index.lock").unlink(missing_ok=True)
    probe = replace(checkout, env={**checkout.env, "GIT_INDEX_FILE": str(index)})
    probe = probe.with_settings(
        "core.splitIndex=false", "core.sparseCheckout=false", "core.ignoreStat=false"
    )
    probe.stage_entries(files)
    probe.git("update-index", "-q", "--refresh")
    differing = probe.paths("diff-files", "--name-only")
    index.unlink()
    return matching | (files.keys() - set(differing))


def _is_on_disk(checkout: Checkout, path: str) -> bool:
    """As a file or a link."""
    file = checkout.top / path
    return file.is_symlink() or file.is_file()


def _is_torn(checkout: Checkout, path: str, entry: TreeEntry) -> bool:
    """Whether it is the file that git was in the middle of."""
    file = checkout.top / path
    if file.is_symlink() or not file.is_file() or file.stat().st_size % _DISK_BLOCK_BYTES:
        return False
    whole = checkout.attempt("cat-file", "--filters", f"--path={path}", entry.id).stdout
    return whole.encode("utf-8", "surrogateescape").startswith(file.read_bytes())
