"""Which files a model may see, and their text. Every read of code goes through here."""

import os
import posixpath
import re
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

from sdd import git
from sdd.codebase.patterns import PathTest
from sdd.codebase.patterns import matcher as matcher
from sdd.codebase.secret_names import is_secret
from sdd.errors import SddError
from sdd.wording import did_you_mean

MAX_FILES = 500_000
MAX_FILE_BYTES = 10_000_000
_BINARY_PROBE_BYTES = 8000  # As in git: a NUL this early makes a file binary.
_MAX_SUGGESTED = 5
_MAX_COMPARED = 500

_OUTSIDE_START = r"/|\.\.(?:/|$)|[A-Za-z]:/|~/"  # /etc, ../other, C:/Users, ~/notes
_LIST_FILES = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


class Codebase:
    """Tracked files and unignored untracked ones, less secrets, links and `exclude`."""

    def __init__(self, root: Path, exclude: Sequence[str] = ()) -> None:
        self.root = root.resolve()
        self.top = git.top_level(self.root)
        self.exclude = exclude
        self.also_hidden: set[str] = set()  # For one run, such as a log that is attached to it.
        self._last_listing: Mapping[str, os.stat_result] = {}

    def files(self) -> dict[str, os.stat_result]:
        """The visible files as they are now, by POSIX path from the root."""

        # One look at each folder, where resolving its whole path would take one at every level.
        @cache
        def is_free_of_links(folder: str) -> bool:
            if not folder:
                return True
            parent = folder.rpartition("/")[0]
            return self._is_real_folder(folder) and is_free_of_links(parent)

        files = {}
        for path, status in self._statuses(self._listed_by_git()):
            folder = path.rpartition("/")[0]
            if stat.S_ISREG(status.st_mode) and is_free_of_links(folder) and not self.hidden(path):
                files[path] = status
        self._last_listing = files
        return files

    def visible_among(self, paths: Collection[str]) -> list[str]:
        """Those of these that `files` has. If git tracks them all, the tree isn't walked."""
        is_real = cache(lambda folder: not self._leads_elsewhere(folder))
        present = []
        for path in paths:
            with suppress(OSError, ValueError):
                is_file = stat.S_ISREG(os.lstat(f"{self.root}/{path}").st_mode)
                if is_file and is_real(path.rpartition("/")[0]) and not self.hidden(path):
                    present.append(path)
        known = self._last_listing
        if any(path not in known and path not in self._tracked for path in present):
            known = self.files()
        return [path for path in present if path in known or path in self._tracked]

    def paths(self) -> list[str]:
        """All that git lists, hidden files included. It is never for a model."""
        return [path for path, _ in self._statuses(self._listed_by_git())]

    def hidden(self, path: str) -> bool:
        """Whether a path, existing or not, is a well-known secret or is excluded."""
        return is_secret(path) or self._is_excluded(path) or path in self.also_hidden

    def relative(self, path: str) -> str:
        """A path as a model or a person wrote it, from the root; "" is the root itself."""
        normal = posixpath.normpath(path.strip().replace("\\", "/") or ".")
        from_root = f"{normal}/".removeprefix(f"{self.root.as_posix()}/").rstrip("/")
        if os.path.isabs(from_root):
            from_root = self._by_another_spelling(from_root)
        if normal == "/" or re.match(_OUTSIDE_START, from_root) or "\0" in from_root:
            fix = "Give a path from the project's root, such as src/main.py."
            raise SddError("outside-root", f"{path} is outside the project.", fix)
        if from_root == ".":
            return ""
        return from_root

    def _by_another_spelling(self, path: str) -> str:
        """A whole path may spell the root as `c:` for `C:`, or by macOS's link `/tmp`."""
        if path.startswith("//"):  # To look at it, Windows would log in to that host.
            return path
        names = path.split("/")
        with suppress(OSError, ValueError):
            for depth in range(1, len(names) + 1):
                if os.path.samefile("/".join(names[:depth]) + "/", self.root):
                    return "/".join(names[depth:])
        return path

    def find(self, path: str, withheld: PathTest | None = None) -> str:
        """The visible file that a path names, following a link that stays among visible files.

        A refusal suggests no file that is `withheld`.
        """
        path = self.relative(path)
        real_path = self._real_path(path)
        if real_path.is_relative_to(self.root):
            target = real_path.relative_to(self.root).as_posix()
        else:
            target = ""  # No visible file has this path.
        # Listing the files is slow, so it is done again only for one that the last listing lacks.
        if self.hidden(path) or target not in self._last_listing:
            self.files()
        if not self.hidden(path) and target in self._last_listing:
            return target
        raise SddError(
            "no-such-file",
            f"{path or '.'} is not a file that sdd may show: it is absent, ignored or excluded.",
            f"{self._suggestion_for(path, withheld)}`list` shows what there is.",
        )

    def lines(self, path: str) -> list[str]:
        """A visible file's lines, without their ends."""
        return read_lines(self.root / self.find(path), path)

    @contextmanager
    def scratch_git(self) -> Iterator[dict[str, str]]:
        """The environment of a throwaway repository laid over the root, writing nothing in it."""
        from sdd import disk

        with disk.temporary_folder() as folder:
            options = ("--quiet", "--bare", "--template=", "--object-format=sha1")
            git.git(folder, "init", *options)
            yield {"GIT_DIR": str(folder), "GIT_WORK_TREE": str(self.root)}

    def _listed_by_git(self) -> list[str]:
        if self.top:
            listing = git.git(self.root, *_LIST_FILES)
        else:
            with self.scratch_git() as env:
                listing = git.git(self.root, *_LIST_FILES, env=env)
        paths = listing.split("\0")[:-1]
        if len(paths) > MAX_FILES:
            raise SddError(
                "too-many-files",
                f"{self.root} holds more than {MAX_FILES:,} files.",
                "Ignore generated folders in .gitignore, or make a folder `openspec` in one "
                "package and run sdd there.",
            )
        return paths

    def _statuses(self, paths: list[str]) -> Iterator[tuple[str, os.stat_result]]:
        """Each of the paths that exists, with its status."""
        prefix = f"{self.root}/"  # Joining strings is much quicker than joining paths.
        for path in paths:
            try:
                status = os.lstat(prefix + path)
            except OSError:
                continue
            # Git lists a submodule, or a repository inside this one, as a single folder.
            if stat.S_ISDIR(status.st_mode) and os.path.exists(f"{prefix}{path}/.git"):
                yield from self._statuses(self._listed_in_repository(path.rstrip("/")))
            else:
                yield path, status

    def _listed_in_repository(self, folder: str) -> list[str]:
        if self._leads_elsewhere(folder):
            return []
        names = git.attempt(self.root / folder, *_LIST_FILES).stdout.split("\0")[:-1]
        return [f"{folder}/{name}" for name in names if name != "./"]

    def _is_real_folder(self, folder: str) -> bool:
        """Whether it is a folder itself, and neither a link nor one of Windows's junctions."""
        status = os.lstat(f"{self.root}/{folder}")
        may_be_junction = getattr(status, "st_reparse_tag", 0)
        if may_be_junction and self._leads_elsewhere(folder):
            return False
        return stat.S_ISDIR(status.st_mode)

    def _leads_elsewhere(self, folder: str) -> bool:
        return self._real_path(folder) != self.root / folder

    def _real_path(self, path: str) -> Path:
        return Path(os.path.realpath(self.root / path))

    def _suggestion_for(self, path: str, withheld: PathTest | None) -> str:
        """Files of the same name in other folders, or else a similar name in the same folder."""
        folder, _, name = path.rpartition("/")
        shown = [known for known in self._last_listing if not (withheld and withheld(known))]
        namesakes = [known for known in shown if posixpath.basename(known) == name]
        if namesakes:
            return f"Did you mean {' or '.join(namesakes[:_MAX_SUGGESTED])}? "
        neighbours = [known for known in shown if known.startswith(folder)]
        return did_you_mean(path, neighbours[:_MAX_COMPARED])

    @cached_property
    def _tracked(self) -> frozenset[str]:
        if not self.top:
            return frozenset()
        return frozenset(git.git(self.root, "ls-files", "-z", "--cached").split("\0"))

    @cached_property
    def _is_excluded(self) -> PathTest:
        return matcher(self.exclude)


def read_lines(file: Path, path: str) -> list[str]:
    """`path` is how a refusal names the file."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        message = f"{path} can't be read: {error.strerror}."
        raise SddError("no-such-file", message, "Go on without it.") from None
    if len(content) > MAX_FILE_BYTES or b"\0" in content[:_BINARY_PROBE_BYTES]:
        message = f"{path} is binary, or larger than {MAX_FILE_BYTES // 10**6} MB."
        raise SddError("not-text", message, "Go on without it.")
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not text:
        return []
    return text.removesuffix("\n").split("\n")
