"""How any command writes a claim: each write names the value that it expects to replace."""

import getpass
import os
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from filelock import FileLock, Timeout

from sdd import disk
from sdd.backlog import claims
from sdd.backlog.claims import Claim, Stage, read_claims
from sdd.backlog.stint import forget_stint
from sdd.delivery.docket import DocketFile
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import tidy
from sdd.documents.escape import printable
from sdd.errors import OutsideError, SddError
from sdd.project.change import Change
from sdd.scrub import scrub_for_git
from sdd.wording import join_names, shell_name

# The codes of the errors which mean that someone else got to a ticket first.
LOST_TO_RIVAL = ("claimed", "already-archived")
MAX_NAME_CHARACTERS = 100
MAX_NOTE_CHARACTERS = 400
NONCE_BYTES = 16
# The board holds a delivery's lock for an instant, to see whether it is alive.
LOCK_WAIT_SECONDS = 0.3


def refresh_and_prune(base: Base) -> dict[str, Claim]:
    """Refresh the base, clear up after each change that has reached it, and return the claims."""
    base.refresh()
    held = {}
    for name, claim in read_claims(base.project).items():
        if base.now.is_done(name):
            with suppress(SddError):  # Someone else was quicker, or the next run will do it.
                forget_stint(base.project, name)
                DocketFile(base, name).delete()
                drop(base, claim)
        else:
            held[name] = claim
    tidy(base)
    return held


def acting_name(base: Base, who: str) -> str:
    """The name to act under: the one given, or else the one that git or the system knows."""
    name = who.strip() or base.clone.ask("config", "user.name") or getpass.getuser()
    one_line = " ".join(printable(name).split())
    return one_line[:MAX_NAME_CHARACTERS]


def is_ours(base: Base, claim: Claim) -> bool:
    """A claim belongs to the checkout that made it, whatever its owner is called."""
    return claims.is_held_here(base.project, claim)


def take(base: Base, name: str, who: str) -> Claim:
    """Claim a ticket that has passed the gate."""
    claim = Claim(
        name=name,
        owner=acting_name(base, who),
        stage=Stage.WORKING,
        since=int(time.time()),
        nonce=os.urandom(NONCE_BYTES).hex(),
    )
    # Written first, so that a kill can't leave a claim that belongs to no checkout.
    nonce_file = claims.nonce_path(base.project, claim)
    disk.write_text(nonce_file, "")
    try:
        claim = update(base, claim)
    except SddError as error:
        if error.code == "claimed":
            nonce_file.unlink()
        raise

    # Since the base was read, someone may have delivered the ticket and freed its claim.
    base.refresh()
    try:
        base.admit(name)
        _require_fetched_back(base, name)
    except SddError:
        drop(base, claim)
        raise
    return claim


def _require_fetched_back(base: Base, name: str) -> None:
    remote = base.clone.remote
    if remote and name not in read_claims(base.project):
        message = f"The claim on {name} was pushed to {remote}, and can't be fetched from there."
        fix = "Delivery needs a remote that pushes to where it fetches from: see `git remote -v`."
        raise OutsideError("claim-failed", message, fix)


def update(base: Base, claim: Claim, *, here_only: bool = False) -> Claim:
    """Store the claim in place of the commit `claim.id`, and return it with its new id."""
    claim = replace(claim, note=scrub_for_git(claim.note)[:MAX_NOTE_CHARACTERS])
    if claim.stage != Stage.FAILED:
        claims.local_note_path(base.project, claim).unlink(missing_ok=True)
    empty_tree = base.clone.git("mktree")
    commit = base.clone.git("commit-tree", empty_tree, stdin=claim.to_message())
    _swap(base, claim, new_id=commit, here_only=here_only)
    return replace(claim, id=commit)


def drop(base: Base, claim: Claim) -> None:
    _swap(base, claim, new_id="", here_only=False)
    claims.nonce_path(base.project, claim).unlink(missing_ok=True)
    claims.local_note_path(base.project, claim).unlink(missing_ok=True)


