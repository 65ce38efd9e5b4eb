"""One answer, put together from the chunks of a stream. Servers cut it up in different ways."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

# An answer is stuck if this many characters are one short passage, over and over.
STUCK_CHARACTERS = 4000
LONGEST_REFRAIN = 1000

# A server that can't parse its model's calls leaves them in the text: in tags, or as all of it.
_TAGGED_CALL = re.compile(r"<tool_call>((?:(?!<tool_call>).)*?)</tool_call>", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallPiece(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None


class _Delta(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[_CallPiece] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Any] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    message: _Delta | None = None  # From a server that doesn't stream.
    finish_reason: str | None = None


class _PromptDetails(BaseModel):
    cached_tokens: int | None = None


class _Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Counts | None = None


@dataclass
class DraftCall:
    """A tool call as it came. `extra_content` is a signature that must go back with it."""

    index: int | None = None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: Any = None

    def parsed_arguments(self) -> dict[str, Any] | None:
        """None if they are malformed."""
        return _json_object(self.arguments.strip() or "{}")


@dataclass
class ChatAnswer:
    """`reasoning` is kept under the keys that it came by. `prompt_tokens` includes the cached."""

    text: str = ""
    refusal: str = ""
    calls: list[DraftCall] = field(default_factory=list)
    reasoning: dict[str, Any] = field(default_factory=dict)
    finish_reason: str = ""
    characters: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    _latest: str = ""

    @property
    def is_stuck(self) -> bool:
        if len(self._latest) < STUCK_CHARACTERS:
            return False
        return self._latest.find(self._latest[:-LONGEST_REFRAIN], 1) > 0

    def add(self, data: object) -> str:
        """Take in a chunk, and return its text. One that is garbled raises a ValueError."""
        chunk = _Chunk.model_validate(data)
        if chunk.usage and chunk.usage.prompt_tokens:
            self._take_counts(chunk.usage)
        if not chunk.choices:
            return ""

        choice = chunk.choices[0]
        delta = choice.delta or choice.message or _Delta()
        self.finish_reason = choice.finish_reason or self.finish_reason
        self.refusal += delta.refusal or ""
        self._add_reasoning(delta)
        for piece in delta.tool_calls or []:
            self._add_call_piece(piece)
        text = _text_of(delta.content)
        self.text += text
        self._count_written(text)
        return text

    def recover_calls(self, tools: Collection[str]) -> None:
        """Take the calls out of the text, if the server left them there."""
        if self.calls:
            return
        whole = self.text.strip()
        fenced = _FENCED.fullmatch(whole)
        tagged = _TAGGED_CALL.findall(whole)
        calls = []
        for written in tagged or [fenced[1] if fenced else whole]:
            call = _json_object(written) or {}
            name = str(call.get("name"))
            if name not in tools:
                return
            arguments = call.get("arguments", call.get("parameters", {}))
            calls.append(DraftCall(name=name, arguments=json.dumps(arguments)))
        self.calls = calls
        self.text = _TAGGED_CALL.sub("", whole) if tagged else ""

    def _count_written(self, piece: str) -> None:
        self.characters += len(piece)
        unnumbered = re.sub(r"\d", "", piece)  # The refrain is often an item of a numbered list.
        self._latest = (self._latest + unnumbered)[-STUCK_CHARACTERS:]

    def _take_counts(self, counts: _Counts) -> None:
        """Some servers count in every chunk, and each count replaces the last."""
        details = counts.prompt_tokens_details or _PromptDetails()
        self.prompt_tokens = counts.prompt_tokens or 0
        self.cached_tokens = details.cached_tokens or 0
        self.completion_tokens = counts.completion_tokens or 0
        if self.cached_tokens > self.prompt_tokens:  # A gateway has counted them apart.
            self.prompt_tokens += self.cached_tokens

    def _add_reasoning(self, delta: _Delta) -> None:
        for key in ("reasoning", "reasoning_content", "reasoning_details"):
            piece = getattr(delta, key)
            if piece and key in self.reasoning:
                self.reasoning[key] += piece
            elif piece:
                self.reasoning[key] = piece
        self._count_written(delta.reasoning or delta.reasoning_content or "")

    def _add_call_piece(self, piece: _CallPiece) -> None:
        function = piece.function or _Function()
        arguments = function.arguments or ""
        if isinstance(arguments, dict):
            arguments = json.dumps(arguments)
        part = DraftCall(piece.index, piece.id or "", function.name or "", arguments)

        call = self._call_continued_by(part)
        if call:
            call.id = call.id or part.id
            call.name = call.name or part.name
            call.arguments += part.arguments
        else:
            call = part
            self.calls.append(call)
        call.extra_content = piece.extra_content or call.extra_content
        self._count_written(arguments)

    def _call_continued_by(self, part: DraftCall) -> DraftCall | None:
        """Calls may share an index or have none, and so may they an id."""
        for call in reversed(self.calls):
            if part.index in (None, call.index):
                return None if _begins_another(part, call) else call
        return None


def _begins_another(part: DraftCall, call: DraftCall) -> bool:
    if not (part.name and call.name):
        return False
    if part.name != call.name or (part.id and call.id and part.id != call.id):
        return True
    # Some servers repeat the name in each piece of one call.
    is_whole = call.arguments.endswith("}") and call.parsed_arguments() is not None
    return is_whole and (not part.id or part.arguments.startswith("{"))


def _text_of(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content)
    return content or ""


def _json_object(text: str) -> dict[str, Any] | None:
    """Small models put line breaks in strings, and encode an object twice. Both are plain."""
    try:
        value = json.loads(text, strict=False)
        if isinstance(value, str):
            value = json.loads(value, strict=False)
        # It goes back in the history, where a server takes nothing but strict JSON.
        value = json.loads(encodable(json.dumps(value, ensure_ascii=False, allow_nan=False)))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def encodable(text: str) -> str:
    """Join the halves of a character that two chunks shared, and replace a half that is alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
