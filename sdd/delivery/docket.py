"""A branch's docket: what sdd must remember of the work, whoever claims it next.

It is a parentless commit whose message is one line of JSON. It lives apart from the claim, which a
release deletes, and from the branch, which the agent can rewrite.
"""

import json
import re
import time
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from sdd.backlog import claims
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.clone import DOCKETS, FETCHED_DOCKETS
from sdd.errors import SddError
from sdd.scrub import scrub_for_git

VERSION = 1

Objector = Literal["planner", "agent", "reviewer", "assessor"]


@dataclass(frozen=True)
class StandingObjection:
    """A no. Asking again doesn't lift it."""

    by: Objector
    text: str
    subject: str  # The fingerprint of the work, or of the plan, that it was raised against.
    kind: str = ""  # For a planner's: the kind of document.
    answered: bool = False  # A reviewer that knew of it has since passed other work.


@dataclass(frozen=True)
class Docket:
    base: str = ""  # The newest commit of the base that the branch has taken in.
    starts: tuple[str, ...] = ()  # The commits of the base from which the agent's runs began.
    exposed: tuple[str, ...] = ()  # The secret variables whose values the branch was seen to hold.
    planning: str = ""  # The kind of document that a planner began, and that isn't judged yet.
    planned: dict[str, str] = field(default_factory=dict)  # Each planned file's fingerprint.
    objections: tuple[StandingObjection, ...] = ()
    serial: int = 0  # Of two versions, the higher is the later.

    def starting_from(self, commit: str) -> "Docket":
        return replace(self, base=commit, starts=tuple(dict.fromkeys([*self.starts, commit])))

    def raised_by(self, objector: Objector) -> list[StandingObjection]:
        return [objection for objection in self.objections if objection.by == objector]

    def unanswered(self, objector: Objector) -> list[str]:
        texts = [objection.text for objection in self.raised_by(objector) if not objection.answered]
        return list(dict.fromkeys(texts))

    def with_objections(
        self, objector: Objector, texts: list[str], subject: str, kind: str = ""
    ) -> "Docket":
        added = [StandingObjection(objector, scrub_for_git(text), subject, kind) for text in texts]
        return replace(self, objections=tuple(dict.fromkeys([*self.objections, *added])))

    def without(self, lifted: list[StandingObjection]) -> "Docket":
        kept = [objection for objection in self.objections if objection not in lifted]
        return replace(self, objections=tuple(kept))

    def with_reviewer_answered(self) -> "Docket":
        objections = []
        for objection in self.objections:
            if objection.by == "reviewer":
                objection = replace(objection, answered=True)
            objections.append(objection)
        return replace(self, objections=tuple(objections))


class DocketFile:
    """One change's docket, in this clone and on the remote. Only the claim's holder writes it."""

    def __init__(self, base: Base, name: str) -> None:
        key = claims.ref_key(base.project, name)
        self._clone = base.clone
        self._ref = DOCKETS + key
        self._fetched_ref = FETCHED_DOCKETS + key

    def read(self) -> Docket:
        """This clone's or the remote's, whichever is the later."""
        layout = "--format=%(refname) %(subject)"
        listing = self._clone.git("for-each-ref", layout, self._ref, self._fetched_ref)
        dockets = [Docket()]
        for line in listing.splitlines():
            ref, _, message = line.partition(" ")
            dockets.append(self._parse(ref, message))
        return max(dockets, key=lambda docket: docket.serial)

    def write(self, docket: Docket) -> Docket:
        """Store it in this clone, and return it as it was stored."""
        docket = replace(docket, serial=max(docket.serial + 1, time.time_ns()))
        message = json.dumps({"v": VERSION, **asdict(docket)})
        commit = self._clone.git("commit-tree", self._clone.git("mktree"), stdin=message)
        self._clone.git("update-ref", self._ref, commit)
        return docket

    def share(self) -> str:
        """Push what was written. Returns git's complaint, if it has one."""
        if not self._clone.remote:
            return ""
        return self._clone.push(f"+{self._ref}:{self._ref}", "--no-verify")

    def delete(self) -> None:
        """Call it just after a fetch."""
        refs = self._clone.git("for-each-ref", "--format=%(refname)", self._ref, self._fetched_ref)
        for ref in refs.splitlines():
            if ref == self._fetched_ref and self._clone.remote:
                self._clone.push(f":{self._ref}", "--no-verify")
            self._clone.attempt("update-ref", "-d", ref)

    def _parse(self, ref: str, message: str) -> Docket:
        """A docket that can't be read may hold a no, so it stops the delivery."""
        try:
            return _from_json(message)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            command = f"git update-ref -d {ref}"
            if ref == self._fetched_ref:
                command = f"git push {self._clone.remote} :{self._ref}"
            problem = f"What sdd recorded of this work at {ref} is damaged, or from a later sdd."
            fix = f"Upgrade sdd. Or, to forget any objections that it holds, run `{command}`."
            raise SddError("docket-unreadable", problem, fix) from None


def _from_json(message: str) -> Docket:
    stored = json.loads(message)
    starts = tuple(stored.get("starts", ()))
    if stored["v"] != VERSION or not re.fullmatch("[0-9a-f]*", stored["base"] + "".join(starts)):
        raise ValueError(message)
    objections = []
    for entry in stored["objections"]:
        objections.append(
            StandingObjection(
                by=entry["by"],
                text=str(entry["text"]),
                subject=str(entry["subject"]),
                kind=str(entry["kind"]),
                answered=entry["answered"] is True,
            )
        )
    return Docket(
        base=stored["base"],
        starts=starts,
        exposed=tuple(map(str, stored.get("exposed", ()))),
        planning=str(stored["planning"]),
        planned=dict(stored["planned"]),
        objections=tuple(objections),
        serial=int(stored["serial"]),
    )
