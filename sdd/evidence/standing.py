"""Where each link of the main specs stands: its code today, against its pin."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from sdd.codebase.view import Codebase
from sdd.documents.evidence_lock import LinkPin
from sdd.documents.links import Link
from sdd.documents.specs import Requirement, read_spec
from sdd.errors import SddError
from sdd.evidence.governing import Governing
from sdd.evidence.hash_cache import HashCache
from sdd.evidence.locks import SpecLock, holds, words_hash
from sdd.evidence.versions import CodeVersion, Fingerprint
from sdd.project.project import Project

LinkState = Literal["confirmed", "gone", "changed", "new", "reworded", "other-method"]
DRIFTED: tuple[LinkState, ...] = ("gone", "changed")


class LinkStanding(NamedTuple):
    capability: str
    path: str  # Of the spec.
    requirement: Requirement
    link: Link
    state: LinkState
    pin: LinkPin | None  # The one that it was compared with.

    @property
    def has_drifted(self) -> bool:
        """A link that is gone and was never confirmed may only be mistyped."""
        return self.state in DRIFTED and self.pin is not None

    @property
    def line(self) -> int:
        """Where the link is written."""
        entry = next(each for each in self.requirement.link_entries if self.link in each.links)
        return self.requirement.line + 1 + entry.start


class LinkEvidence(NamedTuple):
    code: CodeVersion
    standings: list[LinkStanding]
    faults: list[SddError]  # Of locks.


def read_link_evidence(
    project: Project, view: Codebase, linked: Sequence[Governing]
) -> LinkEvidence:
    """For what `linked_requirements` gives. Only files that have changed are parsed again."""
    cache = HashCache(project.root)
    code = CodeVersion(view, cache=cache)
    found = code.fingerprints(link for each in linked for link in each.links)
    cache.save()
    evidence = LinkEvidence(code, [], [])
    for path, of_spec in groupby(linked, attrgetter("path")):
        try:
            lock = SpecLock(project, path, read_spec(project.read(path) or "").requirements)
        except SddError as error:
            evidence.faults.append(error)
            continue
        if lock.fault:
            lock.fault.path = lock.path
            evidence.faults.append(lock.fault)
        lock.follow_replaced_links(code)
        for capability, _, requirement, links in of_spec:
            words = words_hash(requirement)
            for link in links:
                state, pin = _compare(lock.pins_of(requirement, link), words, found[link])
                evidence.standings.append(
                    LinkStanding(capability, path, requirement, link, state, pin)
                )
    return evidence


def _compare(
    pins: Sequence[LinkPin], words: str, code: Fingerprint | None
) -> tuple[LinkState, LinkPin | None]:
    if not code:
        return "gone", pins[-1] if pins else None
    if not pins:
        return "new", None
    for pin in pins:
        if holds(pin, words, code):
            return "confirmed", pin
    comparable = [pin for pin in pins if pin.method == code.method]
    for pin in comparable:
        if pin.hash == code.hash:
            return "reworded", pin
    if comparable:
        return "changed", comparable[-1]
    return "other-method", pins[-1]
