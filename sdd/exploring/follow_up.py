"""`--plan` and `--commit`. Each acts on what an envelope says was written, and adds to it."""

from dataclasses import replace

from sdd import git
from sdd.agents.choice import NO_MODEL
from sdd.agents.options import Options
from sdd.backlog.handover import COMMIT_FIRST
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.planning.plan import plan
from sdd.project.project import CHANGES, Project
from sdd.wording import shell_name


def plan_tickets(project: Project, envelope: Envelope, options: Options) -> Envelope:
    names = [_change_of(path) for path in envelope.artifacts if _is_ticket(path)]
    if names and envelope.usage.engine == NO_MODEL:
        summary = f"{envelope.executive_summary} Nothing was planned: that needs a model."
        return replace(envelope, executive_summary=summary)

    same_engine = replace(options, engine=envelope.usage.engine)
    for name in names:
        try:
            planned = plan(name, directory=project.root, options=same_engine)
        except SddError as error:
            error.fix += f" The ticket is saved: go on with `sdd plan {shell_name(name)}`."
            raise
        envelope = _add_plan(envelope, planned)
    return envelope


def commit_changes(project: Project, envelope: Envelope) -> Envelope:
    """Commit the folders of the changes that were written, and nothing else."""
    files = [path for path in envelope.artifacts if path.startswith(CHANGES)]
    if not files or not project.top:
        return envelope
    names = list(dict.fromkeys(map(_change_of, files)))
    folders = [f"{CHANGES}/{name}" for name in names]
    verb = "Propose" if any(map(_is_ticket, files)) else "Explore"
    try:
        git.git(project.root, "add", "--", *folders)
        if git.git(project.root, "diff", "--cached", "--name-only", "--", *folders):
            git.git(project.root, "commit", "-m", f"{verb} {', '.join(names)}", "--", *folders)
    except SddError as error:
        error.fix = f"{', '.join(files)}: saved, but not committed. Mend that, then `git commit`."
        raise
    summary = envelope.executive_summary.replace(COMMIT_FIRST, "")
    return replace(envelope, executive_summary=f"{summary} Committed.")


def _add_plan(envelope: Envelope, planned: Envelope) -> Envelope:
    envelope.usage.add(planned.usage)
    if envelope.status == "success":
        envelope = replace(envelope, status=planned.status)
    summary = f"{envelope.executive_summary} {planned.executive_summary}"
    if COMMIT_FIRST in summary:
        summary = summary.replace(COMMIT_FIRST, "") + COMMIT_FIRST
    return replace(
        envelope,
        executive_summary=summary,
        artifacts=envelope.artifacts + planned.artifacts,
        risks=envelope.risks + planned.risks,
    )


def _is_ticket(path: str) -> bool:
    return path.endswith("/proposal.md")


def _change_of(path: str) -> str:
    return path.removeprefix(f"{CHANGES}/").partition("/")[0]
