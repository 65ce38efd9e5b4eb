"""How a topic's tracebacks lead its survey: their files come first, shown at the frames' lines."""

from collections.abc import Container, Sequence
from contextlib import suppress
from functools import cached_property

from sdd.codebase.frame_places import FramePlacer, Place, span_of
from sdd.codebase.frames import Stack
from sdd.codebase.index import Index
from sdd.documents.span import Span
from sdd.errors import SddError

# A cause is often in no frame, so the other places are left to the other signals.
MAX_LEADERS = 3
MAX_SPANS = 2
REASON = "in the traceback"
_LEAD = 0.1  # In score, over the next file.


class Leads:
    def __init__(self, index: Index, stacks: list[Stack]) -> None:
        self._index = index
        self._stacks = stacks

    @cached_property
    def places(self) -> list[Place]:
        """The likeliest to be near the cause first."""
        if not self._stacks:
            return []
        return FramePlacer(self._index.codebase, self._index.files).places(self._stacks)

    def leaders(self, among: Container[str]) -> list[str]:
        sure = dict.fromkeys(place.paths[0] for place in self.places if place.is_sure)
        paths = [path for path in sure if path in among]
        central = [path for path in paths if not self._index.files[path].peripheral]
        return (central or paths)[:MAX_LEADERS]

    def put_first(self, scores: dict[str, float], among: Container[str]) -> dict[str, float]:
        raised = dict(scores)
        for path in reversed(self.leaders(among)):
            others = [score for other, score in raised.items() if other != path]
            raised[path] = max(raised.get(path, 0), max(others, default=0) + _LEAD)
        return raised

    def spans(self, path: str, otherwise: Sequence[Span]) -> list[Span]:
        """The lines around the file's frames, and then any of the others that there is room for."""
        frames = [place.frame for place in self.places if place.paths == (path,)][:MAX_SPANS]
        if not frames:
            return list(otherwise)
        at_frames = []
        with suppress(SddError):
            lines = self._index.codebase.lines(path)
            at_frames = [span_of(frame, path, lines) for frame in frames]
        spans: list[Span] = []
        for span in filter(None, [*at_frames, *otherwise]):
            if not any(span.start <= other.end and other.start <= span.end for other in spans):
                spans.append(span)
        return spans[:MAX_SPANS]
