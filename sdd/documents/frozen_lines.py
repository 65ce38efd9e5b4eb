"""A file's lines as a cache's key, which needn't be copied, hashed or compared for each pin."""

from collections.abc import Sequence
from functools import cached_property, lru_cache


class FrozenLines(tuple[str, ...]):
    """A plain tuple hashes all of its items each time."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()


def frozen(lines: Sequence[str]) -> FrozenLines:
    """Call it once, before a loop over pins. Equal lines give one object, which compares fast."""
    if isinstance(lines, FrozenLines):
        return lines
    return _shared(tuple(lines))


_shared = lru_cache(maxsize=8)(FrozenLines)
