"""What a reader needs to judge a link that has drifted: the requirement, and what the code did."""

import difflib
import textwrap
from collections import Counter
from collections.abc import Sequence

from sdd.backlog.drift import CurrentCode
from sdd.evidence.following import Follower
from sdd.evidence.gone_links import why_gone
from sdd.evidence.locks import lock_path
from sdd.evidence.pinned_past import PinnedPast
from sdd.evidence.standing import LinkStanding
from sdd.evidence.versions import CodeVersion
from sdd.wording import counted

MAX_DETAILED = 100  # Findings of each kind. Each may take a search of git's history.
MAX_LINES = 40  # Of a requirement, and of a diff.
_MAX_COLUMNS = 200  # Of code.
_MAX_PARAGRAPH = 5000  # A requirement's statement is often one line.
_MAX_COMPARED_LINES = 5000
_CORRECT = "Correct the link, or change the spec if the behaviour is gone too."


class DriftDetails:
    def __init__(self, current: CurrentCode, code: CodeVersion) -> None:
        self._current = current
        self._code = code
        self._past = PinnedPast(code.view)
        self._follower = Follower(current, code, self._past)
        self._diffs_left = self._searches_left = MAX_DETAILED
        self._shown: dict[tuple[str, str], LinkStanding] = {}  # By `edit_of`.

    def of_changed(self, changed: Sequence[LinkStanding]) -> str:
        """Indented lines to put after the message. Each diff is shown once, and then pointed to."""
        lines = _requirement_lines(changed[0])
        earlier = [self._shown[edit] for edit in map(edit_of, changed) if edit in self._shown]
        unshown = [standing for standing in changed if edit_of(standing) not in self._shown]
        places = Counter(f'"{each.requirement.name}", {each.path}' for each in earlier)
        for place, count in places.items():
            lines.append(f"See {counted(count, 'diff')} under {place}.")
        self._diffs_left -= bool(unshown)
        if unshown and self._diffs_left < 0:
            return _indented([*lines, "", f"Only the first {MAX_DETAILED} findings have a diff."])
        for standing in unshown:
            lines += ["", *self.diff(standing)]
            self._shown[edit_of(standing)] = standing
        return _indented(lines)

    def of_gone(self, standing: LinkStanding) -> tuple[str, str]:
        """The message and the fix."""
        link = standing.link
        opening = f'"{standing.requirement.name}" links to {link}'
        self._searches_left -= 1
        if self._searches_left < 0:
            fix = f"`sdd check --fix` follows a rename or a move. Otherwise: {_CORRECT.lower()}"
            return f"{opening}, which is gone.", fix
        if successor := self._follower.successor(standing):
            return f"{opening}, which is now {successor.link}.", "Run `sdd check --fix`."
        reason, hint = why_gone(link, self._code, self._current)
        if alike := self._follower.lookalike(standing):
            hint = f"Did you mean {alike}? It is new, and like the code that was confirmed. "
        return f"{opening}, but {reason}.{_indented(_requirement_lines(standing))}", hint + _CORRECT

    def diff(self, standing: LinkStanding) -> list[str]:
        return _cut(self._diff(standing), _MAX_COLUMNS)

    def _diff(self, standing: LinkStanding) -> list[str]:
        link, pin = standing.link, standing.pin
        now = self._code.excerpt(link)
        if not now or not pin:
            return []
        if "\0" in now.file.text:
            return [f"{link} is not text."]
        place = f"{link.path}:{','.join(map(str, now.spans))}"
        pinned = self._past.find(pin, lock_path(standing.path))
        if not pinned:
            return [f"Git doesn't have the code that was confirmed. {place} is now:", *now.lines]
        then = pinned.excerpt
        if max(len(then.lines), len(now.lines)) > _MAX_COMPARED_LINES:
            return [f"{place} is too long to compare here."]
        labels = (f"{pin.was or link}, as confirmed", f"{place}, now")
        diff = difflib.unified_diff(then.lines, now.lines, *labels, lineterm="", n=2)
        lines = ["..." if line.startswith("@@") else line for line in diff]
        return lines[:2] + lines[3:] or [f"What {place} takes from the code above it has changed."]


def edit_of(standing: LinkStanding) -> tuple[str, str]:
    """Links have the same diff only if they were confirmed for the same code."""
    return str(standing.link), standing.pin.hash if standing.pin else ""


def _requirement_lines(standing: LinkStanding) -> list[str]:
    text = standing.requirement.without_links().text
    _heading, *lines = [line for line in text.split("\n") if line.strip()]
    return _cut(lines, _MAX_PARAGRAPH)


def _cut(lines: list[str], columns: int) -> list[str]:
    shown = [line[:columns] + "..." * (len(line) > columns) for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        shown.append(f"... and {counted(len(lines) - MAX_LINES, 'more line')}")
    return shown


def _indented(lines: list[str]) -> str:
    text = textwrap.indent("\n".join(lines), "    ")
    return "\n" + text.encode(errors="replace").decode()
