"""Whether delivery would find a ready ticket as it stands here. It reads only the base branch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from sdd import git
from sdd.backlog.first_step import FirstStep
from sdd.backlog.gate import Verdict
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES, Project
from sdd.project.schemas import RECORD
from sdd.wording import shell_name

COMMIT_FIRST = " Delivery takes it from the base branch, so review and commit it."


def held_up(project: Project, ready: Mapping[str, Ticket]) -> dict[str, Verdict]:
    """Those that `sdd deliver` would refuse, going by the last fetch, and what they need first."""
    if not ready:
        return {}
    try:
        settings = project.config.sdd.delivery
    except SddError:
        reason = "Delivery may take it once the configuration is mended."
        return dict.fromkeys(ready, Verdict("ready", reason, "sdd check"))

    base = base_ref(project, settings.base, settings.remote)
    waiting = _still_waiting(project, base, ready)
    owners = _owners(project, list(ready))
    edited = _differing(project, base, list(owners))
    if not waiting and not edited:
        return {}

    here = git.attempt(project.root, "branch", "--show-current").stdout.strip()
    uncommitted = set(ready)
    if base not in ("HEAD", f"refs/heads/{here}"):
        edited = _edited_since_fork(project, base, edited)
        uncommitted = {owners[path] for path in _differing(project, "HEAD", edited)}
        uncommitted.update(_still_waiting(project, "HEAD", {name: ready[name] for name in waiting}))
    needs = {name: f"the archiving of {dependency}" for name, dependency in waiting.items()}
    needs |= {owners[path]: "this version of it" for path in edited}

    verdicts = {}
    for name, need in needs.items():
        argument = shell_name(name)
        steps = _steps_to_base(need, name in uncommitted, here, base, settings.remote)
        reason = str(FirstStep(steps, f"sdd deliver {argument}"))
        verdicts[name] = Verdict("ready", reason, f"sdd show {argument}")
    return verdicts


def _steps_to_base(need: str, is_uncommitted: bool, here: str, base: str, remote: str) -> str:
    """`here` is the branch that is checked out, if one is."""
    target = ref_label(base)
    if remote and target == f"{remote}/{here}":
        if is_uncommitted:
            return f"Commit {need} and push it to {target}"
        return f"Push {need} to {target}"
    if target in (here, "HEAD"):
        return f"Commit {need} to {here or target}"
    if is_uncommitted:
        return f"Commit {need} and merge {here or 'that'} into {target}"
    return f"Merge {here or 'this commit'} into {target}"


@lru_cache(maxsize=1)  # One board asks several times, and each command has a project of its own.
def base_ref(project: Project, branch: str, remote: str) -> str:
    """The configured branch, else the remote's default, main, master or the current one."""
    folder = f"refs/remotes/{remote}/" if remote else "refs/heads/"
    if branch:
        return folder + branch
    tracking = f"refs/remotes/{remote or 'origin'}/"
    layout = "--format=%(refname) %(symref)"
    listing = git.attempt(project.root, "for-each-ref", layout, folder, f"{tracking}HEAD").stdout
    targets = dict(line.split(" ") for line in listing.split("\n")[:-1])
    default = targets.get(f"{tracking}HEAD", "").removeprefix(tracking)
    for name in (default, "main", "master"):
        if folder + name in targets:
            return folder + name
    return "HEAD"


def ref_label(ref: str) -> str:
    """Such as `main` or `origin/main`."""
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")


def _still_waiting(project: Project, base: str, ready: Mapping[str, Ticket]) -> dict[str, str]:
    """For each change, a dependency that is archived here and still open on the base."""
    pairs = [(name, other) for name, ticket in ready.items() for other in ticket.blocked_by]
    proposals = _texts_at(project, base, [f"{CHANGES}/{other}/proposal.md" for _, other in pairs])
    return dict(pair for pair, proposal in zip(pairs, proposals, strict=True) if proposal)


def _owners(project: Project, names: Sequence[str]) -> dict[str, str]:
    """The files that delivery reads, each with its change."""
    owners = {}
    for name in names:
        change = Change(project, name)
        for path in change.paths_used_as("terms", "guidance"):
            owners[path] = name
        if change.has_plan_record:  # That a stale plan holds is said there, and nowhere else.
            owners[f"{change.folder}/{RECORD}"] = name
    return owners


def _edited_since_fork(project: Project, base: str, paths: list[str]) -> list[str]:
    """A document that differs only because this checkout is behind the base isn't edited."""
    fork = git.attempt(project.root, "merge-base", "HEAD", base).stdout.strip()
    return _differing(project, fork or "HEAD", paths)


def _differing(project: Project, commit: str, paths: Sequence[str]) -> list[str]:
    """As in delivery, white space doesn't count."""
    differing = []
    for path, committed in zip(paths, _texts_at(project, commit, paths), strict=True):
        try:
            text = project.read(path) or ""
        except SddError:  # `sdd check` reports it.
            continue
        if text != committed and text.split() != committed.split():
            differing.append(path)
    return differing


def _texts_at(project: Project, commit: str, paths: Sequence[str]) -> Iterator[str]:
    """They are asked for by id, since git would search all the changes again for each path."""
    if not paths:
        return
    listing = git.attempt(
        project.root, "ls-tree", "-r", "-z", commit, "--", CHANGES, env=git.OFFLINE
    ).stdout
    ids = {path: id for id, path in re.findall(r"(\w+)\t([^\0]+)", listing)}
    blobs = git.blobs(project.root, [ids[path] for path in paths if path in ids], git.OFFLINE)
    for path in paths:
        blob = next(blobs) if path in ids else None
        yield (blob or b"").decode(errors="replace")
