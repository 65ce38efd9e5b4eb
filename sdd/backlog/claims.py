"""Claims: a unique parentless commit at `refs/sdd/claims/<name>` says who holds a ticket."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from sdd import git
from sdd.project.project import Project

REFS = "refs/sdd/claims/"
VERSION = 1
_NOT_FOR_REFS = re.compile(r"[^\w/\x80-\U0010ffff-]")


@dataclass(frozen=True)
class Claim:
    """`started` is false until a delivery begins. `submitted` is the commit put up for a second
    check and `approver` gave it. `id` is the claim's own commit, which every update names."""

    name: str
    owner: str
    stage: str
    note: str = ""
    since: int = 0
    nonce: str = ""
    started: bool = False
    team: bool = False
    submitted: str = ""
    approver: str = ""
    id: str = ""

    @property
    def age(self) -> str:
        seconds = max(0, int(time.time()) - self.since)
        units = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
        unit, size = next((pair for pair in units if seconds >= pair[1]), units[-1])
        count = seconds // size
        return f"{count} {unit if count == 1 else unit + 's'}" if self.since else "an unknown time"

    def record(self) -> str:
        """The message of the claim's commit."""
        kept = {key: value for key, value in asdict(self).items() if key not in ("name", "id")}
        return json.dumps({"v": VERSION, **kept})


def key(project: Project, name: str) -> str:
    """A change's name in refs and file names. In a monorepo, `packages+api+renew-loans`."""
    escaped = _NOT_FOR_REFS.sub(lambda found: f"%{ord(found[0]):02X}", project.prefix + name)
    return escaped.replace("/", "+")


def name_of(project: Project, text: str) -> str:
    """The change that a key stands for; "" if it belongs to another package."""
    name = unquote(text.rpartition("+")[2])
    return name if key(project, name) == text else ""


def read_claims(project: Project) -> dict[str, Claim]:
    """The claims that this clone knows of, by change. One git process, and no network."""
    if not project.top:
        return {}
    layout = "--format=%(refname) %(objectname) %(subject)"
    claims = {}
    for line in git.git(project.root, "for-each-ref", layout, REFS).split("\n")[:-1]:
        ref, commit, record = line.split(" ", 2)
        if name := name_of(project, ref.removeprefix(REFS)):
            claim = _parsed(name, commit, record)
            if claim.stage == "working" and claim.started and _died(project, claim):
                claim = replace(claim, stage="failed", note="The delivery stopped without ending.")
            claims[name] = claim
    return claims


def git_folders(project: Project) -> tuple[Path, Path]:
    """This checkout's git folder, and the one that all the clone's worktrees share."""
    own = (project.top or project.root) / ".git"
    if own.is_file():
        own = own.parent / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    pointer = own / "commondir"
    shared = own / os.fsdecode(pointer.read_bytes()).strip() if pointer.is_file() else own
    return own.resolve(), shared.resolve()


def nonce_path(project: Project, claim: Claim) -> Path:
    """The file that exists only in the checkout that the claim belongs to."""
    return git_folders(project)[0] / "sdd" / f"nonce-{claim.nonce}"


def lock_path(project: Project, name: str) -> Path:
    """The file that a live delivery keeps locked."""
    return git_folders(project)[1] / "sdd" / f"{key(project, name)}.lock"


def _parsed(name: str, commit: str, record: str) -> Claim:
    """A claim that can't be read still holds its ticket."""
    blank = asdict(Claim(name, "", ""))
    with suppress(ValueError, TypeError, RecursionError):
        data = json.loads(record)
        given = {field: data[field] for field in blank if field in data}
        given |= {"name": name, "id": commit}
        claim = Claim(**given)
        typed = all(type(value) is type(blank[field]) for field, value in given.items())
        plain = re.fullmatch("[0-9a-f]{0,128}", claim.nonce + claim.submitted)
        if typed and plain and 0 <= claim.since < 2**35 and data.get("v", VERSION) == VERSION:
            return claim
    return Claim(name, "someone", "unreadable", "It is damaged, or from a later sdd.", id=commit)


def _died(project: Project, claim: Claim) -> bool:
    """Only the checkout that ran a delivery can tell."""
    if not nonce_path(project, claim).exists():
        return False
    from filelock import FileLock

    with suppress(OSError), FileLock(lock_path(project, claim.name), timeout=0):  # Timeout is one.
        return True
    return False
