"""`sdd claim`, `release`, `deliver`, `verify` and `approve`."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

import click

from sdd.agents.engine import Options
from sdd.cli.common import (
    complete_change,
    directory_option,
    json_option,
    print_envelope,
    print_json,
    say,
)
from sdd.cli.thinking import Terminal, engine_options

if TYPE_CHECKING:
    from sdd.backlog.claims import Claim

_name = click.argument("name", shell_complete=complete_change)
_any_name = click.argument("name", default="", shell_complete=complete_change)
_who = click.option(
    "--as",
    "who",
    default="",
    metavar="WHO",
    help="A name to act under.  [default: git's user.name]",
)


@click.command()
@_any_name
@_who
@directory_option
@json_option
def claim(name: str, who: str, directory: str, as_json: bool) -> None:
    """Take a ready ticket, or the next one, so that nobody else does.

    \b
    Example:
      sdd claim renew-loans --as ci-3
    """
    from sdd.delivery.claim import claim
    from sdd.wording import shell_name

    taken = claim(name, directory=directory, who=who)
    following = f"sdd deliver {shell_name(taken.name)}"
    _print(taken, f"{taken.owner} now holds {taken.name}.", following, as_json)


@click.command()
@_name
@click.option("--force", is_flag=True, help="Free it even if another checkout holds it.")
@directory_option
@json_option
def release(name: str, force: bool, directory: str, as_json: bool) -> None:
    """Free a claimed ticket. Its branch stays, and the next delivery goes on from it.

    \b
    Example:
      sdd release renew-loans
    """
    from sdd.delivery.claim import release

    freed = release(name, directory=directory, force=force)
    said = f"Released {freed.name}, which {freed.owner} had held for {freed.age}."
    _print(replace(freed, stage="released"), said, "sdd list", as_json)


@click.command()
@_any_name
@click.option(
    "--mode",
    type=click.Choice(("adhoc", "team"), case_sensitive=False),
    help="The agent alone, or with a planner and a reviewer.  [default: adhoc, or as configured]",
)
@click.option("--all", "every", is_flag=True, help="Go on until no ticket is ready.")
@click.option("--resume", is_flag=True, help="Go on with this checkout's stopped delivery.")
@_who
@engine_options
@directory_option
@json_option
def deliver(
    name: str,
    mode: str | None,
    every: bool,
    resume: bool,
    who: str,
    options: Options,
    directory: str,
    as_json: bool,
) -> None:
    """Have your coding agent build a ticket; check and merge it.

    The work is done in a worktree outside your checkout. The engine's options are for the team's
    planner and reviewer; the agent is `sdd.delivery.agent` in openspec/config.yaml.

    \b
    Example:
      sdd deliver renew-loans
      sdd deliver --all --mode team
    """
    from sdd.delivery.deliver import deliver, deliver_all

    if name and every:
        raise click.UsageError("Give a name or --all, not both.", click.get_current_context())
    run = deliver_all if every else partial(deliver, name)
    done = run(directory=directory, mode=mode or "", resume=resume, who=who, options=options)
    print_envelope(done, as_json)
    click.get_current_context().exit(int(done.outcome == "failed"))


@click.command()
@_name
@directory_option
@json_option
def verify(name: str, directory: str, as_json: bool) -> int:
    """Run the checks on work done by hand, and write verify-report.md.

    \b
    Example:
      sdd verify renew-loans
    """
    from sdd.delivery.verify import verify

    done = verify(name, directory=directory, observer=Terminal())
    print_envelope(done, as_json)
    return int(done.outcome == "failed")


@click.command()
@_name
@_who
@directory_option
@json_option
def approve(name: str, who: str, directory: str, as_json: bool) -> None:
    """Approve someone else's risky change, and finish its merge.

    Read its branch first: the approval is for that diff.

    \b
    Example:
      git diff main...sdd/drop-cards && sdd approve drop-cards
    """
    from sdd.delivery.finish import approve

    print_envelope(approve(name, directory=directory, who=who, observer=Terminal()), as_json)


def _print(claim: "Claim", said: str, following: str, as_json: bool) -> None:
    if as_json:
        since = datetime.fromtimestamp(claim.since, UTC).isoformat()
        held = {"name": claim.name, "assigned_to": claim.owner, "stage": claim.stage}
        print_json(held | {"since": since, "next": following})
    else:
        say(said)
        say(f"Next: {following}", err=True)
