"""What someone who builds a ticket by hand is told where the way on is not plain."""

from conftest import ticket
from delivering import FOLDER

WORK = {"src/renew.py": "DAYS = 14\n"}


def test_with_no_checks_each_step_says_how_to_get_some(repo):
    repo.commit({f"{FOLDER}/proposal.md": ticket()})
    (note,) = repo.sdd("apply", "renew", "--json").json["risks"]
    assert "will run no checks" in note and "`sdd init`" in note
    repo.write(WORK)
    assert "`sdd init`" in repo.sdd("verify", "--json").json["executive_summary"]
    told = repo.sdd("init")
    assert "Next: Commit openspec/config.yaml to main" in told.out + told.err
    assert "sdd explore" not in told.out + told.err


def test_an_empty_list_of_checks_is_to_be_filled_in(shop, repo):
    shop.configure(checks=[])
    (note,) = repo.sdd("apply", "renew", "--json").json["risks"]
    assert "Put the command that runs your tests" in note and "committed to main" in note


def test_a_release_says_what_remains_and_the_refusal_says_why(shop, repo):
    repo.sdd("apply", "renew")
    assert "note" not in repo.sdd("release", "renew", "--json").json
    repo.sdd("apply", "renew")
    repo.write(WORK)
    assert "note: Its work on src/renew.py remains" in repo.sdd("release", "renew").err
    repo.git("clean", "-fdq")
    repo.git("switch", "-q", "main")
    error = repo.sdd("archive", "renew", "--json").json["error"]
    assert error["code"] == "not-claimed" and "nobody holds it now" in error["message"]
    assert "`sdd release renew --force` makes sdd forget" in error["fix"]
    assert "note" not in repo.sdd("release", "renew", "--force", "--json").json
