"""What a clone is told when a teammate has gone on without it."""

import re
import shlex

import pytest
from delivering import FOLDER, TICK, WORK, row, worktree
from terminals import shown


def test_a_change_that_ended_on_the_fetched_base_says_to_pull(shop, repo):
    shop.ticket("spare")
    shop.ticket("later")
    shop.share()
    other = shop.clone("other")
    repo.sdd("deliver", "renew")
    repo.sdd("drop", "spare", "not needed")
    repo.commit({})
    repo.git("push", "-q")

    other.sdd("list", "--fetch")
    states = [row(other, name)["state"] for name in ("renew", "spare", "later")]
    assert states == ["done", "dropped", "ready"]
    assert "archived on origin/main" in other.sdd("show", "renew").out
    assert "renew" not in other.sdd("list", "--ready").out
    assert "Next: git pull origin main" in shown(other).rows

    other.git("switch", "-qc", "topic")
    other.git(*shlex.split(row(other)["next"])[1:])
    assert [each["name"] for each in other.sdd("list", "--json").json["changes"]] == ["later"]


def test_a_squashed_branch_is_no_longer_in_review(shop, repo):
    shop.configure(finish="branch")
    shop.share()
    repo.sdd("deliver")
    other = shop.clone("other")
    other.git("merge", "-q", "--squash", "origin/sdd/renew")
    other.commit({})
    other.git("push", "-q")
    repo.git("fetch", "-q")
    assert (row(repo)["state"], row(repo)["next"]) == ("done", "git pull origin main")


@pytest.mark.parametrize("has_own_commit", [False, True])
def test_a_worktree_that_a_takeover_left_is_named_and_can_be_cleared(shop, repo, has_own_commit):
    shop.configure(finish="branch")
    shop.share()
    shop.agent(WORK, "sys.exit(7)")
    assert repo.sdd("deliver").code == 3
    assert "notes" not in repo.sdd("list", "--fetch", "--json").json
    if has_own_commit:
        worktree(repo).commit({"mine.txt": "Only here.\n"})
    old_tip = repo.git("rev-parse", "sdd/renew")

    shop.agent(WORK)
    other = shop.clone("other")
    other.sdd("release", "renew", "--force")
    other.sdd("deliver", "renew", "--as", "Other")
    told = repo.sdd("list", "--fetch").err
    assert "Other now holds renew." in told
    for command in re.findall("`git (.*?)`", told):
        repo.git(*shlex.split(command))
    repo.git("switch", "-q", "sdd/renew")
    assert repo.git("rev-parse", "HEAD") == shop.remote.git("rev-parse", "sdd/renew")
    assert repo.git("branch", "--contains", old_tip)
    assert "notes" not in repo.sdd("list", "--fetch", "--json").json


def test_an_approver_reads_the_code_first_and_not_the_report(shop, repo):
    repo.write({f"{FOLDER}/tasks.md": "- [ ] 1.1 Do it\n"})
    shop.ticket("renew", "reversible: false")
    shop.agent(WORK, TICK)
    repo.sdd("deliver")
    diff = repo.sdd("approve", "renew", "--dry-run").out
    assert re.findall(r"^\+\+\+ b/(.*)", diff, re.M) == ["src/renew.py", f"{FOLDER}/tasks.md"]


def test_show_names_the_fetched_branch_that_has_a_ticket(shop, repo):
    shop.share()
    repo.git("switch", "-qc", "idea")
    shop.ticket("remind")
    repo.git("push", "-q", "origin", "idea")
    other = shop.clone("other")
    error = other.sdd("show", "remind", "--json").json["error"]
    assert error["code"] == "no-such-change" and "on origin/idea" in error["message"]
    command = error["fix"].split("`")[1]
    assert "## Why" in other.git(*shlex.split(command)[1:])
