"""`sdd rename`: another name for a change, in each `blocked_by` and link that names it too."""

import os
import re

from sdd import git
from sdd.backlog.gate import Backlog
from sdd.backlog.reach import delivery_branches, require_unheld
from sdd.backlog.stint import has_stint
from sdd.checking.listing import show
from sdd.documents.blocker_names import with_blocker_renamed
from sdd.documents.markdown import Document
from sdd.documents.pins import pins_line
from sdd.documents.ticket_terms import read_blockers
from sdd.errors import SddError, UsageError
from sdd.lifecycle import moving
from sdd.lifecycle.moving import Moved
from sdd.project.change import Change
from sdd.project.names import require_good_name
from sdd.project.project import CHANGES, Project, blaming, slug
from sdd.wording import join_names, shell_line, shell_name


def rename(
    old: str, new: str, *, store: str = "", directory: str | os.PathLike[str] = "."
) -> Moved:
    """Rename an open change. Its old name in a sentence is reported, and left for a person."""
    project = Project.find_plans(directory)
    new = _good_name(project, new.replace("\\", "/").removeprefix(f"{CHANGES}/").removesuffix("/"))
    with moving.held_still(project, old, store) as (documents, change):
        _require_free(change, new)
        notes = require_unheld(project, change.name) or require_unheld(project, new)
        _require_undelivered(change)
        notes += _case_reminder(change, new)
        notes += moving.commit_reminder(change)

        patches = {}
        dependants = []
        for dependant, ticket in moving.waiting_for(change):
            path = dependant.path("proposal")
            with blaming(path):
                _require_in_blocked_by(ticket, change.name)
                patches[path] = with_blocker_renamed(ticket, change.name, new)
            dependants.append(dependant.name)

        folder = f"{CHANGES}/{new}"
        edited, leftovers = moving.move_change(documents, change, folder, patches, stays_open=True)
    row = show(new, directory=directory).change
    assert row
    notes = [*leftovers, *_mentions(project, change.name, new), *notes]
    return Moved(row, change.name, dependants, edited, notes)


def _good_name(project: Project, name: str) -> str:
    """A refusal suggests no name that would be refused in its turn."""
    try:
        return require_good_name(name)
    except UsageError as error:
        if slug(name) in project.changes() or slug(name) in project.archived():
            error.fix = f"Written so, it is {slug(name)}, which is taken. Give another name."
        raise


def _require_free(change: Change, new: str) -> None:
    project = change.project
    if new == change.name:
        raise UsageError("usage", f"It is named {new} already.", "Give another name.")
    fix = f"Choose another name, such as {new}-2."
    others = [entry.name for entry in project.entries(CHANGES) if entry.name != change.name]
    for other in others:
        if other.casefold() != new:
            continue
        if other in project.changes():
            raise SddError("name-taken", f"There is a change named {other} already.", fix)
        message = "This is in the way, though it is no open change."
        fix = "Move it away, or choose another name."
        raise SddError("name-taken", message, fix, path=f"{CHANGES}/{other}")
    if new in project.archived() or Backlog.of(project, tickets={}, claims={}).is_done(new):
        raise SddError("already-archived", f"{new} is done and archived.", fix)
    if delivery_branches(project, new):  # A delivery would take that work up.
        raise SddError("name-taken", f"The branch of an earlier delivery is named {new}.", fix)


def _require_in_blocked_by(ticket: Document, old: str) -> None:
    """Another tool's key would go on naming the old change, and so hold nothing back."""
    if old not in read_blockers(ticket):
        message = f"It waits for {old} under a key that sdd can't patch, such as `depends_on`."
        fix = f"Add `blocked_by: [{old}]` to its front matter, then run this again."
        raise SddError("invalid-yaml", message, fix, line=1)


def _require_undelivered(change: Change) -> None:
    """A delivery's branch and the objections to it go by the name, and would be left behind."""
    if has_stint(change.project, change.name):
        name = shell_name(change.name)
        message = f"Work on {change.name} has begun with `sdd apply`, and goes by that name."
        fix = f"Finish it with `sdd apply {name}`, or give it up with `sdd release {name} --force`."
        raise SddError("delivery-begun", message, fix)
    refs = delivery_branches(change.project, change.name)
    if not refs:
        return
    steps = []
    for ref in refs:
        place, _, key = ref.rpartition("/sdd/")
        if place == "refs/heads":
            steps.append(["git", "branch", "-m", f"sdd/{key}", f"set-aside/{key}"])
        else:
            remote = place.removeprefix("refs/remotes/")
            refspecs = [f"{ref}:refs/heads/set-aside/{key}", f":refs/heads/sdd/{key}"]
            steps.append(["git", "push", "--atomic", remote, *refspecs])
    message = f"A delivery of {change.name} has begun, and its branch goes by that name."
    fix = (
        f"Finish it with `sdd deliver {shell_name(change.name)}`. Or set its work aside with "
        f"`{' && '.join(map(shell_line, steps))}`, and run this again."
    )
    raise SddError("delivery-begun", message, fix)


def _case_reminder(change: Change, new: str) -> list[str]:
    """Where file names ignore case, git sees nothing to commit."""
    if change.name.casefold() != new:
        return []
    setting = git.attempt(change.project.root, "config", "--bool", "core.ignoreCase").stdout
    if setting.strip() != "true":
        return []
    forget = shell_line(["git", "rm", "-r", "--cached", "--ignore-unmatch", change.folder])
    return [f"Git ignores letter case here. Tell it with `{forget} && git add {CHANGES}/{new}`."]


def _mentions(project: Project, old: str, new: str) -> list[str]:
    """A name such as `renew` may be an ordinary word, so sdd can't tell what a sentence means."""
    whole_name = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    places = []
    for path, text in moving.open_documents(project):
        if old not in text:
            continue
        document = Document(text)
        pins = pins_line(document)
        for number, line in enumerate(document.lines, 1):
            if number != pins and whole_name.search(line):
                places.append(f"{path.removeprefix(f'{CHANGES}/')}:{number}")
    if not places:
        return []
    return [f"These lines still say {old}, and may now mean {new}: {join_names(places)}."]
