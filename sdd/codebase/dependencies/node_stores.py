"""The `node_modules` folders of npm, Yarn, pnpm and Bun."""

import json
import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from sdd.codebase.dependencies.bounds import real
from sdd.codebase.dependencies.store import (
    Package,
    PackageStore,
    Release,
    Workplace,
    entries,
    text_of,
)

FOLDER = "node_modules"


def node_stores(place: Workplace) -> Iterator[PackageStore]:
    """What the project's code imports comes before what its dependencies keep for themselves."""
    folders = [folder / FOLDER for folder in place.folders_with("package.json")]
    folders = [folder for folder in folders if real(folder).name == FOLDER and folder.is_dir()]
    for folder in folders:
        title = f"Node packages, {place.name_of(folder)}"
        yield PackageStore(title, folder, partial(_packages_in, folder))
    for folder in folders:
        title = f"Node packages, nested in {place.name_of(folder)}"
        yield PackageStore(title, folder, partial(_nested_packages, folder))


def _packages_in(folder: Path) -> Iterator[Package]:
    """A link that leaves every node_modules leads to a checkout, and to nothing installed."""
    for entry in entries(folder):
        is_scope = entry.name.startswith("@")
        for location in entries(entry) if is_scope else [entry]:
            name = location.relative_to(folder).as_posix()
            is_installed = FOLDER in (each.name for each in real(location).parents[:2])
            if is_installed and not name.startswith(".") and os.path.isdir(location):
                yield Package(name, location, partial(_release_of, name, location))


def _nested_packages(folder: Path) -> Iterator[Package]:
    waiting = deque(_inner_folders(folder))
    for hidden in (".pnpm", ".bun"):
        waiting += [entry / FOLDER for entry in entries(folder / hidden)]
    seen = {real(folder)}
    while waiting:
        inner = waiting.popleft()
        if real(inner) not in seen:
            seen.add(real(inner))
            yield from _packages_in(inner)
            waiting += _inner_folders(inner)


def _inner_folders(folder: Path) -> list[Path]:
    inner = [package.location / FOLDER for package in _packages_in(folder)]
    return list(filter(os.path.isdir, inner))


def _release_of(name: str, location: Path, inner: str) -> Release:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        return Release.of(name, json.loads(text_of(location / "package.json"))["version"])
    return Release.of(name, None)
