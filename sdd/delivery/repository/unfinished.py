"""Git operations that were left half done in a worktree, and must not be committed as work."""

from pathlib import Path

from sdd.delivery.repository.checkout import Checkout
from sdd.delivery.repository.whole_checkout import make_whole
from sdd.documents.markdown import Document
from sdd.errors import SddError

# By the file that shows it, each command that has steps still to take. The first match counts.
_UNDER_WAY = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "sequencer/todo": "cherry-pick",
    "BISECT_START": "bisect",
}
# These have only their commit to make, once their conflicts are resolved.
_LAST_STEPS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def unfinished_operation(checkout: Checkout) -> SddError | None:
    git_folder = checkout.git_folder
    for sign, command in _UNDER_WAY.items():
        if not (git_folder / sign).exists():
            continue
        if command == "cherry-pick" and (git_folder / sign).read_bytes().startswith(b"revert"):
            command = "revert"
        if command == "bisect":
            fix = f"End it with `{checkout.command(command, 'reset')}`."
        else:
            abort = checkout.command(command, "--abort")
            fix = f"Finish it there, or give it up with `{abort}`."
        message = f"A `git {command}` is half done in {checkout.top}."
        return SddError("half-done", message, fix)
    return None


def awaits_commit(checkout: Checkout) -> bool:
    """Whether a merge or the like is open, which needs its commit even if no file differs."""
    return bool(_last_step(checkout))


def unresolved_conflicts(checkout: Checkout) -> SddError | None:
    """The agent may not run `git add`, so a file counts as resolved if it looks so."""
    last_step = _last_step(checkout)
    marked, untouched = [], []
    for path in checkout.conflicts():
        file = checkout.top / path
        if _has_markers(file):
            marked.append(path)
        elif last_step and _is_untouched(file, since=last_step):
            untouched.append(path)
    if not marked and not untouched:
        return None
    place = "the worktree" if untouched else checkout.top  # The command below has its path.
    fix = f"Resolve them in {place}, or let the agent try again."
    if untouched:
        fix += f" If a file is right as it is, run `{checkout.command('add', '--', *untouched)}`."
    return SddError("conflict", f"Conflicts remain in {', '.join(marked + untouched)}.", fix)


def holds_loose_work(checkout: Checkout, base_commit: str) -> bool:
    """Whether it has anything, outside its submodules, that no branch holds."""
    if unfinished_operation(checkout) or awaits_commit(checkout):
        return True
    if not checkout.ask("symbolic-ref", "HEAD") and not checkout.contains(base_commit, "HEAD"):
        return True
    make_whole(checkout)
    status = ("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all")
    return bool(checkout.git(*status) or checkout.new_files())


def _last_step(checkout: Checkout) -> Path | None:
    git_folder = checkout.git_folder
    for name in _LAST_STEPS:
        if (git_folder / name).exists():
            return git_folder / name
    return None


def _has_markers(file: Path) -> bool:
    if not file.is_file():
        return False
    return bool(Document(file.read_text("utf-8", "replace")).conflict_line)


def _is_untouched(file: Path, *, since: Path) -> bool:
    """A binary file, a deleted one or a submodule gets no markers: it just holds one side."""
    if file.is_symlink() or file.is_file():
        return file.lstat().st_mtime_ns <= since.stat().st_mtime_ns
    return file.is_dir()
