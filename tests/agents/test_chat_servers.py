"""The ways in which Chat Completions servers differ, and the ways in which they fail.

The errors are model-written, in the manner of real ones.
"""

from random import Random

import pytest
from chat_server import Habits, Raw, Said, delta, refusal, stream_of
from messages import call, say
from scripts import READ, explored, proposed

from sdd.agents.engines.chat.answer import ChatAnswer
from sdd.agents.engines.chat.refusal import Refusal

TWO_READS = [*READ, call("read", path="src/fines.py")]
HALF_A_CALL = [call("read") | {"as_written": '{"path": "src/lo'}]
OTHER_LIMIT = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
NO_ROOM = (
    "'max_tokens' or 'max_completion_tokens' is too large: 16000. "
    "This model's maximum context length is 16384 tokens"
)
TOO_LONG = "request (3000 tokens) exceeds the available context size (2048 tokens)"
NUMBERED_REFRAIN = "".join(f"{number}. Run it again.\n" for number in range(300))
RAMBLING = Random(1).randbytes(130_000).hex()


def explore(repo, *args):
    return repo.sdd("explore", "--change", "c", "--json", *args).json


@pytest.mark.parametrize(
    "habits",
    [
        Habits(ids="none", indexes="none", calls_finish="stop"),
        Habits(ids="reused", indexes="shared", alternates=True),
        Habits(calls_as_text=True, refuses={"max_tokens": NO_ROOM}),
        Habits(streams=False, refuses={"max_tokens": OTHER_LIMIT}),
        Habits(refuses={"stream_options": "Unrecognized argument: stream_options"}),
    ],
)
def test_a_servers_habits_change_nothing(repo, chat, habits):
    chat.habits = habits
    chat.will(TWO_READS, explored(), proposed())
    done = repo.sdd("new", "renew-loans", "--json").json
    assert (done["status"], done["usage"]["turns"], chat.waits) == ("success", 3, [])
    loans, fines, _ = chat.sent("tool")
    assert "def lend" in loans["content"] and "def fine" in fines["content"]


def test_a_model_that_reasons_gets_its_own_limit_and_its_thoughts_back(repo, chat):
    chat.habits.refuses = {"max_tokens": OTHER_LIMIT}
    thoughts = {"reasoning_content": "Hm.", "reasoning_details": [{"signature": "s"}]}
    chat.will(Said(READ, more=thoughts), explored())
    assert explore(repo, "renew")["status"] == "success"
    assert chat.sent("assistant")[0].items() >= thoughts.items()
    assert chat.requests[0]["max_completion_tokens"] == 32_000


def test_passing_faults_cost_only_a_turn_each(repo, chat):
    chat.will(refusal(429, "Slow down", retry_after="7"), Said(explored(), finish=None), READ)
    chat.will(stream_of(delta(content="I"), {"error": {"code": 502, "message": "Provider down"}}))
    chat.will(HALF_A_CALL, [], Said(explored(title="Cut"), finish="length"), [call("bash")])
    chat.will([say("Half a pair: \ud83d")], explored())
    assert explore(repo, "renew")["detailed_report"].startswith("## Exploration: Renew loans")
    assert chat.waits == [7, 1, 0.5]
    assert chat.sent("tool")[1]["content"].startswith("Error: bash is not available")


def cut_at(*tokens):
    return Said([say("On and on")], finish="length", tokens=tokens)


@pytest.mark.parametrize(
    ("script", "code", "cause"),
    [
        ([refusal(429, "Slow down")] * 4, "rate-limited", "429: Slow down"),
        ([refusal(400, TOO_LONG)], "context-full", "context is too small"),
        ([Raw('{"error": "Context length exceeded"}')], "context-full", "length exceeded"),
        ([cut_at(4000, 96), cut_at(4020, 76)], "context-full", "filled up at 4,096 tokens"),
        ([cut_at(4000, 96), cut_at(4020, 96)], "answer-cut", "length"),
        ([HALF_A_CALL] * 2, "answer-cut", "a tool call was malformed"),
        ([[say(NUMBERED_REFRAIN)]] * 2, "answer-cut", "it kept repeating itself"),
        ([[say(RAMBLING)]] * 2, "answer-cut", "it never ended"),
        ([Said([], finish="content_filter")], "model-refused", "content filter"),
        ([Raw("<html>", content_type="text/html")] * 4, "connection-failed", "not a chat"),
        ([stream_of({"choices": "?"})] * 4, "connection-failed", "not a chat"),
        ([[say("It is in loans.py.")]] * 3, "no-report", "prose"),
    ],
)
def test_a_failure_names_its_cause_and_loses_nothing(repo, chat, script, code, cause):
    chat.will(READ, *script)
    error = explore(repo, "renew")["error"]
    assert (error["code"], chat.script) == (code, []) and cause in error["message"]
    assert "--resume" in error["fix"] and repo.git("status", "--porcelain") == ""
    chat.will(explored())
    assert explore(repo, "--resume")["status"] == "success"  # It cites what it read before.


