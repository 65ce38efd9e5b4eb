"""`sdd drop`: a change that is given up publishes nothing, and never counts as done."""

import os
from datetime import date

import pytest
from archiving import LONGER, archived
from conftest import ticket
from delivering import FOLDER, WORK, row
from disk_faults import WRITES, Fault
from spec_texts import HEAD, SPEC, borrow, files

import sdd

CHANGES = "openspec/changes"
DROPPED = f"{CHANGES}/archive/{date.today()}-renew"
WAITING = f"{CHANGES}/desk/proposal.md"
WAITS = "status: ready  # agreed\nblocked_by: [renew]\nteam: front"
WHY = "Its dependency renew was dropped: too costly."


@pytest.fixture
def pair(repo):
    repo.commit({f"{FOLDER}/proposal.md": ticket(), WAITING: ticket(WAITS)})
    return repo


def test_a_change_that_waits_under_another_tools_key_is_blocked_too(pair):
    pair.write({WAITING: ticket("status: ready\ndepends_on: [renew]")})
    assert "blocked_by: [renew]" in error_of(pair, "rename", "renew", "longer")["fix"]
    pair.sdd("drop", "renew", "too costly")
    assert WHY in pair.read(WAITING)


def error_of(repo, *args):
    return repo.sdd(*args, "--json").json["error"]


def test_a_dropped_change_keeps_its_documents_and_merges_no_spec(repo):
    repo.commit({SPEC: HEAD + borrow(), **LONGER})
    dropped = repo.sdd("drop", "longer", "no: it's #1 on\nthe 'never' list", "--json").json
    assert repo.read(SPEC) == HEAD + borrow()
    for path, text in LONGER.items():
        assert repo.read(path.replace(f"{CHANGES}/longer", dropped["path"])) == text

    (listed,) = sdd.list_changes(archived=True, directory=repo.root).changes
    assert (listed.state, listed.reason) == ("dropped", "no: it's #1 on the 'never' list")
    assert repo.sdd("show", "longer", "--json").json["state"] == "dropped"
    assert repo.sdd("list", "--json").json["changes"] == []


def test_what_waited_is_blocked_with_the_reason_and_keeps_its_other_bytes(pair):
    pair.write({WAITING: "\ufeff" + ticket(WAITS).replace("\n", "\r\n")})
    assert sdd.drop("renew", "too costly", directory=pair.root).dependants == ["desk"]
    assert (row(pair, "desk")["state"], row(pair, "desk")["reason"]) == ("blocked", WHY)
    text = pair.read(WAITING)
    assert text.startswith("\ufeff---\r\nstatus: blocked  # agreed\r\n")
    assert text.endswith(ticket(WAITS).partition("[renew]")[2].replace("\n", "\r\n"))


def test_an_earlier_reason_for_a_block_is_kept(pair):
    pair.sdd("block", "desk", "legal is asked")
    pair.sdd("drop", "renew", "too costly")
    assert row(pair, "desk")["reason"] == f"legal is asked. {WHY}"


def test_a_dropped_dependency_keeps_the_gate_shut_until_it_is_removed(pair):
    pair.sdd("drop", "renew", "too costly")
    assert error_of(pair, "ready", "desk")["code"] == "dependency-dropped"
    pair.write({WAITING: ticket(WAITS)})  # As when it arrives later, from another branch.
    assert (row(pair, "desk")["state"], row(pair, "desk")["reason"]) == ("blocked", WHY)
    assert error_of(pair, "archive", "desk")
    pair.write({WAITING: ticket("status: blocked\nreason: old")})
    assert pair.sdd("ready", "desk", "--json").json["state"] == "ready"


@pytest.mark.parametrize("command", [("archive",), ("ready",), ("propose",), ("drop", "again")])
def test_commands_say_that_it_was_dropped(pair, command):
    pair.sdd("drop", "renew", "too costly")
    error = error_of(pair, command[0], "renew", *command[1:])
    assert error["message"] == "renew was dropped: too costly"


@pytest.mark.parametrize(
    ("name", "reason", "code"),
    [("renew", " \n", "usage"), ("renew", "x" * 10_001, "usage"), ("renw", "no", "no-such-change")],
    ids=["blank", "long", "misspelt"],
)
def test_bad_input_changes_nothing(pair, name, reason, code):
    assert error_of(pair, "drop", name, reason)["code"] == code
    assert pair.git("status", "--porcelain") == ""


