"""Turning the errors of a merge into one for each cause."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from sdd.errors import SddError
from sdd.specs.delta_files import Touch
from sdd.wording import counted, join_names

# The edits by which a change that is archived first may do away with each of these errors.
_CURED_BY = {"requirement-exists": ("removed", "renamed"), "scenario-dropped": ("modified",)}
STACKING_CODES = ("requirement-missing", *_CURED_BY)


class Foundations:
    """Finds the open change whose absence from the specs explains an error of another."""

    def __init__(self, touched: Mapping[str, Sequence[Touch]]) -> None:
        self._touched = touched  # By change.
        self._bringers: dict[tuple[str, str], list[str]] = defaultdict(list)  # By target.
        for name, touches in touched.items():
            for touch in touches:
                if touch.new:
                    self._bringers[touch.target].append(name)

    def find(self, error: SddError, name: str, awaited: Collection[str]) -> str:
        """That change's name, or "". One that `name` waits for comes before any other."""
        place = (error.path, error.line)
        targets = [each.target for each in self._touched[name] if (each.path, each.line) == place]
        for other in awaited:
            for touch in self._touched.get(other, ()):
                if other != name and touch.target in targets and _cures(touch, error):
                    return other
        if error.code == "requirement-missing" and targets:
            for other in self._bringers.get(targets[0], ()):
                if other != name:
                    return other
        return ""


def _cures(touch: Touch, error: SddError) -> bool:
    if error.code == "requirement-missing":
        return touch.new
    return not touch.new and touch.kind in _CURED_BY.get(error.code, ())


def stacked_error(
    foundation: str, errors: Mapping[str, Sequence[SddError]], is_awaited: bool
) -> SddError:
    """One error for all of those, by change, that come from building on an open change."""
    names = list(errors)
    first = errors[names[0]][0]
    edits = counted(sum(map(len, errors.values())), "edit")
    verb = "builds" if len(names) == 1 else "build"
    subject = " and ".join(names) if len(names) == 2 else join_names(names)
    message = (
        f"{subject} {verb} on {foundation}, which isn't archived yet. "
        f"Until it is, {edits} can't be merged."
    )
    fix = f"Finish {foundation} first."
    if not is_awaited:
        proposals = "proposal.md" if len(names) == 1 else "each proposal.md"
        fix += f" To say so, put `blocked_by: [{foundation}]` in the front matter of {proposals}."
    return SddError(first.code, message, fix, path=first.path, line=first.line)


def without_repeats(errors: Iterable[SddError]) -> list[SddError]:
    """The errors of one file that have the same remedy become one, which lists their lines."""
    by_cause = defaultdict(list)
    for error in errors:
        by_cause[error.path, error.code, error.fix].append(error)
    distinct = []
    for first, *others in by_cause.values():
        lines = sorted({other.line for other in others} - {first.line})
        if lines:
            noun = "line" if len(lines) == 1 else "lines"
            more = f" The same goes for {noun} {join_names([str(line) for line in lines])}."
            first = SddError(
                first.code, first.message + more, first.fix, path=first.path, line=first.line
            )
        distinct.append(first)
    return distinct
