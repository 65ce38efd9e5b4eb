"""`sdd plan`."""

from typing import Any

import click

from sdd.cli.output import print_envelope
from sdd.cli.parameters import change_argument, directory_option, json_option
from sdd.cli.thinking import engine_options
from sdd.documents.schema import SPEC_DRIVEN


class _DocumentName(click.Choice[str]):
    """The usual names are for completion. Only the change's schema knows all that there are."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return str(value)


@click.command("plan")
@change_argument
@click.option(
    "--only",
    type=_DocumentName(SPEC_DRIVEN.plans, case_sensitive=False),
    metavar="DOCUMENT",
    help="Write just this one: specs, design, tasks, or a custom schema's artifact.",
)
@click.option("--overwrite", is_flag=True, help="Replace documents that exist.")
@engine_options
@directory_option
@json_option
def plan_command(name: str, as_json: bool, **flags: Any) -> None:
    """Write the specs, design and tasks that a ticket lacks.

    Under a custom OpenSpec schema, it writes that schema's documents.

    \b
    Example:
      sdd plan renew-loans
    """
    from sdd.planning.plan import plan

    envelope = plan(name, **flags)
    print_envelope(envelope, as_json, notes=True)
