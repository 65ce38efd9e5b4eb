"""The options and arguments that several commands share, and their shell completion."""

from collections.abc import Callable
from typing import TypeVar

import click

from sdd.cli.output import say
from sdd.errors import SddError, UsageError

Command = TypeVar("Command", bound=Callable[..., object])

directory_option = click.option(
    "-C", "directory", default=".", metavar="DIR", help="Run as if started in DIR."
)
experiments_option = click.option(
    "--experiments/--no-experiments",
    default=None,
    help="Let the model run commands in a sandboxed copy.  [default: SDD_EXPERIMENTS, or off]",
)
store_option = click.option(
    "--store",
    type=click.Choice(["openspec", "engram", "hybrid", "none"], case_sensitive=False),
    help="Where documents are kept.  [default: sdd.store, or openspec]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def complete_change(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Shell completion of the open changes' names."""
    from sdd.project.project import Project

    try:
        names = Project.find_plans(ctx.params.get("directory") or ".").changes()
    except SddError:
        return []
    return [name for name in names if name.startswith(typed)]


def complete_change_or_spec(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Shell completion of the names of changes, open or archived, and of specs."""
    from sdd.project.project import Project, undated

    try:
        project = Project.find_plans(ctx.params.get("directory") or ".")
        archived = map(undated, project.archive_folders())
        names = dict.fromkeys([*project.changes(), *project.specs(), *archived])
    except SddError:
        return []
    return [name for name in names if name.startswith(typed)]


change_argument = click.argument("name", shell_complete=complete_change)
applied_change_argument = click.argument("name", required=False, shell_complete=complete_change)


def reason_arguments(command: Command) -> Command:
    """A reason in quotes, or as the rest of the words."""
    command = click.argument("more", metavar="[WORD]...", nargs=-1)(command)
    return click.argument("reason")(command)


def whole_reason(reason: str, more: tuple[str, ...], directory: str) -> str:
    """`sdd drop a b "why"` must not drop one change, and take the other's name for the reason."""
    from sdd.project.project import Project

    if more and reason in Project.find_plans(directory).changes():
        message = f"{reason} is a change too, and this command takes only one."
        fix = "Run it once for each change. If the reason starts with that name, put it in quotes."
        raise UsageError("usage", message, fix)
    return " ".join([reason, *more])


def announce_store(directory: str) -> None:
    """Say so if the plans come from outside the project, or were meant to and don't."""
    from sdd.project.project import Project

    project = Project.find_plans(directory)
    if project.followed:
        say(f"Using the OpenSpec store {project.followed.id}, at {project.root}.", err=True)
    elif ignored := project.ignored_pointer():
        say(f"note: {ignored}", err=True)
