"""The largest parts of the source that no requirement links to: where to specify next."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sdd.backlog.drift import CurrentCode
from sdd.codebase.kinds import SOURCE, module_name, place_of
from sdd.evidence.governing import linked_requirements
from sdd.project.project import Project, slug

MAX_PARTS = 5
_PARTS_OF_THE_WHOLE = 4  # A folder that holds more than one of so many is taken apart.
_ASSETS = (".css", ".scss", ".less", ".html", ".jsonl", ".eot", ".otf", ".webp", ".wasm", ".bin")


class UncoveredPart(NamedTuple):
    path: str  # A folder's ends in a slash.
    files: int
    bytes: int

    @property
    def capability(self) -> str:
        """A name to suggest."""
        return slug(module_name(self.path.rstrip("/"))) or "NAME"


def uncovered_parts(project: Project) -> list[UncoveredPart] | None:
    """The largest first. None if the code can't be read from here."""
    view = CurrentCode(project).view
    if not view:
        return None
    sizes = {}
    for path, status in view.files().items():
        is_asset = path.lower().endswith(_ASSETS) or path.startswith(".")
        if status.st_size and not is_asset and place_of(path) == SOURCE:
            sizes[path] = status.st_size
    linked = {link.path for each in linked_requirements(project) for link in each.links}
    largest = sum(sizes.values()) // _PARTS_OF_THE_WHOLE
    parts = sorted(_parts_of("", sizes, linked, largest), key=lambda part: (-part.bytes, part.path))
    return parts[:MAX_PARTS]


def _parts_of(
    folder: str, sizes: Mapping[str, int], linked: Collection[str], largest: int
) -> Iterator[UncoveredPart]:
    """No part holds a file that is linked to."""
    children: dict[str, dict[str, int]] = defaultdict(dict)
    for path, size in sizes.items():
        name, slash, _ = path.removeprefix(folder).partition("/")
        children[folder + name + slash][path] = size
    for child, files in children.items():
        size = sum(files.values())
        is_covered = any(path in linked for path in files)
        if child.endswith("/") and (is_covered or size > largest):
            yield from _parts_of(child, files, linked, largest)
        elif not is_covered:
            yield UncoveredPart(child, len(files), size)
