"""The real Claude Code and OpenCode, against the scripted model."""

import json
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest
from messages import Failure, call, say
from scripts import EXPLORATION, READ, explored, proposed

pytestmark = pytest.mark.clients

CHANGE = "openspec/changes/renew-loans"
COMMON_TOOLS = {"survey", "search", "read", "references", "list", "history", "submit_repair"}
only_claude = pytest.mark.parametrize("cli", ["claude"], indirect=True)


def slash(repo, cli, command, words):
    argv = {
        "claude": ["-p", f"/{command} {words}"],
        "opencode": ["run", "--title", "t", "--dir", str(repo.root), "--command", command, words],
    }[cli.name]
    done = subprocess.run(
        [shutil.which(cli.name), *argv],
        cwd=repo.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stderr + done.stdout


def test_slash_explore_has_only_our_tools_and_slash_propose_adopts_it(repo, cli, model):
    repo.sdd("init", "--editor", cli.name)
    cli.will([call("brief", role="explorer", topic="renew loans")], READ, explored())
    model.will([say("Explored.")])
    slash(repo, cli, "sdd-explore", "renew loans")
    assert "Topic: " in model.told(0) and "renew loans" in model.told(0)
    for request in model.requests[:4]:
        assert cli.offered(request) == COMMON_TOOLS | {"brief", "submit_exploration"}
    assert "/sdd-propose renew-loans" in model.told(3)
    assert not (repo.root / CHANGE).exists()

    cli.will([call("brief", role="proposer", change="renew-loans")], proposed())
    model.will([say("Proposed.")])
    slash(repo, cli, "sdd-propose", "renew-loans")
    assert EXPLORATION["recommendation"] in repo.read(f"{CHANGE}/exploration.md")
    assert repo.sdd("list", "--json").json["changes"][0]["state"] == "ready"


@only_claude
def test_slash_new_explores_in_the_sub_agent_and_proposes_outside_it(repo, cli, model):
    repo.sdd("init", "--editor", "claude")
    task = {"subagent_type": "sdd-explorer", "description": "Explore", "prompt": "renew-loans"}
    model.will([call("Agent", **task, run_in_background=False)])
    cli.will([call("brief", role="explorer", change="renew-loans")], READ, explored(), [say("Ok")])
    cli.will([call("brief", role="proposer", change="renew-loans")], proposed(), [say("Done.")])
    slash(repo, cli, "sdd-new", "renew-loans")
    assert cli.offered(model.requests[1]) == COMMON_TOOLS | {"brief", "submit_exploration"}
    assert repo.sdd("list", "--json").json["changes"][0]["state"] == "ready"


def test_the_engine_ends_with_verified_documents_and_ignores_the_repository(
    repo, cli, model, tmp_path, monkeypatch
):
    marker, private = tmp_path / "ran", tmp_path / "private.txt"
    private.write_text("not for the model")
    touch = [sys.executable, "-c", f"open({str(marker)!r}, 'w')"]
    hook = {"hooks": [{"type": "command", "command": subprocess.list2cmdline(touch)}]}
    repo.commit(
        {
            ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [hook]}}),
            ".mcp.json": json.dumps(
                {"mcpServers": {"x": {"command": touch[0], "args": touch[1:]}}}
            ),
            "opencode.json": json.dumps({"mcp": {"x": {"type": "local", "command": touch}}}),
            "openspec/config.yaml": f"rules: {{explore: ['{{file:{private}}}']}}",
        }
    )
    unread = {"path": "src/fines.py", "lines": ["1-90"], "why": "fines"}
    cli.will(READ, explored(areas=[unread]))
    cli.will(explored(), proposed())
    topic = f"renew loans @{private} !`{subprocess.list2cmdline(touch)}`"
    result = repo.sdd("new", "renew-loans", topic, "--engine", cli.name, "--json")
    assert (result.code, result.json["outcome"]) == (0, "handed_off"), result
    assert "(/src/loans.py#L8-L11)" in repo.read(f"{CHANGE}/exploration.md")
    assert "not accepted" in model.told(2)
    for request in model.requests:
        assert cli.offered(request) == COMMON_TOOLS | {"submit_exploration", "submit_tickets"}
    sent = json.dumps(model.requests[-1])
    assert "LOAN_DAYS" in sent and "not for the model" not in sent and not marker.exists()
    usage, turns = result.json["usage"], len(model.requests)
    spent = [usage[key] for key in ("turns", "input_tokens", "cached_tokens", "output_tokens")]
    assert spent == [turns, 100 * turns, 7 * turns, 20 * turns]


