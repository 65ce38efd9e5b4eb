"""`sdd explore`, `sdd new` and `sdd propose`."""

from typing import Any

import click

import sdd
from sdd.cli.output import print_envelope
from sdd.cli.parameters import (
    change_argument,
    complete_change,
    directory_option,
    experiments_option,
    json_option,
    store_option,
)
from sdd.cli.thinking import engine_options
from sdd.cli.topic_argument import read_input_bytes, read_topic_argument
from sdd.errors import UsageError

_attach_option = click.option(
    "--attach",
    metavar="FILE",
    multiple=True,
    type=click.Path(readable=False),
    help="Add a log or a traceback as material; - is standard input. Up to 10 files and 10 MB.",
)
_issue_option = click.option(
    "--issue",
    metavar="N|URL",
    help="Start from a GitHub issue and its comments. Delivering the ticket closes it.",
)
_interactive_option = click.option(
    "-i", "--interactive", is_flag=True, help="Explore as a conversation."
)
_challenge_option = click.option(
    "--challenge", is_flag=True, help="Have a second role argue against the result."
)
_resume_option = click.option(
    "--resume", is_flag=True, help="Go on with the last run; TOPIC then answers it."
)
_overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace what is saved, edits and all."
)
_init_repo_option = click.option(
    "--init-repo", is_flag=True, help="Create a git repository if a ticket needs one."
)
_commit_option = click.option(
    "--commit", is_flag=True, help="Commit the change's files, and nothing else."
)


@click.command()
@click.argument("topic", nargs=-1)
@click.option(
    "--change", metavar="NAME", shell_complete=complete_change, help="Save the report under NAME."
)
@_attach_option
@_issue_option
@_interactive_option
@_challenge_option
@_resume_option
@_overwrite_option
@_init_repo_option
@store_option
@experiments_option
@engine_options
@directory_option
@json_option
def explore(topic: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Investigate a topic in the code, read-only, and report.

    Without --change it writes nothing in the project. A - in TOPIC adds standard input.

    \b
    Example:
      sdd explore "why do reminders arrive twice?"
      sdd explore "why does lending fail?" --attach error.log
      sdd explore --issue 12
    """
    envelope = sdd.explore(_topic(topic, flags) or "", **_with_input_attached(flags))
    print_envelope(envelope, as_json)


@click.command()
@change_argument
@click.argument("topic", nargs=-1)
@_attach_option
@_issue_option
@click.option("--park", metavar="REASON", help="Write the ticket as blocked.")
@click.option("--plan", is_flag=True, help="Also write the specs, the design and the tasks.")
@_commit_option
@_interactive_option
@_challenge_option
@_resume_option
@_overwrite_option
@_init_repo_option
@store_option
@experiments_option
@engine_options
@directory_option
@json_option
def new(name: str, topic: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Explore a topic, then write its ticket.

    TOPIC defaults to the issue, or else the words of NAME. A - in it adds standard input.

    \b
    Example:
      sdd new renew-loans "let members renew a loan"
      sdd new renew-loans --issue 12
    """
    envelope = sdd.new(name, _topic(topic, flags), **_with_input_attached(flags))
    print_envelope(envelope, as_json)


@click.command()
@change_argument
@click.option("--adopt", is_flag=True, help="Take NAME as new, though it is like another's.")
@_commit_option
@_overwrite_option
@_init_repo_option
@store_option
@experiments_option
@engine_options
@directory_option
@json_option
def propose(name: str, as_json: bool, **flags: Any) -> None:
    """Write the ticket from a saved exploration.

    A change that has none adopts this project's last standalone exploration.

    \b
    Example:
      sdd propose renew-loans --commit
    """
    envelope = sdd.propose(name, **flags)
    print_envelope(envelope, as_json)


def _topic(words: tuple[str, ...], flags: dict[str, Any]) -> str | None:
    """The run that is resumed may be a conversation, which reads standard input by itself."""
    converses = flags["interactive"] or flags["resume"]
    if "-" not in flags["attach"]:
        return read_topic_argument(words, converses, scrubs=True)
    if flags["interactive"] or "-" in (*words[:1], *words[-1:]):
        message = "Standard input can't be attached, since the topic or the conversation reads it."
        raise UsageError("usage", message, "Save it in a file, and attach that.")
    return " ".join(words) or None


def _with_input_attached(flags: dict[str, Any]) -> dict[str, Any]:
    from sdd.exploring.material import MAX_BYTES, decoded

    attach = []
    for path in dict.fromkeys(flags["attach"]):
        if path == "-":
            attach.append(decoded("standard input", read_input_bytes(MAX_BYTES + 1)))
        else:
            attach.append(path)
    return flags | {"attach": attach}
