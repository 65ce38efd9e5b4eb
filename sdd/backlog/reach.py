"""Whether a block reaches whoever delivers the change. Another clone reads only the base."""

from subprocess import CompletedProcess

from sdd import git
from sdd.activity import doing
from sdd.backlog import claims
from sdd.backlog.claims import Claim, Stage
from sdd.documents.markdown import Document
from sdd.documents.ticket import read_ticket
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.wording import shell_name

NETWORK_SECONDS = 20
_USUAL_BASES = ("HEAD", "main", "master")


def confirm_block(change: Change, claim: Claim | None) -> str:
    """Refuse if another clone holds the change; else return what is left to do, if anything.

    `claim` is the last that this clone saw, and the remote may know of a later one.
    """
    project = change.project
    if claim and _is_held_in_this_clone(project, claim):
        return ""
    remote, base = _shared_base(project)
    if not remote:
        if claim:
            raise _not_reached(change, claim, "the base branch")
        return ""
    if _is_blocked_on_remote(change, remote, base):
        return ""

    destination = f"{base or 'the base branch'} on {remote}"
    answer = _ask_for_claim(project, remote, change.name)
    if answer.stdout or (answer.returncode and claim):
        is_current = claim and (answer.returncode or answer.stdout.startswith(claim.id))
        raise _not_reached(change, claim if is_current else None, destination)
    reminder = f"Other clones see this block once it is committed and pushed to {destination}."
    if answer.returncode:
        return f"{remote} didn't answer, so someone may be delivering it. {reminder}"
    return reminder


def unblocked_reminder(change: Change) -> str:
    """For a claimed change, whose row says nothing of its ticket."""
    project = change.project
    if not git.attempt(project.root, "status", "--porcelain", "--", change.path("proposal")).stdout:
        return "The ticket is unblocked here."
    remote, base = _shared_base(project)
    step = f"commit it to {base or 'the base branch'}"
    if remote:
        step += f", and push that to {remote}"
    return f"The ticket is unblocked here. For its delivery to go on, {step}."


def require_unheld(project: Project, name: str) -> list[str]:
    """Refuse if anyone holds the name, here or on the remote. Returns what remains in doubt."""
    claim = claims.read_claims(project).get(name)
    release = f"sdd release {shell_name(name)}"
    if claim and claims.is_held_here(project, claim):
        fix = f"Free it with `{release}`, and run this again."
        if claim.started:
            fix = f"If its delivery is still running, stop that first. {fix}"
        raise SddError("claimed", f"{claim.owner or 'Someone'} holds {name} in this checkout.", fix)
    release += " --force"
    holder = (claim.owner or "Someone") if claim else ""
    doubts = []
    remote, _base = _shared_base(project)
    if remote and not (claim and _is_held_in_this_clone(project, claim)):
        answer = _ask_for_claim(project, remote, name)
        if answer.returncode:
            doubts.append(f"{remote} didn't answer, so someone may be delivering {name}.")
        elif not answer.stdout:
            holder = ""  # It has been released since the last fetch.
        elif not claim or not answer.stdout.startswith(claim.id):
            holder = "Someone in another clone"
    if holder:
        fix = f"Wait for its delivery to end, or free it with `{release}`. Then run this again."
        raise SddError("claimed", f"{holder} holds {name}.", fix)
    return doubts


def delivery_branches(project: Project, name: str) -> list[str]:
    """The refs that hold the work of an earlier delivery, here and as last fetched."""
    if not project.top:
        return []
    branch = f"sdd/{claims.ref_key(project, name)}"
    patterns = (f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    return git.git(project.root, "for-each-ref", "--format=%(refname)", *patterns).split()


def _ask_for_claim(project: Project, remote: str, name: str) -> CompletedProcess[str]:
    ref = claims.REFS + claims.ref_key(project, name)
    with doing(f"Waiting for {remote}", may_prompt=True):
        return git.attempt(project.root, "ls-remote", "--", remote, ref, timeout=NETWORK_SECONDS)


def _is_held_in_this_clone(project: Project, claim: Claim) -> bool:
    """In any of its worktrees. Such a delivery looks for a block in them all."""
    own, shared = claims.git_folders(project)
    nonce = claims.nonce_path(project, claim).relative_to(own)
    return any((folder / nonce).exists() for folder in (shared, *shared.glob("worktrees/*")))


def _shared_base(project: Project) -> tuple[str, str]:
    """The configured remote and base. A repository may name a remote, and never an address."""
    try:
        settings = project.config.sdd.delivery
    except SddError:  # A broken configuration must not stand in the way of a block.
        return "", ""
    if not settings.remote or not project.top:
        return "", ""
    if settings.remote not in git.attempt(project.root, "remote").stdout.split("\n"):
        return "", ""
    return settings.remote, settings.base


def _is_blocked_on_remote(change: Change, remote: str, base: str) -> bool:
    """As far as the last push or fetch showed."""
    for branch in [base] if base else _USUAL_BASES:
        name = f"refs/remotes/{remote}/{branch}:./{change.path('proposal')}"
        shown = git.attempt(change.project.root, "cat-file", "blob", name, env=git.OFFLINE)
        if shown.stdout:
            return read_ticket(Document(shown.stdout)).status == "blocked"
    return False


def _not_reached(change: Change, claim: Claim | None, destination: str) -> SddError:
    holder = claim.owner if claim else "someone"
    message = (
        f"The block is saved here, but {holder} holds {change.name} in another clone, "
        "and that delivery can still merge."
    )
    fix = f"To stop it, commit this file and push it to {destination}."
    if not claim or claim.stage == Stage.IN_REVIEW:
        fix += " If it has a pull request, close that too."
    return SddError("claimed", message, fix, path=change.path("proposal"))
