"""`revise`: a second pass over a change's documents."""

import os
from dataclasses import replace

from sdd.agents.options import Options
from sdd.agents.session import offering_by_hand, perform
from sdd.envelope import Envelope
from sdd.errors import UsageError
from sdd.project.project import CHANGES, Project
from sdd.project.stores import Store
from sdd.revising.feedback import NoFeedback, gather_feedback
from sdd.revising.kept_revision import kept_revision
from sdd.revising.reviser import Reviser
from sdd.usage import Usage
from sdd.wording import shell_name


def revise(
    name: str,
    feedback: str = "",
    *,
    pr: int | None = None,
    all_comments: bool = False,
    dry_run: bool = False,
    apply: bool = False,
    store: str = "",
    directory: str | os.PathLike[str] = ".",
    options: Options | None = None,
) -> Envelope:
    """Edit the documents to meet the feedback; with none, bring them up to date.

    `pr` adds that pull request's review. `apply` writes what a `dry_run` showed, with no model.
    """
    _require_fitting_flags(name, feedback, pr, all_comments, apply)
    project = Project.find(directory)
    reviser = Reviser(Store(project, store), name, dry_run)
    if apply:
        return reviser.apply(kept_revision(project, reviser.name))
    try:
        reviser.hear(gather_feedback(project, reviser.name, feedback, pr, all_comments))
    except NoFeedback as nothing:
        return Envelope(
            executive_summary=nothing.message,
            next_recommended=f"sdd show {shell_name(reviser.name)}",
            outcome="unchanged",
        )
    usage = Usage()
    files = f"proposal.md and the other documents in {CHANGES}/{reviser.name}"
    check = f"sdd check {shell_name(reviser.name)}"
    with offering_by_hand(f"Or edit {files} by hand, and run `{check}`."):
        envelope = perform(reviser, project, options or Options(), usage)
    return replace(envelope, usage=usage)


def _require_fitting_flags(
    name: str, feedback: str, pr: int | None, all_comments: bool, apply: bool
) -> None:
    if pr is not None and (not isinstance(pr, int) or pr < 1):
        raise UsageError("usage", f"{pr!r} is no pull request's number.", "Give one, as --pr 12.")
    if all_comments and not pr:
        raise UsageError("usage", "--all-comments is for a pull request.", "Add --pr N.")
    if apply and (feedback or pr):
        fix = f"Run `sdd revise {shell_name(name)} --apply` alone, or leave --apply out."
        raise UsageError("usage", "--apply writes the kept revision, and takes no feedback.", fix)
