"""The commands `sdd claim` and `sdd release`: taking a ticket, and giving it back."""

import os

from sdd.backlog.claims import Claim, Stage
from sdd.backlog.stint import has_stint
from sdd.delivery import claiming
from sdd.delivery.in_editor.leaving import give_up
from sdd.delivery.repository.base import Base
from sdd.errors import SddError


def claim(name: str = "", *, directory: str | os.PathLike[str] = ".", who: str = "") -> Claim:
    """Take the named ticket, or the next ready one. Exactly one claimant gets it."""
    base = Base(directory)
    if name:
        return _claim_named(base, name, who)
    return _claim_next(base, who)


def _claim_named(base: Base, name: str, who: str) -> Claim:
    held = claiming.refresh_and_prune(base)
    name = base.require_open(name)
    if name in held:
        raise claiming.refusal(base, held[name])
    base.admit(name, fresh=True)
    return claiming.take(base, name, who)


def _claim_next(base: Base, who: str) -> Claim:
    """A ticket lost to a rival is passed over."""
    while True:
        held = claiming.refresh_and_prune(base)
        free = [name for name in base.ready() if name not in held]
        if not free:
            raise claiming.nothing_ready(base)
        try:
            return claiming.take(base, free[0], who)
        except SddError as error:
            if error.code not in claiming.LOST_TO_RIVAL:
                raise


def release(name: str, *, directory: str | os.PathLike[str] = ".", force: bool = False) -> Claim:
    """Free this checkout's claim, or with `force` anyone's. The branch and its work stay."""
    base = Base(directory)
    held = claiming.refresh_and_prune(base)
    if name not in held:  # A claim can outlive its change, so the claims are asked first.
        name = base.project.require_open(name)
    if name not in held and force and has_stint(base.project, name):
        give_up(base, name, force=True)
        return Claim(name, claiming.acting_name(base, ""), Stage.RELEASED)
    if name not in held:
        raise SddError("not-claimed", f"Nobody holds {name}.", "`sdd list` shows the claims.")

    released = held[name]
    if force:
        claiming.drop(base, released)
    elif claiming.is_ours(base, released):
        with claiming.lock_delivery(base, name):
            claiming.drop(base, released)
    else:
        raise claiming.refusal(base, released)
    if has_stint(base.project, name):
        give_up(base, name, force=force)
    return released
