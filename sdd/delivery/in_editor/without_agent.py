"""The ready tickets whose next step is `sdd apply`, since no coding agent is installed."""

import os
from collections.abc import Sequence

from sdd.backlog import claims
from sdd.backlog.stint import applied_here
from sdd.delivery.repository.base import Base
from sdd.delivery.risks import why_only_delivery
from sdd.errors import SddError


def open_to_apply(directory: str | os.PathLike[str], names: Sequence[str]) -> set[str]:
    """Going by this checkout's tickets, which may be about to be committed. No network is used."""
    try:
        base = Base(directory)
        project = base.project
        if set(applied_here(project)).intersection(claims.read_claims(project)):
            return set()
        patterns = ("refs/heads/sdd/*", "refs/remotes/*/sdd/*")
        unmerged = ("--format=%(refname)", "--no-merged", base.now.commit)
        refs = base.clone.git("for-each-ref", *unmerged, *patterns).split()
        begun = {claims.name_of(project, ref.rpartition("/")[2]) for ref in refs}
        fresh = [name for name in names if name not in begun]
        return {name for name in fresh if not why_only_delivery(base, name, project)}
    except SddError:  # `sdd apply` would meet it too.
        return set()
