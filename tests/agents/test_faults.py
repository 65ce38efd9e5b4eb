"""Every way that the API or the model can fail: one clear message, and no half-written file."""

import signal
import sys
import threading

import pytest
from messages import Failure, Reply, call, say
from scripts import READ, explored

SAVED = "openspec/changes/c/exploration.md"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("sdd.agents.engines.anthropic.sleep", waited.append)
    return waited


def explore(repo, *args):
    return repo.sdd("explore", "renew", "--change", "c", "--json", *args)


def reads(count):
    return [[call("read", path="src/loans.py", start=1, end=n + 1)] for n in range(count)]


@pytest.mark.parametrize(
    "script, code",
    [
        ([Failure(401)], "unauthorized"),
        ([Failure(404)], "unknown-model"),
        ([Failure(429)] * 4, "rate-limited"),
        ([Failure(429, headers={"retry-after": "86400"})], "rate-limited"),
        ([Failure(529)] * 4, "overloaded"),
        ([Failure(400, "exceed_context_size_error")], "context-full"),
        ([Reply(explored(), fault="cut")] * 4, "connection-failed"),
        ([Reply(explored(), fault="error")] * 4, "overloaded"),
        ([Reply([say("No.")], stop="refusal")], "model-refused"),
        ([Reply([say("x")], stop="model_context_window_exceeded")], "context-full"),
        ([Reply(explored(), stop="max_tokens")] * 2, "answer-cut"),
        ([[say("It is all in loans.py.")]] * 3, "no-report"),
        ([[call("submit_exploration", title=[])]] * 4, "no-report"),
        ([READ] * 7, "model-looping"),
    ],
)
def test_a_failure_is_named_and_writes_nothing(repo, model, script, code):
    model.will(*script)
    result = explore(repo)
    assert (result.code, result.json["error"]["code"]) == (3, code)
    assert "sdd explore --change c --resume" in result.json["error"]["fix"]
    assert not model.script and repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "hiccup",
    [
        Failure(529),
        Reply(explored(title="Cut"), fault="cut"),
        Reply(explored(title="Cut"), fault="error"),
        Reply(explored(title="Cut"), stop="max_tokens"),
        Reply(explored(title="Cut"), stop="schema_enforcement_failed"),
        Reply(explored(title="Cut"), stop="end_turn"),
        Reply([say("Done.")], stop="stop_sequence"),
        [call("bash", command="touch x")],
        [call("read", start="many")],
        [],
    ],
)
def test_a_passing_fault_costs_only_a_turn(repo, model, hiccup):
    model.will(READ, hiccup, explored())
    assert explore(repo).json["status"] == "success"
    assert repo.read(SAVED).startswith("## Exploration: Renew loans")


def test_a_paused_turn_goes_on(repo, model):
    model.strict = False  # The API takes its own paused turn back as the last message.
    model.will(READ, Reply([say("Wait.")], stop="pause_turn"), explored())
    assert explore(repo).code == 0
    assert model.requests[2]["messages"][-1]["role"] == "assistant"


def test_retry_after_is_obeyed(repo, model, waits):
    model.will(Failure(429, headers={"retry-after": "7"}), READ, explored())
    assert explore(repo).code == 0 and waits == [7]


def test_prose_is_handed_over(repo, model):
    model.will([say("It is all in loans.py.")], [say("Yes.")], [say("Yes.")])
    result = repo.sdd("explore", "renew")
    assert (result.code, result.out) == (3, "It is all in loans.py.\n")


def test_a_missing_key_is_a_failure_and_no_other_engine_steps_in(repo):
    result = explore(repo, "--engine", "anthropic")
    assert (result.code, result.json["error"]["code"]) == (3, "no-credentials")


def test_near_the_turn_limit_the_report_is_asked_for(repo, model):
    model.will(*reads(3), explored(areas=[]))
    assert explore(repo, "--max-turns", "4").code == 0
    assert "Submit your report" not in model.told(1) and "next turn is the last" in model.told(3)


def test_past_the_token_budget_there_is_one_turn_for_the_report(repo, model):
    model.will(Reply(READ, input_tokens=5000), *reads(1))
    assert explore(repo, "--max-tokens", "1000").json["error"]["code"] == "out-of-tokens"
    assert "next turn is the last" in model.told(1)


def test_a_run_that_ran_out_of_turns_resumes_and_notices_changed_code(repo, model):
    model.will(READ, *reads(1), explored(), READ, explored())
    assert explore(repo, "--max-turns", "2").json["error"]["code"] == "out-of-turns"
    repo.write({"src/loans.py": "# moved\n" + repo.read("src/loans.py")})
    assert repo.sdd("explore", "--resume").code == 0
    assert "changed in: src/loans.py" in model.told(2) and "were not read" in model.told(3)
    assert (repo.root / SAVED).exists()


def test_a_refused_report_is_kept_when_the_run_then_fails(repo, model):
    model.will(explored(areas=[{"path": "ghost.py"}]), Failure(401))
    assert explore(repo).json["status"] == "partial" and "Unverified" in repo.read(SAVED)


def test_there_may_be_nothing_to_resume(repo):
    assert explore(repo, "--resume").json["error"]["code"] == "nothing-to-resume"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_exits_130_and_the_run_resumes(repo, model):
    asked = threading.Event()
    interrupted = threading.Event()

    def answer_too_late(request):
        asked.set()
        interrupted.wait(120)
        return READ

    model.will(READ, answer_too_late, explored())
    process = repo.spawn("explore", "renew", "--change", "c")
    assert asked.wait(120)
    process.send_signal(signal.SIGINT)
    _, err = process.communicate()
    interrupted.set()
    assert process.returncode == 130 and "--resume" in err and "Traceback" not in err
    assert repo.git("status", "--porcelain") == ""
    assert repo.sdd("explore", "--resume", "--json").json["artifacts"] == [SAVED]


def test_a_run_resumes_on_another_model_but_not_on_another_engine(repo, model):
    model.will(Failure(404), READ, explored())
    assert explore(repo, "--model", "misspelt").json["error"]["code"] == "unknown-model"
    assert repo.sdd("explore", "--resume", "--engine", "claude").code == 2
    assert repo.sdd("explore", "--resume", "--model", "right").code == 0
    assert [request["model"] for request in model.requests] == ["misspelt", "right", "right"]


def test_resuming_never_reopens_an_archived_change(repo, model):
    model.will(Failure(401))
    assert explore(repo).json["error"]["code"] == "unauthorized"
    repo.write({"openspec/changes/archive/2026-01-01-c/proposal.md": "done"})
    assert repo.sdd("explore", "--resume", "--json").json["error"]["code"] == "already-archived"


def test_a_malformed_address_is_named(repo, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{model.url}x")
    result = explore(repo)
    assert result.code == 3 and "Invalid port" in result.json["error"]["message"]
