"""A block that the base hasn't had yet. It stops a delivery in the same clone all the same."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import AgentWorktree, ScratchWorktree
from sdd.delivery.risks import ticket_risks
from sdd.delivery.terms import fingerprint_documents
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.archive_index import drop_in
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.wording import join_names, shell_name


class _LocalVersion(NamedTuple):
    place: str
    project: Project
    head: str  # The commit that it stands on.


def require_no_hold(base: Base, name: str) -> None:
    """Refuse if someone has closed the gate in a checkout of this clone, or on its base branch."""
    agents_root = AgentWorktree(base, name).root
    for version in _local_versions(base, name):
        ticket = Change(version.project, name).ticket
        is_blocked = ticket and ticket.status == "blocked"
        if version.project.root == agents_root and not is_blocked:
            continue  # Any other edit there is a fault of the work.
        if not ticket:
            _require_not_dropped(base, name, version)
        reason = _why_held(base, name, ticket) if ticket else ""
        fix = f"If it may go ahead, undo that there: `sdd ready {shell_name(name)}` does."
        if not reason:
            reason = _why_outdated(base, name, version, ticket)
            fix = f"Bring that edit to {base}, or undo it."
        if reason and _is_news(base, name, version, ticket):
            raise SddError("not-ready", f"{name} is held in {version.place}. {reason}", fix)


def require_edits_on_base(base: Base, name: str) -> None:
    """For work that is resumed. Ticks and links may be that work's own, and so don't count."""
    if name not in base.edited_locally():
        return
    local, agreed = Change(base.project, name), Change(base.now, name)
    if not local.ticket:  # `require_no_hold` has judged that.
        return
    paths = local.paths_used_as("terms", "guidance")
    is_edited = fingerprint_documents(local, paths) != fingerprint_documents(agreed, paths)
    if is_edited or base.is_settled_locally(name):
        raise base.uncommitted_error(name)


def _require_not_dropped(base: Base, name: str, version: _LocalVersion) -> None:
    """A drop that the base has had is old news: it was undone, or the name is in use again."""
    drop = version.project.archived().drop_of(name)
    if not drop:
        return
    fork = base.clone.ask("merge-base", version.head, base.now.commit) or base.now.commit
    if not drop_in(base.now, drop.folder) and not drop_in(base.at(fork), drop.folder):
        message = f"{name} is dropped in {version.place}: {drop.reason}"
        fix = f"Bring that to {base}. If it may go ahead, delete {drop.folder} there."
        raise SddError("not-ready", message, fix)


def _local_versions(base: Base, name: str) -> Iterator[_LocalVersion]:
    clone = base.clone
    for top, head in _checkouts(base, name):
        root = top / base.project.prefix
        yield _LocalVersion(str(root), Project(root), head)
    if clone.remote:
        unpushed = clone.tip(base.branch)
        if unpushed and unpushed != base.now.commit:
            yield _LocalVersion(f"your branch {base.branch}", base.at(unpushed), unpushed)


def _checkouts(base: Base, name: str) -> Iterator[tuple[Path, str]]:
    """The top and the head of each worktree that a person may be working in."""
    scratch = ScratchWorktree(base, name).top
    for facts in git.worktrees(base.clone.top):
        top = Path(facts["worktree"])
        if top == base.clone.shared:  # Git misplaces a checkout whose git folder is elsewhere.
            top = base.clone.top
        has_commit = facts.get("HEAD", "").strip("0")
        if has_commit and top != scratch:
            yield top, facts["HEAD"]


def _why_held(base: Base, name: str, ticket: Ticket) -> str:
    if ticket.status == "blocked":
        return f"It is blocked: {ticket.reason or 'no reason is given.'}"
    if ticket.status != "ready":
        return "It no longer says `status: ready`."
    agreed = Change(base.now, name).ticket or Ticket()
    awaited = []
    for dependency in ticket.blocked_by:
        if dependency not in agreed.blocked_by and not base.now.is_done(dependency):
            awaited.append(dependency)
    if awaited:
        return f"It waits for {join_names(awaited)}."
    return ""


def _why_outdated(base: Base, name: str, version: _LocalVersion, ticket: Ticket | None) -> str:
    """Why the base's ticket can't be relied on, though it wasn't blocked."""
    if not ticket:
        # Only a commit counts: a sparse checkout lacks the file too, as does a half-merged one.
        is_the_users = version.project.root == base.project.root
        if is_the_users and not Change(base.at(version.head), name).ticket:
            return "Its ticket has been removed there."
        return ""
    agreed = Change(base.now, name).ticket or Ticket()
    if ticket_risks(ticket) and not ticket_risks(agreed):
        return " ".join(ticket_risks(ticket))
    return ""


def _is_news(base: Base, name: str, version: _LocalVersion, ticket: Ticket | None) -> bool:
    """A checkout that is merely behind may show a block which the base has lifted since."""
    for commit in (base.clone.ask("merge-base", version.head, base.now.commit), version.head):
        earlier = Change(base.at(commit), name).ticket if commit else None
        if earlier:
            return not ticket or _gate_terms(earlier) != _gate_terms(ticket)
    return False


def _gate_terms(ticket: Ticket) -> tuple[object, ...]:
    return ticket.status, ticket.reason, ticket.blocked_by, ticket_risks(ticket)
