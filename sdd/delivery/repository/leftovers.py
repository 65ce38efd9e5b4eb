"""What git commits without a word, and checks may well not notice."""

import re
from collections.abc import Collection

from sdd.delivery.fault import Fault
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.checkout import Checkout
from sdd.delivery.repository.submodule_work import unpublished, unpublished_error
from sdd.delivery.repository.submodules import submodules
from sdd.project.project import Project

_LAST_MARKER = "^>{7,} "
# How git labels one side after a merge by commit id, a rebase, a cherry-pick or a revert.
_COMMIT_LABEL = re.compile(r">+ (?:parent of )?([0-9a-f]{7,64})\b")


def leftovers(base: Base, project: Project) -> list[str]:
    """A fault for each such thing in the work that a checkout holds."""
    checkout = base.clone.checkout().confined(project.top or project.root)
    changed = checkout.differences(base.now.commit)

    faults: list[str] = []
    for path in _files_with_markers(checkout, base.now.commit, changed):
        faults.append(Fault(f"Conflict markers remain in {path}.", "Resolve each conflict."))
    modules = submodules(base.clone, checkout)
    for module in modules:
        if not module.name and module.path in changed:
            faults.append(f"{module.path} is a git repository of its own: remove it.")
    for module in unpublished(modules, base.now.commit):
        message = unpublished_error(module, branch="").message
        faults.append(Fault(message, "Push that commit from the submodule."))
    return faults


def _files_with_markers(
    checkout: Checkout, base_commit: str, changed: Collection[str]
) -> list[str]:
    """Not a test's fixture, nor an example: such markers name no commit, and follow no merge."""
    markers = {(path, line) for path, line in _markers(checkout) if path in changed}
    if not markers:
        return []
    for name, line in _markers(checkout, base_commit):
        markers.discard((name.removeprefix(f"{base_commit}:"), line))
    merges = ("--merges", "-c", "--name-only", "--format=", f"{base_commit}..HEAD", "--")
    merged = set(checkout.paths("log", *merges))

    paths = set()
    for path, line in markers:
        label = _COMMIT_LABEL.match(line)
        names_commit = label and checkout.commit_id(label[1])
        if names_commit or path in merged or line.endswith("> Stashed changes"):
            paths.add(path)
    return sorted(paths)


def _markers(checkout: Checkout, *commit: str) -> list[tuple[str, str]]:
    """Each line that could end a conflict, and its file."""
    found = checkout.attempt("grep", "-zEI", _LAST_MARKER, *commit, "--").stdout
    return [(path, line.rstrip()) for path, line in re.findall("([^\0]+)\0(.*)\n", found)]
