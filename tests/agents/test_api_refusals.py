"""What the Messages API refuses to take back, and how it says that the money has run out."""

import json

import pytest
from messages import Failure, Reply, say
from scripts import READ, explored

THOUGHT = {"type": "thinking", "thinking": "", "signature": "afterthought"}
NO_RETRY = {"x-should-retry": "false"}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("sdd.agents.engines.anthropic.sleep", lambda seconds: None)


def explore(repo, *args):
    return repo.sdd("explore", "--change", "c", "--json", *args).json


def last_blocks(request):
    """The type of the block that ends each of the model's turns."""
    turns = [message for message in request["messages"] if message["role"] == "assistant"]
    return [turn["content"][-1]["type"] for turn in turns]


@pytest.mark.parametrize(
    ("turn", "kept"),
    [
        ([], []),
        ([say(" \n")], []),
        (Reply([], stop="tool_use"), []),
        (Reply(explored(), stop="end_turn"), []),
        ([say("Let me see."), THOUGHT], ["text"]),
        ([*READ, THOUGHT], ["tool_use"]),
    ],
)
def test_no_turn_is_sent_back_ending_in_thinking(repo, model, turn, kept):
    model.will(READ, turn, explored())
    assert explore(repo, "renew")["status"] == "success"
    assert last_blocks(model.requests[-1]) == ["tool_use", *kept]


def test_a_run_that_was_saved_with_such_a_turn_resumes(repo, model, isolated):
    model.will(READ, [say("Let me see.")], Failure(401))
    explore(repo, "renew")
    (saved,) = isolated.glob("state/**/runs/*.json")
    text = saved.read_text()
    spoken = ", " + json.dumps({"text": "Let me see.", "type": "text"})
    assert spoken in text
    saved.write_text(text.replace(spoken, ""))
    model.will(explored())
    assert explore(repo, "--resume")["status"] == "success"
    assert last_blocks(model.requests[-1]) == ["tool_use"]


@pytest.mark.parametrize(
    "failure",
    [
        Failure(400, "invalid_request_error", "Your credit balance is too low"),
        Failure(400, "invalid_request_error", "You have reached your specified API usage limits"),
        Failure(429, "rate_limit_error", "The cap for this month is reached", NO_RETRY),
        Failure(429, "rate_limit_error", "This workspace is at its spend limit"),
        Failure(402, "billing_error", "The card was declined"),
    ],
)
def test_a_lack_of_money_is_not_retried_and_has_the_servers_reason(repo, model, failure):
    model.will(failure)
    error = explore(repo, "renew")["error"]
    assert (error["code"], len(model.requests)) == ("payment-required", 1)
    assert f"{failure.status}: {failure.message}" in error["message"]
    assert "Add credit" in error["fix"] and "Wait" not in error["fix"]


@pytest.mark.parametrize("failure", [Failure(400), Failure(500, headers=NO_RETRY)])
def test_another_final_refusal_is_not_retried_or_blamed_on_money(repo, model, failure):
    model.will(failure)
    assert (explore(repo, "renew")["error"]["code"], len(model.requests)) == ("api-error", 1)


def test_a_limit_that_the_server_says_will_pass_is_retried(repo, model):
    busy = Failure(429, "rate_limit_error", "Over the usage limit", {"retry-after": "1"})
    model.will(busy, READ, explored())
    assert explore(repo, "renew")["status"] == "success"
