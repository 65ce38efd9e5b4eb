"""What a clone is told when a teammate has gone on without it."""

import shlex

from delivering import row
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
