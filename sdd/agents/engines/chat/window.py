"""Noticing a context that is too small, where the server doesn't say so. Its counts do."""

import json
import re
from typing import Any

from sdd.agents.engines.chat.answer import ChatAnswer
from sdd.agents.engines.chat.refusal import ENLARGE_THE_CONTEXT
from sdd.errors import OutsideError

SMALLEST_WINDOW = 512
SMALLEST_DEFAULT_WINDOW = 2000
LEEWAY = 0.9  # A router's providers each count a little differently.

# Tokenizers split a text at least here, so it has about as many tokens as this has matches or more.
_TOKEN = re.compile(r"\S?[^\W\d_]+|\d+|[^\s\w]+")


class Window:
    """The history only grows, so the count of a prompt must grow by what was added to it."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._surplus = 0  # By how much the server's counts have exceeded our own.
        self._largest = 0
        self._last = ChatAnswer()

    def require_room(self, messages: list[dict[str, Any]], answer: ChatAnswer) -> None:
        self._require_whole_prompt(messages, answer.prompt_tokens)
        last = self._last
        self._last = answer
        if _ended_at_the_same_wall(last, answer):
            message = (
                f"The model's context is too small. It filled up at {_total(answer):,} tokens, "
                "twice over, before the answer ended."
            )
            raise OutsideError("context-full", message, ENLARGE_THE_CONTEXT)

    def _require_whole_prompt(self, messages: list[dict[str, Any]], counted: int) -> None:
        """Ollama drops what doesn't fit, and the model would judge code that it can't see."""
        told = 0
        said = 0  # A chat template may leave out any of the model's own words, such as thoughts.
        for message in messages:
            if message["role"] == "assistant":
                said += len(json.dumps(message)) // 2
            else:
                told += len(_TOKEN.findall(message["content"]))

        expected = told + self._surplus
        self._largest = max(self._largest, counted)
        if self._falls_short(counted, expected):
            complaint = (
                f"The model's context is too small. {self._host} read {counted:,} tokens of "
                f"about {expected:,} or more, and dropped the rest."
            )
            raise OutsideError("context-full", complaint, ENLARGE_THE_CONTEXT)
        self._surplus = max(self._surplus, counted - told - said)

    def _falls_short(self, counted: int, expected: int) -> bool:
        """A count too low to be a window is a placeholder, or leaves out what was cached."""
        if counted < SMALLEST_WINDOW:
            return False
        if counted.bit_count() == 1:  # A window's size, to the token.
            return counted < expected
        return self._largest >= SMALLEST_DEFAULT_WINDOW and counted < expected * LEEWAY


def _ended_at_the_same_wall(first: ChatAnswer, second: ChatAnswer) -> bool:
    """A limit on answers would have cut both at one length, however long their prompts were."""
    both_cut = first.finish_reason == second.finish_reason == "length"
    is_shorter = second.completion_tokens < first.completion_tokens
    return both_cut and is_shorter and abs(_total(first) - _total(second)) <= 2


def _total(answer: ChatAnswer) -> int:
    return answer.prompt_tokens + answer.completion_tokens
