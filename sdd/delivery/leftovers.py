"""What git commits without a word, and checks may well not notice."""

from sdd.delivery.base import Base
from sdd.project.project import Project

# sdd merges by commit id, so these markers are no test's fixture.
_CONFLICT_MARKER = "^>{7} [0-9a-f]{40}"
# The old and new mode that `git diff --raw` gives a repository added inside this one.
_ADDED_REPOSITORY = ":000000 160000"


def leftovers(base: Base, project: Project) -> list[str]:
    """A fault for each such thing in the work that a checkout holds."""
    clone = base.clone
    fields = clone.paths("diff", "--raw", "--no-renames", base.now.commit, "--", cwd=project.top)
    # The fields alternate: a file's modes, then its path.
    modes_by_path = dict(zip(fields[1::2], fields[::2], strict=True))
    marked = clone.ask("grep", "-lzE", "--no-color", _CONFLICT_MARKER, cwd=project.top)

    faults = []
    for path in marked.split("\0"):
        if path in modes_by_path:
            faults.append(f"Conflict markers remain in {path}.")
    if ".gitmodules" not in modes_by_path:  # Otherwise it may be a submodule, added on purpose.
        for path, modes in modes_by_path.items():
            if modes.startswith(_ADDED_REPOSITORY):
                faults.append(f"{path} is a git repository of its own: remove it.")
    return faults
