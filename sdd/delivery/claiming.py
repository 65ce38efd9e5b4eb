"""Taking, updating and freeing claims. Each write names the value that it expects to replace."""

import getpass
import os
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from filelock import FileLock, Timeout

from sdd import disk
from sdd.backlog import claims
from sdd.backlog.claims import Claim, read_claims
from sdd.delivery.base import Base
from sdd.delivery.worktree import tidy
from sdd.documents.escape import printable
from sdd.errors import OutsideError, SddError
from sdd.wording import shell_name


def whoever(base: Base, who: str) -> str:
    name = who.strip() or base.clone.ask("config", "user.name") or getpass.getuser()
    return " ".join(printable(name).split())[:100]


def refresh_and_prune(base: Base) -> dict[str, Claim]:
    """Refresh the base and the claims, and clear up after each change that has reached the base."""
    base.refresh()
    found = read_claims(base.project)
    for name in [name for name in found if base.now.is_done(name)]:
        with suppress(SddError):  # Someone else was quicker, or the next run will do it.
            drop(base, found.pop(name))
    tidy(base)
    return found


def is_ours(base: Base, claim: Claim) -> bool:
    return claims.nonce_path(base.project, claim).exists()


def take(base: Base, name: str, who: str) -> Claim:
    """Claim a ticket that has passed the gate."""
    claim = Claim(name, whoever(base, who), "working", since=int(time.time()))
    claim = replace(claim, nonce=os.urandom(16).hex())
    # Written first, so that a kill can't leave a claim that belongs to no checkout.
    disk.write_text(nonce := claims.nonce_path(base.project, claim), "")
    try:
        claim = update(base, claim)
    except SddError as error:
        if error.code == "claimed":
            nonce.unlink()
        raise
    # Since the base was read, someone may have delivered the ticket and freed its claim.
    base.refresh()
    try:
        base.admit(name)
    except SddError:
        drop(base, claim)
        raise
    return claim


def update(base: Base, claim: Claim, *, here_only: bool = False) -> Claim:
    """Store the claim in place of the commit `claim.id`, and return it with its new id."""
    commit = base.clone.git("commit-tree", base.clone.git("mktree"), stdin=claim.record())
    _swap(base, claim, commit, here_only)
    return replace(claim, id=commit)


def drop(base: Base, claim: Claim) -> None:
    _swap(base, claim, "", here_only=False)
    claims.nonce_path(base.project, claim).unlink(missing_ok=True)


def refusal(base: Base, claim: Claim) -> SddError:
    word = shell_name(claim.name)
    message = f"{claim.owner} has held {claim.name} for {claim.age} ({claim.stage}). {claim.note}"
    fix = f"It goes on in the checkout that claimed it. If abandoned: sdd release {word} --force"
    if is_ours(base, claim):
        resume = " --resume" if claim.started else ""
        fix = f"It is this checkout's: `sdd deliver {word}{resume}`, or `sdd release {word}`."
    if claim.stage == "awaiting approval":
        fix = f"Someone else gives the second check with `sdd approve {word}`. {fix}"
    return SddError("claimed", message.strip(), fix)


def running(base: Base, name: str) -> AbstractContextManager[object]:
    """Hold the lock that says that a delivery is alive. The system frees it on any death."""
    try:
        # The board holds it for an instant, to look.
        return FileLock(claims.lock_path(base.project, name)).acquire(timeout=0.3)
    except Timeout:
        claim = read_claims(base.project).get(name)
        held = f"{claim.owner} has held it for {claim.age}" if claim else "it has just begun"
        message = f"A delivery of {name} is running in this clone: {held}."
        raise SddError("claimed", message, "Wait for it to end, or stop it.") from None


def _swap(base: Base, claim: Claim, new: str, here_only: bool) -> None:
    clone, ref = base.clone, claims.REFS + claims.key(base.project, claim.name)
    command = ("update-ref", ref, new) if new else ("update-ref", "-d", ref)
    with clone.lock:
        if here_only or not clone.remote:
            done = clone.attempt(*command, claim.id)
            failure = done.stderr.strip() if done.returncode else ""
        elif failure := clone.swap(ref, claim.id, new):
            base.refresh()  # A push can fail after it took effect.
        else:
            clone.git(*command)
        found = read_claims(base.project).get(claim.name) if failure else None
    if not failure or (found.id if found else "") == new:
        return
    if found and found.id != claim.id:
        raise refusal(base, found)
    if not found and (claim.id or base.now.is_done(claim.name)):
        message = f"The claim on {claim.name} has been released."
        raise SddError("claimed", message, f"See `sdd show {shell_name(claim.name)}`.")
    message = f"The claim on {claim.name} can't be written: {failure}"
    raise OutsideError("claim-failed", message, f"Check that you may write {claims.REFS}*.")
