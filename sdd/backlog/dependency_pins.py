"""Citations of a dependency's code, held against the version that is installed here."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sdd.backlog.locating import PinState, locate
from sdd.codebase.dependencies.catalogue import InstalledPath
from sdd.codebase.dependencies.installed import Dependencies
from sdd.documents.pins import DEPENDENCY, Pin
from sdd.errors import SddError


class DependencyVerdict(NamedTuple):
    state: PinState
    now: Pin | None
    installed: str  # The release that it was held against.


def judge(dependencies: Dependencies, pin: Pin) -> DependencyVerdict | None:
    """None if nothing here can tell, as in a clone where the package was never installed."""
    found = _counterpart(dependencies, pin)
    if not found:
        return None
    installed = str(found.release)
    lines = []
    with suppress(SddError):
        lines = dependencies.lines(found.path)
    state, span = locate(pin, lines)
    # This machine's default toolchain says nothing of the one that the project uses.
    if state != "unchanged" and found.store.is_ambient and installed != pin.release:
        return None
    if not span:
        return DependencyVerdict(state, None, installed)
    return DependencyVerdict(
        state, replace(Pin.of(pin.path, span, lines), release=installed), installed
    )


def _counterpart(dependencies: Dependencies, pin: Pin) -> InstalledPath | None:
    """In the cited release if that is here. Another language's package of that name won't do."""
    name = pin.release.partition(" ")[0]
    readings = dependencies.catalogue.readings(pin.path.removeprefix(DEPENDENCY))
    versions = [found for found in readings if found.release.name == name]
    versions.sort(key=lambda found: str(found.release) != pin.release)
    if not versions or dependencies.withholds(versions[0]):
        return None
    return versions[0]
