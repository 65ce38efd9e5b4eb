"""What a run of the coding agent came to."""

from dataclasses import dataclass, field

from sdd.errors import OutsideError


@dataclass(frozen=True)
class AgentAccount:
    """All of it is scrubbed."""

    last_words: str = ""
    refused: list[str] = field(default_factory=list)  # Each action that it wasn't allowed.
    # Signs that the work isn't finished, as sentences. A person must see them before it merges.
    doubts: list[str] = field(default_factory=list)
    # Why the run doesn't count as finished. Its message holds none of the agent's output.
    failure: OutsideError | None = None

    def __str__(self) -> str:
        """For the person, as Markdown; empty if there is nothing to tell."""
        return self.last_words
