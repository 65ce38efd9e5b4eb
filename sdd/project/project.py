"""A project: its root, its configuration, and the changes and specs in its `openspec/` folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sdd import git
from sdd.documents.top_keys import top_level_value
from sdd.errors import SddError, UsageError
from sdd.project import elsewhere
from sdd.project.archive_index import ARCHIVE as ARCHIVE
from sdd.project.archive_index import ArchiveIndex, drop_in
from sdd.project.change_names import ChangeNames
from sdd.project.elsewhere import StorePointer
from sdd.project.files import ProjectFiles
from sdd.project.leftovers import is_left_over
from sdd.project.names import change_meant, folder_meant, require_good_name
from sdd.project.names import slug as slug
from sdd.project.names import undated as undated
from sdd.project.schemas import Schemas
from sdd.wording import did_you_mean, shell_name

# Imported where they are used: `sdd list` seldom needs them, and is mostly start-up time.
if TYPE_CHECKING:
    from sdd.codebase.dependencies.installed import Dependencies
    from sdd.codebase.view import Codebase
    from sdd.project.config import Config
    from sdd.render import Templates

CHANGES = "openspec/changes"
SPECS = "openspec/specs"


class Project(ProjectFiles):
    """A subclass that replaces `read` and `entries` shows a commit, or edits that aren't saved."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.top = git.top_level(self.root)
        self.start = self.root  # The folder in which the command was given.
        self.followed: StorePointer | None = None  # What led here, if the root is a store.
        self._kept_names: ChangeNames | None = None

    @classmethod
    def find(cls, directory: str | os.PathLike[str] = ".") -> "Project":
        """The nearest folder upward with an `openspec/`, within the repository if there is one."""
        start = Path(directory).resolve()
        if not start.is_dir():
            raise UsageError("no-such-folder", f"{directory} is not a folder.", "Check -C.")
        top = git.top_level(start)
        upward = (start, *start.parents)
        roots = (folder for folder in upward if (folder / "openspec").is_dir() or folder == top)
        project = cls(next(roots, start))
        project.start = start
        return project

    @classmethod
    def find_plans(cls, directory: str | os.PathLike[str] = ".") -> "Project":
        """The same, or the store that holds its plans: for a command that needs no code."""
        project = cls.find(directory)
        pointer = project.pointer_in_force
        if not (project.root / "openspec").is_dir():
            elsewhere.refuse_if_plans_are_below(project.root)
            pointer = elsewhere.default_pointer()
        if not pointer:
            return project
        store = cls(pointer.folder())
        store.followed = pointer
        return store

    @property
    def _pointer(self) -> StorePointer | None:
        """OpenSpec's `store:` key, which is not sdd's own `sdd.store`."""
        path = self.config_path
        try:
            text = self.read(path) or ""
        except SddError:  # Whoever needs the configuration reports that.
            return None
        with blaming(path):
            named = top_level_value(text, "store")
        return StorePointer(named.text, path, named.line) if named else None

    @cached_property
    def pointer_in_force(self) -> StorePointer | None:
        """As in OpenSpec, a folder of changes or specs here switches the pointer off."""
        if (self.root / CHANGES).is_dir() or (self.root / SPECS).is_dir():
            return None
        return self._pointer

    def ignored_pointer(self) -> SddError | None:
        """Why a `store:` key has no effect, if there is such a key."""
        try:
            pointer = self._pointer
        except SddError as error:
            return error
        if pointer and not self.pointer_in_force:
            return pointer.ignored()
        return None

    def require_plans_here(self) -> None:
        if self.pointer_in_force:
            raise self.pointer_in_force.refusal()

    @property
    def prefix(self) -> str:
        """The way from the git top level to the root, ending in a slash; or nothing."""
        if self.top is None or self.top == self.root:
            return ""
        return f"{self.root.relative_to(self.top).as_posix()}/"

    @property
    def config_path(self) -> str:
        return self.first_file("openspec", "config.yaml", "config.yml")

    @cached_property
    def config(self) -> "Config":
        from sdd.project.config_files import load_config

        return load_config(self)

    @cached_property
    def codebase(self) -> "Codebase":
        from sdd.codebase.view import Codebase, matcher

        exclude = self.config.sdd.exclude
        if exclude:
            matcher(exclude)  # A bad pattern is refused here, and not at some later question.
        return Codebase(self.root, exclude)

    @cached_property
    def dependencies(self) -> "Dependencies":
        from sdd.codebase.dependencies.installed import Dependencies

        return Dependencies(self.codebase)

    @cached_property
    def templates(self) -> "Templates":
        from sdd.render import Templates

        return Templates(self.read)

    @cached_property
    def schemas(self) -> Schemas:
        return Schemas(self.read, self.entries, self.config_path)

    def path(self, path: str) -> Path:
        if path.startswith((CHANGES, SPECS)):  # Nothing is written but by way of this.
            self.require_plans_here()
        return super().path(path)

    # Changes and specs

    def changes(self) -> list[str]:
        """The names of the open changes."""
        archived = self.archived()
        names = []
        for entry in self.entries(CHANGES):
            if not entry.is_dir() or entry.name == "archive":
                continue
            namesake = archived.newest(entry.name)
            if not namesake or not is_left_over(self, f"{CHANGES}/{entry.name}", namesake):
                names.append(entry.name)
        return names

    def change_names(self) -> ChangeNames:
        return self._kept_names or ChangeNames(lambda: [*self.changes(), *self.archived()])

    @contextmanager
    def keeping_names(self) -> Iterator[None]:
        """Around a loop over tickets, each of which could list all the changes again."""
        earlier, self._kept_names = self._kept_names, self.change_names()
        try:
            yield
        finally:
            self._kept_names = earlier

    def archived(self) -> ArchiveIndex:
        """Each done change's name, without its date, and its newest folder."""
        return ArchiveIndex(self.archive_folders(), self)

    def archive_folders(self) -> list[str]:
        return [entry.name for entry in self.entries(ARCHIVE) if entry.is_dir()]

    def specs(self) -> dict[str, str]:
        """Each main spec's capability, and its file."""
        files = {}
        for path in self.markdown_under(SPECS):
            capability, _, file_name = path.removeprefix(f"{SPECS}/").rpartition("/")
            if file_name.lower() == "spec.md":
                files[capability or "spec"] = path
        return files

    def change_meant(self, given: str) -> str:
        """The one reading of a change's name, or of any path to it or to a file in it."""
        starts = [self.start, Path(), self.root, self.top or self.root]
        return change_meant(given, self.root / CHANGES, self.changes(), starts)

    def archive_folder(self, name: str) -> str:
        """The newest folder in the archive for what `change_meant` gave, or nothing."""
        return folder_meant(name.removeprefix("archive/"), self.archive_folders())

    def require_open(self, given: str) -> str:
        """The name of an open change, given as a name or a path; or a refusal that suggests one."""
        self.require_plans_here()
        name = self.change_meant(given)
        open_names = self.changes()
        if name in open_names:
            return name
        self._refuse_archived(name)
        self.require_files()
        if not (self.root / "openspec").is_dir():
            elsewhere.refuse_if_plans_are_below(self.root)
        fix = f"{did_you_mean(name, open_names)}`sdd list --branches` shows the open changes."
        if CHANGES in name:
            fix = f"That is not in {self.root / CHANGES}. For another project, give -C."
        raise SddError("no-such-change", f"There is no change named {name}.", fix)

    def _refuse_archived(self, name: str) -> None:
        folder = self.archive_folder(name)
        if not folder:
            return
        message = f"{name} is done and archived."
        if drop := drop_in(self, f"{ARCHIVE}/{folder}"):
            message = f"{name} was dropped: {drop.reason}"
        raise SddError("already-archived", message, f"Read it with `sdd show {shell_name(name)}`.")

    def require_files(self, store: str = "") -> None:
        """Refuse a store that keeps no files: this one, or else the configured one."""
        if not store:
            with suppress(SddError):  # Whoever needs the configuration reports that it is broken.
                store = self.config.sdd.store
        if store in ("engram", "none"):
            message = f"The gate, planning and delivery need files, and the {store} store has none."
            raise SddError("needs-files", message, "Set `sdd.store` to openspec or hybrid.")

    def require_usable(self, given: str) -> str:
        """The name of an open change or a good name for a new one, given as a name or a path."""
        self.require_plans_here()
        name = self.change_meant(given)
        if name in self.changes():
            return name
        if name.startswith("archive/"):
            self._refuse_archived(name)
        return require_good_name(name)


@contextmanager
def blaming(path: str, line: int = 0) -> Iterator[None]:
    """Name the file in errors from the parsers, which see only its text."""
    try:
        yield
    except SddError as error:
        error.path = error.path or path
        error.line = error.line or line
        raise
