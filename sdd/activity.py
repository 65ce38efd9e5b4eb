"""What sdd is waiting for just now. Slow steps say so here, and a terminal may show it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic


@dataclass(eq=False)
class Activity:
    """If it `may_prompt`, a program such as ssh could ask for a password on the terminal."""

    text: str
    may_prompt: bool = False
    began: float = field(default_factory=monotonic)


under_way: list[Activity] = []  # The innermost is last.
watchers: list[Callable[[], None]] = []  # Each is called when an activity begins or ends.


@contextmanager
def doing(text: str, may_prompt: bool = False) -> Iterator[None]:
    activity = Activity(text, may_prompt)
    under_way.append(activity)
    try:
        _tell_watchers()
        yield
    finally:
        under_way.remove(activity)
        _tell_watchers()


def _tell_watchers() -> None:
    for watcher in watchers:
        watcher()
