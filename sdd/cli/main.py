"""The `sdd` program: its commands, each imported only when it runs, and its one error handler."""

import gc
import importlib
import io
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from sdd.cli import screen
from sdd.cli.guessed_commands import suggest_command
from sdd.cli.help_layout import HelpContext
from sdd.cli.output import INTERRUPTED, error_text, print_json, print_markdown, print_verbatim, say
from sdd.cli.status_line import status_line
from sdd.errors import SddError, UsageError

# The commands of each step, in the order of `--help`, and the module here that holds each.
_STEPS = {
    "Explore an idea, and write its ticket": {
        "explore": "explore",
        "new": "explore",
        "propose": "explore",
        "survey": "survey",
    },
    "Review the tickets": {
        "list": "board",
        "show": "board",
        "check": "check",
        "ready": "board",
        "block": "board",
        "drop": "lifecycle",
        "rename": "lifecycle",
    },
    "Plan and revise": {"plan": "plan", "revise": "revise"},
    "Build and merge": {
        "claim": "deliver",
        "release": "deliver",
        "deliver": "deliver",
        "apply": "deliver",
        "verify": "deliver",
        "approve": "deliver",
    },
    "Keep the specs true": {
        "archive": "archive",
        "accept": "archive",
        "specify": "specify",
        "confirm": "confirm",
    },
    "Set up": {"init": "editors", "mcp": "editors", "doctor": "doctor"},
}
_COMMANDS = {name: module for step in _STEPS.values() for name, module in step.items()}
# Short commands make many objects and few cycles: looking for those took a tenth of their time.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _LazyGroup(click.Group):
    context_class = HelpContext

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        name_width = max(map(len, _COMMANDS))
        for step, names in _STEPS.items():
            rows = []
            for command in filter(None, (self.get_command(ctx, name) for name in names)):
                summary = command.get_short_help_str(limit=screen.MAX_TEXT_WIDTH)
                rows.append((f"{command.name:{name_width}}", summary))
            with formatter.section(step):
                formatter.write_dl(rows)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing:  # The shell is completing a word.
                return None
            fix = f"{suggest_command(cmd_name, _COMMANDS)}`sdd --help` lists the commands."
            raise UsageError("usage", f"There is no command {cmd_name!r}.", fix)
        module = importlib.import_module(f"sdd.cli.{_COMMANDS[cmd_name]}")
        for value in vars(module).values():
            if isinstance(value, click.Command) and value.name == cmd_name:
                value.context_class = HelpContext
                return value
        raise AssertionError(f"{module.__name__} has no command {cmd_name}")


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`sdd COMMAND --help` has a command's options, and an example.",
)
@click.version_option(package_name="sdd-workflow", prog_name="sdd")
@click.option("-C", "directory", metavar="DIR", help="Run as if started in DIR.")
@click.pass_context
def cli(ctx: click.Context, directory: str | None) -> None:
    """From a fuzzy idea to a checked ticket, and on to merge.

    With no command, sdd says where this project stands and what to do next.

    \b
    Example:
      sdd new renew-loans "let members renew a loan"
    """
    if directory:
        ctx.default_map = {name: {"directory": directory} for name in _COMMANDS}
    if not ctx.invoked_subcommand:
        _greet(ctx, directory or ".")


def _greet(ctx: click.Context, directory: str) -> None:
    """A script that names no command gets the help and exit code 2, with the overview on stderr."""
    from sdd.cli.overview import print_overview

    if screen.is_terminal():
        print_overview(directory, err=False)
        return
    click.echo(ctx.get_help())
    with suppress(SddError, OSError):
        say("", err=True)
        print_overview(directory, err=True)
    ctx.exit(UsageError.exit_code)


def run(args: list[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        with status_line.watching():
            return cli.main(args, prog_name="sdd", standalone_mode=False) or 0
    except SddError as error:
        failure = error
    except click.UsageError as error:
        failure = _usage_failure(error)
    except (click.Abort, KeyboardInterrupt) as error:
        failure = _interruption(error)
    except OSError as error:
        failure = _io_failure(error)
    _report(failure, as_json=_asks_for_json(args))
    return failure.exit_code


def _usage_failure(error: click.UsageError) -> SddError:
    command = error.ctx.command_path if error.ctx else "sdd"
    return UsageError("usage", error.format_message(), f"See `{command} --help`.")


def _interruption(error: BaseException) -> SddError:
    """Whatever was interrupted may have added notes to the exception, saying how to go on."""
    interrupt = error.__cause__ or error  # Click wraps it in an Abort.
    notes = getattr(interrupt, "__notes__", ["Run the command again."])
    failure = SddError("interrupted", "Interrupted.", " ".join(notes))
    failure.exit_code = INTERRUPTED
    return failure


def _io_failure(error: OSError) -> SddError:
    fix = "Check the permissions and the free space there, then run this again."
    return SddError("io-error", f"{error.strerror or error}.", fix, path=error.filename or "")


def _asks_for_json(args: list[str]) -> bool:
    """Read from the raw arguments, since parsing them may be what failed."""
    if "--" in args:
        args = args[: args.index("--")]
    return "--json" in args


def _report(error: SddError, as_json: bool) -> None:
    if as_json:
        details = {"code": error.code, "message": str(error), "fix": error.fix}
        if error.document:
            details["document"] = error.document
        print_json({"error": details})
        return
    if error.page and screen.is_terminal():
        from sdd.cli.report_view import condensed

        print_markdown(condensed(error.page))
        say("", err=True)
    elif error.document:
        print_verbatim(error.document)
    say(error_text(error), err=True)


def main(*command: str) -> NoReturn:
    """The program's entry point. Shortcuts such as `sdd-new` pass their command."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Being told to stop unwinds as Ctrl-C does, so that child processes are ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    exit_code = run([*command, *sys.argv[1:]])
    gc.freeze()  # There is no need to look for cycles on the way out.
    sys.exit(exit_code)


def explore() -> NoReturn:
    main("explore")


def new() -> NoReturn:
    main("new")


def propose() -> NoReturn:
    main("propose")
