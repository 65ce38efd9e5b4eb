"""A library with a spec and an open change on `main`, and a branch to review."""

import pytest
from conftest import ticket

CHANGES = "openspec/changes"
RENEW = f"{CHANGES}/renew"
SPEC = "openspec/specs/loans/spec.md"
RISKY = "status: draft\nreversible: false\nblast_radius: wide"


def requirement(name, statement):
    scenario = f"#### Scenario: {name} once\n- **WHEN** asked\n- **THEN** it is done\n"
    return f"### Requirement: {name}\n{statement}\n\n{scenario}\n"


def borrow(days):
    return requirement("Borrow", f"The desk SHALL lend a book for {days} days.")


RETURN = requirement("Return", "The desk SHALL take a book back.")
LOANS_SPEC = f"# loans\n\n## Purpose\nLending.\n\n## Requirements\n\n{borrow(14)}{RETURN}"


def renewal(front="status: ready", folder=RENEW):
    return {
        f"{folder}/proposal.md": ticket(front),
        f"{folder}/specs/loans/spec.md": f"## MODIFIED Requirements\n\n{borrow(21)}",
        f"{folder}/tasks.md": "- [ ] 1.1 Do it\n",
    }


def branch_off(repo, files):
    repo.commit(files)
    repo.git("switch", "-qc", "work")


def page(repo, *args):
    return repo.sdd("check", "--format", "markdown", "--base", "main", *args).out


def review(repo):
    return repo.sdd("check", "--base", "main", "--json").json["review"]


def concerns(repo):
    return [concern["code"] for concern in review(repo)["attention"]]


@pytest.fixture(name="work")
def work_fixture(repo, monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    branch_off(repo, {SPEC: LOANS_SPEC} | renewal(RISKY))
    return repo
