"""What the repository's other `openspec/` folders exclude, wherever they are."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sdd import git
from sdd.codebase.patterns import PathPattern, PathTest, anchored, matcher
from sdd.errors import SddError
from sdd.project.config import read_exclude

CONFIG_NAME = re.compile(r"config\.ya?ml", re.IGNORECASE)
_MAX_BYTES = 2_000_000
_LIST_CONFIGS = (
    *("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
    *("--", ":(icase)*/openspec/config.y*ml"),
)


class OtherRoots:
    """Read from the disk, or from `commit` if there is one.

    A folder is named from the top of the repository and ends in a slash; the top itself is "".
    """

    def __init__(self, root: Path, top: Path | None, commit: str = "") -> None:
        self._root = root
        self._top = top or Path(root.anchor)
        self._is_in_git = bool(top)
        self._commit = commit
        self._own_folder = "".join(f"{name}/" for name in root.relative_to(self._top).parts)
        self._tests_by_folder: dict[str, list[tuple[str, PathTest]]] = {}
        self.unreadable: dict[str, SddError] = {}  # By folder, of those looked at so far.

    def exclude(self, path: str) -> bool:
        """Whether one of them hides a path from this root, or from the top if it starts `/`."""
        from_top = path[1:] if path.startswith("/") else self._own_folder + path
        for folder, matches in self._tests_over(from_top[: from_top.rfind("/") + 1]):
            if matches(from_top.removeprefix(folder)):
                return True
        return False

    def require_readable_above(self) -> None:
        folder = self._own_folder
        while folder:
            folder = _parent(folder)
            self._patterns_of(folder)

    def _tests_over(self, folder: str) -> list[tuple[str, PathTest]]:
        """Each root's patterns stand alone, so that a `!` in one can't undo another's."""
        if folder not in self._tests_by_folder:
            tests = self._tests_over(_parent(folder)) if folder else self._tests_beyond_packages()
            patterns = self._patterns_or_all(folder)
            if patterns:
                tests = [*tests, (folder, matcher(patterns))]
            self._tests_by_folder[folder] = tests
        return self._tests_by_folder[folder]

    def _tests_beyond_packages(self) -> list[tuple[str, PathTest]]:
        """A package writes a path outside itself from the top of the repository."""
        tests = []
        for folder in self._packages() - {"", self._own_folder}:
            with suppress(SddError):  # It is hidden whole, which is reported.
                if patterns := self._patterns_beyond(folder):
                    tests.append(("", matcher(patterns)))
        return tests

    def _patterns_beyond(self, folder: str) -> list[str]:
        """Those that name a path which the package doesn't have. `*.sql` names none."""
        beyond: list[str] = []
        for pattern in self._patterns_of(folder):
            for path, start in anchored(pattern).items():
                if pattern.startswith("!"):
                    beyond.append(f"!{path}")
                elif not os.path.lexists(f"{self._top}/{folder}{start}"):
                    beyond.append(path)
        return beyond

    def _packages(self) -> set[str]:
        if self._commit:
            return set(self._committed_configs)
        if not self._is_in_git:
            return set()
        listing = git.git(self._top, *_LIST_CONFIGS, env={"GIT_LITERAL_PATHSPECS": "0"})
        return {_parent(_parent(path)) for path in listing.split("\0")}

    def _patterns_or_all(self, folder: str) -> tuple[str, ...]:
        """A package whose `exclude` can't be read is hidden whole, and stops nobody else."""
        if folder == self._own_folder:
            return ()
        try:
            return self._patterns_of(folder)
        except SddError as error:
            self.unreadable[folder] = error
            return ("**",)

    def _patterns_of(self, folder: str) -> tuple[str, ...]:
        patterns: tuple[str, ...] = ()
        for path in self._config_paths(folder):
            try:
                text = self._read(path)
                if _may_exclude(text):
                    patterns += read_exclude(text)
            except SddError as error:
                error.path = Path(os.path.relpath(self._top / path, self._root)).as_posix()
                raise
        for pattern in patterns:
            assert isinstance(pattern, PathPattern)
            pattern.read_from_top_too(folder)
        return patterns

    def _config_paths(self, folder: str) -> list[str]:
        if self._commit:
            return self._committed_configs.get(folder, [])
        location = f"{self._top}/{folder}openspec"
        if not os.access(location, os.R_OK) or os.path.islink(location):
            return []
        try:
            with os.scandir(location) as entries:
                names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
        except NotADirectoryError:
            return []
        return [f"{folder}openspec/{name}" for name in sorted(names) if CONFIG_NAME.fullmatch(name)]

    @cached_property
    def _committed_configs(self) -> dict[str, list[str]]:
        listing = git.git(self._top, "ls-tree", "-r", "-z", "--name-only", self._commit)
        paths = defaultdict(list)
        for path in listing.split("\0"):
            folder, openspec, name = f"/{path}".rpartition("/openspec/")
            if openspec and CONFIG_NAME.fullmatch(name):
                paths[f"{folder}/"[1:]].append(path)
        return paths

    def _read(self, path: str) -> str:
        if self._commit:
            content = next(git.blobs(self._top, [f"{self._commit}:{path}"])) or b""
        else:
            try:
                with open(self._top / path, "rb") as file:
                    content = file.read(_MAX_BYTES + 1)
            except OSError as error:
                message = f"This can't be read: {error.strerror}."
                raise SddError("unreadable", message, "Check its permissions.") from None
        if len(content) > _MAX_BYTES:
            message = f"The file is larger than {_MAX_BYTES // 1_000_000} MB."
            raise SddError("too-large", message, "Shorten it.")
        return content.decode(errors="replace")


def _may_exclude(text: str) -> bool:
    """A file that is broken, but names no `exclude` outside its comments, hides nothing."""
    letters = text.replace("\0", "")  # UTF-16 has NULs between them.
    return bool(re.search(r"(?im)^(?![ \t]*#).*exclud", letters))


def _parent(folder: str) -> str:
    return folder[: folder.rfind("/", 0, -1) + 1]
