"""The commands on the `openai` engine, and how that engine is chosen."""

import json

import pytest
from chat_server import Said, refusal
from conftest import ticket
from delivering import FOLDER, TICK, WORK, row
from messages import call, say
from reviews import READ as READ_THE_WORK
from reviews import TEAM, assessed, reviewed
from scripts import READ, explored, proposed

CONFIG = "openspec/config.yaml"
TASKS = [{"title": "Build", "tasks": [{"do": "Add the renewal", "verify": "Run it"}]}]
NO_SPECS = [call("submit_specs", skip_specs=True)]


def diagnoses(repo):
    return {check["name"]: check for check in repo.sdd("doctor", "--json").json["checks"]}


def test_a_topic_becomes_a_ticket_and_the_tokens_are_counted(repo, chat):
    chat.will(*[Said(step, tokens=(100, 20)) for step in (READ, explored(), proposed())])
    done = repo.sdd("new", "renew-loans", "--json").json
    assert (done["status"], done["outcome"]) == ("success", "handed_off")
    counts = {"turns": 3, "input_tokens": 279, "cached_tokens": 21, "output_tokens": 60}
    assert done["usage"] == {"engine": "openai", "model": "small", **counts}
    assert "LOAN_DAYS = 14" in chat.sent("tool")[0]["content"]


def test_each_role_takes_its_own_model(repo, chat, monkeypatch):
    monkeypatch.delenv("SDD_MODEL")
    repo.commit({CONFIG: "sdd: {model: small, models: {proposer: large, planner: huge}}"})
    chat.will(READ, explored(), READ, proposed(), [call("submit_tasks", groups=TASKS)])
    repo.sdd("explore", "renew", "--change", "renew-loans")
    repo.sdd("propose", "renew-loans")
    repo.sdd("plan", "renew-loans", "--only", "tasks")
    models = [request["model"] for request in chat.requests]
    assert models == ["small", "small", "large", "large", "huge"]
    assert "Add the renewal" in repo.read("openspec/changes/renew-loans/tasks.md")


def test_a_team_plans_reviews_and_assesses(shop, repo, chat):
    shop.configure(risk_review="model")
    proposal = ticket("status: ready\nreversible: false")
    repo.commit({f"{FOLDER}/design.md": "Plain", f"{FOLDER}/proposal.md": proposal})
    shop.agent(WORK, TICK)
    chat.will(NO_SPECS, [call("submit_tasks", groups=TASKS)])
    chat.will(READ_THE_WORK, reviewed(), READ_THE_WORK, assessed(True, "It can be undone."))
    done = repo.sdd(*TEAM).json
    assert (done["outcome"], done["usage"]["turns"]) == ("merged", 6)


@pytest.mark.parametrize(
    ("variable", "value", "code"),
    [("OPENAI_API_KEY", "wrong", "unauthorized"), ("SDD_MODEL", "", "needs-model")],
)
def test_a_team_that_cannot_think_claims_nothing(
    shop, repo, chat, monkeypatch, variable, value, code
):
    monkeypatch.setenv(variable, value)
    assert repo.sdd(*TEAM).json["error"]["code"] == code
    assert row(repo)["state"] == "ready" and not shop.runs


def test_a_conversation_streams_and_ends_in_a_ticket(repo, chat):
    chat.will(READ, [say("Should fines stop?")], [say("Noted.")], explored(), proposed())
    result = repo.sdd("explore", "renew", "-i", "--json", stdin="No new table\n/ticket\n")
    assert result.json["outcome"] == "handed_off" and "Should fines stop?\n" in result.err
    assert chat.sent("user", 2)[-1]["content"] == "No new table"


def test_a_run_that_reaches_its_limit_resumes_on_another_model(repo, chat):
    chat.will(READ, explored())
    stopped = repo.sdd("explore", "renew", "--max-turns", "1", "--json").json
    assert stopped["error"]["code"] == "out-of-turns"
    assert repo.sdd("explore", "--resume", "--model", "large", "--json").json["status"] == "success"
    assert chat.requests[1]["model"] == "large" and len(chat.sent("tool")) == 1


def test_the_token_limit_holds_on_a_server_that_counts_nothing(repo, chat):
    chat.habits.counts = False
    chat.will(READ, [call("list")])
    result = repo.sdd("explore", "renew", "--max-tokens", "1000", "--json")
    assert result.json["error"]["code"] == "out-of-tokens"
    assert result.err.count("sdd estimates") == 1


def test_a_run_that_began_on_a_local_server_never_resumes_on_openai(repo, chat, model, monkeypatch):
    monkeypatch.setattr("sdd.agents.engines.openai.OPENAI_ADDRESS", model.url)  # A stand-in.
    chat.will(refusal(403, "No"))
    assert repo.sdd("explore", "renew").code == 3
    monkeypatch.delenv("OPENAI_BASE_URL")
    error = repo.sdd("explore", "--resume", "--json").json["error"]
    assert error["message"].startswith(f"The run began on {chat.host}, and OPENAI_BASE_URL")


def test_a_damaged_history_is_named(repo, chat, isolated):
    chat.will(refusal(403, "No"))
    assert repo.sdd("explore", "renew").code == 3
    (saved,) = isolated.glob("state/**/runs/*.json")
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"history": [{"role": "user"}]}))
    assert repo.sdd("explore", "--resume", "--json").json["error"]["code"] == "run-damaged"


def test_a_local_server_needs_no_key_and_is_reached_by_no_proxy(repo, chat, model, monkeypatch):
    chat.key = None
    for name in ("OPENAI_API_KEY", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", model.url)
    chat.will(READ, explored())
    assert repo.sdd("explore", "renew", "--json").json["status"] == "success"


@pytest.mark.parametrize(
    ("variables", "config", "engine"),
    [
        ({"SDD_MODEL": "small"}, "", "openai"),
        ({}, "sdd: {models: {explorer: small}}", "openai"),
        ({}, "", "survey (no model)"),
        ({}, "sdd: {model: claude-sonnet-5-6}", "survey (no model)"),
        ({"SDD_MODEL": "small", "ANTHROPIC_API_KEY": "made-up"}, "", "anthropic"),
        ({"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}, "sdd: {model: x}", "survey (no model)"),
    ],
)
def test_auto_takes_it_last_and_only_for_a_named_model(
    repo, chat, monkeypatch, variables, config, engine
):
    for name, value in ({"SDD_ENGINE": "", "SDD_MODEL": ""} | variables).items():
        monkeypatch.setenv(name, value)
    repo.write({CONFIG: config})
    assert diagnoses(repo)["engine"]["value"] == engine


def test_a_missing_model_is_named_before_anything_is_sent(repo, chat, monkeypatch):
    monkeypatch.delenv("SDD_MODEL")
    error = repo.sdd("explore", "renew", "--json").json["error"]
    model = diagnoses(repo)["model"]
    assert (error["code"], model["state"]) == ("needs-model", "broken")
    assert "--model" in error["fix"] == model["fix"]


@pytest.mark.parametrize("key", ["base_url", "api_key"])
def test_a_repository_names_no_endpoint_and_no_credential(repo, chat, key):
    repo.write({CONFIG: f"sdd: {{{key}: '{chat.url}'}}"})
    assert repo.sdd("explore", "renew", "--json").json["error"]["code"] == "config-invalid"
