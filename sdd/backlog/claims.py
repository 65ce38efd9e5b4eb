"""Claims: a unique parentless commit at `refs/sdd/claims/<name>` says who holds a ticket."""

import json
import os
import re
import time
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from urllib.parse import unquote

from sdd import git
from sdd.project.project import Project
from sdd.wording import counted

REFS = "refs/sdd/claims/"
VERSION = 1

# Every ASCII character but letters, digits, `_`, `/` and `-`. A class of all the other characters
# would take longer to compile than this module takes to load.
_UNSAFE_IN_REFS = re.compile(r"(?![\w/-])[\x00-\x7f]")
_SECONDS_IN = {"day": 86400, "hour": 3600, "minute": 60}
_MAX_SINCE = 32_503_680_000  # The year 3000, which is the last that Windows can show.


class Stage(StrEnum):
    """How far a claim's delivery has come."""

    WORKING = "working"
    FAILED = "failed"
    AWAITING_APPROVAL = "awaiting approval"
    IN_REVIEW = "in review"
    # The rest are only reported, and never stored.
    CLAIMED = "claimed"  # Working, but its delivery has not started.
    UNREADABLE = "unreadable"
    RELEASED = "released"


@dataclass(frozen=True)
class Claim:
    """Who holds a ticket, and how far they have come."""

    name: str
    owner: str
    stage: str  # Compare it to a `Stage` with `==`. A stored claim may have any text here.
    note: str = ""
    since: int = 0
    nonce: str = ""
    started: bool = False  # False until a delivery begins.
    team: bool = False
    submitted: str = ""  # The commit put up for a second check.
    approver: str = ""  # Who gave that check.
    allow_incomplete: bool = False
    in_editor: bool = False  # `sdd apply` took it, and the work is in the checkout itself.
    pull_request: str = ""  # Its address, once one has been opened.
    id: str = ""  # The claim's own commit, which every update names.

    @property
    def age(self) -> str:
        if not self.since:
            return "an unknown time"
        return time_since(self.since)

    def to_message(self) -> str:
        """The message of the claim's commit."""
        stored = asdict(self)
        del stored["name"]  # The ref gives it.
        del stored["id"]
        return json.dumps({"v": VERSION, **stored})


def time_since(moment: int) -> str:
    """In the largest unit that fits, such as `3 hours`."""
    seconds = max(0, int(time.time()) - moment)
    for unit, length in _SECONDS_IN.items():
        if seconds >= length:
            return counted(seconds // length, unit)
    return counted(seconds, "second")


def read_claims(project: Project) -> dict[str, Claim]:
    """The claims that this clone knows of, by change. One git process, and no network."""
    if not project.top:
        return {}
    layout = "--format=%(refname) %(objectname) %(subject)"
    listing = git.git(project.root, "for-each-ref", layout, REFS)
    claims = {}
    for line in listing.split("\n")[:-1]:
        ref, commit, record = line.split(" ", 2)
        name = name_of(project, ref.removeprefix(REFS))
        if not name:
            continue
        claim = _parse_claim(name, commit, record) or _unreadable_claim(name, commit)
        if _delivery_died(project, claim):
            claim = replace(claim, stage=Stage.FAILED, note="The delivery stopped without ending.")
        elif claim.stage == Stage.FAILED and local_note_path(project, claim).exists():
            claim = replace(claim, note=local_note_path(project, claim).read_text("utf-8"))
        claims[name] = claim
    return claims


def ref_key(project: Project, name: str) -> str:
    """A change's name in refs and file names. In a monorepo, `packages+api+renew-loans`."""
    escaped = _UNSAFE_IN_REFS.sub(_percent_escape, project.prefix + name)
    return escaped.replace("/", "+")


def name_of(project: Project, text: str) -> str:
    """The change that a key stands for; "" if it belongs to another package."""
    _, _, escaped_name = text.rpartition("+")
    name = unquote(escaped_name)
    if ref_key(project, name) != text:
        return ""
    return name


def git_folders(project: Project) -> tuple[Path, Path]:
    """This checkout's git folder, and the one that all the clone's worktrees share."""
    own = (project.top or project.root) / ".git"
    if own.is_file():  # In a worktree or a submodule, the file says where the folder is.
        target = os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
        own = own.parent / target
    shared = own
    pointer = own / "commondir"
    if pointer.is_file():
        shared = own / os.fsdecode(pointer.read_bytes()).strip()
    return own.resolve(), shared.resolve()


def nonce_path(project: Project, claim: Claim) -> Path:
    """The file that exists only in the checkout that the claim belongs to.

    It is empty, or says `built` once the agent has finished its run.
    """
    own, _shared = git_folders(project)
    return own / "sdd" / f"nonce-{claim.nonce}"


def is_held_here(project: Project, claim: Claim) -> bool:
    return nonce_path(project, claim).exists()


def local_note_path(project: Project, claim: Claim) -> Path:
    """The file with the whole reason for a failure. It may quote output, so it stays here."""
    return nonce_path(project, claim).with_name(f"note-{claim.nonce}")


def lock_path(project: Project, name: str) -> Path:
    """The file that a live delivery keeps locked."""
    _own, shared = git_folders(project)
    return shared / "sdd" / f"{ref_key(project, name)}.lock"


def _percent_escape(character: re.Match[str]) -> str:
    return f"%{ord(character.group()):02X}"


def _parse_claim(name: str, commit: str, record: str) -> Claim | None:
    """None unless the record is sound: whoever can push may have written it."""
    try:
        stored = json.loads(record)
    except (ValueError, RecursionError):
        return None
    if not isinstance(stored, dict) or stored.get("v", VERSION) != VERSION:
        return None
    if "owner" not in stored or "stage" not in stored:
        return None

    stored |= {"name": name, "id": commit}
    blank = Claim(name="", owner="", stage="")
    values = {}
    for field, default in asdict(blank).items():
        value = stored.get(field, default)
        if type(value) is not type(default):
            return None
        values[field] = value
    claim = Claim(**values)

    # The nonce becomes part of a path, and `submitted` an argument to git.
    is_hex = re.fullmatch("[0-9a-f]{0,128}", claim.nonce + claim.submitted)
    if not is_hex or not 0 <= claim.since < _MAX_SINCE:
        return None
    return claim


def _unreadable_claim(name: str, commit: str) -> Claim:
    """A claim that can't be read still holds its ticket."""
    note = "It is damaged, or from a later sdd."
    return Claim(name=name, owner="someone", stage=Stage.UNREADABLE, note=note, id=commit)


def _delivery_died(project: Project, claim: Claim) -> bool:
    """Whether it should be running, yet its lock is free. Only its own checkout can tell."""
    if claim.stage != Stage.WORKING or not claim.started:
        return False
    if not is_held_here(project, claim):
        return False
    from filelock import FileLock

    try:
        with FileLock(lock_path(project, claim.name), timeout=0):
            return True
    except OSError:  # That includes the timeout on a lock that is held.
        return False
