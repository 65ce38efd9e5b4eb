"""Taking a ticket, and giving it back."""

import os
from contextlib import nullcontext

from sdd.backlog.claims import Claim, read_claims
from sdd.delivery import claiming
from sdd.delivery.base import Base
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.wording import join_names

LOST = ("claimed", "already-archived")


def claim(name: str = "", *, directory: str | os.PathLike[str] = ".", who: str = "") -> Claim:
    """Take the named ticket, or the next ready one. Exactly one claimant gets it."""
    base = Base(directory)
    held = claiming.refresh_and_prune(base)
    if name:
        if (name := base.existing(name)) in held:
            raise claiming.refusal(base, held[name])
        base.admit(name, fresh=True)
        return claiming.take(base, name, who)
    while free := [name for name in base.ready() if name not in held]:
        try:
            return claiming.take(base, free[0], who)
        except SddError as error:
            if error.code not in LOST:
                raise
        held = claiming.refresh_and_prune(base)
    raise nothing_ready(base)


def release(name: str, *, directory: str | os.PathLike[str] = ".", force: bool = False) -> Claim:
    """Free this checkout's claim, or with `force` anyone's. The branch and its work stay."""
    base = Base(directory)
    held = claiming.refresh_and_prune(base)
    if name not in held and (name := base.project.existing(name)) not in held:
        raise SddError("not-claimed", f"Nobody holds {name}.", "`sdd list` shows the claims.")
    if not force and not claiming.is_ours(base, held[name]):
        raise claiming.refusal(base, held[name])
    with nullcontext() if force else claiming.running(base, name):
        claiming.drop(base, held[name])
    return held[name]


def nothing_ready(base: Base) -> SddError:
    held = read_claims(base.project)
    for name in base.ahead():
        ticket = Change(base.project, name).ticket
        if name not in held and ticket and ticket.status == "ready":
            return base.uncommitted(name)
    taken = f" Claimed: {join_names(sorted(held))}." if held else ""
    fix = "`sdd list` shows what each change needs."
    if not base.clone.contains("HEAD", base.now.commit):
        fix += f" It reads your checkout, which is behind {base}."
    return SddError("nothing-ready", f"No ticket on {base} is ready to take.{taken}", fix)
