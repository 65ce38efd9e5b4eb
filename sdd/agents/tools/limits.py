"""What keeps the tools' input and output within bounds. Sizes are in characters."""

from collections.abc import Sequence

MAX_OUTPUT = 24_000
MAX_PATTERN = 2000
ONE_LINE = r"^[^\x00\n]*$"


def join_within(room: int, entries: Sequence[str], separator: str) -> str:
    """As many entries as fit, and how many more there are."""
    for count, entry in enumerate(entries):
        room -= len(entry) + len(separator)
        if room < 0:
            return separator.join([*entries[:count], f"and {len(entries) - count} more"])
    return separator.join(entries)
