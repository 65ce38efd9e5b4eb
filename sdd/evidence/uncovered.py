"""The largest parts of the source that no requirement links to: where to specify next."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from sdd.backlog.drift import CurrentCode
from sdd.codebase.kinds import SOURCE, module_name, place_of
from sdd.codebase.view import Codebase
from sdd.documents.links import Link
from sdd.evidence.governing import linked_requirements
from sdd.project.project import Project, slug

MAX_PARTS = 5
_PARTS_OF_THE_WHOLE = 4  # A folder that holds more than one of so many is taken apart.
_COVERING_SHARE = 0.25  # Of a file. Links are narrow, so they seldom reach most of one.
_ASSETS = (".css", ".scss", ".less", ".html", ".jsonl", ".eot", ".otf", ".webp", ".wasm", ".bin")


class UncoveredPart(NamedTuple):
    path: str  # A folder's ends in a slash.
    files: int
    bytes: int  # Less what is linked to.
    links: int = 0  # Into a file that they cover little of.

    @property
    def capability(self) -> str:
        """A name to suggest."""
        return slug(module_name(self.path.rstrip("/"))) or "NAME"


def uncovered_parts(project: Project, coming: Iterable[Link] = ()) -> list[UncoveredPart] | None:
    """The largest first; None if the code can't be read. `coming` links count as the specs' do."""
    view = CurrentCode(project).view
    if not view:
        return None
    sizes = {}
    for path, status in view.files().items():
        is_asset = path.lower().endswith((*_ASSETS, ".d.ts")) or path.startswith(".")
        if status.st_size and not is_asset and place_of(path) == SOURCE:
            sizes[path] = status.st_size
    links = [link for each in linked_requirements(project) for link in each.links]
    linked: dict[str, set[Link]] = defaultdict(set)
    for link in (*links, *coming):
        if link.path in sizes:
            linked[link.path].add(link)
    parts = _largest(_parts_of("", sizes, linked, sum(sizes.values()) // _PARTS_OF_THE_WHOLE))
    for path in sorted(linked, key=sizes.__getitem__, reverse=True):
        if len(parts) == MAX_PARTS and sizes[path] <= parts[-1].bytes:
            break  # So that few files are parsed.
        covered = _linked_bytes(view, linked[path])
        if covered < sizes[path] * _COVERING_SHARE:
            rest = UncoveredPart(path, 1, sizes[path] - covered, len(linked[path]))
            parts = _largest([*parts, rest])
    return parts


def _largest(parts: Iterable[UncoveredPart]) -> list[UncoveredPart]:
    return sorted(parts, key=lambda part: (-part.bytes, part.path))[:MAX_PARTS]


def _linked_bytes(view: Codebase, links: Iterable[Link]) -> int:
    """The links are to one file, and may overlap."""
    from sdd.evidence.versions import CodeVersion  # Specs without links need none of it.

    code = CodeVersion(view)
    lines: dict[int, str] = {}
    for excerpt in filter(None, map(code.excerpt, links)):
        for span in excerpt.spans:
            lines.update(enumerate(span.of(excerpt.file.lines), span.start))
    return sum(len(line.encode(errors="replace")) + 1 for line in lines.values())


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
