"""`sdd claim`, `release`, `deliver`, `apply`, `verify` and `approve`."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from sdd.agents.options import Options
from sdd.cli import screen
from sdd.cli.output import (
    print_diff,
    print_envelope,
    print_json,
    print_next,
    print_risks,
    print_verbatim,
    say,
)
from sdd.cli.parameters import (
    applied_change_argument,
    change_argument,
    complete_change,
    directory_option,
    json_option,
)
from sdd.cli.thinking import Terminal, engine_options
from sdd.wording import shell_name

if TYPE_CHECKING:
    from sdd.backlog.claims import Claim
    from sdd.delivery.submission import Submission
    from sdd.envelope import Envelope

_optional_change_argument = click.argument("name", default="", shell_complete=complete_change)
_who_option = click.option(
    "--as",
    "who",
    default="",
    metavar="WHO",
    help="A name to act under.  [default: git's user.name]",
)


@click.command()
@_optional_change_argument
@_who_option
@directory_option
@json_option
def claim(name: str, who: str, directory: str, as_json: bool) -> None:
    """Take a ready ticket, or the next one, so that nobody else does.

    \b
    Example:
      sdd claim renew-loans --as ci-3
    """
    from sdd.delivery.claim import claim

    taken = claim(name, directory=directory, who=who)
    _print_claim(
        taken,
        summary=f"{taken.owner} now holds {taken.name}.",
        next_command=f"sdd deliver {shell_name(taken.name)}",
        as_json=as_json,
    )


@click.command()
@change_argument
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
    from sdd.delivery.in_editor.leaving import what_remains
    from sdd.delivery.repository.base import Base

    freed = release(name, directory=directory, force=force)
    _print_claim(
        replace(freed, stage="released"),
        summary=f"Released {freed.name}, which {freed.owner} had held for {freed.age}.",
        next_command="sdd list",
        as_json=as_json,
        note=what_remains(Base(directory), freed.name),
    )


@click.command()
@_optional_change_argument
@click.option(
    "--mode",
    type=click.Choice(("adhoc", "team"), case_sensitive=False),
    help="The agent alone, or with a planner and a reviewer.  [default: adhoc, or as configured]",
)
@click.option("--all", "all_ready", is_flag=True, help="Go on until no ticket is ready.")
@click.option("--resume", is_flag=True, help="Go on with this checkout's stopped delivery.")
@click.option("--allow-incomplete", is_flag=True, help="Merge even if tasks are left open.")
@click.option("--follow", is_flag=True, help="Print what the agent says and does, as it works.")
@_who_option
@engine_options
@directory_option
@json_option
def deliver(
    name: str,
    mode: str | None,
    all_ready: bool,
    resume: bool,
    allow_incomplete: bool,
    who: str,
    options: Options,
    directory: str,
    as_json: bool,
) -> None:
    """Have your coding agent build a ticket; check and merge it.

    The work is done in a worktree outside your checkout. The engine's options are for the team's
    planner and reviewer; the agent is `sdd.delivery.agent` in openspec/config.yaml. With no coding
    agent, use `sdd apply` and build the ticket yourself.

    \b
    Example:
      sdd deliver renew-loans
      sdd deliver --all --mode team
    """
    from sdd.delivery.deliver import deliver, deliver_all

    ctx = click.get_current_context()
    if name and all_ready:
        raise click.UsageError("Give a name or --all, not both.", ctx)
    mode = mode or ""
    envelope: Envelope
    if all_ready:
        envelope = deliver_all(
            directory=directory,
            mode=mode,
            resume=resume,
            who=who,
            options=options,
            allow_incomplete=allow_incomplete,
        )
    else:
        envelope = deliver(
            name,
            allow_incomplete=allow_incomplete,
            directory=directory,
            mode=mode,
            resume=resume,
            who=who,
            options=options,
        )
    _print_verified(envelope, as_json)
    ctx.exit(_exit_code(envelope))


@click.command()
@change_argument
@_who_option
@directory_option
@json_option
def apply(name: str, who: str, directory: str, as_json: bool) -> None:
    """Take a ticket to build by hand, or with your editor's agent.

    The work is done in your checkout, and `sdd verify` and `sdd archive` then hold it to delivery's
    rules. Run it again to go on. A terminal shows the documents and the steps. A pipe or --json
    gets the brief for an agent, which is how /sdd-apply uses it.

    \b
    Example:
      sdd apply renew-loans
    """
    from sdd.delivery.apply import apply

    envelope = apply(name, directory=directory, who=who)
    if not as_json and screen.is_terminal():
        from sdd.cli.apply_view import print_assignment

        print_assignment(name, directory)
        envelope = replace(envelope, detailed_report="")
    if not as_json:
        print_risks(envelope)
    print_envelope(envelope, as_json)


@click.command()
@applied_change_argument
@directory_option
@json_option
def verify(name: str | None, directory: str, as_json: bool) -> int:
    """Run the checks on work done by hand, and write verify-report.md.

    With no NAME, it is the change that `sdd apply` took for this branch.

    \b
    Example:
      sdd verify renew-loans
    """
    from sdd.cli.report_view import print_failed
    from sdd.delivery.verify import verify_with_remedies

    verified = verify_with_remedies(name, directory, Terminal())
    if verified.remedies and screen.is_terminal() and not as_json:
        print_failed(verified)
    else:
        _print_verified(verified.envelope, as_json)
    return _exit_code(verified.envelope)


@click.command()
@change_argument
@click.option("--dry-run", is_flag=True, help="Show the diff and the reasons, and approve nothing.")
@click.option("--yes", is_flag=True, help="Don't ask first, even at a terminal.")
@_who_option
@directory_option
@json_option
def approve(name: str, dry_run: bool, yes: bool, who: str, directory: str, as_json: bool) -> None:
    """Approve someone else's risky change, and finish its merge.

    Read its diff first: the approval is for that. At a terminal, sdd asks before it goes on.

    \b
    Example:
      sdd approve drop-cards --dry-run
      sdd approve drop-cards
    """
    from sdd.delivery.approve import approve

    asks = screen.is_attended() and not yes and not as_json
    envelope = approve(
        name,
        directory=directory,
        who=who,
        observer=Terminal(),
        dry_run=dry_run,
        confirm=_is_approved if asks else None,
    )
    if dry_run and not as_json:
        print_diff(envelope.detailed_report)
        say(envelope.executive_summary, err=True)
        print_next(envelope.next_recommended)
        return
    _print_verified(envelope, as_json)


def _is_approved(submission: "Submission") -> bool:
    say(f"{submission.owner} built {submission.name}, and it needs a second check.")
    say(f"{submission.reasons}\n")
    print_verbatim("\n".join(line.strip() for line in submission.diffstat.splitlines()))
    say(f"\n`sdd approve {shell_name(submission.name)} --dry-run` shows the whole diff.")
    return click.confirm("Approve it, and finish its delivery?")


def _print_verified(envelope: "Envelope", as_json: bool) -> None:
    if screen.is_terminal() and not as_json:
        from sdd.cli.report_view import condensed

        envelope = replace(envelope, detailed_report=condensed(envelope.detailed_report))
    print_envelope(envelope, as_json)


def _print_claim(
    claim: "Claim", *, summary: str, next_command: str, as_json: bool, note: str = ""
) -> None:
    if as_json:
        document = {
            "name": claim.name,
            "assigned_to": claim.owner,
            "stage": claim.stage,
            "since": datetime.fromtimestamp(claim.since, UTC).isoformat(),
            "next": next_command,
        }
        if note:
            document["note"] = note
        print_json(document)
    else:
        say(summary)
        if note:
            say(f"note: {note}", err=True)
        print_next(next_command)


def _exit_code(envelope: "Envelope") -> int:
    return 1 if envelope.outcome in ("failed", "needs_delivery") else 0
