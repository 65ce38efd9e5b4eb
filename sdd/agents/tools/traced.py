"""The survey's account of a traceback: each frame by a path that `read` takes."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from sdd.agents.reader import Reader
from sdd.codebase.frame_places import Installed, Place, span_of
from sdd.codebase.frames import Frame
from sdd.documents.pins import DEPENDENCY, is_dependency
from sdd.documents.span import Span
from sdd.errors import SddError

MAX_OWN_FRAMES = 8
MAX_FRAMES_IN_PACKAGES = 4
MAX_LOOKED_UP = 30
ROOM_FOR_EXCERPT = 1500


class ReadableFrame(NamedTuple):
    frame: Frame
    path: str
    release: str = ""  # The installed one, and the traceback's if that is another.

    def __str__(self) -> str:
        place = f"{self.path}:{self.frame.line}" if self.frame.line else self.path
        release = f"({self.release})" if self.release else ""
        return " ".join(filter(None, [place, self.frame.function, release]))

    def span(self, reader: Reader) -> Span | None:
        file = reader.try_open(self.path)
        return file and span_of(self.frame, file.path, list(file.lines))


def describe_frames(reader: Reader, places: Sequence[Place], shown: Sequence[str]) -> str:
    """With the lines of the innermost, unless its file is among those that are `shown` anyway."""
    frames = readable_frames(reader, places)
    if not frames:
        return ""
    innermost, *others = frames
    rows = ["Frames, innermost first. They may be numbered for another version:", str(innermost)]
    if innermost.path not in shown and (span := innermost.span(reader)):
        rows.append(reader.show_excerpt(innermost.path, [span], ROOM_FOR_EXCERPT))
    return "\n".join([*rows, *map(str, others), "\n"])


def readable_frames(reader: Reader, places: Sequence[Place]) -> list[ReadableFrame]:
    """Of the frames in packages, the innermost and those that the project's code called."""
    frames = []
    own = 0
    looked_up = 0
    for place in places:
        if place.is_sure and own < MAX_OWN_FRAMES and not reader.withheld(place.paths[0]):
            frames.append(ReadableFrame(place.frame, place.paths[0]))
            own += 1
        elif place.installed and looked_up < MAX_LOOKED_UP:
            frames += _in_package(reader, place.frame, place.installed)
            looked_up += 1

    foreign = [each for each in frames if is_dependency(each.path)]
    pairs = pairwise(frames)
    called = [inner for inner, outer in pairs if inner in foreign and outer not in foreign]
    kept = list(dict.fromkeys([*foreign[:1], *called, *foreign]))[:MAX_FRAMES_IN_PACKAGES]
    return [each for each in frames if each in kept or each not in foreign]


def _in_package(reader: Reader, frame: Frame, installed: Installed) -> list[ReadableFrame]:
    """In the traceback's own version, if that is here."""
    exact = installed._replace(package=f"{installed.package}@{installed.version}")
    for asked in (exact, installed) if installed.version else (installed,):
        with suppress(SddError):
            found = reader.project.dependencies.file(DEPENDENCY + asked.path)
            release = str(found.release)
            if installed.version and asked is installed:
                release += f", where the traceback has {installed.version}"
            return [ReadableFrame(frame, found.path, release)]
    return []
