"""That a checkout has taken a ticket with `sdd apply`.

The record outlasts the claim, or releasing the claim would be a way round delivery's rules.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sdd import disk, git
from sdd.backlog import claims
from sdd.errors import SddError, UsageError
from sdd.project.project import Project
from sdd.wording import join_names, shell_name

VERSION = 1


@dataclass(frozen=True)
class Stint:
    branch: str = ""  # Where the work is done.
    earlier_edits: dict[str, str] = field(default_factory=dict)  # By path, the blob at the start.
    judged: str = ""  # The tree of the work that `sdd verify` last saw.
    passed_on: str = ""  # The commit of the base, if that work may be archived on it.
    closes: str = ""  # The lines for the commit's message that close the ticket's issues.


def has_stint(project: Project, name: str) -> bool:
    return bool(project.top) and _stint_path(project, name).exists()


def read_stint(project: Project, name: str) -> Stint:
    path = _stint_path(project, name)
    try:
        stored = json.loads(path.read_bytes())
        if stored["v"] == VERSION:
            edits = dict(stored["earlier_edits"])
            outcome = (stored["judged"], stored["passed_on"], stored["closes"])
            return Stint(str(stored["branch"]), edits, *outcome)
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        pass
    message = f"What sdd recorded of this work in {path} is damaged, or from a later sdd."
    fix = f"Upgrade sdd. Or, to forget it, run `sdd release {shell_name(name)} --force`."
    raise SddError("stint-unreadable", message, fix)


def unmerged_branch(project: Project, name: str) -> str:
    """The branch of this change's work, if the checkout is still on it."""
    if not has_stint(project, name):
        return ""
    branch = git.git(project.root, "branch", "--show-current").strip()
    with suppress(SddError):  # Whatever acts on a damaged record reports it.
        if branch == read_stint(project, name).branch:
            return branch
    return ""


def applied_here(project: Project) -> list[str]:
    """The open changes that are being built on the checkout's branch."""
    if not project.top:
        return []
    own, _shared = claims.git_folders(project)
    keys = [path.stem.removeprefix("stint-") for path in own.glob("sdd/stint-*.json")]
    names = {claims.name_of(project, key) for key in keys}.intersection(project.changes())
    return [name for name in sorted(names) if unmerged_branch(project, name)]


def require_applied(project: Project, verb: str) -> str:
    """The change that a command means when it is given no name."""
    names = applied_here(project)
    if len(names) == 1:
        return names[0]
    message = "No change is named, and this branch isn't that of one taken with `sdd apply`."
    if names:
        message = f"No change is named, and this branch has several: {join_names(names)}."
    raise UsageError("usage", message, f"Run `sdd {verb} NAME`. `sdd list` shows the names.")


def write_stint(project: Project, name: str, stint: Stint) -> None:
    disk.write_text(_stint_path(project, name), json.dumps({"v": VERSION, **asdict(stint)}))


def forget_stint(project: Project, name: str) -> None:
    _stint_path(project, name).unlink(missing_ok=True)


def _stint_path(project: Project, name: str) -> Path:
    own, _shared = claims.git_folders(project)
    return own / "sdd" / f"stint-{claims.ref_key(project, name)}.json"
