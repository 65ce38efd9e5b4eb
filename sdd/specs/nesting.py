"""What a change's folder holds beyond its documents, which may be whole other changes."""

import re
from collections import defaultdict

from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import CHANGES
from sdd.wording import join_names

_MAX_DEPTH = 6
_WORK_MARKS = frozenset(("tasks.md", "specs", "spec.md"))
_CHANGE_MARKS = frozenset(("proposal.md", "exploration.md", "explore.md", *_WORK_MARKS))
_PLAN_MARKS = frozenset(("proposal.md", "design.md"))
_EARLIER_VERSION = (
    r"(?i)(?<![a-z])(?:old|drafts?|previous|backup|superseded|rejected|v\d+)(?![a-z])"
)


def other_files(change: Change) -> list[str]:
    """The files that are none of the change's single documents. Its deltas are among them."""
    paths: list[str] = []
    folders = [change.folder]
    for _ in range(_MAX_DEPTH):
        deeper: list[str] = []
        for folder in folders:
            for entry in change.project.entries(folder):
                found = deeper if entry.is_dir(follow_symlinks=False) else paths
                found.append(f"{folder}/{entry.name}")
        folders = deeper
    documents = {change.path(kind.id) for kind in change.schema.kinds if kind.is_one_file}
    return [path for path in paths if path not in documents]


def refuse_nested_changes(change: Change, paths: list[str]) -> None:
    """Archiving a group would file its changes away unmerged."""
    marks_by_folder = defaultdict(set)
    for path in paths:
        steps = path.removeprefix(f"{change.folder}/").split("/")
        for depth, step in enumerate(steps):
            if step.lower() in _CHANGE_MARKS | _PLAN_MARKS:
                if depth:
                    marks_by_folder["/".join(steps[:depth])].add(step.lower())
                break
    if not marks_by_folder:
        return

    # Inside a real change, a lone `old/proposal.md` is just something that its author keeps.
    is_a_change = change.ticket or change.spec_paths
    nested = []
    for folder, marks in sorted(marks_by_folder.items()):
        signs = marks & _CHANGE_MARKS
        has_work = len(signs) > 1 and signs & _WORK_MARKS
        is_planned = marks >= _PLAN_MARKS and not re.search(_EARLIER_VERSION, folder)
        if has_work or is_planned or (signs and not is_a_change):
            nested.append(f"{change.name}/{folder}")
    if nested:
        message = f"This folder holds other changes, which nothing reads: {join_names(nested)}."
        flat_name = nested[0].replace("/", "-")
        fix = f"Move each directly into {CHANGES}/, under a name such as {flat_name}."
        if is_a_change:
            fix += " If one is only kept for reference, give its files other names."
        raise SddError("nested-changes", message, fix, path=change.folder)
