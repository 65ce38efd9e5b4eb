"""The last phase: a change's deltas become the specs, and the change becomes history."""

import os
import shlex
from collections.abc import Sequence

from sdd.envelope import Envelope
from sdd.project.project import Project
from sdd.specs.transaction import archive_change
from sdd.wording import shell_name


def archive(
    name: str,
    *,
    directory: str | os.PathLike[str] = ".",
    dry_run: bool = False,
    allow_incomplete: bool = False,
    accept: Sequence[str] = (),
) -> Envelope:
    """Merge a change into the specs and archive it. `accept` names what a refusal asked about.

    The envelope's `detailed_report` is the unified diff of the specs.
    """
    accept = [accept] if isinstance(accept, str) else accept
    project = Project.find(directory)
    done = archive_change(
        project, name, dry_run=dry_run, allow_incomplete=allow_incomplete, accept=accept
    )
    counts = "; ".join(
        f"{capability}: {', '.join(f'{n} {kind}' for kind, n in kinds.items()) or 'new'}"
        for capability, kinds in done.counts.items()
    )
    summary = f"{done.name} to {done.folder} ({counts or 'no spec changes'})."
    again = f"sdd archive {shell_name(done.name)}" + " --allow-incomplete" * allow_incomplete
    again += "".join(f" --accept {shlex.quote(each)}" for each in accept)
    written = [path for path, (_, new) in done.files.items() if new is not None]
    return Envelope(
        executive_summary=f"Would archive {summary}" if dry_run else f"Archived {summary}",
        detailed_report=done.diff(),
        artifacts=[] if dry_run else [*written, done.folder],
        next_recommended=again if dry_run else "sdd list",
        risks=done.notes,
        outcome="previewed" if dry_run else "archived",
    )