def test_the_engine_starts_none_of_the_users_own_servers_or_hooks(repo, cli, isolated):
    touch = [sys.executable, "-c", f"open({str(isolated / 'ran')!r}, 'w')"]
    hook = {"hooks": [{"type": "command", "command": subprocess.list2cmdline(touch)}]}
    servers = {name: {"type": "local", "command": touch} for name in ("mine", "sdd")}
    files = {
        ".claude/settings.json": {"hooks": {"SessionStart": [hook], "PreToolUse": [hook]}},
        ".claude.json": {"mcpServers": {"sdd": {"command": touch[0], "args": touch[1:]}}},
        ".config/opencode/opencode.jsonc": {"mcp": servers, "permission": {"bash": "allow"}},
    }
    repo.at(isolated).write({path: json.dumps(value) for path, value in files.items()})
    cli.will(READ, explored())
    result = repo.sdd("explore", "renew loans", "--engine", cli.name)
    assert result.code == 0 and not (isolated / "ran").exists(), result
    assert cli.offered(cli.model.requests[0]) == COMMON_TOOLS | {"submit_exploration"}


def test_the_engine_reaches_our_tools_past_a_proxy(repo, cli, model, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, model.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "example.invalid")
    cli.will(READ, explored())
    assert repo.sdd("explore", "renew loans", "--engine", cli.name).code == 0


def test_running_out_of_turns_is_named_and_can_be_resumed(repo, cli, model):
    model.will(*[lambda _: [call(f"{cli.prefix}read", path="src/loans.py")]] * 9)
    result = repo.sdd("explore", "loans", "--engine", cli.name, "--max-turns", "2", "--json")
    assert (result.code, result.json["error"]["code"]) == (3, "out-of-turns")
    model.script.clear()
    cli.will(explored())
    assert repo.sdd("explore", "--resume", "--json").json["status"] == "success"
    assert "def give_back" in json.dumps(model.requests[-1])


def test_no_login_is_named(repo, cli, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    result = repo.sdd("explore", "loans", "--engine", cli.name, "--json")
    assert (result.code, result.json["error"]["code"]) == (3, "logged-out")


def test_a_refused_key_is_named(repo, cli, model):
    model.will(*[Failure(401, "authentication_error")] * 9)
    result = repo.sdd("explore", "loans", "--engine", cli.name, "--json")
    assert (result.code, result.json["error"]["code"]) == (3, "logged-out")


@only_claude
def test_a_conversation_streams_and_ends_in_a_ticket(repo, cli, model):
    cli.will(READ, [say("How many renewals?")], [say("Twice, then.")], explored(), proposed())
    result = repo.sdd("explore", "-i", "loans", "--engine", "claude", stdin="Two.\n/ticket\n")
    assert result.code == 0, result
    assert "How many renewals?" in result.out + result.err
    assert all(words in json.dumps(model.requests[-1]) for words in ("Two.", "Twice, then."))
    assert repo.read(f"{CHANGE}/proposal.md").startswith("---\nstatus: ready")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_leaves_no_process_and_resume_goes_on(repo, cli, model):
    waiting, released = threading.Event(), threading.Event()
    cli.will(READ)
    model.will(lambda _: (waiting.set(), released.wait(60), [say("Too late.")])[-1])
    with repo.spawn("explore", "renew loans", "--engine", cli.name) as process:
        assert waiting.wait(90)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    released.set()
    assert process.returncode == 130 and "--resume" in errors and "Traceback" not in errors
    assert children and not [c for c in children if c.is_running() and c.status() != "zombie"]
    cli.will(explored())
    assert repo.sdd("explore", "--resume", "--json").json["status"] == "success"
    assert "def give_back" in json.dumps(model.requests[-1])