def _swap(base: Base, claim: Claim, *, new_id: str, here_only: bool) -> None:
    """Move the claim's ref from `claim.id` to `new_id`, or say why not. "" stands for absent."""
    with base.clone.lock:
        failure = _write_ref(base, claim, new_id=new_id, here_only=here_only)
        if not failure:
            return
        stored = read_claims(base.project).get(claim.name)

    stored_id = stored.id if stored else ""
    if stored_id == new_id:  # It is as we wanted after all.
        return
    if stored and stored.id != claim.id:
        raise refusal(base, stored)
    if not stored and (claim.id or base.now.is_done(claim.name)):
        message = f"The claim on {claim.name} has been released."
        raise SddError("claimed", message, f"See `sdd show {shell_name(claim.name)}`.")
    message = f"The claim on {claim.name} can't be written: {failure}"
    raise OutsideError("claim-failed", message, f"Check that you may write {claims.REFS}*.")


def _write_ref(base: Base, claim: Claim, *, new_id: str, here_only: bool) -> str:
    """Returns git's complaint, if it has one. With a remote, it is the remote that decides."""
    clone = base.clone
    ref = claims.REFS + claims.ref_key(base.project, claim.name)
    update_ref = ["update-ref", ref, new_id] if new_id else ["update-ref", "-d", ref]
    if here_only or not clone.remote:
        result = clone.attempt(*update_ref, claim.id)
        return result.stderr.strip() if result.returncode else ""
    failure = clone.swap(ref, old=claim.id, new=new_id)
    if failure:
        base.refresh()  # A push can fail after it took effect.
    else:
        clone.git(*update_ref)
    return failure


def lock_delivery(base: Base, name: str) -> AbstractContextManager[object]:
    """Hold the lock that says that a delivery is alive. The system frees it on any death."""
    lock = FileLock(claims.lock_path(base.project, name))
    try:
        return lock.acquire(timeout=LOCK_WAIT_SECONDS)
    except Timeout:
        claim = read_claims(base.project).get(name)
        holder = f"{claim.owner} has held it for {claim.age}" if claim else "it has just begun"
        message = f"A delivery of {name} is running in this clone: {holder}."
        raise SddError("claimed", message, "Wait for it to end, or stop it.") from None


def refusal(base: Base, claim: Claim) -> SddError:
    """The error for a ticket that is held: by whom, and what can be done about it."""
    name = shell_name(claim.name)
    message = f"{claim.owner} has held {claim.name} for {claim.age} ({claim.stage}). {claim.note}"
    if not is_ours(base, claim):
        fix = "It goes on in the checkout that claimed it."
        fix += f" If abandoned: sdd release {name} --force"
    elif claim.in_editor:
        fix = f"It is being built in this checkout. `sdd apply {name}` goes on here,"
        fix += f" `sdd deliver {name} --resume` takes that work over,"
        fix += f" and `sdd release {name}` gives it up."
    elif claim.started:
        fix = f"It is this checkout's: `sdd deliver {name} --resume`, or `sdd release {name}`."
    else:
        fix = f"It is this checkout's: `sdd deliver {name}`, or `sdd release {name}`."
    if claim.stage == Stage.AWAITING_APPROVAL:
        fix = f"Someone else gives the second check with `sdd approve {name}`. {fix}"
    return SddError("claimed", message.strip(), fix)


def nothing_ready(base: Base) -> SddError:
    """The error for a base with no ticket to take, with the likeliest reason."""
    held = read_claims(base.project)
    for name in base.edited_locally():
        ticket = Change(base.project, name).ticket
        if name not in held and ticket and ticket.status == "ready":
            return base.uncommitted_error(name)

    message = f"No ticket on {base} is ready to take."
    if held:
        message += f" Claimed: {join_names(sorted(held))}."
    fix = "`sdd list` shows what each change needs."
    if not base.clone.contains("HEAD", base.now.commit):
        fix += f" It reads your checkout, which is behind {base}."
    return SddError("nothing-ready", message, fix)
