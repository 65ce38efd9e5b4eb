"""Moving the environment's paths from other checkouts to the work."""

import os
from collections.abc import Mapping
from pathlib import Path

from sdd.delivery.workbench.checkouts import Checkouts

# Code is looked for in these, so an entry moves even if the work has yet to build its twin.
_SEARCH_PATHS = (
    *("PATH", "PYTHONPATH", "MYPYPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "PERLLIB"),
    *("CLASSPATH", "ERL_LIBS", "JULIA_LOAD_PATH", "R_LIBS", "PSMODULEPATH"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FRAMEWORK_PATH"),
    *("LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"),
    *("PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH"),
)
_USERS_OWN = ("HOME", "USERPROFILE")
_USERS_OWN_PREFIXES = ("SDD_", "XDG_", "GIT_")


def move_search_paths(env: Mapping[str, str], checkouts: Checkouts) -> dict[str, str]:
    moved = dict(env)
    for name in _SEARCH_PATHS:
        if name in env:
            entries = []
            for entry in env[name].split(os.pathsep):
                entries += _in_place_of(entry, name, checkouts)
            moved[name] = os.pathsep.join(entries)
    return moved


def _in_place_of(entry: str, variable: str, checkouts: Checkouts) -> list[str]:
    """Installed tools stay in reach, behind any that the work installs for itself."""
    twin = checkouts.twin(entry)
    if not twin:
        return [entry]
    # A `node_modules` links to its own checkout's workspaces, so only its programs are lent.
    if variable != "NODE_PATH" and checkouts.is_tool(entry):
        return [twin, entry]
    return [twin]


def move_other_variables(env: Mapping[str, str], checkouts: Checkouts) -> dict[str, str]:
    """Such as PROJECT_ROOT. One that has no twin, as a cache or a key file has none, stays."""
    moved = dict(env)
    for name, value in env.items():
        if name in _SEARCH_PATHS + _USERS_OWN or name.startswith(_USERS_OWN_PREFIXES):
            continue
        parts = [_existing_twin(part, checkouts) or part for part in value.split(os.pathsep)]
        moved[name] = os.pathsep.join(parts)
    return moved


def _existing_twin(path: str, checkouts: Checkouts) -> str:
    twin = checkouts.twin(path)
    if not twin or not os.path.exists(twin):
        return ""
    if path.endswith(os.sep):  # A script may append a name to it.
        return twin + os.sep
    return twin


def put_first(env: dict[str, str], variable: str, *folders: str | Path) -> None:
    entries = [*map(str, folders), env.get(variable, "")]
    env[variable] = os.pathsep.join(filter(None, entries))
