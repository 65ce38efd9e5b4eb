"""What the read tools say of dependencies: which are installed, and in which version."""

from collections import defaultdict
from collections.abc import Iterable

from sdd.agents.reader import Excerpt, Reader
from sdd.agents.tools.limits import join_within
from sdd.codebase.dependencies.catalogue import InstalledPath
from sdd.documents.pins import DEPENDENCY, is_dependency

ROOM_FOR_PACKAGES = 6000
MIN_ROOM_FOR_STORE = 300
ROOM_FOR_RELEASES = 600


def list_packages(reader: Reader) -> str:
    """A standard library is only named, since a model knows what is in it."""
    catalogue = reader.project.dependencies.catalogue
    by_title: dict[str, list[InstalledPath]] = defaultdict(list)
    for name in catalogue.names:
        for found in catalogue.named(name):
            by_title[found.store.title].append(found)
    if not by_title:
        return "No dependencies are installed where sdd looks for them."

    rows = [f"Each name follows {DEPENDENCY} in a path."]
    room = ROOM_FOR_PACKAGES
    for title, packages in by_title.items():
        if packages[0].store.is_standard:
            rows.append(f"{title}, by its modules' names.")
        elif room > 0:
            entries = list(map(_entry, packages))
            share = max(MIN_ROOM_FOR_STORE, room * 2 // 3)
            rows.append(f"{title}: {join_within(share, entries, ', ')}")
            room -= len(rows[-1])
        else:
            rows.append(f"[Cut. Try a name, or a glob such as {DEPENDENCY}a*.]")
            break
    return "\n".join(rows)


def releases_note(reader: Reader, paths: Iterable[str]) -> str:
    """A line to go below an answer that has these paths, if any is a dependency's."""
    releases = []
    for path in dict.fromkeys(filter(is_dependency, paths)):
        releases.append(str(reader.project.dependencies.file(path).release))
    if not releases:
        return ""
    return f"\n[From {join_within(ROOM_FOR_RELEASES, list(dict.fromkeys(releases)), ', ')}.]"


def releases_shown(reader: Reader, excerpts: Iterable[Excerpt]) -> str:
    return releases_note(reader, [excerpt[0].path for excerpt in excerpts if excerpt])


def _entry(found: InstalledPath) -> str:
    release = found.release
    if found.name != found.package.name:
        return found.name
    if release.name.lower().replace("-", "_") == found.name.lower().replace("-", "_"):
        return f"{found.name} {release.version}"
    return f"{found.name} ({release})"
