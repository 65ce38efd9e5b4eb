"""A spec's lock: finding a link's pins in it, and working out its next text."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sdd.documents.evidence_lock import LOCK_NAME, LinkPin, Lock, damaged, lock_text, read_lock
from sdd.documents.links import Link
from sdd.documents.specs import Requirement
from sdd.errors import SddError
from sdd.evidence.versions import CodeVersion, Fingerprint
from sdd.project.project import SPECS, Project, blaming

ATTRIBUTES = f"{SPECS}/.gitattributes"
# Without it, two branches that each start a lock would conflict, whatever they wrote in it.
_JOIN_LINES = f"{LOCK_NAME} merge=union\n"
_HASH_DIGITS = 12


class SpecLock:
    """The pins of these requirements, in memory. It raises if the file must be left alone."""

    def __init__(
        self, project: Project, spec_path: str, requirements: Sequence[Requirement]
    ) -> None:
        self.path = lock_path(spec_path)
        self._project = project
        self._requirements = requirements
        self.saved, (pins, self.fault) = _read(project, self.path)
        self._pins: dict[tuple[str, str], list[LinkPin]] = defaultdict(list)
        self._orphans: dict[str, list[LinkPin]] = defaultdict(list)  # By link.
        names = {requirement.name for requirement in requirements}
        for pin in pins:
            self._pins[pin.requirement, pin.link].append(pin)
            if pin.requirement not in names:
                self._orphans[pin.link].append(pin)

    def pins_of(self, requirement: Requirement, link: Link) -> list[LinkPin]:
        """A merge may leave several. A renamed requirement has those under a name that is gone."""
        own = self._pins.get((requirement.name, str(link)))
        if own is not None:
            return own
        orphans = self._orphans.get(str(link), [])
        same_words = [pin for pin in orphans if pin.words == words_hash(requirement)]
        return same_words or orphans

    def follow_names(self, new_names: Mapping[str, str | None]) -> None:
        """Move the pins of renamed requirements. A removed one has None, and loses its pins."""
        pins = {}
        for (name, link), own in self._pins.items():
            new_name = new_names.get(name, name)
            if new_name:
                pins[new_name, link] = own
        self._pins = pins
        for link, orphans in self._orphans.items():
            self._orphans[link] = [pin for pin in orphans if pin.requirement not in new_names]

    def set_pins(self, requirement: Requirement, link: Link, pins: Iterable[LinkPin]) -> None:
        self._pins[requirement.name, str(link)] = list(pins)

    def follow_replaced_links(self, code: CodeVersion | None = None) -> None:
        """Give a link with no pin those of a gone link, which its requirement had in its place."""
        pinned_links = defaultdict(list)  # By name; a renamed requirement is known by its words.
        for name, link in self._pins:
            pinned_links[name].append(link)
        for link, orphans in self._orphans.items():
            for pin in orphans:
                pinned_links[pin.words].append(link)

        for requirement in self._requirements:
            unpinned = [link for link in requirement.links if not self.pins_of(requirement, link)]
            if not unpinned:
                continue
            earlier = pinned_links[requirement.name] + pinned_links[words_hash(requirement)]
            if left := self._left_pins(requirement, earlier):
                from sdd.evidence.replaced_links import inherited_pins  # It loads the outlines.

                code = code or CodeVersion(self._project.codebase)
                for new, pins in inherited_pins(left, unpinned, code).items():
                    self.set_pins(requirement, new, pins)
                for old in left:  # They are handed on only once.
                    self.set_pins(requirement, old, [])

    def _left_pins(self, requirement: Requirement, earlier: list[str]) -> dict[Link, list[LinkPin]]:
        """Those of the earlier links that the requirement no longer has."""
        present = set(map(str, requirement.links))
        left = {}
        for text in earlier:
            link = Link.parse("code", text)
            if text not in present and (pins := self.pins_of(requirement, link)):
                left[link] = pins
        return left

    def pin(self, requirement: Requirement, link: Link, code: Fingerprint, commit: str) -> bool:
        """Whether that is news. A pin that holds already keeps its commit, and so its line."""
        words = words_hash(requirement)
        holding = [pin for pin in self.pins_of(requirement, link) if holds(pin, words, code)]
        new = LinkPin(requirement.name, words, str(link), code.hash, code.method, commit)
        self.set_pins(requirement, link, holding[:1] or [new])
        return not holding

    def text(self) -> str | None:
        """Less the pins of links and requirements that are gone; None if no pin is left."""
        self.follow_replaced_links()
        pins = []
        for requirement in self._requirements:
            for link in sorted(requirement.links):
                for pin in self.pins_of(requirement, link):
                    pins.append(pin._replace(requirement=requirement.name))
        if not pins:
            return None
        text = lock_text([requirement.name for requirement in self._requirements], pins)
        if self.saved and "\r\n" in self.saved:
            return text.replace("\n", "\r\n")
        return text

    def edits(self) -> dict[str, str | None]:
        """The files to write, by path; None for one to delete."""
        text = self.text()
        if text == self.saved:
            return {}
        edits = {self.path: text}
        if text is not None:
            attributes = self._project.read(ATTRIBUTES) or ""
            if LOCK_NAME not in attributes:
                edits[ATTRIBUTES] = f"{attributes.rstrip()}\n{_JOIN_LINES}".lstrip("\n")
        return edits

    def save(self) -> list[str]:
        """Returns the paths of the files that changed."""
        edits = self.edits()
        for path, text in edits.items():
            if text is None:
                self._project.path(path).unlink()
            else:
                self._project.write(path, text)
        return list(edits)


def lock_path(spec_path: str) -> str:
    return f"{posixpath.dirname(spec_path)}/{LOCK_NAME}"


def words_hash(requirement: Requirement) -> str:
    return hashlib.sha256(" ".join(requirement.words).encode()).hexdigest()[:_HASH_DIGITS]


def holds(pin: LinkPin, words: str, code: Fingerprint) -> bool:
    return pin.words == words and (pin.method, pin.hash) == code


def _read(project: Project, path: str) -> tuple[str | None, Lock]:
    try:
        text = project.read(path)
    except SddError as error:
        if error.code != "not-utf8":
            raise
        text = project.path(path).read_bytes().decode(errors="replace")
        return text, Lock(read_lock(text).pins, damaged("The lock is not UTF-8 text.", error.line))
    with blaming(path):
        return text, Lock() if text is None else read_lock(text)
