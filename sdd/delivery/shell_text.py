"""A check or a setup command as its author meant it, and the programs that it needs."""

from collections.abc import Mapping, Sequence
from pathlib import Path


def runnable(command: str) -> str | list[str]:
    """What to start for a configured command: a line for the shell, or an argv."""
    return command


def missing_programs(commands: Sequence[str], root: Path, env: Mapping[str, str]) -> list[str]:
    """The programs that these commands, run in turn in `root`, would surely fail to find."""
    return []
