"""How the agent's run ended decides what happens, and the person hears what it said."""

import json
import os
import stat
import sys

import pytest
from delivering import WORK, files
from processes import eventually

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX scripts or permissions")
ADMISSION = "I could not finish: the calendar service is missing."


@pytest.fixture
def stand_in(shop, monkeypatch):
    """The scripted agent, under the name `claude`."""
    program = shop.outside / "bin/claude"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{shop.outside}/agent.py"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    shop.configure(agent="claude")


def ends_with(**fields):
    """A line for the agent that prints Claude Code's last event."""
    return f"print({json.dumps({'type': 'result', 'result': 'Done.', **fields})!r})"


def refusing(*paths):
    denials = [{"tool_name": "Write", "tool_input": {"file_path": path}} for path in paths]
    denials.append({"tool_name": "Bash", "tool_input": {"command": "npm install"}})
    return ends_with(permission_denials=denials)


@pytest.mark.parametrize(
    ("words", "exit_code", "code"),
    [
        ("**UNFINISHED:** the calendar is missing", 0, "agent-unfinished"),
        ("Invalid API key for the calendar", 1, "agent-unauthorized"),
        ("The calendar broke", 1, "agent-failed"),
    ],
)
def test_a_failed_run_is_shown_but_its_words_are_not_pushed(shop, repo, words, exit_code, code):
    shop.share()
    shop.agent(WORK, f"print({words!r})", f"sys.exit({exit_code})")
    failed = repo.sdd("deliver", "--json")
    assert failed.json["error"]["code"] == code and words in failed.json["error"]["document"]
    assert "src/renew.py" in files(repo, "sdd/renew") and "src/renew.py" not in files(shop.remote)
    assert "calendar" not in shop.remote.git("log", "--branches", "--glob=refs/sdd/claims", "-p")


def test_an_admission_needs_a_person(shop, repo):
    shop.agent(WORK, f"print({ADMISSION!r})")
    held = repo.sdd("deliver", "--json")
    assert held.json["outcome"] == "awaiting_approval" and ADMISSION in " ".join(held.json["risks"])


def test_an_honest_stop_shows_its_reason(shop, repo):
    shop.agent("print('The ticket contradicts the fines policy, so I changed nothing.')")
    stopped = repo.sdd("deliver")
    assert stopped.code == 1 and "contradicts the fines policy" in stopped.out


@posix
def test_a_stand_in_that_echoes_its_brief_and_prints_no_events_merges(shop, repo, stand_in):
    shop.ticket("renew", more=f"\n{ADMISSION}\nUNFINISHED: is shown on open loans.\n")
    shop.agent(WORK, "print(brief)")
    assert repo.sdd("deliver", "--json").json["outcome"] == "merged"


@posix
def test_a_cut_off_run_fails_though_it_exits_0(shop, repo, stand_in):
    shop.agent(WORK, ends_with(stop_reason="max_tokens"))
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "agent-unfinished"


@posix
def test_a_refused_edit_is_a_doubt_only_if_the_work_lacks_it(shop, repo, stand_in):
    shop.agent(WORK, refusing(".npmrc", "src/renew.py", str(shop.outside / "notes")))
    held = repo.sdd("deliver", "--json")
    assert held.json["outcome"] == "awaiting_approval"
    assert "- `Bash npm install`" in held.json["detailed_report"]
    assert held.json["risks"] == ["The agent was not allowed to edit .npmrc, which is unchanged."]


@posix
def test_the_agent_is_followed_as_it_works_in_a_private_log(shop, repo, isolated, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "made-up-Pw7Zq41x")
    shop.agent(
        r"print('\x1b]0;title\x07\x1b[31mTrying', os.environ['DB_PASSWORD'], flush=True)",
        "while not (outside / 'go').exists(): time.sleep(0.02)",
        "os.system('echo Reopened > /dev/stderr')",
        WORK,
    )
    live = repo.spawn("deliver", "--follow")
    try:
        assert eventually(lambda: any(isolated.glob("state/*/logs/renew.log")))
        [log] = isolated.glob("state/*/logs/renew.log")
        assert eventually(log.read_text)
    finally:
        (shop.outside / "go").touch()
    assert "\n  Trying [redacted]\n  Reopened\n" in live.communicate()[1] and live.returncode == 0
    assert log.read_text() == "Trying [redacted]\nReopened\n"
    assert stat.S_IMODE(log.stat().st_mode) == 0o600
