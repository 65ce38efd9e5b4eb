"""The options that commands share, and the ways that they print."""

import json
import sys
from typing import TYPE_CHECKING

import click

from sdd.documents.escape import printable
from sdd.errors import SddError

if TYPE_CHECKING:
    from rich.status import Status

    from sdd.envelope import Envelope

_live: "list[Status]" = []

directory_option = click.option(
    "-C", "directory", default=".", metavar="DIR", help="Run as if started in DIR."
)
store_option = click.option(
    "--store",
    type=click.Choice(["openspec", "engram", "hybrid", "none"], case_sensitive=False),
    help="Where documents are kept.  [default: sdd.store, or openspec]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def complete_change(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Shell completion of the open changes' names."""
    from sdd.project.project import Project

    try:
        names = Project.find(ctx.params.get("directory") or ".").changes()
    except SddError:
        return []
    return [name for name in names if name.startswith(typed)]


def topic_of(words: tuple[str, ...]) -> str | None:
    """The TOPIC argument: its words, quoted or not, or standard input for `-`."""
    from sdd.codebase.topic import MAX_CHARACTERS

    if words == ("-",):
        return sys.stdin.read(MAX_CHARACTERS + 1)
    return " ".join(words) if words else None


def status(text: str | None) -> None:
    """Show what is going on at the foot of a terminal, until something is printed."""
    if text is None:
        while _live:
            _live.pop().stop()
    elif _live:
        _live[0].update(text)
    elif sys.stderr.isatty():
        from rich.console import Console

        _live.append(Console(stderr=True).status(text))
        _live[0].start()


def say(text: str, err: bool = False) -> None:
    status(None)
    click.echo(printable(text), err=err)


def print_json(value: object) -> None:
    status(None)
    click.echo(json.dumps(value, indent=2))


def print_markdown(text: str) -> None:
    """Rendered on a terminal; as it is in a pipe."""
    if not sys.stdout.isatty():
        say(text.rstrip())
        return
    from rich.console import Console
    from rich.markdown import Markdown

    from sdd.documents.markdown import Document

    status(None)
    console = Console()
    shown = Markdown(printable("\n".join(Document(text).visible)), hyperlinks=True)
    console.print(shown, width=min(console.width, 100))


def print_envelope(envelope: "Envelope", as_json: bool) -> None:
    """The report on stdout; what was done, and the next command, on stderr."""
    if as_json:
        print_json(envelope.to_json())
        return
    if envelope.detailed_report:
        print_markdown(envelope.detailed_report)
        say("", err=True)
    label = "" if envelope.status == "success" else f"{envelope.status.capitalize()}: "
    if label or envelope.executive_summary not in envelope.detailed_report:
        say(label + envelope.executive_summary, err=True)
    for path in envelope.artifacts:
        say(f"Wrote {path}", err=True)
    if (usage := envelope.usage).turns:
        say(
            f"{usage.model or usage.engine}: {usage.turns} turns, {usage.input_tokens:,} tokens in "
            f"(and {usage.cached_tokens:,} cached), {usage.output_tokens:,} out",
            err=True,
        )
    if envelope.next_recommended:
        say(f"Next: {envelope.next_recommended}", err=True)
