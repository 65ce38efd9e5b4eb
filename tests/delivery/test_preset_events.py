"""The presets' events, in short model-written samples of what the real programs print."""

import json

import pytest

from sdd.delivery.coder import agent_output
from sdd.delivery.coder.agent_output import RunEnding
from sdd.delivery.coder.preset_events import output_class

NPMRC = {"file_path": "/work/.npmrc", "content": "x"}
START = {"type": "step_start"}


def read(program, *events):
    """What is made of the events, and the lines of the log. They come in awkward pieces."""
    shown = []
    output = output_class(program)("Implement the ticket.", "/work/", shown.append)
    lines = [event if isinstance(event, str) else json.dumps(event) for event in events]
    printed = "\n".join(lines).encode()
    for start in range(0, len(printed), 7):
        output.take(printed[start : start + 7])
    output.close()
    return output, shown


def assistant(number, **block):
    return {"type": "assistant", "message": {"id": f"m{number}", "content": [block]}}


def result(**fields):
    return {"type": "result", "subtype": "success", "stop_reason": "end_turn", **fields}


def retry(attempt, cause="authentication_failed"):
    return {"type": "system", "subtype": "api_retry", "attempt": attempt, "error": cause}


def step_end(reason):
    return {"type": "step_finish", "part": {"reason": reason}}


def error(name="APIError", **data):
    return {"type": "error", "error": {"name": name, "data": data}}


def denied(tool, **arguments):
    state = {"input": arguments, "error": "The user has specified a rule which prevents you"}
    return {"type": "tool_use", "part": {"tool": tool, "state": state}}


def test_claudes_events_become_a_log_a_last_message_and_refusals():
    denials = [
        {"tool_name": "Write", "tool_input": NPMRC},
        {"tool_name": "Bash", "tool_input": {"command": "npm\ni"}},
    ]
    output, shown = read(
        "claude",
        "a warning",
        assistant(1, type="text", text="Starting \x1b]0;title\x07né."),
        assistant(1, type="tool_use", id="t1", name="Write", input=NPMRC),
        {"type": "system", "subtype": "permission_denied", "tool_use_id": "t1"},
        assistant(2, type="text", text="Half done."),
        assistant(2, type="text", text="UNFINISHED: x"),
        result(result="Half done.UNFINISHED: x", permission_denials=denials),
    )
    assert shown == [
        *("a warning", "Starting né.", "> Write .npmrc", "! Refused: Write .npmrc"),
        *("Half done.", "UNFINISHED: x", "! Refused: Bash npm i"),
    ]
    assert output.message.lines == ["Half done.", "UNFINISHED: x"]
    assert output.refused == ["Write .npmrc", "Bash npm i"]
    assert output.refused_edits == ["/work/.npmrc"]


def test_opencodes_do_too():
    output, _ = read(
        "opencode",
        *(START, {"type": "text", "part": {"text": "Starting."}}),
        denied("bash", command="npm i"),
        denied("edit", filePath="/work/a"),
        denied("apply_patch", patchText="*** Begin Patch\n*** Update File: b\n"),
        *(step_end("tool-calls"), START, {"type": "text", "part": {"text": "Done."}}),
    )
    assert output.message.lines == ["Done."] and output.refused_edits == ["/work/a", "b"]
    assert output.refused == ["bash npm i", "edit a", "apply_patch b"]


ENDINGS = {
    RunEnding.FINISHED: [
        ("claude", retry(1), result()),
        ("opencode", START, step_end("length"), START, step_end("stop")),
    ],
    RunEnding.SILENT: [
        ("claude", assistant(1, type="text", text="Done."), '{"type": "resu'),
        ("claude", result(stop_reason="tool_use")),
        ("claude", {"type": "new"}, {"type": "assistant", "message": {"content": [4]}}),
        ("opencode", START, step_end("tool-calls")),
        ("opencode", START, step_end("unknown")),
        ("opencode", START, step_end("stop"), START),
    ],
    RunEnding.OUT_OF_TOKENS: [
        ("claude", result(stop_reason="max_tokens")),
        ("claude", result(is_error=True, api_error="max_output_tokens")),
        ("/opt/opencode.cmd", START, step_end("length")),
    ],
    RunEnding.OUT_OF_TURNS: [("claude", result(subtype="error_max_turns"))],
    RunEnding.ERROR: [
        ("claude", result(is_error=True, api_error_status=429, result="Slow down")),
        ("claude", result(subtype="error_during_execution", errors=7, permission_denials=7)),
        ("opencode", START, error(statusCode=500), step_end("stop")),
        ("opencode", {"type": "error", "error": "odd"}),
    ],
    RunEnding.UNAUTHORIZED: [
        ("claude", retry(1), retry(2), retry(3)),
        ("claude", result(is_error=True, api_error_status=403)),
        ("claude", result(is_error=True, result="Not logged in · Please run /login")),
        ("claude", result(is_error=True, result="You have reached your specified usage limits.")),
        ("opencode", error(statusCode=401)),
        ("opencode", error("ProviderAuthError")),
        ("opencode", error(statusCode=400, message="Your credit balance is too low")),
    ],
    None: [("claude", "Done.", "[1]", '{"a": 1}', "[" * 5000), ("other", result())],
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_how_a_run_ended(ending):
    assert [run for run in ENDINGS[ending] if read(*run)[0].ending is not ending] == []


def test_an_endless_line_is_cut_and_what_follows_is_read(monkeypatch):
    monkeypatch.setattr(agent_output, "MAX_LINE_BYTES", 100)
    output, shown = read("claude", "x" * 5000, result())
    assert len(shown[0]) < 120 and output.ending is RunEnding.FINISHED
