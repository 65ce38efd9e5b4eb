"""The ways that commands print and end."""

import json
import sys
from typing import TYPE_CHECKING

import click

from sdd.documents.escape import printable

if TYPE_CHECKING:
    from rich.status import Status

    from sdd.envelope import Envelope
    from sdd.usage import Usage

INTERRUPTED = 130  # The exit code that shells give to Ctrl-C.
_MAX_MARKDOWN_WIDTH = 100
_DIFF_COLOURS = {"+": "green", "-": "red"}

_spinner: "Status | None" = None


def status(text: str | None) -> None:
    """Show what is going on at the foot of a terminal, until something is printed."""
    global _spinner
    if text is None:
        _stop_spinner()
    elif _spinner:
        _spinner.update(text)
    elif sys.stderr.isatty():
        from rich.console import Console

        _spinner = Console(stderr=True).status(text)
        _spinner.start()


def _stop_spinner() -> None:
    global _spinner
    spinner = _spinner
    _spinner = None
    if spinner:
        spinner.stop()


def say(text: str, err: bool = False) -> None:
    _stop_spinner()
    click.echo(printable(text), err=err)


def print_next(step: str) -> None:
    say(f"Next: {step}", err=True)


def print_json(value: object) -> None:
    _stop_spinner()
    click.echo(json.dumps(value, indent=2))


def print_diff(diff: str) -> None:
    for line in printable(diff).splitlines():
        click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))


def print_markdown(text: str) -> None:
    """Rendered on a terminal; as it is in a pipe."""
    if not sys.stdout.isatty():
        say(text.rstrip())
        return
    from rich.console import Console
    from rich.markdown import Markdown

    from sdd.documents.markdown import Document

    _stop_spinner()
    console = Console()
    visible_text = printable("\n".join(Document(text).visible))
    markdown = Markdown(visible_text, hyperlinks=True)
    console.print(markdown, width=min(console.width, _MAX_MARKDOWN_WIDTH))


def print_envelope(envelope: "Envelope", as_json: bool) -> None:
    """The report on stdout; what was done, and the next command, on stderr."""
    if as_json:
        print_json(envelope.to_json())
        return
    if envelope.detailed_report:
        print_markdown(envelope.detailed_report)
        say("", err=True)
    if envelope.status != "success":
        say(f"{envelope.status.capitalize()}: {envelope.executive_summary}", err=True)
    elif envelope.executive_summary not in envelope.detailed_report:
        say(envelope.executive_summary, err=True)
    for path in envelope.artifacts:
        say(f"Wrote {path}", err=True)
    if envelope.usage.turns:
        _print_usage(envelope.usage)
    if envelope.next_recommended.startswith("sdd approve "):  # It is refused to the deliverer.
        say(f"Next, for someone else to run: {envelope.next_recommended}", err=True)
    elif envelope.next_recommended:
        print_next(envelope.next_recommended)


def print_risks(envelope: "Envelope") -> None:
    for risk in envelope.risks:
        say(f"note: {risk}", err=True)


def _print_usage(usage: "Usage") -> None:
    say(
        f"{usage.model or usage.engine}: {usage.turns} turns, {usage.input_tokens:,} tokens in "
        f"(and {usage.cached_tokens:,} cached), {usage.output_tokens:,} out",
        err=True,
    )
