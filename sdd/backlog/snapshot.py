"""Reading a project from one commit, with no checkout."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any

from sdd import git
from sdd.backlog import claims, gate
from sdd.errors import OutsideError, SddError
from sdd.project.change import open_changes
from sdd.project.files import MAX_DOCUMENT_BYTES, FolderEntry
from sdd.project.project import Project, undated
from sdd.project.record import record_path

_REGULAR_FILE = "100"  # How git's modes 100644 and 100755 begin. A link's is 120000.
_REAL_OBJECTS = {"GIT_NO_REPLACE_OBJECTS": "1"}  # What is read must be what is pushed.


class Snapshot(Project):
    """The project's `openspec/` folder as one commit has it. Links are left out."""

    def __init__(self, project: Project, commit: str) -> None:
        super().__init__(project.root)
        self.commit = commit
        self._blob_ids: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        self._entries: dict[str, dict[str, FolderEntry]] = defaultdict(dict)
        self._fetch_lacking_files()
        self._list_tree()
        self._kept_names = self.change_names()

    def _fetch_lacking_files(self) -> None:
        """A diff makes a partial clone fetch them at once. A listing would fetch one at a time."""
        _, shared = claims.git_folders(self)
        if any(shared.glob("objects/pack/*.promisor")):
            empty_tree = git.git(self.root, "mktree").strip()
            diff = ("diff-tree", "-r", "--shortstat", empty_tree, self.commit, "--", "openspec")
            git.attempt(self.root, *diff, env=_REAL_OBJECTS)

    def _list_tree(self) -> None:
        ls_tree = ("ls-tree", "-r", "-t", "-l", "-z")
        listing = git.git(self.root, *ls_tree, self.commit, "--", "openspec", env=_REAL_OBJECTS)
        for line in listing.split("\0")[:-1]:
            details, _, path = line.partition("\t")
            mode, kind, object_id, size = details.split()
            if mode.startswith(_REGULAR_FILE) and not size.isdigit():
                raise _unreadable(path)
            if mode.startswith(_REGULAR_FILE) and int(size) <= MAX_DOCUMENT_BYTES:
                self._blob_ids[path] = object_id
            folder, _, name = path.rpartition("/")
            is_folder = kind == "tree"
            if (is_folder or path in self._blob_ids) and not name.startswith("."):
                self._entries[folder][name] = FolderEntry(name, is_folder)

    def entries(self, folder: str) -> list[Any]:
        return sorted(self._entries[folder].values())

    def read(self, path: str) -> str | None:
        if path not in self._blob_ids:
            return None
        self._load([path])
        try:
            return self._contents[path].decode()
        except UnicodeDecodeError:
            message = "The committed file is not UTF-8 text."
            raise SddError("not-utf8", message, "Save it as UTF-8.", path=path) from None

    @cached_property
    def backlog(self) -> gate.Backlog:
        """The gate's view of the commit, with no claims."""
        changes = open_changes(self)
        # All at once, or each ticket would cost a git process.
        self._load([record_path(change) for change in changes.values()])
        self._load([change.path("proposal") for change in changes.values()])
        tickets = {name: change.ticket for name, change in changes.items()}
        return gate.Backlog.of(self, tickets, claims={})

    def is_done(self, name: str) -> bool:
        archived = self.archived()
        if archived.drop_of(name):
            return False
        return name not in self.changes() and undated(name) in archived

    def preload(self, is_wanted: Callable[[str], bool]) -> None:
        """Read these files at once, where each would cost a git process."""
        self._load(list(filter(is_wanted, self._blob_ids)))

    def _load(self, paths: list[str]) -> None:
        unread = [path for path in paths if path in self._blob_ids and path not in self._contents]
        blob_ids = [self._blob_ids[path] for path in unread]
        contents = git.blobs(self.root, blob_ids, env=_REAL_OBJECTS)
        for path, content in zip(unread, contents, strict=True):
            if content is None:
                raise _unreadable(path)
            self._contents[path] = content


def _unreadable(path: str) -> OutsideError:
    fix = "In a partial clone, check that `git fetch` works. Otherwise run `git fsck`."
    return OutsideError("git-failed", "Git can't read the committed file.", fix, path=path)
