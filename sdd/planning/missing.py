"""Which plans a change has, and which it still lacks."""

from sdd.backlog import gate
from sdd.errors import SddError, UsageError
from sdd.project.change import Change
from sdd.project.project import Project, blaming
from sdd.project.record import read_record
from sdd.wording import shell_name


def kinds_to_plan(
    project: Project, name: str, only: str | None = None, overwrite: bool = False
) -> list[str]:
    """The kinds of document still to write, in order."""
    change = Change(project, project.require_open(name))
    kinds = change.schema.plans
    if only and only not in kinds:
        raise UsageError("usage", f"There is no document {only!r}.", f"Use {', '.join(kinds)}.")
    _require_sound_ticket(change)

    present = {kind for kind in kinds if existing_texts(change, kind)}
    if read_record(change).skip_specs:
        present.add("specs")
    if only:
        kinds = [only]
    return [kind for kind in kinds if overwrite or kind not in present]


def existing_texts(change: Change, kind: str) -> dict[str, str]:
    """The change's files of one kind, by path. A blank file counts as missing."""
    texts = {}
    for path in change.paths(kind):
        text = change.project.read(path) or ""
        if text.strip("\ufeff \t\r\n"):
            texts[path] = text
    return texts


def next_command(project: Project, name: str, doubtful: bool) -> str:
    """What follows planning. A plan is `doubtful` if it was saved in spite of its problems."""
    if doubtful:
        return f"sdd check {shell_name(name)}"
    if kinds_to_plan(project, name):
        return f"sdd plan {shell_name(name)}"
    return gate.verdict_for(name, gate.read_backlog(project)).next


def _require_sound_ticket(change: Change) -> None:
    if not change.ticket:
        fix = f"Write it with `sdd propose {shell_name(change.name)}`."
        raise SddError("no-ticket", f"{change.name} has no ticket to plan from.", fix)
    if change.ticket.faults:
        with blaming(change.path("proposal")):
            raise change.ticket.faults[0]
