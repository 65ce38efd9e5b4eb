"""Pinning the links that delivered work made. The archive pins the change's own requirements."""

from contextlib import suppress

from sdd import git
from sdd.delivery.spec_links.link_work import LinkWork, NewLink
from sdd.documents.evidence_lock import LinkPin
from sdd.documents.link_lines import with_links_set
from sdd.documents.specs import read_spec
from sdd.errors import SddError
from sdd.evidence.locks import SpecLock
from sdd.evidence.versions import CodeVersion, Fingerprint
from sdd.project.project import Project


def settle_links(project: Project, work: LinkWork, base_commit: str) -> list[str]:
    """Call it just before the archive. Returns the paths of the locks that it wrote."""
    for path, links_by_line in work.completed.items():
        project.write(path, with_links_set(project.read(path) or "", links_by_line))
    written = []
    for path in work.paths:
        with suppress(SddError):  # `sdd check` reports a lock that must be left alone.
            new_links = [new for new in work.new if new.path == path]
            written += _pin(project, path, new_links, base_commit)
    return written


def _pin(project: Project, spec_path: str, new_links: list[NewLink], base_commit: str) -> list[str]:
    """No other link of these requirements is pinned again, so whatever has drifted still shows."""
    spec = read_spec(project.read(spec_path) or "")
    lock = SpecLock(project, spec_path, spec.requirements)
    now = CodeVersion(project.codebase).fingerprints(new.link for new in new_links)
    moved = [new.was for new in new_links if new.was]
    then = CodeVersion(project.codebase, base_commit).fingerprints(moved)
    commit = git.commit_id(project.root)
    for new in new_links:
        requirement = spec.by_name[new.requirement]
        code = now[new.link]
        if not code:
            continue
        if not new.was:
            lock.pin(requirement, new.link, code, commit)
            continue
        pins = []
        for pin in lock.pins_of(requirement, new.was):
            still_holds = new.is_same and then[new.was] == (pin.method, pin.hash)
            pins.append(_carried(pin, new, code if still_holds else None))
        lock.set_pins(requirement, new.link, pins)
        if new.was not in requirement.links:
            lock.set_pins(requirement, new.was, [])  # No other link may inherit them.
    return lock.save()


def _carried(pin: LinkPin, new: NewLink, code: Fingerprint | None) -> LinkPin:
    """Without its new hash, it keeps the one that was confirmed."""
    if code and code.hash != pin.hash:
        return pin._replace(link=str(new.link), method=code.method, hash=code.hash, was="")
    return pin._replace(link=str(new.link), was=pin.was or pin.link)
