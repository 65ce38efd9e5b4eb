"""`sdd list`, `show`, `ready` and `block`."""

from typing import TYPE_CHECKING

import click

from sdd.cli.common import (
    complete_change,
    directory_option,
    json_option,
    print_json,
    print_markdown,
    say,
    store_option,
)
from sdd.cli.table import print_board, print_table
from sdd.errors import SddError

if TYPE_CHECKING:
    from sdd.backlog.manage import Marked


def _complete_any(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from sdd.project.project import Project

    try:
        project = Project.find(ctx.params.get("directory") or ".")
        names = dict.fromkeys([*project.changes(), *project.specs(), *project.archived()])
    except SddError:
        return []
    return [name for name in names if name.startswith(typed)]


@click.command("list")
@click.option("--ready", "only_ready", is_flag=True, help="Only what delivery may take.")
@click.option("--archived", is_flag=True, help="The archived changes instead.")
@click.option("--specs", is_flag=True, help="The main specs instead.")
@click.option("--graph", is_flag=True, help="Print the dependencies as Mermaid.")
@directory_option
@json_option
def list_command(
    only_ready: bool, archived: bool, specs: bool, graph: bool, directory: str, as_json: bool
) -> None:
    """Show the board: each change's state and next step.

    \b
    Example:
      sdd list --ready
    """
    from sdd.backlog.manage import list_changes, list_specs

    if only_ready + archived + specs > 1 or (specs and graph):
        raise click.UsageError("Use one of --ready, --archived and --specs; specs have no graph.")
    if specs:
        listing = list_specs(directory=directory)
        rows = [[spec["name"], str(spec["requirements"] or "-")] for spec in listing["specs"]]
        if as_json:
            print_json(listing)
        elif rows:
            print_table(["SPEC", "REQUIREMENTS"], rows)
        else:
            say("There are no specs yet. `sdd archive` makes them from a change's delta specs.")
        return
    board = list_changes(directory=directory, ready=only_ready, archived=archived)
    if as_json:
        print_json(board.to_json() | ({"graph": board.graph()} if graph else {}))
    elif graph:
        say(board.graph())
    elif not board.changes and (only_ready or archived):
        kind = "ready" if only_ready else "archived"
        say(f"No change is {kind}. `sdd list` shows the open ones.")
    elif archived:
        rows = [[row.path.rpartition("/")[2], row.state, str(row.tasks)] for row in board.changes]
        print_table(["CHANGE", "STATE", "TASKS"], rows)
    else:
        print_board(board.changes)


@click.command()
@click.argument("name", shell_complete=_complete_any)
@store_option
@directory_option
@json_option
def show(name: str, store: str, directory: str, as_json: bool) -> None:
    """Read a change, an archived change or a spec.

    \b
    Example:
      sdd show renew-loans
      sdd show specs/loans
    """
    from sdd.backlog import manage

    shown = manage.show(name, store=store, directory=directory)
    if as_json:
        print_json(shown.to_json())
        return
    if row := shown.change:
        tasks = f" Tasks: {row.tasks}." if row.tasks.total else ""
        say(f"{row.name}: {row.state}. {row.reason}{tasks}")
        for one in shown.drift:
            say(f"  drift: {one}")
    for path, text in shown.documents.items():
        if row:
            say(f"\n── {path.removeprefix(f'{row.path}/')} ".ljust(61, "─") + "\n")
        print_markdown(text)
    if row and row.state != "done":
        say(f"\nNext: {row.next}", err=True)


@click.command()
@click.argument("name", shell_complete=complete_change)
@directory_option
@json_option
def ready(name: str, directory: str, as_json: bool) -> None:
    """Mark a complete ticket ready for delivery.

    This also confirms the change against today's code: citations that drifted are pinned again.

    \b
    Example:
      sdd ready renew-loans
    """
    from sdd.backlog import manage

    _print_marked(manage.ready(name, directory=directory), as_json)


@click.command()
@click.argument("name", shell_complete=complete_change)
@click.argument("reason")
@directory_option
@json_option
def block(name: str, reason: str, directory: str, as_json: bool) -> None:
    """Keep a ticket from delivery, and say why.

    \b
    Example:
      sdd block renew-loans "waits for the fines policy"
    """
    from sdd.backlog import manage

    _print_marked(manage.block(name, reason, directory=directory), as_json)


def _print_marked(marked: "Marked", as_json: bool) -> None:
    if as_json:
        print_json(marked.to_json())
        return
    row = marked.change
    say(f"{row.name}: {row.state}. {row.reason}")
    for verb, drifts in (("Pinned again", marked.repinned), ("Not pinned", marked.drift)):
        for one in drifts:
            say(f"{verb} ({one.document.rpartition('/')[2]}:{one.line}): {one}")
    say(f"Next: {row.next}", err=True)
