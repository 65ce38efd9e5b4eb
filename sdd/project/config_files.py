"""The configuration files that bear on a project: its own, and those of the other roots."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from sdd.codebase.patterns import Exclusions, PathPattern
from sdd.errors import SddError
from sdd.project.config import Config, read_config
from sdd.project.other_roots import CONFIG_NAME, OtherRoots

_HOME_FOLDER = r"/(?:home|Users)/[^/]+/."


class Root(Protocol):
    """As much of a Project as is needed here. One that reads a commit also has `commit`."""

    root: Path
    top: Path | None

    @property
    def prefix(self) -> str: ...
    @property
    def config_path(self) -> str: ...
    def entries(self, folder: str) -> list[Any]: ...
    def read(self, path: str) -> str | None: ...


def load_config(project: Root) -> Config:
    """The project's settings. Its `exclude` also hides what the repository's other roots do."""
    config = _read_file(project, project.config_path)
    for entry in project.entries("openspec"):
        path = f"openspec/{entry.name}"
        if path != project.config_path and CONFIG_NAME.fullmatch(entry.name):
            _refuse_shadowed(project, path, config)

    other_roots = OtherRoots(project.root, project.top, getattr(project, "commit", ""))
    other_roots.require_readable_above()
    exclude = Exclusions(config.sdd.exclude)
    exclude.by_other_roots = other_roots.exclude
    return replace(config, sdd=replace(config.sdd, exclude=exclude))


def _read_file(project: Root, path: str) -> Config:
    try:
        config = read_config(project.read(path) or "")
        _fit_to_root(project, "sdd.exclude", config.sdd.exclude)
        _fit_to_root(project, "sdd.delivery.sensitive", config.sdd.delivery.sensitive)
    except SddError as error:
        error.path = error.path or path
        raise
    return config


def _refuse_shadowed(project: Root, path: str, config: Config) -> None:
    """A second file does no harm while it says nothing that the first doesn't."""
    shadowed = _read_file(project, path)
    unset = Config()
    for part in ("context", "rules", "sdd"):
        if getattr(shadowed, part) not in (getattr(unset, part), getattr(config, part)):
            message = f"Its `{part}` is not read, because {project.config_path} is there too."
            fix = f"Move what it says into {project.config_path}, and delete it."
            raise SddError("config-invalid", message, fix, path=path, line=1)


def _fit_to_root(project: Root, key: str, patterns: Sequence[str]) -> None:
    """Settle what only the files can tell about a pattern."""
    for pattern in patterns:
        assert isinstance(pattern, PathPattern)
        path = pattern.removeprefix("!")
        if _is_absolute(project, path):
            message = f"In `{key}`, `{pattern}` is an absolute path."
            fix = "Write it from the folder that holds openspec/, such as `private/`."
            raise SddError("config-invalid", message, fix, line=pattern.line)
        if _is_several(project.root, path):
            message = f"In `{key}`, `{pattern}` is several patterns with spaces between."
            raise SddError("config-invalid", message, "Put commas between them.", line=pattern.line)
        pattern.read_from_top_too(project.prefix)


def _is_absolute(project: Root, path: str) -> bool:
    """A leading slash usually stands for the root, as in .gitignore."""
    if not path.startswith("/") or os.path.exists(f"{project.root}{path}"):
        return False
    top = project.top or project.root
    first_folder = path.split("/")[1]
    if os.path.exists(top / first_folder):
        return False
    is_inside = path.count("/") > 1 and os.path.realpath(path).startswith(f"{top}{os.sep}")
    return is_inside or bool(re.match(_HOME_FOLDER, path))


def _is_several(root: Path, path: str) -> bool:
    """`private dumps` is one name, unless there is no such file and there are both of those."""
    names = [word for word in path.split() if "*" not in word]
    if " " not in path or not names or os.path.exists(f"{root}/{path}"):
        return False
    return all(os.path.exists(f"{root}/{name}") for name in names)
