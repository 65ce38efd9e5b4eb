"""Taking in a report: it is checked, and sent back for repair a few times at most."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from pydantic import ValidationError

from sdd.agents.reports import validation_problems
from sdd.agents.role import Advice, R, RoleSpec, Submission

MAX_REPAIRS = 3
MAX_REPORT_CHARACTERS = 400_000


@dataclass
class Desk(Generic[R]):
    """Where one role hands in one report. `latest` is the last that had the right shape."""

    spec: RoleSpec[R]
    check: Callable[[R], list[str]]
    refusals: int = 0
    latest: Submission[R] | None = None
    closed: bool = False
    has_advised: bool = False

    @property
    def accepted(self) -> Submission[R] | None:
        """The final report, once the desk has closed."""
        if not self.closed:
            return None
        return self.latest

    def take(self, arguments: Mapping[str, Any]) -> list[str]:
        """Return what must be repaired. A sound report closes the desk, as does the last try."""
        problems = self._examine(arguments)
        if _faults(problems):
            self.refusals += 1
        self.closed = not problems or self.refusals > MAX_REPAIRS
        return problems

    def _examine(self, arguments: Mapping[str, Any]) -> list[str]:
        if len(str(arguments)) > MAX_REPORT_CHARACTERS:
            return [f"The report is longer than {MAX_REPORT_CHARACTERS:,} characters."]
        try:
            report = self.spec.report.model_validate(arguments)
        except ValidationError as error:
            return validation_problems(error)
        problems = self.check(report)
        faults = _faults(problems)
        self.latest = Submission(report, tuple(faults))
        if self.has_advised and not faults:
            return []
        self.has_advised |= problems != faults
        return problems


def _faults(problems: list[str]) -> list[str]:
    return [problem for problem in problems if not isinstance(problem, Advice)]
