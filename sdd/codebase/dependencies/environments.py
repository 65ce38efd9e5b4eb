"""Where a project's dependencies are installed on this machine."""

from collections.abc import Callable, Iterator
from pathlib import Path

from sdd.codebase.dependencies.bounds import real
from sdd.codebase.dependencies.go_stores import go_stores
from sdd.codebase.dependencies.node_stores import node_stores
from sdd.codebase.dependencies.python_stores import python_stores
from sdd.codebase.dependencies.ruby_stores import ruby_stores
from sdd.codebase.dependencies.rust_stores import rust_stores
from sdd.codebase.dependencies.store import PackageStore, Workplace
from sdd.codebase.view import Codebase

FINDERS: tuple[Callable[[Workplace], Iterator[PackageStore]], ...] = (
    python_stores,
    node_stores,
    go_stores,
    rust_stores,
    ruby_stores,
)


def find_stores(place: Workplace) -> list[PackageStore]:
    """Where two have a package of one name, the first is the likelier to be meant."""
    stores = []
    for finder in FINDERS:
        stores += [store for store in finder(place) if place.bounds.admits_store(store.folder)]
    return stores


def environment_folders(codebase: Codebase) -> list[Path]:
    """What the project's code needs in order to run: its environments, packages and toolchains.

    None is hidden or tracked, or holds the project or the home folder. One that lies behind a link
    is given under both names. `Bounds.hides` tells which files inside them are hidden.
    """
    place = Workplace(codebase)
    folders = []
    for store in find_stores(place):
        for folder in (store.prefix, store.folder):
            if folder and place.bounds.admits_store(folder) and not place.bounds.is_own(folder):
                folders += [folder, real(folder)]
    distinct = dict.fromkeys(folders)
    return [folder for folder in distinct if not distinct.keys() & set(folder.parents)]
