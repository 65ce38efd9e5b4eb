"""Work that a commit can't carry: what is in a submodule, or in a repository made in the tree."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sdd import git
from sdd.delivery.repository.checkout import Checkout, complaint
from sdd.delivery.repository.submodules import ELSEWHERE, Submodule, declarations, with_inner
from sdd.errors import OutsideError, SddError
from sdd.wording import join_names


def require_committed(modules: Sequence[Submodule], branch: str) -> None:
    """Refuse files in a submodule that none of its commits holds."""
    for module in with_inner(modules):
        loose = loose_files(module)
        if not loose:
            continue
        if module.is_populated:
            raise _uncommitted_error(module, loose, branch)
        raise _unpopulated_error(module, loose)


def _uncommitted_error(module: Submodule, loose: list[str], branch: str) -> SddError:
    message = f"The submodule {module.label} has edits that no commit holds: {join_names(loose)}."
    steps = (
        module.checkout.command("add", "-A"),
        module.checkout.command("commit", "-m", f"Work for {branch}"),
        _push_command(module, "HEAD", branch),
    )
    set_aside = module.checkout.command("stash", "-u")
    fix = f"To deliver them, run `{' && '.join(steps)}`. To leave them out, run `{set_aside}`."
    return SddError("submodule-work", message, fix)


def _unpopulated_error(module: Submodule, loose: list[str]) -> SddError:
    message = (
        f"Files were written into the submodule {module.label}, which isn't checked out, "
        f"so no commit can hold them: {join_names(loose)}."
    )
    populate = module.parent.command("submodule", "update", "--init", "--", module.path)
    fix = (
        f"Move them out of {module.folder}. "
        f"If they belong to the submodule, then run `{populate}` and put them back."
    )
    return SddError("submodule-work", message, fix)


def _push_command(module: Submodule, commit: str, branch: str) -> str:
    return module.checkout.command("push", module.address, f"{commit}:refs/heads/{branch}")


def loose_files(module: Submodule) -> list[str]:
    """What is edited or new in its folder. What the project ignores, such as caches, isn't new."""
    if not module.is_populated:
        return _unignored(module, _files_under(module.folder))
    checkout = module.checkout
    skipped, assumed = checkout.index_flags()
    present = [path for path in skipped if os.path.lexists(module.folder / path)]
    checkout.apply_to(present, "update-index", "--no-skip-worktree")
    checkout.apply_to(assumed, "update-index", "--no-assume-unchanged")

    status = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    lines = checkout.paths("status", *status)
    edited = [line[3:] for line in lines if not line.startswith("??")]
    new = [line[3:] for line in lines if line.startswith("??")]
    return edited + _unignored(module, new)


def _files_under(folder: Path) -> list[str]:
    if folder.is_symlink():
        return []
    paths = []
    for parent, _folders, files in os.walk(folder):
        paths += [Path(parent, name).relative_to(folder).as_posix() for name in files]
    return sorted(paths)


def _unignored(module: Submodule, paths: list[str]) -> list[str]:
    if not paths:
        return []
    project = module
    while project.outer:
        project = project.outer
    folder = f"./{module.label}"
    listing = "".join(f"{name}\0" for name in [folder, *(f"{folder}/{path}" for path in paths)])
    check_ignore = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
    ignored = set(project.parent.attempt(*check_ignore, stdin=listing).stdout.split("\0"))
    if folder in ignored:  # That rule says nothing about the files in it.
        return paths
    return [path for path in paths if f"{folder}/{path}" not in ignored]


def holds_own_work(module: Submodule) -> bool:
    """Whether removing its folder would lose a file, a commit or a stash. It uses no network."""
    for each in with_inner([module]):
        if loose_files(each):
            return True
        if each.is_populated and _has_own_commits(each, "HEAD", "--branches", "--glob=refs/stash*"):
            return True
    return False


def _has_own_commits(module: Submodule, *tips: str) -> bool:
    others = ("--not", "--remotes", f"--glob={ELSEWHERE}*")
    result = module.checkout.attempt("rev-list", "-1", *tips, *others, "--")
    return bool(result.returncode or result.stdout)


