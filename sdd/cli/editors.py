"""`sdd init` and `sdd mcp`."""

import os
import shutil
import signal
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click
from click.core import ParameterSource

from sdd.cli import screen
from sdd.cli.output import print_json, print_next, print_verbatim, say
from sdd.cli.parameters import directory_option, experiments_option, json_option
from sdd.editors.catalog import EDITORS
from sdd.errors import SddError
from sdd.wording import shell_name

if TYPE_CHECKING:
    from sdd.editors.install import Step

_ACTION_WIDTH = 10


@click.command()
@click.option(
    "--editor",
    "editors",
    multiple=True,
    type=click.Choice(list(EDITORS), case_sensitive=False),
    metavar="NAME",
    help="Install the slash commands and register the server. Repeat it for several. "
    f"One of: {', '.join(EDITORS)}.",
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

    With no --editor, it offers those that it finds in use. `other` is for any editor that reads
    .agents/skills.

    \b
    Example:
      sdd init --editor claude --editor cursor
    """
    from sdd.editors import install
    from sdd.project.project import Project

    found = [] if editors or as_json else install.in_use(Project.find(directory))
    if found and _is_at_a_terminal():
        editors = tuple(name for name in found if _is_wanted(name))
        found = []
    steps = install.init(directory=directory, editors=editors, ci=ci, source=source)
    warnings = _command_warnings(directory)
    if as_json:
        print_json({"files": [asdict(step) for step in steps], "warnings": warnings})
    else:
        start = Path(directory).resolve()
        _print_steps(steps, start)
        _print_where(Path(steps[0].folder), start)
        for warning in warnings:
            say(f"warning: {warning}", err=True)
        _mention(found)
        step = _step_for_applied_work(directory)
        if editors or not step:
            _print_how_to_start(editors)
        if step:
            print_next(step)


def _step_for_applied_work(directory: str) -> str:
    """Empty unless a change is being built on this branch, whose checks come from the base."""
    from sdd.backlog.stint import applied_here
    from sdd.delivery.repository.base import Base
    from sdd.project.project import Project

    project = Project.find(directory)
    with suppress(SddError):  # The files are written, and `sdd verify` reports what is damaged.
        for name in applied_here(project):
            base = Base(directory)
            base.use_newest_known_commit()
            path, command = project.config_path, f"sdd verify {shell_name(name)}"
            if project.read(path) == base.now.read(path):
                return command
            return f"Commit {path} to {base}, since it counts only there. Then run `{command}`."
    return ""


def _command_warnings(directory: str) -> list[str]:
    from sdd.editors.runnability import command_warnings
    from sdd.project.project import Project

    return command_warnings(Project.find(directory))


def _is_at_a_terminal() -> bool:
    return screen.is_attended() and screen.is_terminal(err=True)


def _is_wanted(name: str) -> bool:
    return click.confirm(f"Set up {EDITORS[name].title}?", default=True, err=True)


def _mention(editor_names: list[str]) -> None:
    if editor_names:
        titles = ", ".join(EDITORS[name].title for name in editor_names)
        flags = " ".join(f"--editor {name}" for name in editor_names)
        say(f"note: found {titles}. To add the slash commands, run: sdd init {flags}", err=True)


def _print_steps(steps: list["Step"], start: Path) -> None:
    for step in steps:
        line = f"{step.action:<{_ACTION_WIDTH}}{_shown_path(step, start)}"
        if step.reason:
            line += f"  ({step.reason})"
        say(line, indent=_ACTION_WIDTH)
    for step in steps:
        if step.snippet:
            say(f"\nAdd this to {_shown_path(step, start)} yourself:\n")
            print_verbatim(step.snippet)


def _shown_path(step: "Step", start: Path) -> str:
    if not step.folder:
        return step.path
    return Path(os.path.relpath(Path(step.folder, step.path), start)).as_posix()


def _print_where(root: Path, start: Path) -> None:
    if root != start:
        say(f"The project's root is {root}, above this folder.")
        say(f"To set up {start.name} by itself, make a folder `openspec` in it and run this again.")


def _print_how_to_start(editor_names: tuple[str, ...]) -> None:
    if not editor_names:
        print_next('sdd explore "TOPIC"')
        return
    if not shutil.which("sdd"):
        say("warning: the editor starts `sdd mcp`, and `sdd` is not on the PATH.", err=True)
    for name in dict.fromkeys(editor_names):
        editor = EDITORS[name]
        words = f"{editor.explore_command} TOPIC"
        if " " in editor.explore_command:  # It is a sentence, within this one.
            words = f"`{words}`"
        consent = f", {editor.consent} when asked," if editor.consent else ""
        print_next(f"restart {editor.title} here{consent} and type {words}")


@click.command()
@experiments_option
@directory_option
def mcp(experiments: bool | None, directory: str) -> None:
    """Serve sdd's tools to an editor, over MCP on stdio.

    The editor starts it: `sdd init --editor NAME` tells it how.

    \b
    Example:
      sdd mcp -C ~/code/library
    """
    from sdd.editors import server

    # Unwinding would wait for the next line of input. Saves are atomic, so it may just stop.
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.SIG_DFL)
    source = click.get_current_context().get_parameter_source("directory")
    server.run(None if source is ParameterSource.DEFAULT else directory, experiments)
