"""The options and arguments that several commands share, and their shell completion."""

import click

from sdd.cli.output import say
from sdd.errors import SddError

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


def announce_store(directory: str) -> None:
    """Say so if the plans come from outside the project, or were meant to and don't."""
    from sdd.project.project import Project

    project = Project.find_plans(directory)
    if project.followed:
        say(f"Using the OpenSpec store {project.followed.id}, at {project.root}.", err=True)
    elif ignored := project.ignored_pointer():
        say(f"note: {ignored}", err=True)
