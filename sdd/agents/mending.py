"""Mending a report that was sent back, so that a small fault doesn't cost all of it again."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from sdd.agents.citing import NearlyRead
from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.documents.span import Span
from sdd.errors import SddError

MEND_TOOL = "submit_repair"
ROOM_FOR_UNREAD_LINES = 6000


class MendArguments(Report):
    fields: dict[str, Any] = {}  # New values by path, such as `areas.0.lines`.


@dataclass(frozen=True)
class SentBack:
    """The last report that was refused, as the model sent it."""

    submit_tool: str = ""
    report: Mapping[str, Any] = field(default_factory=dict)

    def mended(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The whole report, with these changes. A null leaves a blank, which a report drops."""
        if not self.submit_tool:
            raise SddError("usage", "No report is waiting to be mended.", "Submit the whole one.")
        strays = arguments.keys() - {"fields"}
        if strays:
            message = f"{MEND_TOOL} doesn't take {min(strays)}."
            raise SddError("usage", message, "Put each new value in `fields`, under its path.")

        report = deepcopy(dict(self.report))
        for path, value in MendArguments.model_validate(arguments).fields.items():
            try:
                _put(report, path, value)
            except (LookupError, TypeError, ValueError):
                fix = "Name a place as in `areas.0.lines`, counting from 0."
                raise SddError("usage", f"The report has no place {path}.", fix) from None
        return report


def show_nearly_read(reader: Reader, problems: Iterable[str]) -> dict[str, str]:
    """The few lines that the report's ranges lacked, by path. From now on they count as read."""
    spans_by_path: dict[str, list[Span]] = {}
    for problem in problems:
        if isinstance(problem, NearlyRead):
            spans_by_path.setdefault(problem.path, []).extend(problem.unread)
    return reader.show_excerpts(spans_by_path, ROOM_FOR_UNREAD_LINES)


def _put(report: dict[str, Any], path: str, value: object) -> None:
    *steps, last = path.replace("[", ".").replace("]", "").split(".")
    holder: Any = report
    for step in steps:
        holder = holder[_key(holder, step)]
    key = _key(holder, last)
    if key == len(holder) and isinstance(holder, list):
        holder.append(value)
    else:
        holder[key] = value


def _key(holder: object, step: str) -> str | int:
    if isinstance(holder, list):
        return int(step)
    return step
