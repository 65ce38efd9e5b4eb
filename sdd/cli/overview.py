"""A bare `sdd`: where this project stands, and what to do next."""

import shlex
from collections import Counter

from sdd.backlog.board import Row
from sdd.checking.listing import list_offline
from sdd.cli.output import echo, print_next, say, split_off_step
from sdd.cli.standing_view import offer_apply, remind_of_unmerged, with_steps_at_hand
from sdd.cli.table import board_blocks
from sdd.evidence.coverage import list_specs
from sdd.project.project import Project
from sdd.wording import counted, in_words, join_names

MAX_SHOWN = 5

# What is nearest to its merge, or holds others up, comes first.
_URGENCY = (
    "pull",
    "merge",
    "approve",
    "verify",
    "archive",
    "apply",
    "deliver",
    "check",
    "revise",
    "ready",
)
_STATES = ("claimed", "ready", "draft", "exploring", "waiting", "blocked", "done", "dropped")
_STATE_WORDS = {"draft": "in draft", "exploring": "being explored"}
_SPEC_TROUBLES = {
    "drifted": "The code has drifted under {}.",
    "unresolved": "A link leads nowhere in {}.",
}
_EXPLORE = 'sdd explore "a question about the code"'
_NEW = 'sdd new NAME "what you want to change"'


def print_overview(directory: str, err: bool) -> None:
    project = Project.find_plans(directory)
    place = project.root.name or str(project.root)
    board = list_offline(directory=directory)
    changes = with_steps_at_hand(board.changes, directory, err)
    spec_troubles = _spec_troubles(directory)
    if changes:
        first = _print_changes(place, changes, err)
        _, step = split_off_step(first.reason, first.next, first.path)
        if not spec_troubles:
            offer_apply(first, err)
    else:
        standing, step = _without_changes(project, place)
        say(standing, err)
    remind_of_unmerged(board, directory, err)
    if spec_troubles:
        say(" ".join(spec_troubles), err)
        step = "sdd check"
    say("`sdd --help` lists the commands.\n", err)
    if directory != ".":
        step = step.replace("sdd ", f"sdd -C {shlex.quote(directory)} ", 1)
    print_next(step, err)


def _spec_troubles(directory: str) -> list[str]:
    specs = list_specs(directory=directory)["specs"]
    troubles = []
    for count, trouble in _SPEC_TROUBLES.items():
        if names := [spec["name"] for spec in specs if spec[count]]:
            requirements = counted(sum(spec[count] or 0 for spec in specs), "requirement")
            troubles.append(trouble.format(f"{requirements} of {join_names(names)}"))
    return troubles


def _without_changes(project: Project, place: str) -> tuple[str, str]:
    """How things stand, and the next step."""
    if not project.top and not project.followed:
        standing = (
            f"{place} is not in a git repository. You can explore it as it is. For a ticket, go to"
            " your project's folder, or run `git init` here."
        )
        return standing, _EXPLORE
    if not (project.root / "openspec").is_dir():
        standing = (
            f"{place} has no openspec/ folder yet. Your first change makes one, and `sdd init`"
            f" sets up your editor. To look around without writing anything, run `{_EXPLORE}`."
        )
        return standing, _NEW
    specs = counted(len(project.specs()), "spec")
    archived = counted(len(project.archive_folders()), "archived change")
    return f"{place} has no open changes. It has {specs} and {archived}.", _NEW


def _print_changes(place: str, changes: list[Row], err: bool) -> Row:
    """Returns the most pressing one."""
    counts = Counter(change.state for change in changes)
    parts = []
    for state in sorted(counts, key=_STATES.index):
        parts.append(f"{counts[state]} {_STATE_WORDS.get(state, state)}")
    standing = f"{place} has {counted(len(changes), 'open change')}"
    if len(parts) > 1:
        standing += f": {in_words(parts)}"
    say(f"{standing}.\n", err)

    pressing = sorted(changes, key=_urgency)[:MAX_SHOWN]
    echo("\n".join(board_blocks(pressing, with_notes=False, err=err)) + "\n", err)
    if len(changes) > len(pressing):
        say(f"`sdd list` shows these and {len(changes) - len(pressing)} more.", err)
    return pressing[0]


def _urgency(change: Row) -> tuple[bool, int, int]:
    """What someone has parked, or must wait, is last whatever its command."""
    command = change.next.split()[1]
    if change.state == "ready":  # It may only need to be committed.
        command = "deliver"
    rank = _URGENCY.index(command) if command in _URGENCY else len(_URGENCY)
    is_parked = change.state == "blocked" and command in ("ready", "show")
    is_idle = is_parked or (change.state in ("waiting", "claimed") and command == "show")
    return is_idle, rank, _STATES.index(change.state)
