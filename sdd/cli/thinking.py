"""What the commands that think share: the engine's options, live progress, and the prompt."""

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from sdd.agents.engine import ENGINES, Observer, Options
from sdd.cli.common import say, status
from sdd.documents.escape import printable
from sdd.usage import Usage

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession


def _limit(flag: str, default: int, what: str) -> Any:
    told = f"{what} for each phase.  [default: {default}]"
    return click.option(flag, type=click.IntRange(min=1), metavar="N", default=default, help=told)


_OPTIONS = (
    click.option(
        "--engine",
        type=click.Choice(ENGINES, case_sensitive=False),
        help="What does the thinking.  [default: SDD_ENGINE, or auto]",
    ),
    click.option("--model", default="", help="The model.  [default: SDD_MODEL, or sdd.model]"),
    _limit("--max-turns", Options.max_turns, "Turns"),
    _limit("--max-tokens", Options.max_tokens, "Uncached tokens"),
)


def engine_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the engine's flags to a command, which gets them as one `options` argument."""

    @functools.wraps(command)
    def thinking(engine: str | None, model: str, **rest: Any) -> None:
        terminal = Terminal(quiet_stdout=rest.get("as_json", False))
        limits = {name: rest.pop(name) for name in ("max_turns", "max_tokens")}
        options = Options(engine=engine or "", model=model, observer=terminal, **limits)
        try:
            command(options=options, **rest)
        finally:
            status(None)

    for option in reversed(_OPTIONS):
        thinking = option(thinking)
    return thinking


class Terminal(Observer):
    """Progress goes to stderr: a line for each tool call and, on a terminal, a live status."""

    def __init__(self, quiet_stdout: bool = False) -> None:
        self._quiet_stdout = quiet_stdout
        self._prompt: PromptSession[str] | None = None
        self._mid_line = False

    def note(self, text: str) -> None:
        say(text, err=True)

    def step(self, text: str, usage: Usage) -> None:
        if text != "thinking":
            self.note(f"  {' '.join(text.split())[:110]}")
        status(f"thinking · {usage.turns} turns · {usage.tokens:,} tokens")

    def indexing(self, done: int, total: int) -> None:
        status(f"indexing {done:,} of {total:,} files")

    def reply(self, text: str) -> None:
        if text.strip() or self._mid_line:
            status(None)
            click.echo(printable(text), nl=False, err=self._quiet_stdout)
            self._mid_line = text != "\n"

    def listen(self) -> str | None:
        status(None)
        if not sys.stdin.isatty():
            return sys.stdin.readline() or None
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output

        self._prompt = self._prompt or PromptSession(output=create_output(sys.stderr))
        try:
            return self._prompt.prompt("\n> ")
        except EOFError:
            return None
