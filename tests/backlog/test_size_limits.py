"""A command takes input up to its limit, and past it refuses with a way on."""

import pytest
from conftest import LOANS, ticket
from spec_texts import files

from sdd.backlog import manage, sightings
from sdd.documents.pins import Pin, Pins, link
from sdd.documents.span import Span
from sdd.lifecycle import moving

PROPOSAL = "openspec/changes/renew/proposal.md"


def refusal(repo, *command):
    return repo.sdd(*command, "--json").json["error"]["code"]


@pytest.mark.parametrize("command", ["drop", "rename"])
def test_too_many_open_changes_stop_a_move(repo, monkeypatch, command):
    repo.commit({PROPOSAL: ticket(), "openspec/changes/fines/proposal.md": ticket()})
    repo.write({"openspec/changes/archive/2026-01-01-lend/proposal.md": ticket()})
    before = files(repo)
    monkeypatch.setattr(moving, "MAX_OPEN_CHANGES", 1)
    assert refusal(repo, command, "renew", "unwanted") == "too-large"
    assert files(repo) == before
    monkeypatch.setattr(moving, "MAX_OPEN_CHANGES", 2)
    assert repo.sdd(command, "renew", "unwanted").code == 0


def test_too_many_unmerged_branches_are_not_searched(repo, monkeypatch):
    repo.git("switch", "-qc", "idea")
    repo.commit({PROPOSAL: ticket()})
    repo.git("switch", "-q", "main")
    monkeypatch.setattr(sightings, "MAX_BRANCHES", 0)
    assert refusal(repo, "list", "--branches") == "too-large"
    monkeypatch.setattr(sightings, "MAX_BRANCHES", 1)
    assert "renew" in repo.sdd("list", "--branches").out


def test_too_many_drifted_citations_are_listed_without_diffs(repo, monkeypatch):
    pin = Pin.of("src/loans.py", Span(5, 5), LOANS.splitlines())
    comment = Pins(repo.git("rev-parse", "HEAD"), (pin,)).comment()
    repo.write(
        {PROPOSAL: f"{ticket()}\n## Evidence\n{link('', pin.path, pin.span)}\n\n{comment}\n"}
    )
    repo.commit({"src/loans.py": LOANS.replace("14", "21")})
    monkeypatch.setattr(manage, "MAX_DRIFTS_SHOWN", 0)
    assert refusal(repo, "show", "renew", "--drift") == "too-large"
    assert "drift: " in repo.sdd("show", "renew").out
    monkeypatch.setattr(manage, "MAX_DRIFTS_SHOWN", 1)
    assert "+LOAN_DAYS = 21" in repo.sdd("show", "renew", "--drift").out
