"""The `sdd` program: its commands, each imported only when it runs, and its one error handler."""

import gc
import importlib
import io
import signal
import sys
from typing import NoReturn

import click

from sdd.cli.output import INTERRUPTED, print_json, say
from sdd.errors import SddError, UsageError
from sdd.wording import did_you_mean

# Each command, in the order of `--help`, and the module of this package that holds it.
_COMMANDS = {
    "explore": "explore",
    "new": "explore",
    "propose": "explore",
    "survey": "survey",
    "list": "board",
    "show": "board",
    "check": "check",
    "ready": "board",
    "block": "board",
    "drop": "lifecycle",
    "rename": "lifecycle",
    "plan": "plan",
    "revise": "revise",
    "claim": "deliver",
    "release": "deliver",
    "deliver": "deliver",
    "apply": "deliver",
    "verify": "deliver",
    "approve": "deliver",
    "archive": "archive",
    "specify": "specify",
    "confirm": "confirm",
    "init": "editors",
    "mcp": "editors",
    "doctor": "doctor",
}
# Short commands make many objects and few cycles: looking for those took a tenth of their time.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing:  # The shell is completing a word.
                return None
            fix = f"{did_you_mean(cmd_name, _COMMANDS)}`sdd --help` lists the commands."
            raise UsageError("usage", f"There is no command {cmd_name!r}.", fix)
        module = importlib.import_module(f"sdd.cli.{_COMMANDS[cmd_name]}")
        for value in vars(module).values():
            if isinstance(value, click.Command) and value.name == cmd_name:
                return value
        raise AssertionError(f"{module.__name__} has no command {cmd_name}")


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sdd-workflow", prog_name="sdd")
@click.option("-C", "directory", metavar="DIR", help="Run as if started in DIR.")
@click.pass_context
def cli(ctx: click.Context, directory: str | None) -> None:
    """From a fuzzy idea to a checked ticket, and on to merge.

    \b
    Example:
      sdd new renew-loans "let members renew a loan"
    """
    if directory:
        ctx.default_map = {name: {"directory": directory} for name in _COMMANDS}


def run(args: list[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        return cli.main(args, prog_name="sdd", standalone_mode=False) or 0
    except SddError as error:
        failure = error
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return error.exit_code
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
    if error.document:
        say(error.document)
    say(f"error: {error}\n  fix: {error.fix}", err=True)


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
