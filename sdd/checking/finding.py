"""One thing that `sdd check` reports."""

from dataclasses import dataclass
from typing import Literal

from sdd.errors import SddError

Level = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")  # The gravest first.


@dataclass(frozen=True)
class FindingPlace:
    path: str
    line: int


@dataclass(frozen=True)
class Finding:
    level: Level
    code: str
    path: str
    line: int
    message: str
    fix: str
    same_as: FindingPlace | None = None  # Where its cause is reported, if it only repeats that.

    @classmethod
    def of(cls, level: Level, error: SddError, path: str = "") -> "Finding":
        """An error as a finding. `path` is for one that names no file of its own."""
        return cls(
            level=level,
            code=error.code,
            path=error.path or path,
            line=error.line or 1,
            message=error.message,
            fix=error.fix,
        )