def test_a_prompt_that_is_silently_shortened_is_noticed(repo, chat):
    repo.commit({"src/long.py": "total = price + tax(price, rate)\n" * 400})
    chat.habits.window = 4096
    chat.will([*READ, call("read", path="src/long.py")], explored())
    error = explore(repo, "renew")["error"]
    assert error["code"] == "context-full" and "read 4,096 tokens" in error["message"]
    chat.will(explored(), explored())
    assert explore(repo, "--resume")["error"]["code"] == "context-full"
    chat.habits.window = 32_768
    assert explore(repo, "--resume")["status"] == "success"


def test_a_closed_port_is_named(repo, chat):
    chat.close()
    error = explore(repo, "renew")["error"]
    assert error["code"] == "connection-failed" and "--resume" in error["fix"]
    assert chat.host in error["message"] and "refused" in error["message"]


@pytest.mark.parametrize(
    ("variable", "value", "code"),
    [
        ("OPENAI_API_KEY", "wrong", "unauthorized"),
        ("OPENAI_API_KEY", "“quoted”", "no-credentials"),
        ("OPENAI_BASE_URL", "http://{host}", "unknown-model"),
        ("OPENAI_BASE_URL", "{host}/v1", "no-credentials"),
        ("OPENAI_BASE_URL", "http://{host}x/v1", "no-credentials"),
        ("OPENAI_BASE_URL", "", "no-credentials"),
    ],
)
def test_a_wrong_variable_is_named(repo, chat, monkeypatch, variable, value, code):
    monkeypatch.setenv(variable, value.format(host=chat.host))
    error = explore(repo, "renew")["error"]
    assert error["code"] == code and variable in error["message"] + error["fix"]


@pytest.mark.parametrize(
    ("status", "body", "code", "may_pass"),
    [
        (400, {"code": "context_length_exceeded", "message": "Too long"}, "context-full", False),
        (500, {"message": "Context size has been exceeded."}, "context-full", False),
        (400, "The prompt is longer than the maximum model length", "context-full", False),
        (429, {"code": "insufficient_quota"}, "payment-required", False),
        (429, {"message": "Rate limit reached. See /account/billing"}, "rate-limited", True),
        (200, {"code": 429, "message": "Upstream is busy"}, "rate-limited", True),
        (200, {"code": 402, "message": "Top up"}, "payment-required", False),
        (200, "Unexpected endpoint or method.", "unknown-model", False),
        (503, {"message": "Loading model"}, "overloaded", True),
        (500, {"message": "tools param requires --jinja flag"}, "no-tool-calls", False),
        (400, {"message": "gemma does not support tools"}, "no-tool-calls", False),
        (422, {"detail": [{"msg": "Extra inputs"}]}, "api-error", False),
        (502, None, "api-error", True),
    ],
)
def test_an_error_is_known_by_its_status_or_its_words(status, body, code, may_pass):
    refused = Refusal(status, body)
    assert (refused.failure("host").code, refused.may_pass) == (code, may_pass)


def piece(arguments, name=None, **keys):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **keys}])


@pytest.mark.parametrize(
    ("chunks", "calls"),
    [
        ([piece('{"a"', "read", id="x"), piece(": 1}", "read", id="x")], [{"a": 1}]),
        ([piece('{"a"', "read", id="x"), piece(": 1}", id="y")], [{"a": 1}]),
        ([piece("{}", "read", id="x"), piece('{"a": 1}', "read", id="x")], [{}, {"a": 1}]),
        ([piece("{", "read", index=0), piece("", "read", index=1), piece("}", index=0)], [{}, {}]),
        ([piece({"a": 1}, "read")], [{"a": 1}]),
        ([piece('"{\\"a\\": 1}"', "read")], [{"a": 1}]),
        ([piece('{"a": "x\ny"}', "read")], [{"a": "x\ny"}]),
        ([piece('{"a": "\ud83d', "read"), piece('\ude00"}')], [{"a": "😀"}]),
        ([piece('{"a": NaN}', "read")], [None]),
        ([piece("[" * 5000, "read")], [None]),
        ([delta(content='```json\n{"name": "read", "parameters": {"a": 1}}\n```')], [{"a": 1}]),
        ([delta(content=[{"type": "text", "text": '{"name": "read"}'}])], [{}]),
        ([delta(content='{"name": "a package"}')], []),
        ([delta(content='I could send {"name": "read"}.')], []),
    ],
)
def test_calls_are_put_together_however_they_come(chunks, calls):
    answer = ChatAnswer()
    for chunk in chunks:
        answer.add(chunk)
    answer.recover_calls(["read"])
    assert [draft.parsed_arguments() for draft in answer.calls] == calls
    assert all(draft.name == "read" for draft in answer.calls)
