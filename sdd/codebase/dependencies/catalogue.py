"""The installed packages, by the names that follow `dep:`."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sdd.codebase.dependencies.environments import find_stores
from sdd.codebase.dependencies.store import Package, PackageStore, Release, Workplace, is_name
from sdd.codebase.view import Codebase
from sdd.documents.pins import DEPENDENCY

_MAX_NAME_PARTS = 8  # As in `github.com/aws/aws-sdk-go-v2/service/s3`.


class InstalledPath(NamedTuple):
    """A place in a package, which may not exist."""

    name: str  # With a version, if another package has the plain name.
    package: Package
    store: PackageStore
    inner: str = ""

    @property
    def path(self) -> str:
        return f"{DEPENDENCY}{self.name}/{self.inner}".rstrip("/")

    @property
    def location(self) -> Path:
        return self.package.location / self.inner

    @property
    def release(self) -> Release:
        return self.package.release_of(self.inner)


class Catalogue:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._place = Workplace(codebase)
        self.bounds = self._place.bounds
        self._admitted: dict[str, list[InstalledPath]] = {}

    @property
    def names(self) -> list[str]:
        """Those that were seen. Only `named` tells whether one may be shown."""
        return list(self._seen)

    def named(self, name: str) -> list[InstalledPath]:
        """Each version that is installed, the likeliest first."""
        if name not in self._admitted:
            self._admitted[name] = self._admit(name)
        return self._admitted[name]

    def readings(self, path: str) -> Iterator[InstalledPath]:
        """Each way to take a path for a package and a place in it, the longest name first."""
        parts = path.split("/")
        for length in range(min(len(parts), _MAX_NAME_PARTS), 0, -1):
            name, version = split_version("/".join(parts[:length]))
            for found in self.named(name):
                found = found._replace(inner="/".join(parts[length:]))
                if not version or _is_same_version(found.release.version, version):
                    yield found

    def tracked_copy(self, path: str) -> str:
        """Where the project itself has this, as it has in a committed `vendor` folder."""
        for name, seen in self._seen.items():
            for package, _ in seen if f"{path}/".startswith(f"{name}/") else []:
                is_inside = package.location.is_relative_to(self._codebase.root)
                location = package.location
                if is_inside and self.bounds.is_own(location) and not self.bounds.hides(location):
                    return self._place.name_of(location) + path.removeprefix(name)
        return ""

    def _admit(self, name: str) -> list[InstalledPath]:
        if name not in self._seen or self._codebase.hidden(f"{DEPENDENCY}{name}/"):
            return []
        admitted: list[InstalledPath] = []
        for package, store in self._seen[name]:
            if os.path.exists(package.location) and self.bounds.hides(package.location):
                return []  # Another copy would show the same code.
            if not self.bounds.admits(package.location):
                continue
            found = InstalledPath(name, package, store)
            if not admitted:
                admitted.append(found)
            elif all(found.release != other.release for other in admitted):
                admitted.append(found._replace(name=f"{name}@{found.release.version}"))
        return admitted

    @cached_property
    def _seen(self) -> dict[str, list[tuple[Package, PackageStore]]]:
        seen = defaultdict(list)
        for store in find_stores(self._place):
            for package in store.packages():
                if is_name(package.name):
                    seen[package.name].append((package, store))
        return dict(seen)


def split_version(name: str) -> tuple[str, str]:
    """`@types/node@20.1.0` has a version, and `@types/node` has none."""
    plain, _, version = name.rpartition("@")
    if not plain or "/" in version:
        return name, ""
    return plain, version


def _is_same_version(one: str, other: str) -> bool:
    return one.removeprefix("v") == other.removeprefix("v")
