"""`sdd revise` refuses a claimed change with a route, and that route works."""

from conftest import ticket
from delivering import FOLDER, row


def refusal(repo):
    return repo.sdd("revise", "renew", "Shorter", "--json").json["error"]


def test_delivered_work_is_changed_through_its_ticket_or_its_branch(shop, repo):
    shop.configure(finish="branch")
    shop.share()
    repo.sdd("deliver", "renew")
    own = refusal(repo)
    assert own["code"] == "claimed" and own["message"].startswith("You hold renew")
    assert own["fix"].endswith("to sdd/renew. Then run `sdd deliver renew --resume`.")

    other = shop.clone("other")
    other.sdd("list", "--fetch")
    other.git("switch", "-q", "sdd/renew")
    theirs = refusal(other)
    assert theirs["code"] == "already-archived"
    assert theirs["fix"].endswith("Then have tester run `sdd deliver renew --resume`.")
    other.commit({"src/more.py": "MORE = 1\n"})
    other.git("push", "-q")
    assert repo.sdd("deliver", "renew", "--resume").code == 0 and shop.runs == ["renew"]

    repo.write({f"{FOLDER}/proposal.md": ticket() + "- [ ] A loan renews twice.\n"})
    assert repo.sdd("ready", "renew").code == 0
    repo.commit()
    repo.git("push", "-q")
    assert repo.sdd("deliver", "renew", "--resume").code == 0
    assert "renews twice" in shop.brief and shop.remote.git("show", "sdd/renew:src/more.py")


def test_an_applied_change_is_released_revised_and_applied_again(shop, repo):
    repo.sdd("apply", "renew")
    fix = refusal(repo)["fix"]
    assert fix.startswith("First run `sdd release renew`.") and "`sdd apply renew` again" in fix
    repo.sdd("release", "renew")
    repo.git("switch", "-q", "main")
    repo.commit({f"{FOLDER}/proposal.md": ticket() + "- [ ] A loan renews twice.\n"})
    assert "renews twice" in repo.sdd("apply", "renew").out
    assert row(repo)["state"] == "claimed"
