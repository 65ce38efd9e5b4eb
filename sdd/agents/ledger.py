"""The ledger: which lines a model was really shown, and what they said at the time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sdd.documents.pins import Span, digest


@dataclass
class Ledger:
    """Path, then line number as text (so that it is JSON as it stands), then the line's hash."""

    shown: dict[str, dict[str, str]] = field(default_factory=dict)

    def record(self, path: str, number: int, text: str) -> None:
        self.shown.setdefault(path, {})[str(number)] = digest([text])

    def unseen(self, path: str, span: Span, lines: Sequence[str]) -> list[Span]:
        """The parts of a span that were never shown, or have changed since."""
        known = self.shown.get(path, {})
        numbered = enumerate(span.of(lines), span.start)
        return join_spans(Span(n, n) for n, text in numbered if known.get(str(n)) != digest([text]))

    def forget_changed(self, path: str, lines: Sequence[str]) -> bool:
        """Drop the lines that no longer say what they said, and tell whether there were any."""
        before = self.shown[path]
        self.shown[path] = {
            number: seen
            for number, seen in before.items()
            if int(number) <= len(lines) and digest([lines[int(number) - 1]]) == seen
        }
        return self.shown[path] != before


def join_spans(spans: Iterable[Span], gap: int = 1) -> list[Span]:
    """In order, with those no further apart than `gap` made one."""
    runs: list[Span] = []
    for span in sorted(spans):
        before = runs.pop() if runs and span.start - runs[-1].end <= gap else span
        runs.append(Span(before.start, max(before.end, span.end)))
    return runs
