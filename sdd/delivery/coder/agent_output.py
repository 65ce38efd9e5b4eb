"""An agent's output as it comes: made into readable lines, and kept only as far as it matters."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

from sdd.delivery.coder.last_words import LastWords, without_middle
from sdd.scrub import safe_text

MAX_LINE_BYTES = 8_000_000  # One event may hold a whole file.
MAX_ACTION_CHARACTERS = 200
MAX_REFUSALS = 200

Event = dict[str, Any]


class RunEnding(Enum):
    """What a preset's events say. Each value completes the words "The agent"."""

    FINISHED = "finished"
    SILENT = "stopped without saying that it had finished"
    OUT_OF_TOKENS = "was cut off at its model's token limit"
    OUT_OF_TURNS = "was cut off at its limit of turns or cost"
    ERROR = "was cut off by an error"
    UNAUTHORIZED = "was refused its login, key or quota"


class ToolAction(NamedTuple):
    tool: str
    subject: str  # The command, file or pattern.
    edits: tuple[str, ...] = ()  # The files that it would change.


class AgentOutput:
    """Any program's. A preset's subclass also understands its events, one to a line."""

    def __init__(self, brief: str, folder: str, show: Callable[[str], None]) -> None:
        safe_brief = safe_text(brief)
        self.printed = LastWords(safe_brief)  # The lines that are no events.
        self.message = LastWords(safe_brief)  # The model's latest, if there are events.
        self.ending: RunEnding | None = None  # None for as long as there has been no event.
        self.refused: list[str] = []
        self.refused_edits: list[str] = []
        self.is_hopeless = False
        self._folder = folder
        self._show = show
        self._partial_line = bytearray()
        self._message_id: object = None

    def take(self, chunk: bytes) -> bool:
        """Returns whether the agent should go on."""
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if end:
            self._take_lines(bytes(self._partial_line) + chunk[:end])
            self._partial_line.clear()
        if len(self._partial_line) < MAX_LINE_BYTES:
            self._partial_line += chunk[end:]
        return not self.is_hopeless

    def close(self) -> None:
        self._take_lines(bytes(self._partial_line))

    def _take_lines(self, lines: bytes) -> None:
        if lines:
            self.printed.add(self._log(lines.decode("utf-8", "replace")))

    def _log(self, text: str) -> str:
        """Returns the text as it was shown."""
        safe = safe_text(text).removesuffix("\n")
        self._show(safe)
        return safe


class PresetOutput(AgentOutput, ABC):
    """A stand-in that prints no events is read as any program is."""

    @abstractmethod
    def hear(self, event: Event) -> None:
        """Take one event, and set `ending` if it tells how the run stands."""

    def say(self, text: str, message_id: object) -> None:
        """A message may come in several parts."""
        if not text.strip():
            return
        if message_id != self._message_id:
            self.message.start_again()
        self._message_id = message_id
        self.message.add(self._log(text))

    def complain(self, text: str) -> None:
        """The program's own words, which join the model's last."""
        self.say(text, self._message_id)

    def remark(self, text: str) -> None:
        self._log(f"({text})")

    def act(self, action: ToolAction) -> None:
        self._show(f"> {self._describe(action)}")

    def refuse(self, action: ToolAction) -> None:
        description = self._describe(action)
        if _add_new(self.refused, description):
            self._show(f"! Refused: {description}")
        for path in action.edits:
            _add_new(self.refused_edits, path)

    def _describe(self, action: ToolAction) -> str:
        subject = action.subject.removeprefix(self._folder)
        words = safe_text(f"{action.tool} {subject}").split()
        return without_middle(" ".join(words), MAX_ACTION_CHARACTERS)

    def _take_lines(self, lines: bytes) -> None:
        other_lines = b""
        for line in lines.splitlines(keepends=True):
            event = _event(line)
            if not event:
                other_lines += line
                continue
            super()._take_lines(other_lines)
            other_lines = b""
            self.ending = self.ending or RunEnding.SILENT
            self.hear(event)
        super()._take_lines(other_lines)


def _event(line: bytes) -> Event | None:
    with suppress(ValueError, RecursionError):
        event = json.loads(line.decode("utf-8-sig", "replace"))
        if isinstance(event, dict) and "type" in event:
            return event
    return None


def _add_new(items: list[str], item: str) -> bool:
    if item in items or len(items) == MAX_REFUSALS:
        return False
    items.append(item)
    return True
