"""What a run of the coding agent said, was refused, and left in doubt."""

from dataclasses import dataclass, field

from sdd.documents.escape import code, fenced
from sdd.errors import OutsideError
from sdd.wording import MAX_NAMED


@dataclass(frozen=True)
class AgentAccount:
    """All of it is scrubbed, and fit for git."""

    last_words: str = ""
    refused: list[str] = field(default_factory=list)  # Each action that it wasn't allowed.
    # Signs that the work isn't finished, as sentences. A person must see them before it merges.
    doubts: list[str] = field(default_factory=list)
    # Why the run doesn't count as finished. Its message holds none of the agent's output.
    failure: OutsideError | None = None

    def __str__(self) -> str:
        """For the person, as Markdown; empty if there is nothing to tell."""
        blocks = []
        if self.last_words:
            blocks.append(f"The agent's last words:\n{fenced(self.last_words)}")
        if self.refused:
            lines = ["The agent was not allowed to do this:"]
            lines += [f"- {code(action)}" for action in self.refused[:MAX_NAMED]]
            if len(self.refused) > MAX_NAMED:
                lines.append(f"- and {len(self.refused) - MAX_NAMED} more, which its log has")
            blocks.append("\n".join(lines))
        return "\n\n".join(blocks)
