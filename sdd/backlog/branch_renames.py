"""Which change a branch's folder is, when it has another name there than here."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from sdd import git
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES, Project

_LOG = (
    *("log", "--stdin", "--format=", "-z", "--name-status", "--find-renames", "--diff-filter=R"),
    *("--relative", "--no-follow", "--no-color"),
)
_DOCUMENT = rf"{CHANGES}/([^/\0]+)/(?i:proposal|exploration)\.md\0"
_RENAME = re.compile(rf"R\d+\0{_DOCUMENT}{_DOCUMENT}")


def committed_renames(project: Project, revisions: Sequence[str]) -> dict[str, str]:
    """For each name that these commits gave to a change, the name that it had."""
    request = "".join(f"{revision}\n" for revision in revisions)
    # It fails in a partial clone that lacks the texts, and then no rename is known.
    log = git.attempt(project.root, *_LOG, "--", CHANGES, stdin=request, env=git.OFFLINE).stdout
    return {new: old for old, new in _RENAME.findall(log) if new != old}


def earlier_names(name: str, renames: dict[str, str]) -> list[str]:
    """The latest first."""
    names = [name]
    while names[-1] in renames and renames[names[-1]] not in names:
        names.append(renames[names[-1]])
    return names[1:]


def uncommitted_rename(there: Change, here: Project, gone: Collection[str]) -> str:
    """Which of the changes that are `gone` from its worktree has the same words here, if any."""
    new = there.folder
    for name in sorted(gone):
        for kind in ("proposal", "exploration"):
            with suppress(SddError):  # `sdd check` reports it.
                ours, theirs = Change(here, name).document(kind), there.document(kind)
                if ours and theirs and ours.text == theirs.text.replace(new, f"{CHANGES}/{name}"):
                    return name
    return ""
