"""One thing that `sdd check` reports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sdd.errors import SddError
from sdd.wording import counted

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

    def fails(self, strict: bool) -> bool:
        return self.level == "error" or (strict and self.level == "warning")


def as_one(findings: Sequence[Finding]) -> list[Finding]:
    """The first, which counts the others. It is for a note that a project may have in dozens."""
    if len(findings) < 2:
        return list(findings)
    first, *others = sorted(findings, key=lambda finding: finding.path)
    rest = others[0].path if len(others) == 1 else counted(len(others), "more file")
    return [replace(first, message=f"{first.message} The same goes for {rest}.")]


def tally(findings: Iterable[Finding]) -> str:
    """Such as `1 error, 2 notes`; or nothing. One cause counts once."""
    levels = [finding.level for finding in findings if not finding.same_as]
    return ", ".join(counted(levels.count(level), level) for level in LEVELS if level in levels)
