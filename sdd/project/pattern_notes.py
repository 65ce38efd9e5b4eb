"""What is worth saying about path patterns that are valid, and yet don't do what was meant."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from sdd import git
from sdd.codebase.patterns import PathPattern, matcher, spellings
from sdd.codebase.view import Codebase
from sdd.documents.pins import is_dependency
from sdd.errors import SddError
from sdd.project.other_roots import OtherRoots
from sdd.project.project import Project

_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


class UnmatchedPattern(NamedTuple):
    key: str  # Such as `sdd.exclude`.
    pattern: str
    line: int

    @property
    def message(self) -> str:
        return f"In `{self.key}`, `{self.pattern}` matches no file."

    @property
    def fix(self) -> str:
        if self.pattern.startswith("!"):
            return "A `!` only takes back what an earlier pattern matched. Correct or delete it."
        return "Correct it, unless those files are still to come."


def unmatched_patterns(project: Project) -> list[UnmatchedPattern]:
    """The patterns of `exclude` and `sensitive` that match nothing. With none, nothing is read."""
    settings = project.config.sdd
    lists = {"sdd.exclude": settings.exclude, "sdd.delivery.sensitive": settings.delivery.sensitive}
    files = _AllFiles(project)
    unmatched = []
    for key, patterns in lists.items():
        for position, pattern in enumerate(patterns):
            assert isinstance(pattern, PathPattern)
            if pattern.startswith("!"):
                is_used = files.has_one_taken_back(patterns[:position], pattern)
            else:
                is_used = files.has_match(pattern)
            if not is_used and not is_dependency(pattern.removeprefix("!")):
                unmatched.append(UnmatchedPattern(key, str(pattern), pattern.line))
    return unmatched


def unreadable_roots(project: Project) -> list[SddError]:
    """The fault of each package that is hidden whole, because its `exclude` can't be read."""
    other_roots = OtherRoots(project.root, project.top)
    is_excluded_here = matcher(list(project.config.sdd.exclude))
    for path in Codebase(project.root).paths():
        if "/openspec/" in path and not is_excluded_here(path):
            other_roots.exclude(path)
    return list(other_roots.unreadable.values())


class _AllFiles:
    """Hidden files too. Each listing is made only if the ones before it didn't settle a pattern."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def has_match(self, pattern: str) -> bool:
        matches = matcher([pattern])
        if any(map(matches, self._listed)) or any(map(matches, self._ignored)):
            return True
        return self._may_match_ignored(pattern) or any(map(matches, self._outside))

    def has_one_taken_back(self, earlier: Sequence[str], negation: str) -> bool:
        matched_before = matcher(earlier)
        matches_after = matcher([*earlier, negation])
        return any(matched_before(path) and not matches_after(path) for path in self._listed)

    def _may_match_ignored(self, pattern: str) -> bool:
        """Git names an ignored folder, and not the files in it."""
        folders = tuple(path.lower() for path in self._ignored if path.endswith("/"))
        return any(line.lstrip("/").startswith(folders) for line in spellings(pattern))

    @cached_property
    def _listed(self) -> list[str]:
        return Codebase(self._project.root).paths()

    @cached_property
    def _ignored(self) -> list[str]:
        return git.attempt(self._project.root, *_LIST_IGNORED).stdout.split("\0")[:-1]

    @cached_property
    def _outside(self) -> list[str]:
        """Work on a package may touch the rest of the repository."""
        if not self._project.top or not self._project.prefix:
            return []
        return git.git(self._project.top, "ls-files", "-z").split("\0")[:-1]
