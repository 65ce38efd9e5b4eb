"""The command `sdd apply`: take a ticket for the agent that the user is talking to."""

import os

from sdd.agents.options import Options
from sdd.backlog.claims import Claim, Stage, read_claims
from sdd.backlog.stint import Stint, has_stint, read_stint, write_stint
from sdd.delivery import claiming
from sdd.delivery.archiving import rehearse_archive
from sdd.delivery.develop import developer_brief
from sdd.delivery.holds import require_no_hold
from sdd.delivery.in_editor.leaving import require_ticket_here
from sdd.delivery.in_editor.own_checkout import OwnCheckout
from sdd.delivery.in_editor.remedies import missing_program_notes, no_checks_notes, require_programs
from sdd.delivery.job import DeliveryJob
from sdd.delivery.provenance import is_for_another_ticket
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import AgentWorktree
from sdd.delivery.risks import sensitive_paths, why_only_delivery
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.usage import Usage
from sdd.wording import join_names, shell_name


def apply(name: str, *, directory: str | os.PathLike[str] = ".", who: str = "") -> Envelope:
    """Claim a ready ticket for work in this checkout, or go on with it. The report is the brief."""
    base = Base(directory)
    held = claiming.refresh_and_prune(base)
    name = base.require_open(name)
    own = OwnCheckout(base, name)
    claim = held.get(name)
    if claim and (claim.started or not claiming.is_ours(base, claim)):
        raise claiming.refusal(base, claim)
    is_resumed = has_stint(base.project, name)
    base.admit(name, fresh=not is_resumed)
    require_no_hold(base, name)
    _require_no_earlier_delivery(base, name)
    if not is_resumed:
        _require_ticket_as_agreed(base, name, own)
        _require_fit_for_an_editor(base, name)
        _require_no_other_work(base, own, held)
        rehearse_archive(base, base.project, name)
        require_programs(base)
    stint = read_stint(base.project, name) if is_resumed else _new_stint(base, name, own)

    with claiming.lock_delivery(base, name):
        job = DeliveryJob(base, claim or claiming.take(base, name, who), Options(), Usage())
        write_stint(base.project, name, stint)
        if not job.claim.in_editor:
            job.record(in_editor=True, stage=Stage.WORKING, note="")
        own.switch_to(stint.branch)
    _require_ticket_as_agreed(base, name, own)

    return Envelope(
        outcome="claimed",
        executive_summary=f"{job.claim.owner} holds {name}, to build it here on {own.branch}.",
        detailed_report=_brief(job, own, stint),
        risks=_earlier_edits_note(stint) + no_checks_notes(base) + missing_program_notes(base),
        next_recommended=f"sdd verify {shell_name(name)}",
    )


def applied_brief(directory: str | os.PathLike[str], name: str) -> str:
    """The brief of a ticket that this checkout holds. It claims nothing, and uses no network."""
    base = Base(directory)
    base.use_newest_known_commit()
    claim = read_claims(base.project).get(name)
    if not claim or not claim.in_editor or not has_stint(base.project, name):
        message = f"This checkout hasn't taken {name}."
        raise SddError("not-claimed", message, f"Run `sdd apply {shell_name(name)}` in a shell.")
    job = DeliveryJob(base, claim, Options(), Usage())
    return _brief(job, OwnCheckout(base, name), read_stint(base.project, name))


def _brief(job: DeliveryJob, own: OwnCheckout, stint: Stint) -> str:
    change = Change(job.base.project, job.name)
    tree = own.tree_of(own.work(stint))
    return developer_brief(job, change, job.clone.checkout().diffstat(own.fork, tree))


def _require_ticket_as_agreed(base: Base, name: str, own: OwnCheckout) -> None:
    require_ticket_here(base, name, own)
    if is_for_another_ticket(base, name, own.fork, strictly=True):
        message = f"{name} has changed on {base}, and this checkout has an older version."
        raise SddError("checkout-behind", message, own.how_to_catch_up)


def _require_fit_for_an_editor(base: Base, name: str) -> None:
    if reasons := why_only_delivery(base, name):
        message = " ".join([f"{name} needs a second check, which only a delivery gets.", *reasons])
        raise SddError("needs-delivery", message, f"Run `sdd deliver {shell_name(name)}`.")


def _require_no_other_work(base: Base, own: OwnCheckout, held: dict[str, Claim]) -> None:
    """Two changes' edits to one set of files can't be told apart."""
    for name, claim in held.items():
        is_open = claim.in_editor and claim.stage == Stage.WORKING and has_stint(base.project, name)
        if is_open and read_stint(base.project, name).branch == own.branch:
            fix = f"Finish it with `sdd apply {shell_name(name)}`, or give it up with"
            fix += f" `sdd release {shell_name(name)}`. To build both, use a git worktree for each."
            raise SddError("checkout-busy", f"{name} is being built in this checkout.", fix)


def _require_no_earlier_delivery(base: Base, name: str) -> None:
    """Its branch is where this work would go, should it need a second check."""
    clone = base.clone
    worktree = AgentWorktree(base, name)
    tips = {clone.tip(worktree.branch), clone.tip(worktree.branch, clone.remote)} - {""}
    has_work = not all(clone.contains(base.now.commit, tip) for tip in tips)
    if not has_work and worktree.top != clone.top:
        worktree.remove_if_spent()
    if has_work or worktree.top.exists():
        message = f"An earlier delivery left work on {worktree.branch}."
        fix = f"`sdd deliver {shell_name(name)}` goes on from it."
        fix += " To start afresh, remove its worktree and delete the branch, on any remote too."
        raise SddError("needs-delivery", message, fix)


def _new_stint(base: Base, name: str, own: OwnCheckout) -> Stint:
    """What the checkout holds already is no part of the work, so it must need no second check."""
    edits = own.work(Stint())
    paths = [base.clone.named_from_root(base.project, path) for path in edits]
    if sensitive := sensitive_paths(base, Change(base.now, name), paths):
        message = f"This checkout has edits to sensitive files that {base} lacks: "
        fix = f"Put them aside, with `git stash -u` or on a branch, or bring them to {base}."
        raise SddError("checkout-edited", f"{message}{join_names(sensitive)}.", fix)
    return Stint(own.branch_for_new_work, {path: entry.id for path, entry in edits.items()})


def _earlier_edits_note(stint: Stint) -> list[str]:
    if not stint.earlier_edits:
        return []
    paths = join_names(sorted(stint.earlier_edits))
    return [f"These were edited before, and count as work only if they change again: {paths}."]
