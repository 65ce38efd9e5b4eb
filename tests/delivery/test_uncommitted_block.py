"""A ticket that is blocked, and not yet committed."""

from conftest import ticket


def test_apply_names_the_block_and_both_ways_on(repo):
    repo.write({"openspec/changes/renew/proposal.md": ticket()})
    repo.sdd("block", "renew", "not now")
    refusal = " ".join(repo.sdd("apply", "renew").err.split())
    assert "It is blocked here: not now." in refusal
    assert "`sdd ready renew`" in refusal
    assert "Block renew" in refusal and "Propose" not in refusal
