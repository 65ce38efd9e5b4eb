"""The command `sdd list`, which asks the remote for the others' claims only if it is told to."""

import os
from dataclasses import replace

from sdd.backlog.board import Board
from sdd.checking.listing import list_offline
from sdd.errors import SddError


def list_changes(
    *,
    directory: str | os.PathLike[str] = ".",
    ready: bool = False,
    archived: bool = False,
    branches: bool = False,
    fetch: bool = False,
) -> Board:
    """The open changes; or only those that delivery may take; or the archived ones.

    `branches` adds those that only other branches have. `fetch` first brings the remote's claims.
    """
    notes = _fetch_claims(directory) if fetch else []
    board = list_offline(directory=directory, ready=ready, archived=archived, branches=branches)
    return replace(board, notes=notes)


def _fetch_claims(directory: str | os.PathLike[str]) -> list[str]:
    """With the base and the deliveries' branches. It pushes nothing, and moves no local branch.

    Returns a note for each worktree here whose ticket has gone to someone else.
    """
    from sdd.delivery.repository.base import Base  # It is slow to import.
    from sdd.delivery.superseded import superseded_work

    base = Base(directory)
    if not base.clone.remote:
        message = f"There are no claims to fetch: `sdd.delivery.remote` isn't set on {base}."
        fix = "Run `sdd list`. To share claims between clones, set that, commit it and push it."
        raise SddError("no-remote", message, fix)
    base.refresh()
    return superseded_work(base)
