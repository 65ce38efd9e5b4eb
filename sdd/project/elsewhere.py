"""A project whose plans are elsewhere: in an OpenSpec store, or in a package further down."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.errors import SddError
from sdd.project import openspec_home
from sdd.wording import did_you_mean, join_names, shell_word

_OWN_STORES = ("openspec", "engram", "hybrid", "none")
_PLANS_FILE = r"(?P<root>.+?)/openspec/(?:changes/|specs/|config\.ya?ml$)"
_SHALLOW_PLANS = ("*/openspec/*", "*/*/openspec/*")


class StorePointer(NamedTuple):
    """A store's id, and where it was named."""

    id: str
    path: str = ""
    line: int = 0

    def folder(self) -> Path:
        """Only the user's own registry says where a store is: a repository can't name a path."""
        stores = openspec_home.registered_stores()
        register = f"`openspec store register PATH --id {shell_word(self.id)}`"
        if self.id not in stores:
            fix = f"{did_you_mean(self.id, stores)}Register it with {register}."
            if self.id in _OWN_STORES:
                fix = "For sdd's own setting, indent it under a line that says `sdd:`."
            raise self._error("store-unknown", "which isn't registered on this machine", fix)
        folder = stores[self.id]
        if not folder.is_absolute() or not os.path.isdir(folder / "openspec"):
            fix = f"Restore that folder, or register the store again with {register}."
            raise self._error("store-unknown", f"but there is no openspec/ in {folder}", fix)
        return folder

    def refusal(self) -> SddError:
        """For a command that would look for a change here, or make one and so end the pointer."""
        folder = self.folder()
        fix = (
            "`sdd list`, `show`, `check`, `ready` and `block` follow it there, and so does "
            f"`sdd archive NAME {directory_flag(folder)}`. Write and build changes with OpenSpec, "
            "or delete the `store` line to keep them with the code."
        )
        return self._error("plans-in-store", f"at {folder}, where this command can't work", fix)

    def ignored(self) -> SddError:
        message = (
            f"The store {self.id} is not used, by sdd or by OpenSpec, "
            "while openspec/ has a changes/ or specs/ folder of its own."
        )
        fix = "Move those folders' contents to the store and delete them, or delete this line."
        return SddError("store-ignored", message, fix, path=self.path, line=self.line)

    def _error(self, code: str, remark: str, fix: str) -> SddError:
        message = f"This project's plans are in the OpenSpec store {self.id}, {remark}."
        return SddError(code, message, fix, path=self.path, line=self.line)


def default_pointer() -> StorePointer | None:
    """The user's own choice of a store, for folders that have no `openspec/`."""
    id = openspec_home.default_store()
    return StorePointer(id) if id else None


def directory_flag(folder: Path) -> str:
    return f"-C {shell_word(str(folder))}"


def refuse_if_plans_are_below(root: Path) -> None:
    """For a root with no `openspec/`: an empty board would hide those of its packages."""
    packages = _packages_with_plans(root)
    if not packages:
        return
    places = join_names([f"{package}/" for package in packages])
    message = f"There is no openspec/ in {root}, but there is one in {places}."
    first = root / packages[0]
    if first.is_relative_to(Path.cwd()):
        first = first.relative_to(Path.cwd())
    fix = f"Run this again with `{directory_flag(first)}`. In the action, set `directory`."
    raise SddError("no-openspec", message, fix)


def _packages_with_plans(root: Path) -> list[str]:
    """Outside a repository nothing says what to ignore, so only two levels are looked at."""
    paths = []
    if git.top_level(root):
        ls_files = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        as_glob = {"GIT_LITERAL_PATHSPECS": "0"}
        paths = git.attempt(root, *ls_files, "*/openspec/*", env=as_glob).stdout.split("\0")
    else:
        for pattern in _SHALLOW_PLANS:
            for entry in root.glob(pattern):
                slash = "/" if os.path.isdir(entry) else ""
                paths.append(entry.relative_to(root).as_posix() + slash)
    packages = set()
    for path in paths:
        match = re.match(_PLANS_FILE, path)
        if match and not path.startswith("."):
            packages.add(match["root"])
    present = [package for package in packages if os.path.isdir(root / package / "openspec")]
    return sorted(present, key=lambda package: (package.count("/"), package))
