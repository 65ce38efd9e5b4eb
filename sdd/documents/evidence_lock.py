"""`evidence.lock`: what each link's code was when someone said that its requirement holds.

Each line stands by itself, so the lines of two branches may be joined in any order.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdd.documents.escape import printable
from sdd.errors import SddError

LOCK_NAME = "evidence.lock"
VERSION = 1

_HEADER = "# Written by sdd. After a merge conflict here, run `sdd check --fix`."
_VERSION = re.compile(r"version (\d{1,9})")
_CONFLICT_MARKER = re.compile(r"(?:<{7}|\|{7}|={7}|>{7})(?: .*)?")
_REPAIR = "Run `sdd check --fix`, which keeps every line that can be read."


class LinkPin(NamedTuple):
    requirement: str
    words: str  # The hash of what the requirement said.
    link: str
    hash: str
    method: str
    commit: str  # HEAD at the time; empty if there was none.
    was: str = ""  # The link at that commit, if the code has since moved.


class Lock(NamedTuple):
    """All that could be read, and the first thing that couldn't."""

    pins: Sequence[LinkPin] = ()
    fault: SddError | None = None


def read_lock(text: str) -> Lock:
    """One that a later sdd wrote is refused, so that nothing overwrites it."""
    pins = []
    faults = []
    has_version = False
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        line = line.strip()
        if not line or line.startswith("#"):
            continue
        if pin := _read_pin(line):
            pins.append(pin)
        elif version := _VERSION.fullmatch(line):
            _refuse_later(int(version[1]), number)
            has_version = True
        elif _CONFLICT_MARKER.fullmatch(line):
            message = "The lock holds merge conflict markers."
            faults.append(SddError("lock-conflict", message, _REPAIR, line=number))
        else:
            faults.append(damaged("This line of the lock can't be read.", number))
    if not has_version:
        faults.append(damaged("The lock doesn't say which version it is.", 1))
    return Lock(pins, faults[0] if faults else None)


def damaged(message: str, line: int) -> SddError:
    return SddError("lock-damaged", message, _REPAIR, line=line)


def lock_text(requirements: Iterable[str], pins: Iterable[LinkPin]) -> str:
    """Every requirement gets its heading, pinned or not: git needs those lines between edits."""
    by_requirement = defaultdict(list)
    for pin in dict.fromkeys(pins):
        fields = pin._asdict()
        if not pin.was:
            del fields["was"]
        by_requirement[pin.requirement].append(json.dumps(fields, ensure_ascii=False))
    lines = [_HEADER, f"version {VERSION}"]
    for name in dict.fromkeys(requirements):
        lines += ["", f"# {printable(name)}", *by_requirement[name]]
    return "\n".join(lines) + "\n"


def _read_pin(line: str) -> LinkPin | None:
    try:
        pin = LinkPin(**json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return None
    return pin if all(isinstance(value, str) for value in pin) else None


def _refuse_later(version: int, line: int) -> None:
    if version > VERSION:
        message = f"A later sdd wrote this lock, as version {version}."
        raise SddError("lock-too-new", message, "Upgrade sdd.", line=line)
