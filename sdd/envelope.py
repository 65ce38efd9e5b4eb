"""What every phase returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sdd.usage import Usage

Status = Literal["success", "partial", "blocked"]


@dataclass(frozen=True, kw_only=True)
class Envelope:
    """`artifacts` are the files written, from the root; `next_recommended` is a command."""

    status: Status = "success"
    executive_summary: str
    detailed_report: str = ""
    artifacts: list[str] = field(default_factory=list)
    next_recommended: str = ""
    risks: list[str] = field(default_factory=list)
    outcome: str
    usage: Usage = field(default_factory=Usage)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
