"""The editors' server, driven by the real MCP client."""

import os
import subprocess
import sys

import pytest
from conftest import LOANS, ticket
from editing import connected
from mcp import StdioServerParameters
from scripts import AREA, EXPLORATION, TICKET

CHANGE = "openspec/changes/renew-loans"


def test_sdd_mcp_takes_a_topic_to_a_ready_ticket_over_stdio(repo):
    argv = ["-m", "sdd", "mcp", "-C", str(repo.root / "src")]
    server = StdioServerParameters(command=sys.executable, args=argv, env=dict(os.environ))
    with connected(server) as editor:
        brief = editor.gets("brief", role="explorer", topic="due date", change="renew-loans")
        assert "submit_exploration" in brief and "LOAN_DAYS" in brief
        assert f"Wrote {CHANGE}/exploration.md" in editor.explores()
        brief = editor.gets("brief", role="proposer", change="renew-loans")
        assert "submit_tickets" in brief and EXPLORATION["current_state"] in brief
        answer = editor.gets("submit_tickets", tickets=[TICKET])
        assert "/sdd-apply renew-loans" in answer and "sdd deliver renew-loans" in answer
        assert editor.gets("board").startswith("renew-loans [ready] Renew loans.")
    assert "(/src/loans.py#L8-L11)" in repo.read(f"{CHANGE}/proposal.md")
    assert repo.sdd("check", "--strict").code == 0


def test_the_server_stops_when_told_to_while_its_input_is_open(repo):
    with repo.spawn("mcp", stdin=subprocess.PIPE) as process:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=process.stdin, flush=True)
        assert '"id":1' in process.stdout.readline()
        process.terminate()
        process.wait(60)
        assert "Traceback" not in process.stderr.read()


def test_only_the_submit_tools_are_not_read_only(editor):
    tools = editor.tools()
    reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    assert reading == {
        "survey",
        "search",
        "read",
        "references",
        "list",
        "history",
        "brief",
        "board",
    }
    assert all(name.startswith("submit_") for name in tools.keys() - reading)


def test_a_submission_with_no_change_writes_nothing_and_is_adopted_later(repo, editor):
    assert "Leave out change" in editor.gets("brief", role="explorer", topic="renew loans")
    answer = editor.explores()
    assert "Nothing was written" in answer and "/sdd-propose renew-loans" in answer
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert "adopts the last standalone" in editor.gets("brief", role="proposer", change="longer")
    editor.gets("submit_tickets", tickets=[TICKET])
    assert EXPLORATION["current_state"] in repo.read("openspec/changes/longer/exploration.md")
    assert repo.sdd("list", "--json").json["changes"][0]["state"] == "ready"


def test_a_brief_names_the_change_for_one_report_only(repo, editor):
    editor.gets("brief", role="explorer", change="renew-loans")
    assert "Wrote" in editor.explores()
    assert "Nothing was written" in editor.explores(title="Another thing")


def test_lines_that_were_not_shown_or_have_changed_are_refused_until_read(repo, editor):
    report = EXPLORATION | {"change": "renew-loans"}
    for _ in range(5):
        assert "src/loans.py" in editor.refused("submit_exploration", **report)
    editor.gets("read", path="src/loans.py")
    repo.write({"src/loans.py": LOANS.replace("return loan", "return dict(loan)")})
    assert "11" in editor.refused("submit_exploration", **report)
    assert not (repo.root / "openspec").exists()
    assert "Wrote" in editor.explores(change="renew-loans")


def test_a_ticket_needs_no_exploration_but_never_replaces_another(repo, editor):
    assert "No exploration" in editor.gets("brief", role="proposer", change="renew-loans")
    editor.gets("read", path="src/loans.py")
    editor.gets("submit_tickets", tickets=[TICKET])
    written = repo.read(f"{CHANGE}/proposal.md")
    assert "already" in editor.refused("submit_tickets", tickets=[TICKET | {"title": "Other"}])
    assert repo.read(f"{CHANGE}/proposal.md") == written


