"""The next step that a person is given is the one that they can take."""

from conftest import ticket
from terminals import shown

WORK = {"src/renew.py": "DAYS = 14\n"}


def page(repo, *args):
    return " ".join(" ".join(shown(repo, *args).rows).split())


def test_an_archive_leads_to_the_commit_and_its_preview_to_no_override(shop, repo):
    repo.sdd("apply", "renew")
    repo.write(WORK)
    repo.sdd("verify", "renew")
    preview = repo.sdd("archive", "renew", "--dry-run", "--json").json
    assert preview["next_recommended"] == "sdd archive renew"
    told = page(repo, "archive", "renew")
    assert told.endswith("Next: Commit the work, and merge sdd-apply/renew into main.")
    assert told.count("Commit") == 1


def test_the_branch_of_applied_work_leads_to_verify_and_needs_no_name(shop, repo):
    def next_step():
        return repo.sdd("list", "--json").json["changes"][0]["next"]

    repo.sdd("apply", "renew")
    assert next_step() == "sdd verify renew"
    repo.git("switch", "-q", "main")
    assert next_step() == "sdd apply renew"
    assert (repo.sdd("verify").code, repo.sdd("archive").code) == (2, 2)
    repo.sdd("apply", "renew")
    repo.write(WORK)
    assert repo.sdd("verify", "--json").json["outcome"] == "verified"
    assert repo.sdd("archive", "--json").json["outcome"] == "archived"


def test_a_rename_suggests_no_name_that_is_taken(shop, repo):
    def fix(name):
        return repo.sdd("rename", "renew", name, "--json").json["error"]["fix"]

    assert fix("Renew") == "Written so, it is renew, which is taken. Give another name."
    assert fix("Renew Loans") == "Try renew-loans."
