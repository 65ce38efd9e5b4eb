"""What a caller says about a run, and how it hears of the run's progress. Both are public."""

from dataclasses import dataclass, field

from sdd.usage import Usage


class Observer:
    """Is told what a run is doing. This one ignores it all; subclass it to show progress."""

    def note(self, text: str) -> None:
        """Something that the person should know, such as which engine was taken."""

    def account(self, markdown: str) -> None:
        """What a coding agent last said and was refused, when another run follows."""
        self.note(markdown)

    def step(self, text: str, usage: Usage) -> None:
        """What the model is doing now."""

    def reply(self, text: str) -> None:
        """The next piece of the model's answer, in a conversation."""

    def listen(self) -> str | None:
        """The person's next message in a conversation; None when they have left."""
        return None

    def indexing(self, done: int, total: int) -> None:
        """How far the survey's index has come."""

    def agent_line(self, line: str) -> None:
        """The next line of a coding agent's log, while it works on a delivery."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to think. Both limits are for each phase; tokens read from the cache don't count."""

    engine: str = ""
    model: str = ""
    max_turns: int = 30
    max_tokens: int = 500_000
    experiments: bool | None = None  # Whether the model may run commands. None: SDD_EXPERIMENTS.
    observer: Observer = field(default_factory=Observer)
