"""Merging a commit into a delivery's worktree, so that neither side is dropped in silence."""

import re

from sdd.delivery.repository.checkout import Checkout, complaint
from sdd.delivery.repository.clone import Clone
from sdd.delivery.repository.half_update import merge_with_journal
from sdd.delivery.repository.submodule_work import holds_own_work
from sdd.delivery.repository.submodules import submodules
from sdd.delivery.repository.whole_checkout import calm_false_edits, remove_folder
from sdd.errors import SddError

_PLAIN_MERGE = ("--ff", "--commit", "--no-squash", "--no-autostash", "--no-verify-signatures")


def merge_commit(
    clone: Clone, checkout: Checkout, commit: str, *, label: str, branch: str
) -> list[str]:
    """Returns the files that are left in conflict."""
    fork = clone.fork_point(checkout.git("rev-parse", "HEAD"), commit)
    _empty_removed_submodules(clone, checkout, fork, commit)
    careful = _with_two_sided_drivers(checkout, commit).without_merge_options(branch)
    subject = f"Merge {label} into {branch}"
    with clone.lock:
        result = merge_with_journal(careful, commit, *_PLAIN_MERGE, "-m", subject)
    conflicts = checkout.conflicts()
    if result.returncode and not conflicts:
        message = f"{label} can't be merged into {branch}: {complaint(result)}"
        raise SddError("git-failed", message, f"Mend it in {checkout.top}.")
    calm_false_edits(checkout)
    return conflicts


def _with_two_sided_drivers(checkout: Checkout, commit: str) -> Checkout:
    """A driver that never reads the ancestor, as for `merge=ours`, can only pick one side.

    Here "ours" is the work, so it would undo other people's commits on the base.
    """
    plain = f"git merge-file -L HEAD -L ancestor -L {commit} %A %O %B"
    settings = dict(line.partition("\n")[::2] for line in checkout.paths("config", "--list"))
    for key, command in settings.items():
        if re.fullmatch(r"merge\.[^=]+\.driver", key) and "%O" not in command:
            checkout = checkout.with_settings(f"{key}={plain}")
    return checkout


def _empty_removed_submodules(clone: Clone, checkout: Checkout, fork: str, commit: str) -> None:
    """Git would leave their files behind, or refuse to put others in their place."""
    modules = submodules(clone, checkout)
    if not modules:
        return
    coming = checkout.differences(fork, commit)
    for module in modules:
        is_removed = module.path in coming and not coming[module.path].new.is_gitlink
        if is_removed and module.is_populated and not holds_own_work(module):
            remove_folder(module.folder)
            module.folder.mkdir()
