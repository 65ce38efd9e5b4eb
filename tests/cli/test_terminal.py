"""What a person sees in a real terminal of 80 columns."""

import threading

import pytest
from conftest import ticket
from messages import say
from scripts import READ, explored, proposed
from terminals import shown, terminal

from sdd.cli.main import _COMMANDS, run

CHANGES = "openspec/changes"
LONG = "Members **really** want to keep `List<int>` books longer, " * 3


def test_a_conversation_is_rendered_and_shows_that_the_model_is_thinking(repo, model):
    was_seen = threading.Event()

    def once_seen(request):
        was_seen.wait(60)
        return [say(f"## Findings\n\n{LONG}see [8-11](/src/loans.py#L8-L11).\n\nWhich one?")]

    model.will(READ, once_seen, explored(ready=False), proposed())
    with terminal(repo, "new", "renew-loans", "-i") as screen:
        screen.read(until="Thinking · 1 turn ·")
        was_seen.set()
        screen.read(until="Which one?").type("/ticket")
        rows = screen.read().rows
    assert "Findings" in rows and max(map(len, rows)) <= 80
    plain = LONG.replace("**", "").replace("`", "")
    assert f"{plain}see src/loans.py:8-11." in " ".join(rows)
    assert rows[-2].startswith("Next: Review it and commit it")
    assert rows[-1].strip() == "`sdd deliver renew-loans`."
    assert "Ready for Proposal\nYes — " in repo.read(f"{CHANGES}/renew-loans/exploration.md")


def test_a_draft_ends_in_what_to_write_and_where(repo):
    rows = shown(repo, "new", "renew-loans").rows
    assert "No model was used. The ticket for renew-loans is a draft." in rows
    assert rows[-3:] == [
        'Next: Fill in "What Changes" and "Acceptance Criteria" in',
        "      openspec/changes/renew-loans/proposal.md, then run",
        "      `sdd ready renew-loans`.",
    ]


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_a_plain_terminal_gets_no_escape_code(repo, variables):
    repo.commit({f"{CHANGES}/c/proposal.md": ticket() + LONG})
    assert "\x1b[" in shown(repo, "list").raw
    assert "\x1b" not in shown(repo, "list", **variables).raw
    document = shown(repo, "show", "c", **variables)
    assert "\x1b" not in document.raw and "## Why" in document.rows
    assert max(map(len, document.rows)) <= 80


def test_watch_keeps_to_one_screen_and_counts_the_rest(repo):
    repo.write({f"{CHANGES}/c{n}/proposal.md": ticket("status: redy") for n in range(30)})
    with terminal(repo, "check", "--watch", height=20) as screen:
        rows = screen.read(until="Ctrl-C stops.").rows
    assert len(rows) < 20 and max(map(len, rows)) <= 80
    assert "… 27 more changes: `sdd list`" in rows
    assert any(row.endswith("more findings: `sdd check`") for row in rows)
    assert rows[-2] == "Checked 30 open changes: 30 errors."


def test_a_bare_sdd_says_what_is_most_pressing(repo):
    repo.commit({f"{CHANGES}/a{n}/proposal.md": ticket("status: draft") for n in range(6)})
    repo.commit({f"{CHANGES}/renew/proposal.md": ticket()})
    screen = shown(repo)
    assert screen.process.returncode == 0
    assert screen.rows[0] == "library has 7 open changes: 1 ready and 6 in draft."
    assert "`sdd list` shows these and 2 more." in screen.rows
    assert screen.rows[-1] == "Next: sdd apply renew"


def test_a_bare_sdd_in_a_pipe_is_still_the_help_and_wrong_usage(folder, capsys, monkeypatch):
    def overview():
        assert run([]) == 2
        out, err = capsys.readouterr()
        assert out.startswith("Usage: sdd") and "Next:" not in out
        return err

    monkeypatch.chdir(folder.root)
    assert "library is not in a git repository" in overview()
    folder.git("init", "-q")
    assert "library has no openspec/ folder yet" in overview()
    folder.write({"openspec/specs/loans/spec.md": "# Loans\n"})
    assert "no open changes. It has 1 spec and 0 archived changes." in overview()


def test_help_lists_each_command_under_its_step_and_fits(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    run(["--help"])
    listing = capsys.readouterr().out
    assert "Plan and revise:\n  plan " in listing and "..." not in listing.partition("\n")[2]
    for command in _COMMANDS:
        assert f"\n  {command} " in listing
        run([command, "--help"])
        for row in capsys.readouterr().out.splitlines():
            assert len(row) <= 80 and row.count("`") % 2 == 0, row
