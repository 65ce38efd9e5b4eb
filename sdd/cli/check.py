"""`sdd check`."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from sdd.activity import doing
from sdd.cli.findings_view import print_findings, print_round
from sdd.cli.output import INTERRUPTED, LEVEL_COLOURS, print_json, print_verbatim, say
from sdd.cli.parameters import announce_store, complete_change, directory_option, json_option

if TYPE_CHECKING:
    from sdd.checking.check import CheckResult

_MAX_COMMENT_CHARACTERS = 65_536
_MAX_ANNOTATIONS = 10  # Of one level, in one step.
# What GitHub Actions needs escaped in an annotation's message, and in its properties.
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


@click.command("check")
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_change)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Follow code that moved; prune locks; record bases.")
@click.option("--watch", is_flag=True, help="Keep a live board, until Ctrl-C.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github", "markdown"]),
    default="text",
    help="Text, annotations for GitHub Actions, or a summary for a pull request.",
)
@click.option("--base", metavar="REF", help="Report only what differs from this branch or commit.")
@directory_option
@json_option
def check_command(
    names: tuple[str, ...],
    strict: bool,
    fix: bool,
    watch: bool,
    style: str,
    base: str | None,
    directory: str,
    as_json: bool,
) -> int:
    """Review the changes and specs, with no model. A NAME is a change's or a spec's.

    \b
    Example:
      sdd check --strict
      sdd check --fix renew-loans
      sdd check --format markdown --base origin/main
    """
    from sdd.checking.check import check

    if watch and (fix or as_json or style != "text" or base is not None):
        raise click.UsageError("--watch doesn't go with --fix, --json, --format or --base.")
    announce_store(directory)
    if watch:
        with suppress(KeyboardInterrupt):  # The way to stop, and so no error to report.
            _watch(names, directory)
        return INTERRUPTED
    with doing("Checking"):
        result = check(*names, directory=directory, fix=fix, base=base)
    if as_json:
        print_json(result.to_json())
    elif style == "markdown":
        _print_markdown(result, strict)
    elif style == "github":
        _print_annotations(result)
    else:
        print_findings(result)
    return 0 if result.passed(strict) else 1


def _print_markdown(result: "CheckResult", strict: bool) -> None:
    markdown = result.to_markdown(strict).rstrip()
    print_verbatim(markdown)
    if result.review and len(markdown) > _MAX_COMMENT_CHARACTERS:
        limit = f"{_MAX_COMMENT_CHARACTERS:,} characters"
        say(f"note: This fits a job summary, but not a GitHub comment's {limit}.", err=True)


def _print_annotations(result: "CheckResult") -> None:
    for finding in result.causes:
        kind = "notice" if finding.level == "note" else finding.level
        file = (result.project.prefix + finding.path).translate(_PROPERTY_ESCAPES)
        message = f"{finding.message}\n{finding.fix}".translate(_MESSAGE_ESCAPES)
        properties = f"file={file},line={finding.line},title=sdd {finding.code}"
        print_verbatim(f"::{kind} {properties}::{message}")
    if any(result.count(level) > _MAX_ANNOTATIONS for level in LEVEL_COLOURS):
        say(f"GitHub annotates only {_MAX_ANNOTATIONS} of each level. This log has them all.")
    say(result.summary)


def _watch(names: tuple[str, ...], directory: str) -> None:
    from sdd.checking.watch import watch

    for result in watch(*names, directory=directory):
        print_round(result)
