"""The `list` tool: the files under a folder, as many levels deep as there is room for."""

from collections import Counter
from pathlib import PurePosixPath

from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.tools.limits import join_within
from sdd.agents.tools.packages import list_packages, releases_note
from sdd.documents.pins import DEPENDENCY
from sdd.wording import counted

ROOM = 8000
MAX_LEVELS = 6
MAX_FILES_FOR_RELEASES = 200


class ListArguments(Report):
    path: str = ""


def list_files(reader: Reader, path: str = "") -> str:
    if path.lower().rstrip("*") == DEPENDENCY:
        return list_packages(reader)
    paths = sorted(reader.files_under(path))
    files = [name.split("/") for name in paths]
    first_depth = len(PurePosixPath(reader.project.codebase.relative(path)).parts) + 1
    listing = _listing(files, first_depth, ROOM)
    return listing + releases_note(reader, paths[:MAX_FILES_FOR_RELEASES])


def map_of_project(reader: Reader, room: int) -> str:
    """Folders such as `.github` stay shut: they come first, and hold settings rather than code."""
    files = []
    for path in sorted(reader.files_under("")):
        folder, slash, _ = path.partition("/")
        if slash and folder.startswith("."):
            files.append([f"{folder}/"])
        else:
            files.append(path.split("/"))
    return _listing(files, 1, room)


def _listing(files: list[list[str]], first_depth: int, room: int) -> str:
    entries = _entries(files, first_depth)
    for depth in range(first_depth + 1, first_depth + MAX_LEVELS):
        deeper = _entries(files, depth)
        if len("\n".join(deeper)) >= room:
            break
        entries = deeper

    text = join_within(room, entries, "\n")
    if text.count("\n") + 1 < len(entries):
        text += "\n[Cut. List one folder, or a glob such as `a*`.]"
    return text or "No files."


def _entries(files: list[list[str]], depth: int) -> list[str]:
    """The paths down to that depth. A folder there stays shut, and tells how much it holds."""
    counts: Counter[str] = Counter()
    for parts in files:
        name = "/".join(parts[:depth])
        if len(parts) > depth:
            name += "/"
        counts[name] += 1

    entries = []
    for name, count in counts.items():
        if name.endswith("/"):
            entries.append(f"{name} ({counted(count, 'file')})")
        else:
            entries.append(name)
    return entries
