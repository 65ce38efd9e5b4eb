"""`sdd plan`."""

from typing import Any

import click

from sdd.cli.common import complete_change, directory_option, json_option, print_envelope, say
from sdd.cli.thinking import engine_options


@click.command("plan")
@click.argument("name", shell_complete=complete_change)
@click.option(
    "--only",
    type=click.Choice(["specs", "design", "tasks"], case_sensitive=False),
    help="Write just this document.",
)
@click.option("--overwrite", is_flag=True, help="Replace documents that exist.")
@engine_options
@directory_option
@json_option
def plan_command(name: str, as_json: bool, **given: Any) -> None:
    """Write the specs, design and tasks that a ticket lacks.

    \b
    Example:
      sdd plan renew-loans
    """
    from sdd.planning.plan import plan

    envelope = plan(name, **given)
    print_envelope(envelope, as_json)
    for risk in () if as_json else envelope.risks:
        say(f"note: {risk}", err=True)
