"""`sdd archive` and `accept`."""

from dataclasses import replace

import click

from sdd.cli import screen
from sdd.cli.output import print_diff, print_envelope, print_json, print_risks, say
from sdd.cli.parameters import (
    applied_change_argument,
    change_argument,
    directory_option,
    json_option,
)


@click.command("archive")
@applied_change_argument
@click.option("--dry-run", is_flag=True, help="Show the diff of the specs, and write nothing.")
@click.option(
    "--allow-incomplete",
    is_flag=True,
    help="Archive a change that is unfinished, blocked, waiting or failed, or has a dead link.",
)
@click.option(
    "--accept",
    multiple=True,
    metavar="REQUIREMENT",
    help="Acknowledge what a refusal showed about this requirement or capability. Repeatable.",
)
@directory_option
@json_option
def archive_command(
    name: str | None,
    dry_run: bool,
    allow_incomplete: bool,
    accept: tuple[str, ...],
    directory: str,
    as_json: bool,
) -> None:
    """Merge a change into the specs, and move it to the archive.

    With no NAME, it is the change that `sdd apply` took for this branch.

    \b
    Example:
      sdd archive renew-loans --dry-run
    """
    from sdd.delivery.guarded_archive import archive

    envelope = archive(
        name, directory=directory, dry_run=dry_run, allow_incomplete=allow_incomplete, accept=accept
    )
    if as_json:
        print_json(envelope.to_json())
        return
    print_risks(envelope)
    if dry_run:
        print_diff(envelope.detailed_report)
    # The report is the diff, which only a dry run shows.
    print_envelope(replace(envelope, detailed_report=""), as_json=False)


@click.command("accept")
@change_argument
@click.argument("requirements", metavar="REQUIREMENT...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Don't ask before text is lost, even at a terminal.")
@directory_option
@json_option
def accept_command(
    name: str, requirements: tuple[str, ...], yes: bool, directory: str, as_json: bool
) -> None:
    """Let a change's delta replace a spec's text, when it is archived.

    The delta wins, so first edit it to say all that should hold. The change stays open.

    \b
    Example:
      sdd accept shorter-loans Borrow
    """
    from sdd.specs.accept import accept

    asks = screen.is_attended() and not yes and not as_json
    confirm = _is_accepted if asks else None
    envelope = accept(name, *requirements, directory=directory, confirm=confirm)
    if not as_json:
        was_shown = asks and envelope.risks
        if not was_shown:
            _print_edit(envelope.detailed_report, envelope.risks)
        envelope = replace(envelope, detailed_report="")
    print_envelope(envelope, as_json)


def _is_accepted(diff: str, losses: list[str]) -> bool:
    _print_edit(diff, losses)
    return click.confirm("Accept that loss?")


def _print_edit(diff: str, losses: list[str]) -> None:
    print_diff(diff)
    for loss in losses:
        say(f"warning: {loss}", err=True)
