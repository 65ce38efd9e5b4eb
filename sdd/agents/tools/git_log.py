"""The `history` tool: recent commits, and the files that each changed."""

from pydantic import Field

from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.tools.limits import MAX_PATTERN, ONE_LINE, join_within
from sdd.codebase.search import history

MAX_COMMITS = 15
SUBJECT_WIDTH = 200
ROOM_FOR_PATHS = 400


class HistoryArguments(Report):
    path: str = ""
    text: str = Field("", max_length=MAX_PATTERN, pattern=ONE_LINE)


def show_history(reader: Reader, path: str = "", text: str = "") -> str:
    codebase = reader.project.codebase
    commits = history(codebase, [codebase.relative(path) or "."], text, MAX_COMMITS + 1)
    lines = []
    for commit in commits[:MAX_COMMITS]:
        paths = [name for name in commit.paths if not reader.withheld(name)]
        if paths:
            lines.append(f"{commit.id} {commit.date} {commit.subject[:SUBJECT_WIDTH]}")
            lines.append(f"  {join_within(ROOM_FOR_PATHS, paths, ', ')}")
    if len(commits) > MAX_COMMITS:
        lines.append("[Cut: there are older commits. Narrow it with `path` or `text`.]")
    return "\n".join(lines) or "No commits found."
