"""The command `sdd archive`. A change that was taken with `sdd apply` meets delivery's rules."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sdd.backlog.stint import has_stint, require_applied
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.specs import archive as plain


def archive(
    name: str | None = None,
    *,
    directory: str | os.PathLike[str] = ".",
    dry_run: bool = False,
    allow_incomplete: bool = False,
    accept: Sequence[str] = (),
) -> Envelope:
    """Merge a change into the specs and archive it. `accept` names what a refusal asked about.

    The envelope's `detailed_report` is the unified diff of the specs. With no name, it is the
    change that `sdd apply` took for this branch.
    """
    project = Project.find(directory)
    if name is None:
        name = require_applied(project, "archive")
    accept = [accept] if isinstance(accept, str) else accept
    run = partial(plain.archive, name, directory=directory, dry_run=dry_run, accept=accept)
    applied = _applied_change(project, name)
    if not applied:
        envelope = run(allow_incomplete=allow_incomplete)
        if dry_run or not project.top:
            return envelope
        summary = f"{envelope.executive_summary} Commit it."
        return replace(envelope, executive_summary=summary)

    from sdd.agents.options import Observer
    from sdd.delivery.in_editor.judging import archive_if_passed, held_job
    from sdd.delivery.repository.base import Base

    job = held_job(Base(directory), applied, Observer())
    # As in a delivery, whether the work is complete has been decided by then.
    envelope = archive_if_passed(job, partial(run, allow_incomplete=True), dry_run)
    if not dry_run:
        return envelope
    command = plain.archive_command(applied, allow_incomplete=False, accept=accept)
    return replace(envelope, next_recommended=command)


def _applied_change(project: Project, written: str) -> str:
    try:
        name = project.require_open(written)
    except SddError:  # The archive says why, unless it is one that was cut off after its rename.
        return ""
    return name if has_stint(project, name) else ""
