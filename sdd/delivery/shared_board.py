"""The command `sdd list`, which asks the remote for the others' claims only if it is told to."""

import os

from sdd.backlog.board import Board
from sdd.checking import listing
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
    if fetch:
        _fetch_claims(directory)
    return listing.list_changes(
        directory=directory, ready=ready, archived=archived, branches=branches
    )


def _fetch_claims(directory: str | os.PathLike[str]) -> None:
    """With the base and the deliveries' branches. It pushes nothing, and moves no local branch."""
    from sdd.delivery.repository.base import Base  # It is slow to import.

    base = Base(directory)
    if not base.clone.remote:
        message = f"There are no claims to fetch: `sdd.delivery.remote` isn't set on {base}."
        fix = "Run `sdd list`. To share claims between clones, set that, commit it and push it."
        raise SddError("no-remote", message, fix)
    base.refresh()
