"""`sdd confirm`."""

import click

from sdd.cli.output import print_json, say
from sdd.cli.parameters import directory_option, json_option
from sdd.wording import counted, join_names


@click.command("confirm")
@click.argument("capability")
@click.argument("requirements", metavar="[REQUIREMENT]...", nargs=-1)
@directory_option
@json_option
def confirm_command(
    capability: str, requirements: tuple[str, ...], directory: str, as_json: bool
) -> None:
    """Say that requirements hold for the code as it is now.

    This pins their links in the spec's evidence.lock. With no requirement named, it confirms all
    that have links.

    \b
    Example:
      sdd confirm loans "Renew a loan"
    """
    from sdd.specs.confirm import confirm

    confirmed = confirm(capability, *requirements, directory=directory)
    if as_json:
        print_json(confirmed.to_json())
        return
    for note in confirmed.notes:
        say(note, err=True)
    count = counted(len(confirmed.requirements), "requirement")
    say(f"Confirmed {count} of {confirmed.capability}.")
    if confirmed.pinned:
        say(f"Pinned to today's code: {join_names(confirmed.pinned)}.")
    if confirmed.written:
        say(f"Commit {' and '.join(confirmed.written)} with the code.")
    else:
        say("The lock was up to date.")
