"""The command that the board suggests works, in each state that it can show."""

import shlex

import pytest
from conftest import ticket
from delivering import FOLDER, SPEC, WORK, row

C = "openspec/changes/c"
DONE = {"tasks.md": "- [x] 1.1 Build it\n"}
DELTA = {"specs/loans/spec.md": SPEC.format("Renew")}
UNFIT = {"specs/loans/spec.md": SPEC.format("Renew").replace("ADDED", "MODIFIED")}
BY_OPENSPEC = {"proposal.md": "## Why\nMembers ask.\n\n## What Changes\n- Renewals\n"}
EXPLORED = "## Exploration: Renew\n\n### Ready for Proposal\nYes\n"


def take_next_step(repo, name):
    """Run what the board suggests, and return the state and the command's own name."""
    listed = row(repo, name)
    _, command, *arguments = shlex.split(listed["next"])
    result = repo.sdd(command, *arguments)
    if command == "check":  # It works by naming what is wrong.
        assert "fix:" in result.out and result.code in (0, 1)
    else:
        assert result.code == 0, result.err
    return listed["state"], command


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"notes.txt": "Later."}, ("exploring", "new")),
        (DELTA, ("exploring", "new")),
        ({"exploration.md": EXPLORED}, ("exploring", "propose")),
        ({"exploration.md": EXPLORED + "```\n"}, ("exploring", "check")),
        (DELTA | DONE, ("exploring", "archive")),
        ({"proposal.md": ticket("status: draft")}, ("draft", "ready")),
        ({"proposal.md": ticket("blocked_by: [ghost]")}, ("draft", "check")),
        ({"proposal.md": ticket("blocked_by: [renew]")} | DONE, ("draft", "show")),
        (BY_OPENSPEC, ("draft", "show")),
        (BY_OPENSPEC | UNFIT | DONE, ("draft", "check")),
        (BY_OPENSPEC | DELTA, ("draft", "show")),
        (BY_OPENSPEC | UNFIT, ("draft", "show")),
        ({"proposal.md": ticket()} | UNFIT, ("ready", "check")),
        ({"proposal.md": ticket()}, ("ready", "show")),
        (BY_OPENSPEC | DELTA | DONE, ("draft", "archive")),
        (
            BY_OPENSPEC | DELTA | {"design.md": "<<<<<<< a\n=======\n>>>>>>> b\n"},
            ("draft", "check"),
        ),
        ({"proposal.md": ticket("status: blocked")} | DONE, ("blocked", "ready")),
        ({"proposal.md": "---\nstatus: blocked\n---\n# Later\n"}, ("blocked", "show")),
        ({"proposal.md": ticket("status: redy")}, ("blocked", "check")),
        ({"proposal.md": ticket("status: ready\nblocked_by: [c]")}, ("blocked", "check")),
        ({"proposal.md": ticket("status: ready\nblocked_by: [renew]")}, ("waiting", "show")),
    ],
)
def test_the_next_step_works_before_delivery(repo, files, expected):
    repo.write({f"{C}/{name}": text for name, text in files.items()})
    repo.write({f"{FOLDER}/proposal.md": ticket()})
    assert take_next_step(repo, "c") == expected


def test_the_next_step_works_outside_a_repository(folder):
    folder.write({f"{FOLDER}/proposal.md": ticket(), f"{C}/exploration.md": EXPLORED})
    assert take_next_step(folder, "renew") == ("ready", "show")
    assert take_next_step(folder, "c") == ("exploring", "propose")


def test_the_next_step_works_through_a_delivery(shop):
    shop.ticket("-odd name")
    assert take_next_step(shop.repo, "-odd name") == ("ready", "deliver")
    shop.repo.sdd("claim", "renew")
    assert row(shop.repo)["next"] == "sdd deliver renew"
    shop.agent("sys.exit(1)")
    assert shop.repo.sdd("deliver", "renew").code
    shop.agent(WORK)
    assert take_next_step(shop.repo, "renew") == ("claimed", "deliver")
    for done in shop.repo.sdd("list", "--archived", "--json").json["changes"]:
        assert shop.repo.sdd(*shlex.split(done["next"])[1:]).code == 0


def test_only_someone_else_is_told_to_approve(shop):
    shop.ticket("renew", "reversible: false")
    shop.repo.sdd("deliver", "renew")
    assert take_next_step(shop.repo, "renew") == ("claimed", "show")
    shop.repo.git("config", "user.name", "second")
    assert take_next_step(shop.repo, "renew") == ("claimed", "approve")


def test_another_checkout_is_not_told_to_deliver_what_is_claimed(shop, tmp_path):
    shop.repo.sdd("claim", "renew")
    shop.repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    assert take_next_step(shop.repo.at(tmp_path / "other"), "renew") == ("claimed", "show")


def test_finished_work_is_not_called_a_mere_draft(repo):
    repo.write({f"{C}/{name}": text for name, text in (BY_OPENSPEC | DONE).items()})
    assert "The work is done" in row(repo, "c")["reason"]


def test_a_ticket_drafted_without_a_model_says_what_to_fill_in(repo):
    drafted = repo.sdd("new", "renew-loans", "--json").json
    assert "Fill in" in drafted["executive_summary"]
    assert repo.sdd(*drafted["next_recommended"].split()[1:]).code == 0


@pytest.mark.parametrize("status", ["draft", "ready"])
def test_show_sends_a_delta_that_cannot_be_merged_to_check(repo, status):
    files = UNFIT | {"proposal.md": ticket(f"status: {status}")}
    repo.write({f"{C}/{name}": text for name, text in files.items()})
    assert repo.sdd("show", "c", "--json").json["next"] == "sdd check c"


def test_ready_refuses_a_delta_that_cannot_be_merged(repo):
    spec = SPEC.format("Borrow").replace("ADDED ", "")
    delta = SPEC.format("Renew").replace("ADDED", "MODIFIED")
    draft = ticket("status: draft")
    repo.commit({"openspec/specs/loans/spec.md": spec})
    repo.write({f"{C}/proposal.md": draft, f"{C}/specs/loans/spec.md": delta})
    assert repo.sdd("ready", "c", "--json").json["error"]["code"] == "requirement-missing"
    assert repo.read(f"{C}/proposal.md") == draft

    repo.write({f"{FOLDER}/specs/loans/spec.md": SPEC.format("Renew")})
    repo.write({f"{C}/proposal.md": ticket("blocked_by: [renew]")})
    assert repo.sdd("ready", "c", "--json").json["state"] == "waiting"
