"""How one server wants a request phrased. It is learnt from what the server refuses."""

from dataclasses import dataclass, replace
from typing import Any

from sdd.agents.engines.chat.refusal import Refusal

# The second is for models that reason, whose thoughts count towards it.
_OUTPUT_LIMITS = {"max_tokens": 16_000, "max_completion_tokens": 32_000}
_WANTS_THE_OTHER_LIMIT = r"use\W+max_completion_tokens"
# The limit is above the model's own, or it is counted against a context that has no room for it.
_ABOUT_THE_LIMIT = r"max_(?:completion_|new_)?tokens|in the (?:completion|output)|output tokens"
_WANTS_TURNS_TO_ALTERNATE = r"must alternate|role\W+user\W+after role\W+tool"


@dataclass
class Dialect:
    limit: str = "max_tokens"  # The name of the limit on an answer; "" leaves it to the server.
    asks_for_usage: bool = True
    alternates: bool = False

    def phrase(self, request: dict[str, Any]) -> dict[str, Any]:
        phrased = dict(request)
        if self.limit:
            phrased[self.limit] = _OUTPUT_LIMITS[self.limit]
        if self.asks_for_usage:
            phrased["stream_options"] = {"include_usage": True}
        if self.alternates:
            phrased["messages"] = _alternating(request["messages"])
        return phrased

    def learn_from(self, refusal: Refusal) -> bool:
        """Whether there is now another phrasing to try. No step is undone, so the steps run out."""
        before = replace(self)
        if refusal.status not in (200, 400, 402, 422, 500):
            return False
        if self.limit == "max_tokens" and refusal.mentions(_WANTS_THE_OTHER_LIMIT):
            self.limit = "max_completion_tokens"
        elif refusal.mentions(_ABOUT_THE_LIMIT):
            self.limit = ""
        if refusal.mentions("stream_options|include_usage"):
            self.asks_for_usage = False
        if refusal.mentions(_WANTS_TURNS_TO_ALTERNATE):
            self.alternates = True
        return self != before


def _alternating(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Some chat templates let only the model speak after a tool's result."""
    alternating = messages[:1]
    for message in messages[1:]:
        if message["role"] == "user" and alternating[-1]["role"] == "tool":
            alternating.append({"role": "assistant", "content": "Noted."})
        alternating.append(message)
    return alternating
