"""Links that lead to another checkout's code, as `npm link` and workspaces make them."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from sdd.delivery.workbench.checkouts import Checkouts
from sdd.delivery.workbench.launchers import write_launcher

# pnpm, and npm on Windows, write a script in place of a link. Its last line names the target.
_SCRIPT_TARGET = re.compile(r'"\$basedir/([^"]+)" +"\$@"')
_SCRIPT_BYTES = 16_000


def cover_linked_programs(path: str, checkouts: Checkouts, folder: Path) -> dict[str, str]:
    """Write launchers that run the twins of such programs, and fail if the work has none.

    Returns, for each entry of PATH that needs them, the folder to put before it.
    """
    covers = {}
    seen = set()
    for number, entry in enumerate(path.split(os.pathsep)):
        if not os.path.isabs(entry) or os.path.realpath(entry) in seen:
            continue
        seen.add(os.path.realpath(entry))
        for name, target in _linked_programs(entry):
            twin = checkouts.twin(target)
            if twin and not checkouts.is_tool(target):
                covers[entry] = str(folder / str(number))
                write_launcher(Path(covers[entry], name), [twin])
    return covers


def _linked_programs(folder: str) -> Iterator[tuple[str, str]]:
    """Each one's name, and the path that leads to its target."""
    is_nodes = os.path.basename(folder) == ".bin" or os.path.isdir(f"{folder}/node_modules")
    for entry in _entries(folder):
        if entry.is_symlink():
            yield entry.name, entry.path
        elif is_nodes:
            with suppress(OSError), open(entry.path, "rb") as script:
                targets = _SCRIPT_TARGET.findall(os.fsdecode(script.read(_SCRIPT_BYTES)))
                if targets:
                    yield entry.name, os.path.join(folder, targets[-1])


def links_out_of_work(
    root: Path, tracked_links: list[Path], env: Mapping[str, str], checkouts: Checkouts
) -> list[Path]:
    """The links to another checkout's code that a check would follow: git's and Node's."""
    module_folders = [str(folder / "node_modules") for folder in (root, *root.parents)]
    module_folders += filter(os.path.isabs, env.get("NODE_PATH", "").split(os.pathsep))
    links = list(tracked_links)
    found_packages = set()
    for folder in module_folders:
        for name, package in _node_packages(folder):
            if name not in found_packages:  # Node takes the first that it finds.
                links.append(Path(package))
            found_packages.add(name)
    return [link for link in links if checkouts.is_other_code(link)]


def _node_packages(folder: str) -> Iterator[tuple[str, str]]:
    for entry in _entries(folder):
        if entry.name.startswith("@"):
            for package in _entries(entry.path):
                yield f"{entry.name}/{package.name}", package.path
        elif not entry.name.startswith("."):
            yield entry.name, entry.path


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
