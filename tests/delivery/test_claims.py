"""Exactly one claimant wins, and a claim belongs to the checkout that made it."""

import json
import shlex
import time

import pytest
from conftest import ticket
from delivering import row


def race(repos, *args):
    racers = [repo.spawn("claim", *args, "--as", "same", "--json") for repo in repos]
    return [json.loads(racer.communicate()[0]) for racer in racers]


@pytest.mark.slow
def test_eight_clones_race_for_one_ticket_and_one_wins(shop):
    shop.share()
    answers = race([shop.clone(f"clone-{n}") for n in range(8)], "renew")
    losers = [answer["error"] for answer in answers if "error" in answer]
    assert len(losers) == 7
    assert all("same has held renew for" in loser["message"] for loser in losers)


def test_racers_in_one_clone_each_get_another_ticket(shop, repo):
    shop.ticket("second")
    shop.ticket("third")
    repo.git("worktree", "add", "-q", "--detach", "../linked")
    answers = race([repo, repo.at(shop.outside / "linked")] * 2)
    taken = sorted(answer.get("name") or answer["error"]["code"] for answer in answers)
    assert taken == ["nothing-ready", "renew", "second", "third"]


def test_a_refusal_names_the_holder_and_the_age(shop, repo, monkeypatch):
    assert repo.sdd("claim", "--as", "ci-1", "--json").json["assigned_to"] == "ci-1"
    assert (row(repo)["state"], row(repo)["assigned_to"]) == ("claimed", "ci-1")
    later = time.time() + 7300
    monkeypatch.setattr(time, "time", lambda: later)
    refused = repo.sdd("claim", "renew")
    assert refused.code == 1 and "ci-1 has held renew for 2 hours" in refused.err


def test_only_the_claiming_checkout_delivers_or_releases(shop, repo):
    repo.git("worktree", "add", "-q", "--detach", "../linked")
    linked = repo.at(shop.outside / "linked")
    assert linked.sdd("claim", "renew").code == 0
    refused = repo.sdd("deliver", "renew", "--resume")
    assert refused.code == 1 and "has held renew" in refused.err
    assert "--force" in repo.sdd("release", "renew").err
    assert linked.sdd("release", "renew").code == 0
    assert repo.sdd("claim", "renew").code == 0
    assert linked.sdd("release", "renew", "--force").code == 0
    assert linked.sdd("claim", "renew", "--as", "ci-1").code == 0
    assert linked.sdd("deliver").code == 0
    assert "Delivered-by: ci-1" in repo.git("log", "-1") and repo.read("src/renew.py")


def test_a_stale_clone_never_takes_a_finished_ticket(shop, repo):
    shop.share()
    stale = shop.clone("stale")
    assert repo.sdd("deliver").code == 0
    assert "done and archived" in stale.sdd("claim", "renew").err
    assert stale.sdd("deliver", "--all", "--json").json["outcome"] == "nothing_ready"
    assert shop.runs == ["renew"] and not shop.remote.git("for-each-ref", "refs/sdd")


def test_a_ticket_finished_between_reading_and_claiming_is_given_back(shop, repo, monkeypatch):
    from sdd.delivery import claiming

    shop.share()
    slow, take = shop.clone("slow"), claiming.take

    def overtaken(*args):
        rival = repo.spawn("deliver", "--json")
        assert json.loads(rival.communicate()[0])["outcome"] == "merged"
        return take(*args)

    monkeypatch.setattr(claiming, "take", overtaken)
    assert "done and archived" in slow.sdd("deliver", "renew").err
    assert shop.runs == ["renew"] and not shop.remote.git("for-each-ref", "refs/sdd")


def test_an_unreachable_remote_means_no_claim(shop, repo):
    shop.share()
    shop.remote.root.rename(shop.outside / "away")
    refused = repo.sdd("claim", "--json")
    assert (refused.code, refused.json["error"]["code"]) == (3, "remote-failed")
    assert row(repo)["state"] == "ready"


@pytest.mark.parametrize("name", ["añadir préstamo", "v1..2.lock", "-dash", "a+b%20@{c}"])
def test_any_folder_name_can_be_claimed_and_delivered(shop, repo, name):
    shop.ticket(name)
    taken = repo.sdd("claim", "--json", "--", name)
    assert taken.code == 0
    assert row(repo, name)["state"] == "claimed"
    assert repo.sdd(*shlex.split(taken.json["next"])[1:]).code == 0 and repo.read(f"src/{name}.py")


def test_packages_of_a_monorepo_claim_the_same_name_apart(shop, repo):
    repo.commit({"packages/api/openspec/changes/renew/proposal.md": ticket()})
    api = repo.at(repo.root / "packages/api")
    assert api.sdd("claim", "renew", "--as", "api").code == 0
    assert (row(repo)["state"], row(api)["assigned_to"]) == ("ready", "api")
    assert repo.sdd("claim", "renew", "--as", "top").code == 0
    assert (row(repo)["assigned_to"], row(api)["assigned_to"]) == ("top", "api")


@pytest.mark.parametrize(
    "record",
    ["junk", "[]", '{"owner": 1, "stage": "working"}', '{"v": 2, "owner": "a", "stage": ""}'],
)
def test_a_damaged_claim_holds_its_ticket_until_it_is_forced(shop, repo, record):
    damaged = repo.git("commit-tree", "HEAD^{tree}", "-m", record)
    repo.git("update-ref", "refs/sdd/claims/renew", damaged)
    assert row(repo)["state"] == "claimed" and "damaged" in repo.sdd("claim", "renew").err
    assert repo.sdd("release", "renew", "--force").code == 0 and row(repo)["state"] == "ready"


def test_delivery_needs_a_repository_with_a_commit(folder):
    folder.write({"openspec/changes/renew/proposal.md": ticket()})
    assert "git init" in folder.sdd("claim").err
    folder.git("init", "-q", "-b", "main")
    assert "no commit" in folder.sdd("deliver", "renew").err
