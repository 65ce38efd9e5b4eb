"""The review, given again whenever a document, a cited file or a claim changes."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from sdd.backlog.claims import git_folders
from sdd.checking.check import CheckResult, check
from sdd.errors import SddError
from sdd.project.project import Project

QUIET_SECONDS = 0.2
MAX_DELAY_SECONDS = 2.0
# Opening and closing are left out, or the review's own reads would wake it.
_WRITES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    *(events.FileModifiedEvent, events.EventsLostEvent),
]


def watch(*names: str, directory: str | os.PathLike[str] = ".") -> Iterator[CheckResult | SddError]:
    """Yields the review, then each one that differs. A failure is yielded, and watching goes on."""
    project = Project.find(directory)
    trees, files = [project.root / "openspec"], []
    if project.top:
        _, store = git_folders(project)
        trees += [store / "refs" / "sdd", store / "reftable"]
        files += [store / "packed-refs"]
    cited, last = check(*names, directory=project.root).cited, None
    while True:
        with _alarm(project.root, trees, files + [project.root / p for p in cited]) as alarm:
            result: CheckResult | SddError
            try:
                result = check(*names, directory=project.root)
                seen: object = (result.findings, result.board.changes)
                if result.cited != cited:  # Look again, once the new files are watched too.
                    cited = result.cited
                    continue
            except SddError as error:
                result, seen = error, str(error)
            if seen != last:
                yield result
            last = seen
            _wait(alarm)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, trees: list[Path], steps: set[Path]) -> None:
        self.trees, self.steps, self.alarm = trees, steps, threading.Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in (Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path)):
            inside = any(map(path.is_relative_to, self.trees))
            if inside or path in self.steps or isinstance(event, events.EventsLostEvent):
                self.alarm.set()


@contextmanager
def _alarm(root: Path, trees: list[Path], files: list[Path]) -> Iterator[threading.Event]:
    """Watches the trees, and only the folders on the way to the files: not all of node_modules."""
    steps = {step for path in (*trees, *files) for step in (path, *path.parents)}
    steps = {step for step in steps - set(root.parents) if ".." not in step.parts}
    handler, observer = _Handler(trees, steps), Observer()
    observer.start()
    try:
        for folder in steps:
            if os.path.isdir(folder) and os.path.realpath(folder) == str(folder):
                with suppress(FileNotFoundError):
                    deep = folder in trees
                    observer.schedule(handler, str(folder), recursive=deep, event_filter=_WRITES)
        yield handler.alarm
    finally:
        observer.stop()
        observer.join()


def _wait(alarm: threading.Event) -> None:
    """Until something was written and the writing has paused."""
    while not alarm.wait(1):  # Windows can't interrupt a wait that has no end.
        pass
    deadline = time.monotonic() + MAX_DELAY_SECONDS
    while alarm.is_set() and time.monotonic() < deadline:
        alarm.clear()
        time.sleep(QUIET_SECONDS)
