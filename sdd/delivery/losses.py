"""What a merge would lose though its checks pass: others' edits, and work that git ignores."""

import os
import re

from sdd.delivery.job import DeliveryJob
from sdd.delivery.risks import mentioned_names
from sdd.documents.markdown import Document
from sdd.project.change import Change
from sdd.wording import join_names

_FILE_START = re.compile(r"^diff --git ", re.MULTILINE)
_HUNK_START = re.compile(r"^@@ (-[\d,]+) .*", re.MULTILINE)


def undone_edits(job: DeliveryJob, tip: str) -> list[str]:
    """A reason for a second check, if the work takes back what the base has gained meanwhile.

    A squash by `git reset --soft main` does so in silence, if the base has moved.
    """
    gained = set()
    for start in job.docket.starts:
        if start != job.base.now.commit:
            gained |= _edits_of_base(job, start)
    if not gained:
        return []
    paths = sorted({f"`{path}`" for path, _ in gained & _edits_of_base(job, tip)})
    if not paths:
        return []
    return [f"It undoes what was committed to {job.base} meanwhile, in {join_names(paths)}."]


def _edits_of_base(job: DeliveryJob, commit: str) -> set[tuple[str, str]]:
    """Each file and hunk by which the base would become a commit; none if this clone lacks it."""
    plain = ("-r", "-U0", "--full-index", "--no-renames")
    diff = job.clone.attempt("diff-tree", *plain, job.base.now.commit, commit).stdout
    edits = set()
    for file in _FILE_START.split(diff)[1:]:
        header, *hunks = _HUNK_START.split(file)
        both_names = header.partition("\n")[0]
        path = both_names[: len(both_names) // 2].strip('"').removeprefix("a/")
        if not hunks:  # It is binary or empty, or only its mode differs.
            edits.add((path, header))
        for place, lines in zip(hunks[::2], hunks[1::2], strict=True):
            edits.add((path, place + lines))
    return edits


def ignored_work(job: DeliveryJob, checked: Change) -> list[str]:
    """A fault for each file that the change names, and that only the agent's worktree has."""
    names = set()
    for path in checked.paths_used_as("terms", "guidance"):
        names |= mentioned_names(Document(checked.project.read(path) or ""))

    worktree = job.worktree
    if not worktree.top.exists():
        return []
    faults = []
    for name in sorted(names):
        file = worktree.root / name
        if not os.path.isfile(file) or os.path.exists(checked.project.root / name):
            continue
        if worktree.checkout.ask("ls-files", "-oi", "--exclude-standard", "--", str(file)):
            add = worktree.checkout.command("add", "-f", job.base.project.prefix + name)
            faults.append(f"Git ignores {name}, so it would be lost: run `{add}`, or delete it.")
    return faults
