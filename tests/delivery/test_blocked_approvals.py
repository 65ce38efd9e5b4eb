"""A block refuses an approval, and leaves the claim as it was."""

import pytest
from delivering import row

import sdd
from sdd.errors import SddError

APPROVE = ("approve", "renew", "--as", "other", "--json")


def stored_claim(repo):
    return repo.git("log", "-1", "--format=%s", "refs/sdd/claims/renew")


@pytest.mark.parametrize("is_pushed", [False, True])
def test_the_change_still_waits_and_ready_says_what_is_left(shop, repo, is_pushed):
    shop.ticket("renew", "reversible: false")
    shop.share()
    repo.sdd("deliver")
    before = stored_claim(repo)
    repo.sdd("block", "renew", "legal said no")
    if is_pushed:
        repo.commit()
        repo.git("push", "-q")
    assert repo.sdd(*APPROVE).json["error"]["code"] == "not-ready"
    assert stored_claim(repo) == before and "awaits a second check" in row(repo)["reason"]
    said = repo.sdd("ready", "renew").err
    assert "The ticket is unblocked here." in said
    assert ("push that to origin" in said) == is_pushed


def test_a_block_that_comes_while_it_is_approved_does_the_same(shop, repo):
    def block_and_agree(submission):
        return repo.sdd("block", "renew", "legal said no").code == 0

    shop.ticket("renew", "reversible: false")
    repo.sdd("deliver")
    before = stored_claim(repo)
    with pytest.raises(SddError, match="legal said no"):
        sdd.approve("renew", directory=repo.root, who="other", confirm=block_and_agree)
    assert stored_claim(repo) == before
