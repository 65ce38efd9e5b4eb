"""The ledger: which lines a model was really shown, and what they said at the time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sdd.documents.pins import digest
from sdd.documents.span import Span, join_spans


@dataclass
class Ledger:
    """`shown` has each line's hash by path and line number. The number is text, as in JSON."""

    shown: dict[str, dict[str, str]] = field(default_factory=dict)

    def copy(self) -> "Ledger":
        return Ledger({path: dict(hashes) for path, hashes in self.shown.items()})

    def record(self, path: str, number: int, text: str) -> None:
        self.shown.setdefault(path, {})[str(number)] = digest([text])

    def unseen(self, path: str, span: Span, lines: Sequence[str]) -> list[Span]:
        """The parts of a span that were never shown, or have changed since."""
        hashes = self.shown.get(path, {})
        missing = []
        for number, text in enumerate(span.of(lines), span.start):
            if hashes.get(str(number)) != digest([text]):
                missing.append(Span(number, number))
        return join_spans(missing)

    def has_shown_any(self, path: str, span: Span) -> bool:
        """Whether a line of the span was ever shown, whatever it said then."""
        hashes = self.shown.get(path, {})
        return any(str(number) in hashes for number in range(span.start, span.end + 1))

    def forget_changed(self, path: str, lines: Sequence[str]) -> bool:
        """Drop the lines that no longer say what they said, and tell whether there were any."""
        before = self.shown[path]
        unchanged = {}
        for number, seen in before.items():
            index = int(number) - 1
            if index < len(lines) and digest([lines[index]]) == seen:
                unchanged[number] = seen
        self.shown[path] = unchanged
        return len(unchanged) < len(before)
