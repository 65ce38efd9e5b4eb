"""The `claude` and `opencode` engines, on a stand-in that prints what the real programs print."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import ticket
from linked_library import ADDED, submitted
from revisions import NAME, SHORTER, TICKET, revised
from scripts import READ, explored, proposed

from sdd.agents.engines import headless

FAKE_AGENT = Path(__file__).parents[1] / "support" / "fake_agent.py"
INIT = {"subtype": "init", "model": "m", "mcp_servers": [{"name": "sdd", "status": "connected"}]}
RESULT = {"type": "result", "result": "", "usage": {"input_tokens": 50, "output_tokens": 5}}
STEP = {"type": "step_start", "sessionID": "s1"}


def turn(number, **usage):
    return {"type": "assistant", "session_id": "s1", "message": {"id": number, "usage": usage}}


def finish(reason="stop"):
    tokens = {"input": 40, "output": 5, "cache": {"write": 10}}
    return {"type": "step_finish", "part": {"reason": reason, "tokens": tokens}}


def run(name, *calls):
    """One run that goes well: it connects, makes these calls and exits."""
    first, last = ([INIT, turn(1)], RESULT) if name == "claude" else ([STEP], finish())
    return ["connect", "A line that is not JSON", *first, *calls, last]


@pytest.fixture
def fake(tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, *runs):
        (folder / "plan").write_text(json.dumps(runs))
        line = f'"{sys.executable}" -S "{FAKE_AGENT}" "{folder}/plan"'
        if sys.platform == "win32":
            (folder / f"{name}.cmd").write_text(f"@{line} %*\n")
        else:
            (folder / name).write_text(f'#!/bin/sh\nexec {line} "$@"\n')
            (folder / name).chmod(0o755)
        return folder

    return install


def logged(folder):
    return [json.loads(line) for line in (folder / "log").read_text().splitlines()]


def failure(repo, name, *args):
    result = repo.sdd("explore", "renew loans", "--engine", name, "--json", *args)
    assert result.code == 3, result
    return result.json["error"]


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_specify_runs_on_an_agent_cli(repo, fake, name):
    fake(name, run(name, READ, submitted(ADDED)))
    assert repo.sdd("specify", "loans", "--engine", name, "--json").json["status"] == "success"


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_revise_runs_on_an_agent_cli(repo, fake, name):
    repo.write({TICKET: ticket()})
    fake(name, run(name, revised(SHORTER[0])))
    repo.sdd("revise", NAME, "Shorter", "--engine", name)
    assert repo.read(TICKET) == ticket().replace("14", "7")


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_new_explores_and_proposes_in_one_session_outside_the_project(repo, fake, name):
    folder = fake(name, run(name, READ, explored()), run(name, proposed()))
    result = repo.sdd("new", "renew-loans", "keep books longer", "--engine", name, "--json")
    assert result.json["outcome"] == "handed_off"
    usage = result.json["usage"]
    assert [usage[key] for key in ("engine", "turns", "input_tokens")] == [name, 2, 100]
    first, second = logged(folder)
    assert "keep books longer" in first["stdin"] and "keep books" not in str(first["arguments"])
    assert first["url"] not in str(first["arguments"])
    assert not Path(first["cwd"]).is_relative_to(repo.root)
    assert "s1" not in first["arguments"] and "s1" in second["arguments"]


@pytest.mark.parametrize(
    ("name", "steps", "code"),
    [
        ("claude", [INIT | {"mcp_servers": [{"name": "sdd", "status": "failed"}]}, RESULT],
         "server-not-connected"),
        ("opencode", [STEP, finish()], "server-not-connected"),
        ("claude", [INIT, RESULT | {"is_error": True, "result": "Please run /login"}],
         "logged-out"),
        ("opencode", [{"type": "error", "error": {"name": "ProviderAuthError"}}], "logged-out"),
        ("claude", [INIT, turn(1), {"type": "result", "subtype": "error_max_turns"}],
         "out-of-turns"),
        ("claude", [INIT, *map(turn, range(40))], "out-of-turns"),
        ("opencode", ["connect", *[STEP, finish("tool-calls")] * 40], "out-of-turns"),
        ("claude", [INIT, *(turn(n, input_tokens=10**6) for n in (1, 2, 3)), READ,
                    *map(turn, (4, 5))], "out-of-tokens"),
        ("claude", run("claude"), "no-report"),
        ("opencode", run("opencode"), "no-report"),
        ("claude", [RESULT | {"is_error": True, "startup_failure_reason":
                              "resume_target_not_found"}], "session-lost"),
        ("claude", ["error: unknown option"], "engine-failed"),
        ("claude", [INIT | {"mcp_servers": 3}], "engine-failed"),
        ("opencode", ["connect", STEP], "engine-failed"),
    ],
)  # fmt: skip
def test_each_failure_is_named_though_the_program_exits_0(repo, fake, name, steps, code):
    fake(name, steps)
    assert failure(repo, name, "--change", "renew-loans")["code"] == code
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_a_program_that_is_not_installed_is_named(repo, name):
    assert failure(repo, name)["code"] == "engine-missing"


def test_a_program_that_goes_silent_is_given_up_on(repo, fake, monkeypatch):
    monkeypatch.setattr(headless, "SILENCE_SECONDS", 0.5)
    fake("claude", ["hang"])
    assert "silent" in failure(repo, "claude")["message"]


def test_a_model_name_from_the_repository_is_never_a_command(repo, fake):
    folder = fake("claude", run("claude"))
    repo.write({"openspec/config.yaml": "sdd: {model: 'a & b'}"})
    assert repo.sdd("explore", "loans", "--engine", "claude").code == 2
    assert not (folder / "log").exists()


def test_a_message_that_never_reached_the_model_is_sent_on_resume(repo, fake):
    out = [INIT, {"type": "assistant", "error": "authentication_failed"}]
    fake("claude", out)
    assert failure(repo, "claude")["code"] == "logged-out"
    folder = fake("claude", run("claude", READ, explored()))
    assert repo.sdd("explore", "--resume").code == 0
    assert "renew loans" in logged(folder)[-1]["stdin"]
    assert "--resume" not in logged(folder)[-1]["arguments"]


@pytest.mark.parametrize(
    ("status", "engine"),
    [({"loggedIn": True}, "claude"), ({"loggedIn": False}, "survey"), ("?", "survey")],
)
def test_auto_takes_claude_only_when_it_is_logged_in(repo, fake, status, engine):
    fake("claude", [status], run("claude", READ, explored()))
    assert repo.sdd("explore", "renew loans", "--json").json["usage"]["engine"] == engine


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_program_and_its_children(repo, fake):
    pids = fake("claude", [INIT, turn(1), "hang"]) / "pids"
    with repo.spawn("explore", "renew loans", "--engine", "claude") as process:
        while not pids.exists() and process.poll() is None:
            time.sleep(0.05)
        started = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert process.returncode == 130 and "--resume" in errors and "Traceback" not in errors
    assert not [one for one in started if one.is_running() and one.status() != "zombie"]


def test_the_loopback_server_answers_only_at_its_secret_path(repo, fake):
    folder = fake("claude", run("claude", "guess the path", READ, explored()))
    assert repo.sdd("explore", "renew loans", "--engine", "claude").code == 0
    (record,) = logged(folder)
    assert record["answers"][0]["tools"] and record["status of guess"] == 404
