"""What someone who builds a ticket by hand is told where the way on is not plain."""

import pytest
from conftest import ticket
from delivering import FOLDER, PASSES, python
from linking import edit
from terminals import shown

from sdd.delivery.missing_modules import shows_missing_module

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


@pytest.mark.parametrize("setup", [[], [PASSES]])
def test_a_missing_module_points_to_the_setup_if_there_is_none(shop, repo, setup):
    shop.configure(checks=[python("import no_such_package")], setup=setup)
    repo.sdd("apply", "renew")
    repo.write(WORK)
    summary = repo.sdd("verify", "--json").json["executive_summary"]
    assert ("`sdd.delivery.setup`" in summary) == (not setup)


def test_a_missing_package_is_told_from_a_missing_file_of_the_work():
    assert shows_missing_module("Error: Cannot find module 'left-pad'")
    assert shows_missing_module("LoadError: cannot load such file -- rspec")
    assert not shows_missing_module("Error: Cannot find module './renew'")


def test_the_brief_has_a_drift_once_and_a_person_reads_of_agents_last(shop, repo):
    repo.sdd("new", "due", "set the due date when we lend", "--engine", "survey")
    draft = repo.read("openspec/changes/due/proposal.md")
    areas = [line for line in draft.splitlines() if "#L" in line or "sdd:pins" in line]
    repo.commit({"openspec/changes/due/proposal.md": ticket() + "\n\n".join(["", *areas, ""])})
    edit(repo, "src/loans.py", "today + ", "today - ")
    repo.commit()
    assert repo.sdd("apply", "due").out.count("has changed") == 1
    page = " ".join(shown(repo, "apply", "due").rows)
    assert page.index("What to do") < page.index("A coding agent must follow")
