"""The last phase: a change's deltas become the specs, and the change becomes history."""

import os
from collections.abc import Mapping, Sequence

from sdd.backlog.folder_paths import follow_archived_folders
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.specs.transaction import archive_change
from sdd.wording import join_names, shell_name, shell_word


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
    if isinstance(accept, str):
        accept = [accept]
    project = Project.find(directory)
    archived = archive_change(
        project, name, dry_run=dry_run, allow_incomplete=allow_incomplete, accept=accept
    )
    summary = f"{archived.name} to {archived.folder} ({_counts_in_words(archived.counts)})."
    if dry_run:
        return Envelope(
            executive_summary=f"Would archive {summary}",
            detailed_report=archived.diff(),
            artifacts=[],
            next_recommended=archive_command(archived.name, allow_incomplete, accept),
            risks=archived.notes,
            outcome="previewed",
        )
    written = [path for path, texts in archived.files.items() if texts.new is not None]
    followed, notes = _follow_paths(Project(project.root))
    return Envelope(
        executive_summary=f"Archived {summary}",
        detailed_report=archived.diff(),
        artifacts=[*written, archived.folder, *followed],
        next_recommended="sdd list",
        risks=archived.notes + notes,
        outcome="archived",
    )


def _follow_paths(project: Project) -> tuple[list[str], list[str]]:
    """The files written, and notes. The archive stands even if this fails."""
    try:
        written = follow_archived_folders(project, project.changes())
    except (SddError, OSError) as error:
        return [], [f"Paths to its old folder are left for `sdd check --fix`: {error}"]
    if not written:
        return [], []
    documents = [path for path in written if path.lower().endswith(".md")]
    return written, [f"Paths now lead into the archive in {join_names(documents)}."]


def _counts_in_words(counts: Mapping[str, Mapping[str, int]]) -> str:
    """For example, `loans: 1 modified, 2 added; holds: new`."""
    phrases = []
    for capability, operations in counts.items():
        edits = ", ".join(f"{count} {operation}" for operation, count in operations.items())
        phrases.append(f"{capability}: {edits or 'new'}")
    return "; ".join(phrases) or "no spec changes"


def archive_command(name: str, allow_incomplete: bool, accept: Sequence[str]) -> str:
    command = f"sdd archive {shell_name(name)}"
    if allow_incomplete:
        command += " --allow-incomplete"
    for accepted in accept:
        command += f" --accept {shell_word(accepted)}"
    return command
