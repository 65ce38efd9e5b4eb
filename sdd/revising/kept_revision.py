"""A sound revision that wasn't written, kept outside the project so that it is paid for once."""

import json
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter, ValidationError

from sdd import disk
from sdd.agents.ledger import Ledger
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.revising.redraft import Grounds
from sdd.revising.revision import Revision
from sdd.revising.revision_file import revision_path
from sdd.wording import shell_name

VERSION = 1


@dataclass(frozen=True)
class KeptRevision:
    """It holds edits and not texts, so that it can still be applied after a person's own edit."""

    revision: Revision
    grounds: Grounds
    ledger: Ledger


def keep_revision(project: Project, name: str, kept: KeptRevision) -> None:
    saved = {
        "v": VERSION,
        "revision": kept.revision.model_dump(exclude_unset=True),
        "grounds": asdict(kept.grounds),
        "ledger": asdict(kept.ledger),
    }
    path = revision_path(project, name)
    try:
        disk.write_text(path, json.dumps(saved))
    except OSError as error:
        message = f"The revision could not be kept, so nothing was written: {error.strerror}."
        fix = "Check the permissions and the free space, or make its edits by hand."
        raise SddError("write-failed", message, fix, path=str(path)) from None


def kept_revision(project: Project, name: str) -> KeptRevision:
    path = revision_path(project, name)
    fix = f'Make one with `sdd revise {shell_name(name)} "FEEDBACK" --dry-run`.'
    if not path.exists():
        raise SddError("no-revision", f"No revision of {name} is waiting to be applied.", fix)
    try:
        saved = json.loads(path.read_bytes())
        if saved["v"] == VERSION:
            return TypeAdapter(KeptRevision).validate_python(saved)
    except (ValueError, ValidationError, KeyError, TypeError, RecursionError):
        pass
    message = "The kept revision is damaged, or from a later sdd."
    raise SddError("no-revision", message, fix, path=str(path))
