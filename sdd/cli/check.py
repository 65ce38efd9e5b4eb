"""`sdd check`."""

import sys
import textwrap
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from sdd.cli.common import complete_change, directory_option, json_option, print_json, say
from sdd.cli.table import one_line, print_board
from sdd.errors import SddError

if TYPE_CHECKING:
    from sdd.checking.check import CheckResult

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_change)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Follow cited code that moved; record the deltas' bases.")
@click.option("--watch", is_flag=True, help="Keep a live board, until Ctrl-C.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github", "markdown"]),
    default="text",
    help="Text, annotations for GitHub Actions, or a summary for a pull request.",
)
@directory_option
@json_option
def check(
    names: tuple[str, ...],
    strict: bool,
    fix: bool,
    watch: bool,
    style: str,
    directory: str,
    as_json: bool,
) -> int:
    """Review the changes and specs, with no model.

    \b
    Example:
      sdd check --strict
      sdd check --fix renew-loans
    """
    from sdd.checking import check as workflow

    if watch:
        if fix or as_json or style != "text":
            raise click.UsageError("--watch doesn't go with --fix, --json or --format.")
        with suppress(KeyboardInterrupt):  # The way to stop, and so no error to report.
            _watch(names, directory)
        return 130
    review = workflow.check(*names, directory=directory, fix=fix)
    if as_json:
        print_json(review.to_json())
    elif style == "markdown":
        say(review.to_markdown(strict).rstrip())
    elif style == "github":
        _print_annotations(review)
    else:
        _print_text(review)
    return 0 if review.passed(strict) else 1


def _print_text(review: "CheckResult") -> None:
    for fixed in review.fixed:
        say(f"Fixed {one_line(fixed)}")
    for finding in review.findings:
        where = one_line(f"{finding.path}:{finding.line}")
        level = click.style(finding.level, fg=_COLOURS[finding.level], bold=True)
        click.echo(f"{where}: {level} [{finding.code}]")
        say(textwrap.indent(f"{finding.message.rstrip()}\nfix: {finding.fix}\n", "  "))
    say(review.summary)


def _print_annotations(review: "CheckResult") -> None:
    text = {ord(char): f"%{ord(char):02X}" for char in "%\r\n"}
    value = text | {ord(":"): "%3A", ord(","): "%2C"}
    for finding in review.findings:
        kind = "notice" if finding.level == "note" else finding.level
        file = (review.project.prefix + finding.path).translate(value)
        message = f"{finding.message}\n{finding.fix}".translate(text)
        say(f"::{kind} file={file},line={finding.line},title=sdd {finding.code}::{message}")
    say(review.summary)


def _watch(names: tuple[str, ...], directory: str) -> None:
    from sdd.checking.watch import watch

    for result in watch(*names, directory=directory):
        click.clear()
        if isinstance(result, SddError):
            say(f"error: {result}\n  fix: {result.fix}")
        else:
            print_board(result.board.changes)
            say("")
            _print_text(result)
        say("Watching. Ctrl-C stops." + "\n" * (not sys.stdout.isatty()), err=True)
