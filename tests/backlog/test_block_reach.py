"""`sdd block` succeeds only if whoever holds the change would see it."""

from delivering import FOLDER


def test_a_block_fails_until_it_is_pushed_if_another_clone_holds_the_change(shop):
    shop.share()
    other = shop.clone("other")  # It never fetches the claim.
    shop.repo.sdd("claim", "renew")
    refused = other.sdd("block", "renew", "legal said no")
    assert refused.code == 1 and "push it to the base branch on origin" in refused.err
    assert "legal said no" in other.read(f"{FOLDER}/proposal.md")

    other.commit()
    other.git("push", "-q")
    assert other.sdd("block", "renew", "legal said no").code == 0
    assert shop.repo.sdd("deliver", "renew").code == 1
    assert shop.runs == []


def test_a_claim_that_was_released_since_the_last_fetch_is_no_obstacle(shop):
    shop.share()
    other = shop.clone("other")
    shop.repo.sdd("claim", "renew")
    other.git("fetch", "-q", "origin", "refs/sdd/*:refs/sdd/*")
    assert "tester holds renew" in other.sdd("block", "renew", "wait").err
    shop.repo.sdd("release", "renew")
    blocked = other.sdd("block", "renew", "wait")
    assert blocked.code == 0 and "once it is committed and pushed" in blocked.err


def test_a_remote_that_does_not_answer_is_named(shop):
    shop.share()
    shop.repo.git("remote", "set-url", "origin", "../nowhere.git")
    assert (
        "origin didn't answer" in shop.repo.sdd("block", "renew", "wait", "--json").json["reminder"]
    )


def test_a_claim_of_another_worktree_is_within_reach(shop, tmp_path):
    shop.repo.sdd("claim", "renew")
    shop.repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    assert shop.repo.at(tmp_path / "other").sdd("block", "renew", "wait").code == 0


def test_a_block_on_a_claimed_change_shows_until_the_next_step_lifts_it(shop):
    shop.repo.sdd("claim", "renew")
    blocked = shop.repo.sdd("block", "renew", "legal said no", "--json").json
    assert (blocked["state"], blocked["next"]) == ("claimed", "sdd ready renew")
    assert blocked["reason"] == "Its ticket is blocked: legal said no. tester holds it."
    assert shop.repo.sdd("ready", "renew", "--json").json["next"] == "sdd deliver renew"
