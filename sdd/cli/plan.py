"""`sdd plan`."""

from typing import Any

import click

from sdd.cli.output import print_envelope, print_risks
from sdd.cli.parameters import change_argument, directory_option, json_option
from sdd.cli.thinking import engine_options
from sdd.documents.schema import SPEC_DRIVEN


@click.command("plan")
@change_argument
@click.option(
    "--only",
    type=click.Choice(SPEC_DRIVEN.plans, case_sensitive=False),
    help="Write just this document.",
)
@click.option("--overwrite", is_flag=True, help="Replace documents that exist.")
@engine_options
@directory_option
@json_option
def plan_command(name: str, as_json: bool, **flags: Any) -> None:
    """Write the specs, design and tasks that a ticket lacks.

    \b
    Example:
      sdd plan renew-loans
    """
    from sdd.planning.plan import plan

    envelope = plan(name, **flags)
    print_envelope(envelope, as_json)
    if not as_json:
        print_risks(envelope)
