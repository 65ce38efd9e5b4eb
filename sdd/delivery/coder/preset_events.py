"""What the JSON events of Claude Code and of OpenCode mean for a delivery."""

import re
from pathlib import Path
from typing import Any

from sdd.delivery.coder.admissions import denies_access
from sdd.delivery.coder.agent_output import AgentOutput, Event, PresetOutput, RunEnding, ToolAction

_EDITING_TOOLS = ("write", "edit", "multiedit", "notebookedit")
_SUBJECT_KEYS = ("command", "file_path", "filePath", "notebook_path", "pattern", "path")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_NO_ACCESS_STATUSES = (401, 402, 403)
_MAX_LOGIN_ATTEMPTS = 3  # The first may only need a login renewed. It would try for minutes.
_OPENCODE_REFUSAL = re.compile("rule which prevents you|rejected permission")


class ClaudeOutput(PresetOutput):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._open_calls: dict[str, ToolAction] = {}
        self._latest_text = ""

    def hear(self, event: Event) -> None:
        match event:
            case {"type": "assistant", "message": {"content": list(blocks)} as message}:
                self.ending = RunEnding.SILENT
                for block in blocks:
                    self._hear_block(block, message)
            case {"type": "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    self._hear_tool_result(block)
            case {"subtype": "permission_denied", "tool_use_id": str(call_id)}:
                self._refuse_call(call_id)
            case {"subtype": "api_retry", "error": cause, "attempt": int(attempt)}:
                self.remark(f"Attempt {attempt} at a request failed: {cause}")
                if cause == "authentication_failed" and attempt >= _MAX_LOGIN_ATTEMPTS:
                    self.ending = RunEnding.UNAUTHORIZED
                    self.is_hopeless = True
            case {"type": "result"}:
                self._hear_result(event)

    def _hear_block(self, block: object, message: Event) -> None:
        match block:
            case {"type": "text", "text": str(text)}:
                self._latest_text = text
                if message.get("model") == "<synthetic>":
                    self.complain(text)
                else:
                    self.say(text, message.get("id", object()))
            case {"type": "tool_use", "id": str(call_id), "name": str(tool), "input": arguments}:
                action = _action(tool, _keyed(arguments))
                self._open_calls[call_id] = action
                self.act(action)

    def _hear_tool_result(self, block: object) -> None:
        match block:
            case {"tool_use_id": str(call_id)}:
                self._open_calls.pop(call_id, None)

    def _refuse_call(self, call_id: str) -> None:
        if call_id in self._open_calls:
            self.refuse(self._open_calls[call_id])

    def _hear_result(self, result: Event) -> None:
        for denial in _listed(result.get("permission_denials")):
            match denial:
                case {"tool_name": str(tool), "tool_input": dict(arguments)}:
                    self.refuse(_action(tool, arguments))
        text = str(result.get("result") or "")
        # It repeats the last message, but with that message's parts run together.
        if not self._latest_text or not text.rstrip().endswith(self._latest_text.strip()):
            self.say(text, object())
        for error in _listed(result.get("errors")):
            self.complain(str(error))
        self.ending = _claude_ending(result)


class OpenCodeOutput(PresetOutput):
    _steps = 0

    def hear(self, event: Event) -> None:
        match event:
            case {"type": "step_start"}:
                self._steps += 1
                self.ending = RunEnding.SILENT
            case {"type": "text", "part": {"text": str(text)}}:
                self.say(text, self._steps)
            case {"type": "tool_use", "part": {"tool": str(tool), "state": dict(state)}}:
                self._hear_call(tool, state)
            case {"type": "step_finish", "part": {"reason": reason}}:
                if self.ending is RunEnding.SILENT:  # An error in this step stands.
                    self.ending = _opencode_ending(reason)
            case {"type": "error"}:
                self._hear_error(event.get("error"))

    def _hear_call(self, tool: str, state: Event) -> None:
        action = _action(tool, _keyed(state.get("input")))
        self.act(action)
        if _OPENCODE_REFUSAL.search(str(state.get("error"))):
            self.refuse(action)

    def _hear_error(self, error: object) -> None:
        name = _keyed(error).get("name")
        details = _keyed(_keyed(error).get("data"))
        text = str(details.get("message") or name or error)
        self.complain(text)
        self.ending = RunEnding.ERROR
        if name == "ProviderAuthError" or _lacks_access(details.get("statusCode"), text):
            self.ending = RunEnding.UNAUTHORIZED


def output_class(program: str) -> type[AgentOutput]:
    """By the program's name, so that a user's own command line for a preset is understood too."""
    presets: dict[str, type[AgentOutput]] = {"claude": ClaudeOutput, "opencode": OpenCodeOutput}
    return presets.get(Path(program).stem.lower(), AgentOutput)


def _claude_ending(result: Event) -> RunEnding:
    subtype = str(result.get("subtype", "success"))
    stop_reason = result.get("stop_reason")
    if result.get("api_error") == "max_output_tokens" or stop_reason == "max_tokens":
        return RunEnding.OUT_OF_TOKENS
    if subtype in ("error_max_turns", "error_max_budget_usd"):
        return RunEnding.OUT_OF_TURNS
    if result.get("is_error") or subtype != "success":
        explanation = f"{result.get('result')} {result.get('errors')}"
        if _lacks_access(result.get("api_error_status"), explanation):
            return RunEnding.UNAUTHORIZED
        return RunEnding.ERROR
    has_answered = stop_reason in (None, "end_turn", "stop_sequence")
    if has_answered and result.get("terminal_reason") in (None, "completed"):
        return RunEnding.FINISHED
    return RunEnding.SILENT


def _opencode_ending(reason: object) -> RunEnding:
    match reason:
        case "stop":
            return RunEnding.FINISHED
        case "length":
            return RunEnding.OUT_OF_TOKENS
        case "error" | "content-filter":
            return RunEnding.ERROR
    return RunEnding.SILENT


def _lacks_access(status: object, explanation: str) -> bool:
    """Low credit comes as a 400, and a spending cap as a 429: only the words tell."""
    return status in _NO_ACCESS_STATUSES or denies_access([explanation])


def _action(tool: str, arguments: Event) -> ToolAction:
    patched = _PATCHED_FILE.findall(str(arguments.get("patchText")))
    if patched:
        return ToolAction(tool, " ".join(patched), tuple(patched))
    subjects = [str(arguments[key]) for key in _SUBJECT_KEYS if key in arguments]
    if not subjects:
        return ToolAction(tool, "")
    if tool.lower() in _EDITING_TOOLS:
        return ToolAction(tool, subjects[0], (subjects[0],))
    return ToolAction(tool, subjects[0])


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _keyed(value: object) -> Event:
    return value if isinstance(value, dict) else {}
