"""`sdd archive`."""

from dataclasses import replace
from typing import Any

import click

from sdd.cli.common import complete_change, directory_option, json_option, print_envelope, say
from sdd.documents.escape import printable


@click.command("archive")
@click.argument("name", shell_complete=complete_change)
@click.option("--dry-run", is_flag=True, help="Show the diff of the specs, and write nothing.")
@click.option(
    "--allow-incomplete", is_flag=True, help="Archive despite open tasks or a faulty ticket."
)
@click.option(
    "--accept",
    multiple=True,
    metavar="REQUIREMENT",
    help="Acknowledge what a refusal showed about this requirement or capability. Repeatable.",
)
@directory_option
@json_option
def archive_command(name: str, as_json: bool, **given: Any) -> None:
    """Merge a change into the specs, and move it to the archive.

    \b
    Example:
      sdd archive renew-loans --dry-run
    """
    from sdd.specs.archive import archive

    envelope = archive(name, **given)
    for note in () if as_json else envelope.risks:
        say(f"note: {note}", err=True)
    if given["dry_run"] and not as_json:
        for line in printable(envelope.detailed_report).splitlines():
            click.secho(line, fg={"+": "green", "-": "red"}.get(line[:1]))
    print_envelope(envelope if as_json else replace(envelope, detailed_report=""), as_json)
