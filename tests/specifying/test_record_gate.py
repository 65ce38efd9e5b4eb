"""A change that only records what exists is never delivered, and is no way round the gate."""

import pytest
from conftest import ticket
from linked_library import ADDED, LEND, block, codes, replace_in, submitted

NAME = "specify-loans"
CHANGE = f"openspec/changes/{NAME}"
TICKET, DELTA = f"{CHANGE}/proposal.md", f"{CHANGE}/specs/loans/spec.md"


@pytest.fixture
def recorded(repo, model):
    model.will(submitted(ADDED))
    repo.sdd("specify", "loans", "src/loans.py")
    repo.commit()


def refusal(repo, *args):
    return repo.sdd(*args, "--json").json["error"]["code"]


def test_a_record_is_never_delivered_whatever_its_status(shop, repo, recorded):
    repo.sdd("ready", NAME)
    assert "status: draft" in repo.read(TICKET)
    replace_in(repo, TICKET, "status: draft", "status: ready")
    repo.commit()
    assert refusal(repo, "deliver", NAME) == refusal(repo, "claim", NAME) == "not-ready"
    assert refusal(repo, "plan", NAME) == refusal(repo, "verify", NAME) == "records-only"
    repo.sdd("deliver", "--all")
    assert shop.runs == ["renew"]
    assert repo.sdd("list", "--json").json["changes"][0]["next"] == f"sdd archive {NAME}"


def test_a_ticket_that_is_marked_by_hand_neither_archives_nor_is_delivered(shop, repo):
    delta = "## ADDED Requirements\n\n" + block("Renew", "It SHALL renew.", f"- Code: `{LEND}`\n")
    folder = "openspec/changes/renew"
    marked = ticket("status: ready\nrecords_only: true")
    repo.commit({f"{folder}/proposal.md": marked, f"{folder}/specs/loans/spec.md": delta})
    assert codes(repo) == ["not-a-record", "purpose-missing"]
    assert refusal(repo, "archive", "renew") == "ticket-incomplete"
    assert refusal(repo, "ready", "renew") == "not-a-record"
    assert refusal(repo, "deliver", "renew") == "not-ready"


def test_work_that_is_put_into_a_record_stops_its_archive(repo, recorded):
    delta = repo.read(DELTA)
    edits = [
        ({DELTA: delta + block("Renew", "It SHALL renew.")}, "record-unlinked"),
        ({DELTA: delta + block("Renew", "It SHALL.", f"- Code: `{LEND}`\n")}, "record-outdated"),
        ({DELTA: delta.replace("::lend", "::renew")}, "record-unlinked"),
        ({f"{CHANGE}/tasks.md": "- [x] 1.1 Build it\n"}, "not-a-record"),
        ({TICKET: repo.read(TICKET).replace("reversible: true", "reversible: no")}, "not-a-record"),
    ]
    for files, code in edits:
        repo.write(files)
        assert codes(repo) == [code]
        assert repo.sdd("list", "--json").json["changes"][0]["next"] == f"sdd check {NAME}"
        assert refusal(repo, "archive", NAME) in (code, "ticket-incomplete")
        repo.git("stash", "--include-untracked")


def test_code_that_changed_since_it_was_read_is_not_pinned_until_a_person_says_so(repo, recorded):
    replace_in(repo, "src/loans.py", "= 14", "= 21")
    assert refusal(repo, "archive", NAME) == "record-outdated"
    replace_in(repo, DELTA, "14", "21")
    repo.sdd("ready", NAME)
    assert repo.sdd("archive", NAME, "--json").json["risks"] == []


def test_a_review_may_reword_a_record_and_the_archive_says_so(repo, recorded):
    pytest.importorskip("ast_grep_py")
    replace_in(repo, DELTA, "The desk", "The library")
    replace_in(repo, "src/loans.py", "LOAN_DAYS = 14", "LOAN_DAYS  =  14  # Two weeks.")
    (note,) = repo.sdd("archive", NAME, "--json").json["risks"]
    assert note == '"Borrow" was reworded after it was compared with the code.'
