"""Which requirements have links, which govern some files, and whose code a diff changes."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sdd import git
from sdd.documents.links import Link, may_have_links
from sdd.documents.specs import Requirement, read_spec
from sdd.errors import SddError, UsageError
from sdd.project.names import spelled_as_known
from sdd.project.project import SPECS, Project


class Governing(NamedTuple):
    """A requirement of a main spec, and those of its links that are in question."""

    capability: str
    path: str  # Of the spec.
    requirement: Requirement
    links: Sequence[Link]


def spec_meant(project: Project, given: str) -> str:
    """The capability that is given by name, or by a path to its spec or its lock; or nothing."""
    specs = project.specs()
    name = given.replace("\\", "/").rstrip("/")
    if name not in specs:
        name = name.rpartition(f"{SPECS}/")[2].removeprefix("specs/")
        name = spelled_as_known(name.removesuffix("/spec.md").removesuffix("/evidence.lock"), specs)
    return name if name in specs else ""


def linked_requirements(project: Project) -> Iterator[Governing]:
    """Each requirement of the main specs that has links, with all of them."""
    for capability, path in project.specs().items():
        with suppress(SddError):  # `sdd check` reports a spec that can't be read.
            text = project.read(path) or ""
            if not may_have_links(text):
                continue
            for requirement in read_spec(text).requirements:
                if requirement.links:
                    yield Governing(capability, path, requirement, requirement.links)


def requirements_governing(project: Project, paths: Collection[str]) -> list[Governing]:
    """The requirements that link to any of these files. It reads no code."""
    wanted = set(paths)
    linked = list(linked_requirements(project))
    return _only(linked, {link for each in linked for link in each.links if link.path in wanted})


def requirements_changed(project: Project, revision: str) -> list[Governing]:
    """The requirements whose linked code differs between a revision and the working tree.

    The specs are taken as they are now, and no lock is read. Code that is in only one of the two
    versions differs too.
    """
    from sdd.evidence.versions import CodeVersion  # Specs without links need none of it.

    linked = list(linked_requirements(project))
    if not linked:
        return []
    before = CodeVersion(project.codebase, _commit(project, revision))
    after = CodeVersion(project.codebase)
    links = {link for each in linked for link in each.links}
    paths = {link.path for link in links}
    old_files = dict(before.contents(paths))
    same = {path for path, content in after.contents(paths) if old_files.get(path) == content}
    doubtful = [link for link in links if link.path not in same]
    old_hashes = before.fingerprints(doubtful)
    new_hashes = after.fingerprints(doubtful)
    return _only(linked, {link for link in doubtful if old_hashes[link] != new_hashes[link]})


def _only(linked: Sequence[Governing], links: Collection[Link]) -> list[Governing]:
    narrowed = []
    for each in linked:
        if among := [link for link in each.links if link in links]:
            narrowed.append(each._replace(links=among))
    return narrowed


def _commit(project: Project, revision: str) -> str:
    commit = git.commit_id(project.root, revision)
    if not commit:
        fix = "Name a branch, a tag or a commit that `git log` shows, or fetch it first."
        raise UsageError("no-such-revision", f"This clone has no commit {revision}.", fix)
    return commit
