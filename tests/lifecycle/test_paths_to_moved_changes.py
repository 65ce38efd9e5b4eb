"""Paths to a change stay true when it moves, and the plans that hold them stay fresh."""

import pytest
from conftest import ticket
from delivering import row

from sdd.backlog.stale_plans import current_ticket, record_plans
from sdd.project.change import Change
from sdd.project.project import Project

CHANGES = "openspec/changes"
OTHER = f"{CHANGES}/count/proposal.md"
MENTION = f"\nSee {CHANGES}/renew/design.md, [it](../renew/design.md) and {CHANGES}/renew-2.\n"


@pytest.fixture
def planned(shop, repo):
    """`count` names the design of `renew`, and has a plan with a record."""
    repo.write({f"{CHANGES}/renew/design.md": "Plain.", OTHER: ticket() + MENTION})
    repo.write({f"{CHANGES}/count/tasks.md": "- [ ] Count\n"})
    change = Change(Project(repo.root), "count")
    record_plans(change, ["tasks"], current_ticket(change))
    repo.commit()
    return repo


def findings(repo):
    return [(each["code"], each["line"]) for each in repo.sdd("check", "--json").json["findings"]]


def assert_followed(repo):
    (design,) = repo.root.glob(f"{CHANGES}/**/design.md")
    path = design.relative_to(repo.root / CHANGES).as_posix()
    assert repo.read(OTHER) == ticket() + MENTION.replace("renew/design.md", path)
    assert findings(repo) == [] and row(repo, "count")["state"] == "ready"


@pytest.mark.parametrize(
    "command", [("archive", "--allow-incomplete"), ("rename", "extend"), ("drop", "no")]
)
def test_a_move_takes_the_paths_along_and_says_so(planned, command):
    result = planned.sdd(command[0], "renew", command[1], "--json")
    assert OTHER in result.out
    assert_followed(planned)


def test_a_stale_plan_stays_stale(planned):
    planned.write({OTHER: planned.read(OTHER).replace("14 days", "7 days")})
    planned.sdd("archive", "renew", "--allow-incomplete")
    assert "archive/" in planned.read(OTHER) and row(planned, "count")["state"] == "blocked"


def test_a_claimed_change_is_left_until_it_is_free(planned):
    planned.sdd("claim", "count")
    planned.sdd("archive", "renew", "--allow-incomplete")
    planned.sdd("check", "--fix")
    assert planned.read(OTHER) == ticket() + MENTION and findings(planned) == []
    planned.sdd("release", "count")
    assert findings(planned) == [("path-archived", planned.read(OTHER).count("\n"))]


def test_a_delivery_only_names_the_documents_and_the_check_mends_them(planned):
    (risk,) = planned.sdd("deliver", "renew", "--json").json["risks"]
    assert OTHER in risk and "sdd check --fix" in risk
    assert planned.read(OTHER) == ticket() + MENTION
    assert OTHER in planned.sdd("check", "--fix", "--json").json["fixed"][0]
    assert_followed(planned)


def test_a_path_to_a_name_that_is_open_again_stays(planned):
    planned.sdd("drop", "renew", "no")
    planned.git("checkout", "HEAD", "--", CHANGES)
    assert findings(planned) == []
