"""`sdd init` and `sdd mcp`."""

import shutil
import signal
from dataclasses import asdict
from typing import Literal

import click

from sdd.cli.common import directory_option, json_option, print_json, say
from sdd.editors.catalog import EDITORS


@click.command()
@click.option(
    "--editor",
    "editors",
    multiple=True,
    type=click.Choice(list(EDITORS), case_sensitive=False),
    help="Install the slash commands and register the server. Repeat it for several.",
)
@click.option("--ci", type=click.Choice(["github"]), help="Add a workflow that runs `sdd check`.")
@click.option("--from", "source", default="", metavar="GIT_URL", help="Where CI gets sdd from.")
@directory_option
@json_option
def init(
    editors: tuple[str, ...],
    ci: Literal["github"] | None,
    source: str,
    directory: str,
    as_json: bool,
) -> None:
    """Set a project up, and its editors. It is safe to run again.

    \b
    Example:
      sdd init --editor claude --editor cursor
    """
    from sdd.editors import install

    steps = install.init(directory=directory, editors=editors, ci=ci, source=source)
    if as_json:
        print_json({"files": [asdict(step) for step in steps]})
        return
    for step in steps:
        say(f"{step.action:<10}{step.path}" + (f"  ({step.reason})" if step.reason else ""))
    for step in steps:
        if step.snippet:
            say(f"\nAdd this to {step.path} yourself:\n\n{step.snippet}")
    if editors and not shutil.which("sdd"):
        say("warning: the editor starts `sdd mcp`, and `sdd` is not on the PATH.", err=True)
    for editor in (EDITORS[name] for name in dict.fromkeys(editors)):
        say(f"Next: restart {editor.title} here and type {editor.explore} TOPIC", err=True)
    if not editors:
        say('Next: sdd explore "TOPIC"', err=True)


@click.command()
@directory_option
def mcp(directory: str) -> None:
    """Serve sdd's tools to an editor, over MCP on stdio.

    The editor starts it: `sdd init --editor NAME` tells it how.

    \b
    Example:
      sdd mcp -C ~/code/library
    """
    from sdd.editors import server

    # Unwinding would wait for the next line of input. Saves are atomic, so it may just stop.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
    server.run(directory)