def test_open_questions_park_the_ticket(repo, editor):
    assert "answers" in editor.explores(change="renew-loans", ready=False, questions=["How often?"])
    editor.gets("submit_tickets", tickets=[TICKET])
    assert repo.read(f"{CHANGE}/proposal.md").startswith("---\nstatus: blocked")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("read", {"path": "../outside"}, "outside the project"),
        ("read", {}, "path"),
        ("write", {"path": "a"}, "not available"),
        ("brief", {"role": "painter"}, "explorer"),
        ("brief", {"role": "explorer"}, "topic is empty"),
        ("brief", {"role": "proposer"}, "can't name a change"),
        ("submit_exploration", {"title": "x"}, "summary"),
        ("submit_exploration", EXPLORATION | {"areas": [], "change": "../x"}, "can't name"),
        ("submit_tickets", {"tickets": [TICKET | {"name": "../x"}]}, "can't name"),
    ],
)
def test_a_bad_call_is_a_tool_error_that_names_its_cause(repo, editor, tool, arguments, cause):
    assert cause in editor.refused(tool, **arguments)
    assert repo.git("status", "--porcelain") == ""


def test_edits_to_the_configuration_count_at_once_and_a_broken_one_is_survived(repo, editor):
    editor.gets("read", path="src/fines.py")
    repo.write({"openspec/config.yaml": "sdd: {exclude: [src/fines.py]}"})
    editor.refused("read", path="src/fines.py")
    repo.write({"openspec/config.yaml": "sdd: [", "openspec/templates/prompts/tools.md": "{% x"})
    assert "read" in editor.tools()
    assert "openspec/config.yaml" in editor.refused("read", path="src/fines.py")
    repo.write({"openspec/config.yaml": ""})
    assert "days_late" in editor.gets("read", path="src/fines.py")


def test_the_planner_is_briefed_for_each_missing_document_in_turn(repo, editor):
    repo.write({f"{CHANGE}/proposal.md": ticket(), f"{CHANGE}/exploration.md": "Renew: a dead end"})
    scenario = {"title": "Renewed", "when": ["a member renews"], "then": ["14 days are added"]}
    rule = {"operation": "added", "name": "Renewal", "scenarios": [scenario]}
    rule["statement"] = "The system SHALL let a member renew a loan."
    purpose = "How members borrow books, keep them longer and give them back."
    reports = {
        "specs": {"capabilities": [{"name": "loans", "purpose": purpose, "requirements": [rule]}]},
        "design": {"context": "One function sets it.", "areas": [AREA], "testing": ["Renew one"]},
        "tasks": {"groups": [{"title": "Rule", "tasks": [{"do": "Add it", "verify": "pytest"}]}]},
    }
    for kind, report in reports.items():
        brief = editor.gets("brief", role="planner", change="renew-loans")
        assert f"submit_{kind}" in brief and "a dead end" not in brief
        editor.gets("read", path="src/loans.py")
        answer = editor.gets(f"submit_{kind}", **report)
        assert ("sdd deliver" if kind == "tasks" else "call `brief`") in answer
    assert "SHALL let a member renew" in repo.read(f"{CHANGE}/specs/loans/spec.md")
    assert "already" in editor.refused("brief", role="planner", change="renew-loans")
    assert "already" in editor.refused("submit_tasks", change="renew-loans", **reports["tasks"])
    assert "No change" in editor.refused("submit_tasks", **reports["tasks"])


def test_the_store_none_writes_nothing_and_hands_the_document_over(repo, editor):
    repo.commit({"openspec/config.yaml": "sdd: {store: none}"})
    assert "## Exploration: Renew loans" in editor.explores(change="renew-loans")
    assert "## Acceptance Criteria" in editor.gets("submit_tickets", tickets=[TICKET])
    assert repo.git("status", "--porcelain") == ""


def test_an_answer_too_large_for_the_editor_is_cut_and_does_not_count_as_read(repo, editor):
    repo.write({"src/words.py": f"# {'語' * 200}\n" * 300})
    text = editor.gets("read", path="src/words.py")
    assert len(text.encode()) < 49_000 and "Cut to fit" in text
    report = EXPLORATION | {"areas": [AREA | {"path": "src/words.py", "lines": ["100"]}]}
    editor.refused("submit_exploration", **report)
    editor.gets("read", path="src/words.py", start=90, end=110)
    editor.gets("submit_exploration", **report)


def test_after_a_brief_and_three_repairs_the_report_is_kept_and_marked(repo, editor):
    editor.gets("brief", role="explorer", topic="renew", change="renew-loans")
    bad = EXPLORATION | {"areas": [{"path": "ghost.py"}]}
    for _ in range(3):
        assert "ghost.py" in editor.refused("submit_exploration", **bad)
    assert "marked unverified" in editor.gets("submit_exploration", **bad)
    assert "**Unverified:**" in repo.read(f"{CHANGE}/exploration.md")


def test_a_suggested_name_writes_nothing(repo, editor):
    assert "/sdd-propose longer-loans" in editor.explores(name="longer-loans")
    assert repo.git("status", "--porcelain") == ""
