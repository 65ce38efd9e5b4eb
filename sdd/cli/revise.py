"""`sdd revise`."""

from typing import Any

import click

from sdd.cli.output import print_envelope
from sdd.cli.parameters import (
    change_argument,
    directory_option,
    experiments_option,
    json_option,
    store_option,
)
from sdd.cli.thinking import engine_options
from sdd.cli.topic_argument import read_topic_argument


@click.command("revise")
@change_argument
@click.argument("words", metavar="[FEEDBACK]...", nargs=-1)
@click.option(
    "--pr",
    type=click.IntRange(min=1),
    metavar="N",
    help="Take the reviews and unresolved threads of this pull request, through gh.",
)
@click.option("--all-comments", is_flag=True, help="Also those of people without write access.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and keep it for --apply.")
@click.option("--apply", is_flag=True, help="Write the revision that was kept. Needs no model.")
@store_option
@experiments_option
@engine_options
@directory_option
@json_option
def revise_command(name: str, words: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Edit a change's documents to meet feedback.

    A - reads the feedback from standard input. With no feedback, the documents are brought up to
    date with the code and with each other.

    \b
    Example:
      sdd revise renew-loans "14 days is too long; make it 7"
      sdd revise renew-loans --pr 12
    """
    from sdd.revising.revise import revise

    feedback = read_topic_argument(words, noun="feedback", scrubs=True) or ""
    if words and not feedback.strip("\ufeff \t\r\n"):
        raise click.UsageError(
            "The feedback is empty. Leave it out to bring the change up to date."
        )
    print_envelope(revise(name, feedback, **flags), as_json)