def test_a_ticket_that_may_wait_for_it_and_cannot_be_read_stops_the_drop(pair):
    pair.commit({WAITING: ticket("status: ready\nblocked_by: [renew")})
    assert "whether desk waits for renew" in error_of(pair, "drop", "renew", "no")["message"]
    assert pair.git("status", "--porcelain") == ""


def test_a_damaged_note_still_means_dropped(pair):
    pair.sdd("drop", "renew", "too costly")
    pair.write({f"{DROPPED}/sdd-dropped.md": b"\xff", WAITING: ticket(WAITS)})
    assert row(pair, "desk")["state"] == "blocked"


def test_the_name_is_free_again_and_the_newest_of_that_name_counts(repo):
    repo.commit({SPEC: HEAD + borrow(), **LONGER})
    repo.sdd("drop", "longer", "not yet")
    repo.commit(LONGER | {WAITING: ticket("status: ready\nblocked_by: [longer]")})
    assert row(repo, "desk")["state"] == "waiting"
    assert "28 days" in archived(repo, "longer")
    assert row(repo, "desk")["state"] == "ready"
    rows = repo.sdd("list", "--archived", "--json").json["changes"]
    assert sorted(each["state"] for each in rows) == ["done", "dropped"]


def test_a_change_that_is_moved_back_opens_once_its_note_is_deleted(pair):
    pair.sdd("drop", "renew", "too costly")
    (pair.root / DROPPED).rename(pair.root / FOLDER)
    assert row(pair)["state"] == "blocked"
    assert error_of(pair, "archive", "renew", "--allow-incomplete")["code"] == "drop-unfinished"
    (pair.root / FOLDER / "sdd-dropped.md").unlink()
    assert row(pair)["state"] == "ready"


@pytest.mark.parametrize("command", [("drop", "renew", "no"), ("rename", "renew", "extend")])
def test_a_failed_write_leaves_every_file_as_it_was(pair, monkeypatch, command):
    before = files(pair)
    for step in range(1, 50):
        fault = Fault("fail", step)
        with monkeypatch.context() as patch:
            for name in WRITES:
                patch.setattr(os, name, fault.around(getattr(os, name)))
            result = pair.sdd(*command)
        if result.code == 0:
            break
        assert files(pair) == before
    assert step > 2 and not (pair.root / FOLDER).exists()


def test_a_change_that_another_clone_holds_is_not_moved(shop):
    shop.share()
    other = shop.clone("other")  # It never fetches the claim.
    shop.repo.sdd("claim", "renew")
    assert error_of(other, "drop", "renew", "no")["code"] == "claimed"
    assert error_of(shop.repo, "rename", "renew", "extend")["code"] == "claimed"
    shop.repo.sdd("release", "renew")
    assert other.sdd("drop", "renew", "no").code == 0


def test_delivery_takes_neither_it_nor_what_waited(shop, tmp_path):
    shop.ticket("desk", "blocked_by: [renew]")
    shop.repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    shop.repo.sdd("drop", "renew", "too costly")
    assert "renew is dropped here" in error_of(shop.repo, "deliver", "renew")["message"]
    other = shop.repo.at(tmp_path / "other")
    assert "renew is dropped in" in error_of(other, "deliver", "renew")["message"]

    shop.repo.commit({WAITING: ticket(WAITS)})
    assert WHY in error_of(shop.repo, "deliver", "desk")["message"]
    assert "was dropped" in error_of(shop.repo, "deliver", "renew")["message"]
    assert shop.runs == []


def test_a_checkout_that_is_behind_an_undone_drop_holds_nothing_up(shop, tmp_path):
    shop.repo.sdd("drop", "renew", "too costly")
    shop.repo.commit()
    shop.repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    shop.repo.git("revert", "--no-edit", "HEAD")
    assert shop.repo.sdd("deliver", "renew", "--json").json["outcome"] == "merged"


def test_the_work_of_a_failed_delivery_is_kept_and_no_other_change_inherits_it(shop):
    shop.ticket("desk")
    shop.agent(WORK, "sys.exit(1)")
    assert shop.repo.sdd("deliver", "renew").code
    shop.repo.sdd("release", "renew")
    assert error_of(shop.repo, "rename", "renew", "extend")["code"] == "delivery-begun"
    assert "work stays on sdd/renew" in shop.repo.sdd("drop", "renew", "too hard").err
    assert error_of(shop.repo, "rename", "desk", "renew")["code"] == "name-taken"
    again = error_of(shop.repo, "new", "renew", "renew loans", "--engine", "survey")
    assert "renew-2" in again["fix"]
