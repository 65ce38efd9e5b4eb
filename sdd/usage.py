"""What a run has spent."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Usage:
    """`cached_tokens` were read from the prompt cache; `input_tokens` is all the other input."""

    engine: str = ""
    model: str = ""
    turns: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.cached_tokens + self.output_tokens

    def count(self, spent: dict[str, Any]) -> None:
        """Add a `usage` as the Messages API gives it."""
        self.input_tokens += spent.get("input_tokens") or 0
        self.input_tokens += spent.get("cache_creation_input_tokens") or 0
        self.cached_tokens += spent.get("cache_read_input_tokens") or 0
        self.output_tokens += spent.get("output_tokens") or 0

    def add(self, other: "Usage") -> None:
        self.engine = self.engine or other.engine
        self.model = self.model or other.model
        self.turns += other.turns
        self.input_tokens += other.input_tokens
        self.cached_tokens += other.cached_tokens
        self.output_tokens += other.output_tokens
