"""With the hybrid store, Engram's copies follow a change that is renamed or dropped."""

from scripts import READ, explored, proposed
from test_stores import engram  # noqa: F401

HYBRID = ("--store", "hybrid")


def test_the_copies_follow_and_the_old_name_holds_nothing(repo, model, engram):  # noqa: F811
    model.will(READ, explored(), proposed())
    repo.sdd("new", "renew-loans", "renew a loan", *HYBRID)
    ticket = engram.saved["sdd/renew-loans/proposal"]["content"]

    engram.failing = True
    assert repo.sdd("rename", "renew-loans", "extend", *HYBRID).code == 3
    assert (repo.root / "openspec/changes/renew-loans").exists()

    engram.failing = False
    repo.sdd("rename", "renew-loans", "extend", *HYBRID)
    assert engram.saved["sdd/extend/proposal"]["content"] == ticket
    assert repo.sdd("show", "renew-loans", "--store", "engram").code == 1

    repo.sdd("drop", "extend", "no", *HYBRID)
    assert repo.sdd("show", "extend", *HYBRID, "--json").json["state"] == "dropped"
    assert "has moved" in engram.saved["sdd/extend/proposal"]["content"]
