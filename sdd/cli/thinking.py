"""What the commands that think share: the engine's options, live progress, and the prompt."""

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from sdd.agents.choice import ENGINE_NAMES
from sdd.agents.options import Observer, Options
from sdd.cli import screen
from sdd.cli.output import echo, say
from sdd.cli.replies import ReplyPrinter
from sdd.cli.status_line import status_line
from sdd.cli.wrapping import cut
from sdd.documents.escape import printable
from sdd.usage import Usage
from sdd.wording import counted

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession

Command = Callable[..., None]

STEP_WIDTH = 110

_engine_option = click.option(
    "--engine",
    type=click.Choice(ENGINE_NAMES, case_sensitive=False),
    help="What does the thinking.  [default: SDD_ENGINE, or auto]",
)
_model_option = click.option(
    "--model", default="", help="The model.  [default: SDD_MODEL, or sdd.model]"
)


def _limit_option(flag: str, default: int, unit: str) -> Callable[[Command], Command]:
    return click.option(
        flag,
        type=click.IntRange(min=1),
        metavar="N",
        default=default,
        help=f"{unit} for each phase.  [default: {default}]",
    )


def engine_options(command: Command) -> Command:
    """Add the engine's flags to a command, which gets them as one `options` argument.

    Its own `--follow` and `--experiments`, if it has them, go in there too.
    """

    @_engine_option
    @_model_option
    @_limit_option("--max-turns", Options.max_turns, "Turns")
    @_limit_option("--max-tokens", Options.max_tokens, "Uncached tokens")
    @functools.wraps(command)
    def with_options(
        engine: str | None, model: str, max_turns: int, max_tokens: int, **others: Any
    ) -> None:
        terminal = Terminal(
            quiet_stdout=others.get("as_json", False), follow=others.pop("follow", False)
        )
        options = Options(
            engine=engine or "",
            model=model,
            max_turns=max_turns,
            max_tokens=max_tokens,
            experiments=others.pop("experiments", None),
            observer=terminal,
        )
        try:
            command(options=options, **others)
        finally:
            terminal.replies.finish()

    return with_options


class Terminal(Observer):
    """Progress goes to stderr: a line for each tool call and, on a terminal, a live status."""

    def __init__(self, quiet_stdout: bool = False, follow: bool = False) -> None:
        self._follow = follow
        self._prompt: PromptSession[str] | None = None
        self.replies = ReplyPrinter(err=quiet_stdout)

    def note(self, text: str) -> None:
        self.replies.finish()
        say(text, err=True)

    def account(self, markdown: str) -> None:
        if not screen.is_terminal(err=True):
            self.note(markdown)
            return
        from sdd.cli.markdown_view import rendered

        echo(rendered(markdown, err=True), err=True)

    def step(self, text: str, usage: Usage) -> None:
        self.replies.finish()
        if text != "thinking":
            _print_step(" ".join(printable(text).split()))
        if usage.turns:
            status_line.add_detail(f"{counted(usage.turns, 'turn')} · {usage.tokens:,} tokens")

    def indexing(self, done: int, total: int) -> None:
        status_line.show_indexing(done, total)

    def agent_line(self, line: str) -> None:
        if self._follow:
            self.note(f"  {line}".rstrip())

    def reply(self, text: str) -> None:
        self.replies.add(text)

    def listen(self) -> str | None:
        self.replies.finish()
        if not sys.stdin.isatty():
            return sys.stdin.readline() or None
        if not screen.is_redrawable(err=True):
            click.echo("\n> ", nl=False, err=True)
            return sys.stdin.readline() or None
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output

        self._prompt = self._prompt or PromptSession(output=create_output(sys.stderr))
        try:
            return self._prompt.prompt("\n> ")
        except EOFError:
            return None


def _print_step(text: str) -> None:
    if not screen.is_terminal(err=True):
        say(f"  {text[:STEP_WIDTH]}", err=True)
        return
    if text.startswith("submit_"):
        text = text.replace("submit_", "hand in the ").replace("_", " ")
    echo(click.style(cut(f"  {text}", screen.columns(err=True)), dim=True), err=True)
