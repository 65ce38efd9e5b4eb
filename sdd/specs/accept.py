"""The command `sdd accept`: store what `sdd archive --accept` says, and leave the change open."""

import os
from collections.abc import Callable

from sdd.documents.specs import clean_name
from sdd.envelope import Envelope
from sdd.errors import SddError, UsageError
from sdd.project.change import Change
from sdd.project.names import spelled_as_known
from sdd.project.project import Project
from sdd.project.record import patch_record, read_record
from sdd.specs.archive_plan import merged_diff
from sdd.specs.comparison import loses_newer_words, nearest_name
from sdd.specs.merge import Merge, merge
from sdd.wording import join_names, shell_name


def accept(
    name: str,
    *requirements: str,
    directory: str | os.PathLike[str] = ".",
    confirm: Callable[[str, list[str]], bool] | None = None,
) -> Envelope:
    """Acknowledge what a refusal showed about these requirements or capabilities.

    The envelope's `detailed_report` is the unified diff that the archive will make to the specs.
    If a scenario or another edit's words would be lost, `confirm` is first shown that diff and the
    losses, and may say no.
    """
    project = Project.find(directory)
    change = Change(project, project.require_open(name))
    check = f"sdd check {shell_name(change.name)}"
    if not requirements:
        raise UsageError("usage", "No requirement is named.", f"`{check}` shows which need it.")
    stored = read_record(change).accept
    merged = merge(change, accept=requirements)
    for requirement in map(clean_name, requirements):
        requirement = spelled_as_known(requirement, merged.names)
        if requirement not in {*merged.accepted, *merged.accepted.values()}:
            message = f'In this checkout, {change.name} has nothing to accept for "{requirement}".'
            fix = f"`{check}` shows what it has. If a delivery asked for this, pull first."
            acceptable = merge(change, accept=merged.names).accepted.values()
            if meant := nearest_name(requirement, acceptable):
                fix = f'Did you mean "{meant}"? `{check}` shows what it has.'
            raise SddError("nothing-to-accept", message, fix)

    diff = merged_diff(project, merged)
    losses = _losses(merged)
    if losses and confirm and not confirm(diff, losses):
        fix = f"To keep what would be lost, copy it into the delta. Then run `{check}`."
        raise SddError("not-accepted", f"Nothing was accepted for {change.name}.", fix)

    tokens = list(dict.fromkeys([*stored, *merged.accepted]))
    path = patch_record(change, {"sdd_accept": tokens})
    names = join_names([f'"{each}"' for each in dict.fromkeys(merged.accepted.values())])
    summary = f"Accepted for {change.name}: {names}. Its archive will make this edit to the specs."
    if merged.errors:
        summary += " Other faults still stop the archive."
    return Envelope(
        outcome="accepted",
        executive_summary=f"{summary} For a delivery, bring the change to the base branch.",
        detailed_report=diff,
        artifacts=[path],
        risks=losses,
        next_recommended=check,
    )


def _losses(merged: Merge) -> list[str]:
    losses = []
    for editor, _ in merged.drafts.values():
        losses += editor.losses
        for base, now, wanted in editor.overwrites:
            if loses_newer_words(base, now, wanted):
                brought = "brought" if base else "may have brought"
                losses.append(f'The spec loses words that another edit {brought} to "{now.name}".')
    return losses
