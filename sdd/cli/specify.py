"""`sdd specify`."""

from typing import Any

import click

from sdd.cli.output import print_envelope
from sdd.cli.parameters import directory_option, json_option
from sdd.cli.thinking import engine_options


@click.command("specify")
@click.argument("capability")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--change", default="", metavar="NAME", help="The new change.  [default: specify-CAPABILITY]"
)
@engine_options
@directory_option
@json_option
def specify_command(capability: str, paths: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Write a spec for code that exists, with links to it.

    The result is a change to review and archive. If the spec exists, the change adds the links
    that it lacks, and repairs what has drifted. Each PATH is a file, a folder or a glob to start
    from.

    \b
    Example:
      sdd specify loans src/loans.py
    """
    from sdd.specifying.specify import specify

    envelope = specify(capability, *paths, **flags)
    print_envelope(envelope, as_json, notes=True)
