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
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.FileModifiedEvent,
    events.EventsLostEvent,
]


def watch(*names: str, directory: str | os.PathLike[str] = ".") -> Iterator[CheckResult | SddError]:
    """Yields the review, then each one that differs. A failure is yielded, and watching goes on."""
    project = Project.find_plans(directory)
    trees = [project.root / "openspec"]
    claim_files = []
    if project.top:
        # Claims are refs, and git keeps a ref in any of these three places.
        _, store = git_folders(project)
        trees += [store / "refs" / "sdd", store / "reftable"]
        claim_files.append(store / "packed-refs")
    cited = check(*names, directory=directory).cited
    last_shown = None
    while True:
        cited_files = [project.root / path for path in cited]
        with _watching(project.root, trees, claim_files + cited_files) as alarm:
            result = _check_or_error(names, Path(directory))
            if isinstance(result, CheckResult) and result.cited != cited:
                cited = result.cited
                continue  # Look again, once the new files are watched too.
            shown = _what_is_shown(result)
            if shown != last_shown:
                yield result
            last_shown = shown
            _wait_for_writes(alarm)


def _check_or_error(names: tuple[str, ...], root: Path) -> CheckResult | SddError:
    try:
        return check(*names, directory=root)
    except SddError as error:
        return error


def _what_is_shown(result: CheckResult | SddError) -> object:
    if isinstance(result, SddError):
        return str(result)
    return result.findings, result.board.changes


class _AlarmHandler(events.FileSystemEventHandler):
    """Sets `alarm` at a write to one of the paths, or anywhere inside one of the trees."""

    def __init__(self, trees: list[Path], paths: set[Path]) -> None:
        self.trees = trees
        self.paths = paths
        self.alarm = threading.Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        may_have_missed_one = isinstance(event, events.EventsLostEvent)
        if may_have_missed_one or self._watches(event.src_path) or self._watches(event.dest_path):
            self.alarm.set()

    def _watches(self, event_path: str | bytes) -> bool:
        path = Path(os.fsdecode(event_path))
        return path in self.paths or any(path.is_relative_to(tree) for tree in self.trees)


@contextmanager
def _watching(root: Path, trees: list[Path], files: list[Path]) -> Iterator[threading.Event]:
    """Watches the trees, and only the folders on the way to the files: not all of node_modules."""
    paths = _with_parents(trees + files, root)
    handler = _AlarmHandler(trees, paths)
    observer = Observer()
    observer.start()
    try:
        for folder in filter(_is_real_folder, paths):
            is_tree = folder in trees
            with suppress(FileNotFoundError):  # It has just been deleted.
                observer.schedule(handler, str(folder), recursive=is_tree, event_filter=_WRITES)
        yield handler.alarm
    finally:
        observer.stop()
        observer.join()


def _with_parents(targets: list[Path], root: Path) -> set[Path]:
    """The targets and the folders on the way to them, but none above the root."""
    paths = set(targets)
    for target in targets:
        paths.update(target.parents)
    paths.difference_update(root.parents)
    return {path for path in paths if ".." not in path.parts}


def _is_real_folder(path: Path) -> bool:
    """Whether it is a folder, with no link on the way to it."""
    return os.path.isdir(path) and os.path.realpath(path) == str(path)


def _wait_for_writes(alarm: threading.Event) -> None:
    """Until something was written and the writing has paused."""
    while not alarm.wait(timeout=1):  # Windows can't interrupt a wait that has no end.
        pass
    deadline = time.monotonic() + MAX_DELAY_SECONDS
    while alarm.is_set() and time.monotonic() < deadline:
        alarm.clear()
        time.sleep(QUIET_SECONDS)
