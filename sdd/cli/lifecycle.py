"""`sdd drop` and `sdd rename`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from sdd.cli.output import print_json, print_next, say
from sdd.cli.parameters import (
    announce_store,
    change_argument,
    complete_change,
    directory_option,
    json_option,
    reason_arguments,
    store_option,
    whole_reason,
)
from sdd.cli.standing_view import standing_of, with_steps_at_hand
from sdd.wording import join_names, shell_name

if TYPE_CHECKING:
    from sdd.lifecycle.moving import Moved


@click.command("drop")
@change_argument
@reason_arguments
@store_option
@directory_option
@json_option
def drop_command(
    name: str, reason: str, more: tuple[str, ...], store: str, directory: str, as_json: bool
) -> None:
    """Give a change up, and say why. No spec is merged.

    It goes to the archive as dropped, and the changes that waited for it are blocked. Later
    explorations of the same subject are told the reason.

    \b
    Example:
      sdd drop waive-fines "the board wants fines kept"
    """
    from sdd.lifecycle.drop import drop

    announce_store(directory)
    moved = drop(name, whole_reason(reason, more, directory), store=store, directory=directory)
    if as_json:
        print_json(moved.to_json())
        return
    say(f"Dropped {moved.previous} to {moved.change.path}.")
    next_step = "sdd list"
    if moved.dependants:
        say(f"Blocked what waited for it: {join_names(moved.dependants)}.")
        next_step = f"sdd check {shell_name(moved.dependants[0])}"
    _print_aftermath(moved, next_step)


@click.command("rename")
@click.argument("old", shell_complete=complete_change)
@click.argument("new")
@store_option
@directory_option
@json_option
def rename_command(old: str, new: str, store: str, directory: str, as_json: bool) -> None:
    """Rename a change, and each blocked_by that names it.

    \b
    Example:
      sdd rename renew renew-loans
    """
    from sdd.lifecycle.moving import COMMIT_REMINDER
    from sdd.lifecycle.rename import rename
    from sdd.project.project import CHANGES

    announce_store(directory)
    moved = rename(old, new, store=store, directory=directory)
    if as_json:
        print_json(moved.to_json())
        return
    say(f"Renamed {moved.previous} to {moved.change.name}.")
    (change,) = with_steps_at_hand([moved.change], directory)
    _, step = standing_of(change)
    if step.startswith("Commit ") and COMMIT_REMINDER in moved.notes:
        # One step says both. The old folder's removal must be committed too.
        step = step.replace(moved.change.path, CHANGES, 1)
        moved = replace(moved, notes=[note for note in moved.notes if note != COMMIT_REMINDER])
    _print_aftermath(moved, step)


def _print_aftermath(moved: "Moved", next_step: str) -> None:
    for path in moved.edited:
        say(f"Wrote {path}", err=True)
    for note in moved.notes:
        say(f"note: {note}", err=True)
    print_next(next_step)
