"""The open and the done changes, looked up by the words under other tools' dependency keys."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property


class ChangeNames:
    """`listing` is slow, and is called once at most."""

    def __init__(self, listing: Callable[[], Iterable[str]]) -> None:
        self._listing = listing

    def among(self, words: Iterable[str]) -> list[str]:
        """The changes that these lower-case words name, in the order of the listing."""
        found = [each for word in set(words) for each in self._by_lower_case.get(word, ())]
        return [name for _, name in sorted(found)]

    @cached_property
    def _by_lower_case(self) -> dict[str, list[tuple[int, str]]]:
        names = defaultdict(list)
        for place, name in enumerate(self._listing()):
            names[name.lower()].append((place, name))
        return names