def require_published(modules: Sequence[Submodule], base_commit: str, branch: str) -> None:
    lacking = unpublished(modules, base_commit)
    if lacking:
        raise unpublished_error(lacking[0], branch)


def unpublished(modules: Sequence[Submodule], base_commit: str) -> list[Submodule]:
    """Those that the work has moved to a commit which a fresh clone couldn't get."""
    if not modules:
        return []
    checkout = modules[0].parent
    fork = checkout.ask("merge-base", "HEAD", base_commit) or base_commit
    moved = checkout.differences(fork, "HEAD")
    urls_on_base = dict(declarations(checkout, fork).values())

    lacking = []
    for module in modules:
        is_new_url = module.url != urls_on_base.get(module.name)
        if not module.name or not (module.path in moved or is_new_url):
            continue
        for inner in with_inner(module.inner()):
            is_own = inner.is_populated and _has_own_commits(inner, inner.commit)
            if is_own and not _is_published(inner, is_new_url=False):
                lacking.append(inner)
        if not _is_published(module, is_new_url=is_new_url):
            lacking.append(module)
    return lacking


def unpublished_error(module: Submodule, branch: str) -> SddError:
    message = (
        f"The submodule {module.label} is at {module.commit[:12]}, which its remote "
        "lacks, so no other clone could check it out."
    )
    if _is_throwaway(module):
        fix = f"Push it somewhere lasting, and put that address in {module.parent.top}/.gitmodules."
    elif module.is_populated:
        fix = f"Run `{_push_command(module, module.commit, branch)}`."
    else:
        fix = "Push that commit from wherever it was made."
    return SddError("submodule-unpushed", message, fix)


def _is_throwaway(module: Submodule) -> bool:
    """Whether it has no address, or one that will go with the worktree."""
    return not module.address or Path(module.address).is_relative_to(module.parent.top)


def _is_published(module: Submodule, *, is_new_url: bool) -> bool:
    """The remote is asked. If it doesn't answer, what was last seen of it counts."""
    if _is_throwaway(module):
        return False
    try:
        is_published = _remote_has_commit(module)
    except OutsideError:
        if is_new_url or not _was_seen_on_remote(module):
            raise
        return True
    if is_published and module.is_populated:
        module.checkout.attempt("update-ref", ELSEWHERE + module.commit, module.commit)
    return is_published


def _was_seen_on_remote(module: Submodule) -> bool:
    holders = ("for-each-ref", "--contains", module.commit, "refs/remotes/origin")
    return module.is_populated and bool(module.checkout.ask(*holders))


def _remote_has_commit(module: Submodule) -> bool:
    """On a branch or a tag: a server may prune any other commit."""
    tips = _ask_remote(module, "ls-remote", "--heads", "--tags", "--", module.address)
    if module.commit in tips.split():
        return True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        only_commits = ("clone", "-q", "--bare", "--filter=tree:0")
        _ask_remote(module, *only_commits, "--", module.address, folder)
        history = replace(module.clone.checkout(), env=git.OFFLINE)
        holders = ("for-each-ref", "--count=1", "--contains", module.commit)
        return bool(history.ask(f"--git-dir={folder}", *holders))


def _ask_remote(module: Submodule, *args: str) -> str:
    result = module.clone.checkout().over_network(*args)
    if result.returncode:
        message = (
            f"The remote of the submodule {module.label} can't be asked "
            f"whether it has {module.commit[:12]}: {complaint(result)}"
        )
        fix = "Check its address in .gitmodules, and that git can reach it."
        raise OutsideError("submodule-unreachable", message, fix)
    return result.stdout


def require_no_stray_repository(checkout: Checkout) -> None:
    """For a checkout whose other files are all staged."""
    for path in checkout.paths("ls-files", "--others", "--exclude-standard"):
        if path.endswith("/"):
            folder = checkout.top / path
            message = f"{path[:-1]} is a git repository of its own, so no commit holds its files."
            fix = f"To deliver them, delete {folder / '.git'}. Otherwise move {folder} away."
            raise SddError("stray-repository", message, fix)
