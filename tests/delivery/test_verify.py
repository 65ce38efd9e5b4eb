"""`sdd verify` judges work that was done by hand."""

import pytest
from conftest import ticket
from delivering import FOLDER, python


@pytest.mark.parametrize("by_branch", [False, True])
def test_verify_does_the_same_for_work_done_by_hand(shop, repo, by_branch):
    shop.configure(checks=[python("open('src/renew.py')")], sensitive=["src/renew.py"])
    repo.git("switch", "-q", *(("-c", "mine") if by_branch else ("main",)))
    repo.write({"src/other.py": ""})
    assert repo.sdd("verify", "renew").code == 1
    assert "failed with exit code 1" in repo.read(f"{FOLDER}/verify-report.md")
    repo.commit({"src/renew.py": ""})
    done = repo.sdd("verify", "renew", "--json").json
    assert done["outcome"] == "verified" and "sensitive" in done["risks"][0]
    repo.write({"openspec/config.yaml": ""})
    assert "configuration was edited" in repo.sdd("verify", "renew").err


def test_verify_takes_a_ticket_that_is_not_on_the_base_yet(shop, repo):
    repo.write({f"openspec/changes/{name}/proposal.md": ticket() for name in ("fresh", "other")})
    assert "diff is empty" in repo.sdd("verify", "fresh").err
    repo.write({"src/renew.py": ""})
    assert repo.sdd("verify", "fresh", "--json").json["outcome"] == "verified"
