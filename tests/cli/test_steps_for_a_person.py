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
