"""Whether delivery would find a ready ticket as it stands here. It reads only the base branch."""

from collections.abc import Iterator, Mapping, Sequence

from sdd import git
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

    base = _base_ref(project, settings.base, settings.remote)
    needs = {}
    for name, dependency in _still_waiting(project, base, ready).items():
        needs[name] = f"the archiving of {dependency}"
    for name in _edited(project, base, list(ready)):
        needs[name] = "this version of it"

    branch = base.removeprefix("refs/heads/").removeprefix("refs/remotes/")
    verdicts = {}
    for name, need in needs.items():
        argument = shell_name(name)
        reason = f"Commit {need} to {branch}, then run `sdd deliver {argument}`."
        verdicts[name] = Verdict("ready", reason, f"sdd show {argument}")
    return verdicts


def _base_ref(project: Project, branch: str, remote: str) -> str:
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


def _still_waiting(project: Project, base: str, ready: Mapping[str, Ticket]) -> dict[str, str]:
    """For each change, a dependency that is archived here and still open on the base."""
    pairs = [(name, other) for name, ticket in ready.items() for other in ticket.blocked_by]
    proposals = _texts_at(project, base, [f"{CHANGES}/{other}/proposal.md" for _, other in pairs])
    return dict(pair for pair, proposal in zip(pairs, proposals, strict=True) if proposal)


def _edited(project: Project, base: str, names: Sequence[str]) -> set[str]:
    """A document that differs only because this checkout is behind the base isn't edited."""
    owners = {}
    for name in names:
        change = Change(project, name)
        for path in change.paths_used_as("terms", "guidance"):
            owners[path] = name
        if change.has_plan_record:  # That a stale plan holds is said there, and nowhere else.
            owners[f"{change.folder}/{RECORD}"] = name
    paths = _differing(project, base, list(owners))
    if paths:
        fork = git.attempt(project.root, "merge-base", "HEAD", base).stdout.strip()
        paths = _differing(project, fork or "HEAD", paths)
    return {owners[path] for path in paths}


def _differing(project: Project, commit: str, paths: Sequence[str]) -> list[str]:
    """As in delivery, white space doesn't count."""
    differing = []
    for path, committed in zip(paths, _texts_at(project, commit, paths), strict=True):
        try:
            text = project.read(path) or ""
        except SddError:  # `sdd check` reports it.
            continue
        if text.split() != committed.split():
            differing.append(path)
    return differing


def _texts_at(project: Project, commit: str, paths: Sequence[str]) -> Iterator[str]:
    for blob in git.blobs(project.root, [f"{commit}:./{path}" for path in paths], git.OFFLINE):
        yield (blob or b"").decode(errors="replace")
