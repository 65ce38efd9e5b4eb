"""`sdd list` and `sdd show`."""

import os
import subprocess
import sys

import pytest
from conftest import ticket

CHANGES = "openspec/changes"
SPEC = "# Loans\n\n## Requirements\n\n### Requirement: Borrow\nIt SHALL lend.\n"


@pytest.fixture
def board(repo):
    repo.commit(
        {
            f"{CHANGES}/renew-loans/proposal.md": ticket(),
            f"{CHANGES}/renew-loans/tasks.md": "- [x] 1.1 One\n- [ ] 1.2 Two\n",
            f"{CHANGES}/waive-fines/proposal.md": ticket(
                "status: ready\nblocked_by: [renew-loans, lend]", "Proposal: Waive fines"
            ),
            f"{CHANGES}/archive/2026-01-02-lend/proposal.md": ticket(title="Lend books"),
            f"{CHANGES}/notes.md": "A loose file.\n",
            "openspec/specs/desk/loans/spec.md": SPEC,
        }
    )
    return repo


def test_the_board_is_a_table(board, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert board.sdd("list").out.splitlines() == [
        "CHANGE       STATE    TASKS  HOLDER  DRIFT  NEXT",
        "renew-loans  ready    1/2    -       -      sdd deliver renew-loans",
        "waive-fines  waiting  -      -       -      sdd show renew-loans",
        "  It waits for renew-loans.",
    ]


def test_long_names_are_whole_and_the_table_fits_80_columns(board, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    name, front = "-".join(["lengthy"] * 8), f"status: blocked\nreason: {'because ' * 90}"
    board.write({f"{CHANGES}/{name}/proposal.md": ticket(front)})
    assert board.sdd("claim", "renew-loans", "--as", "someone-with-a-long-name").code == 0
    lines = board.sdd("list").out.splitlines()
    assert name in lines and max(map(len, lines)) <= 80
    assert any(line.startswith("renew-loans") and "someone-wit…" in line for line in lines)


def test_the_json_board(board):
    listed = board.sdd("list", "--json").json
    assert listed["root"] == str(board.root.resolve())
    assert listed["changes"][1] == {
        "name": "waive-fines",
        "title": "Waive fines",
        "state": "waiting",
        "reason": "It waits for renew-loans.",
        "blocked_by": ["renew-loans", "lend"],
        "assigned_to": None,
        "tasks": {"done": 0, "total": 0},
        "drift": {"gone": 0, "changed": 0, "moved": 0},
        "drift_causes": {"gone": 0, "changed": 0, "moved": 0},
        "next": "sdd show renew-loans",
        "path": f"{CHANGES}/waive-fines",
    }


def test_the_other_listings(board):
    assert "waive-fines" not in (ready := board.sdd("list", "--ready").out)
    assert "renew-loans" in ready
    assert "2026-01-02-lend  done" in board.sdd("list", "--archived").out
    assert board.sdd("list", "--specs").out.split()[2:] == ["desk/loans", "1"]
    assert board.sdd("list", "--specs", "--ready").code == 2


def test_the_graph_is_mermaid_and_names_stay_text(board):
    board.write({f"{CHANGES}/x/proposal.md": ticket("blocked_by: ['a\"]-->b']")})
    assert board.sdd("list", "--graph").out.splitlines() == [
        "flowchart LR",
        '    n0["renew-loans (ready)"]',
        '    n1["waive-fines (waiting)"]',
        '    n2["x (draft)"]',
        '    n3["lend (done)"]',
        '    n4["a#34;#93;--#62;b (unknown)"]',
        "    n0 --> n1",
        "    n3 --> n1",
        "    n4 --> n2",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("renew-loans", "- [ ] 1.2 Two"),
        (f"{CHANGES}/renew-loans/", "renew-loans: ready."),
        ("lend", "# Lend books"),
        ("2026-01-02-lend", "lend: done."),
        ("desk/loans", "It SHALL lend."),
        ("openspec/specs/desk/loans/spec.md", "It SHALL lend."),
    ],
)
def test_show_finds_a_change_an_archived_change_or_a_spec(board, name, text):
    assert text in board.sdd("show", name).out
    assert board.sdd("show", name, "--json").json["documents"]


@pytest.mark.parametrize("command", ["show", "ready", "check"])
def test_a_mistyped_name_gets_a_suggestion(board, command):
    refused = board.sdd(command, "renew-lones")
    assert refused.code == 1 and "Did you mean renew-loans?" in refused.err


@pytest.mark.parametrize(
    ("words", "names"), [("ready re", ["renew-loans"]), ("show de", ["desk/loans"])]
)
def test_names_complete_in_the_shell(board, words, names):
    asking = {"_SDD_COMPLETE": "bash_complete", "COMP_WORDS": f"sdd {words}", "COMP_CWORD": "2"}
    out, _ = board.spawn(env=os.environ | asking).communicate()
    assert out.split() == [f"plain,{name}" for name in names]


def test_a_folder_with_nothing_in_it_is_an_empty_board(folder):
    assert "sdd new" in folder.sdd("list").out
    assert folder.sdd("check", "--strict").code == 0
    assert not list(folder.root.iterdir())


def test_a_documents_escape_codes_never_reach_the_terminal(folder):
    front = 'status: blocked\nreason: "\\e]0;title\\a"'
    folder.write({f"{CHANGES}/c/proposal.md": ticket(front) + "\x1b]0;title\x07"})
    listed = folder.sdd("list").out
    shown = folder.sdd("show", "c").out
    assert "blocked" in listed and "Members want to keep books longer." in shown
    assert "]0;title" in listed and "]0;title" in shown
    assert "\x1b" not in listed + shown


def test_the_next_command_works_for_a_name_with_a_leading_dash(folder):
    folder.write({f"{CHANGES}/-x/proposal.md": ticket("status: draft")})
    _, *words = folder.sdd("list", "--json").json["changes"][0]["next"].split()
    assert folder.sdd(*words, "--json").json["state"] == "ready"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize("link", ["c", "c/proposal.md", "c/tasks.md", "c/specs"])
def test_a_link_is_reported_and_never_followed(board, tmp_path, link):
    outside = board.at(tmp_path / "outside")
    private = ticket(title="Private")
    outside.write({f"c/{name}": private for name in ("proposal.md", "tasks.md", "specs/a/spec.md")})
    (board.root / CHANGES / link).parent.mkdir(exist_ok=True)
    (board.root / CHANGES / link).symlink_to(outside.root / link)
    listed, checked = board.sdd("list", "--json"), board.sdd("check", "--json")
    assert len(listed.json["changes"]) == 3
    assert [each["code"] for each in checked.json["findings"]] == ["link-refused"]
    shown = board.sdd("show", "c")
    assert "link" in shown.out + shown.err
    assert "Private" not in listed.out + checked.out + shown.out + shown.err


@pytest.mark.parametrize("command", ["list", "check"])
def test_offline_commands_import_nothing_heavy(board, command):
    argv = [sys.executable, "-X", "importtime", "-m", "sdd", command]
    log = subprocess.run(argv, cwd=board.root, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pyromark" in imported
    assert not imported & {"anthropic", "mcp", "pydantic", "rich", "jinja2", "watchdog"}


def test_a_draft_whose_tasks_are_all_done_is_next_archived(folder):
    files = {"proposal.md": ticket("status: draft"), "tasks.md": "- [x] 1.1 Build it\n"}
    folder.write({f"openspec/changes/c/{name}": text for name, text in files.items()})
    assert folder.sdd("list", "--json").json["changes"][0]["next"] == "sdd archive c"
