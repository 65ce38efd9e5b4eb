"""Making a worktree that holds every file, and in which git overlooks none."""

import os
import shutil
import stat
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from sdd.delivery.repository.checkout import Checkout
from sdd.delivery.repository.clone import Clone

_WHOLE = {"core.bare": "false", "core.sparseCheckout": "false", "index.sparse": "false"}
_CLOCK_TICK_SECONDS = 1.1  # Git compares the times of files in whole seconds.


def add_empty_worktree(clone: Clone, top: Path, *target: str) -> None:
    """It has the settings of the user's checkout, but for those that would leave files out."""
    clone.git("worktree", "add", "-q", "--no-checkout", str(top), *target)
    checkout = clone.checkout().confined(top)
    users_settings = clone.checkout().git_folder / "config.worktree"
    if users_settings.exists():  # Only git 2.36 and later copy them.
        shutil.copyfile(users_settings, checkout.git_folder / "config.worktree")
    _end_sparse_checkout(checkout)


def _end_sparse_checkout(checkout: Checkout) -> None:
    (checkout.git_folder / "info" / "sparse-checkout").unlink(missing_ok=True)
    if checkout.ask("config", "--bool", "extensions.worktreeConfig") != "true":
        return
    settings = dict(_WHOLE)
    if checkout.ask("config", "core.worktree"):  # The agent's git would go to the user's files.
        settings["core.worktree"] = str(checkout.top)
    for key, value in settings.items():
        checkout.git("config", "--file", str(checkout.git_folder / "config.worktree"), key, value)


def disk_settings(top: Path) -> list[str]:
    """What git would find of a worktree's disk. The clone's settings describe the user's disk."""
    probe = top / ".git"
    if not probe.is_file():
        return []
    mode = probe.stat().st_mode
    with suppress(OSError):
        probe.chmod(mode ^ stat.S_IXUSR)
    keeps_modes = probe.stat().st_mode != mode
    if keeps_modes:
        probe.chmod(mode)
    ignores_case = (top / ".GIT").exists()
    return [f"core.fileMode={keeps_modes}", f"core.ignoreCase={ignores_case}"]


def make_whole(
    checkout: Checkout, *, leaving: Collection[str] = (), overwriting: Collection[str] = ()
) -> None:
    """Bring back the files that were left out, and have git look at each file again."""
    if (checkout.git_folder / "info" / "sparse-checkout").exists():
        _end_sparse_checkout(checkout)
    skipped, assumed = checkout.index_flags()
    skipped.difference_update(leaving)
    absent = skipped.intersection(overwriting)
    absent.update(path for path in skipped if not os.path.lexists(checkout.top / path))
    # The files first, or a kill between the two would leave them looking deleted.
    if absent:
        restore = ("checkout", "--ignore-skip-worktree-bits", "--pathspec-file-nul")
        checkout.git(*restore, "--pathspec-from-file=-", stdin="\0".join(absent))
    checkout.apply_to(skipped, "update-index", "--no-skip-worktree")
    checkout.apply_to(assumed, "update-index", "--no-assume-unchanged")


def force_checkout(checkout: Checkout, commit: str, *clean_options: str) -> None:
    """Hold just this commit, on no branch, whatever has been done in the checkout."""
    index = checkout.git_folder / "index"
    if index.exists() and attributes_differ(checkout, "HEAD", commit):
        index.unlink()  # Or files that stay the same would keep their old line ends.
    make_whole(checkout)
    # Not `git reset`, which would move any branch that a check had switched to.
    checkout.git("checkout", "-q", "--force", "--detach", commit)
    while checkout.git("clean", "-ffd", *clean_options):
        pass  # A `.gitignore` that has just gone may have covered more.
    calm_false_edits(checkout)


def attributes_differ(checkout: Checkout, one: str, other: str) -> bool:
    return any(path.endswith(".gitattributes") for path in checkout.differences(one, other))


def calm_false_edits(checkout: Checkout) -> None:
    """A file committed against its attributes, such as CRLF under `text`, seems edited when new.

    It would join the work, or stop a merge. Git trusts a file that is older than the index.
    """
    modified = set(checkout.paths("ls-files", "--modified"))
    if not modified:
        return
    untouched = []
    for path, entry in checkout.index_entries().items():
        if path not in modified:
            continue
        is_regular = entry.is_file and (checkout.top / path).is_file()
        if is_regular and checkout.git("hash-object", "--no-filters", "--", path) == entry.id:
            untouched.append(path)
    if untouched:
        checkout.apply_to(untouched, "checkout-index", "--force", "--index")
        time.sleep(_CLOCK_TICK_SECONDS)
        os.utime(checkout.git_folder / "index")


def discard_worktree(clone: Clone, top: Path) -> None:
    with clone.lock:
        remove_folder(top)  # First, since git refuses a worktree whose `.git` is damaged.
        clone.attempt("worktree", "remove", "--force", "--force", str(top))


def remove_folder(folder: Path) -> None:
    """What is read-only goes too, as git's objects are on Windows, and some builds' caches."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.is_symlink():
        return
    make_writable(folder)
    shutil.rmtree(folder, ignore_errors=True)


def make_writable(folder: Path) -> None:
    for parent, folders, files in os.walk(folder):
        for name in (".", *folders, *files):
            path = Path(parent, name)
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(path.stat().st_mode | stat.S_IRWXU)
