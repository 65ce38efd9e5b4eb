"""The board suggests `sdd deliver` only for a ticket that delivery would find as it stands."""

import pytest
from conftest import ticket
from delivering import FOLDER, SPEC, row

from sdd.checking import listing

PROPOSAL = f"{FOLDER}/proposal.md"
THEN = "feature into main, then run `sdd deliver renew`."
FREE = ("Delivery may take it.", "sdd deliver renew")


def advice(repo):
    listed = row(repo)
    return listed["reason"], listed["next"]


@pytest.mark.parametrize("path", [PROPOSAL, f"{FOLDER}/design.md"])
def test_an_edit_must_reach_the_base_first(repo, path):
    repo.commit({PROPOSAL: ticket()})
    repo.write({PROPOSAL: ticket() + "\n\n", f"{FOLDER}/exploration.md": "Notes."})
    assert advice(repo) == FREE
    repo.git("switch", "-qc", "feature")
    repo.write({path: ticket(title="Renew twice")})
    assert advice(repo) == (f"Commit this version of it and merge {THEN}", "sdd show renew")
    repo.commit()
    assert advice(repo) == (f"Merge {THEN}", "sdd show renew")
    repo.write({"openspec/config.yaml": "sdd:\n  delivery:\n    base: feature\n"})
    assert advice(repo) == FREE


def test_being_behind_the_base_is_no_edit(repo):
    repo.commit({PROPOSAL: ticket()})
    repo.commit({PROPOSAL: ticket(title="Renew twice")})
    repo.git("switch", "-qc", "older", "HEAD~")
    assert advice(repo) == FREE


def test_with_a_remote_it_must_be_pushed(repo):
    repo.commit({"openspec/config.yaml": "sdd:\n  delivery:\n    remote: origin\n"})
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.commit({PROPOSAL: ticket()})
    assert "to origin/main" in row(repo)["reason"]
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert advice(repo) == FREE


def test_a_dependency_must_be_archived_on_the_base(repo):
    waiting = ticket("status: ready\nblocked_by: [fines]")
    repo.commit({PROPOSAL: waiting, "openspec/changes/fines/proposal.md": ticket()})
    repo.sdd("archive", "fines", "--allow-incomplete")
    assert "Commit the archiving of fines" in row(repo)["reason"]
    repo.commit()
    assert advice(repo) == FREE


def test_a_broken_configuration_comes_first(repo):
    repo.commit({PROPOSAL: ticket(), "openspec/config.yaml": "sdd: [\n"})
    assert row(repo)["next"] == "sdd check"


def test_deltas_that_the_list_has_no_time_to_merge_are_left_to_show(repo, monkeypatch):
    repo.commit({PROPOSAL: ticket(), f"{FOLDER}/specs/loans/spec.md": SPEC.format("Renew")})
    assert advice(repo) == FREE
    monkeypatch.setattr(listing, "MAX_READY_MERGED", 0)
    assert row(repo)["next"] == "sdd show renew"
    assert repo.sdd("show", "renew", "--json").json["next"] == "sdd deliver renew"


def test_a_cached_trial_merge_gives_way_to_an_edit_of_a_delta_or_of_the_spec(repo):
    delta = f"{FOLDER}/specs/loans/spec.md"
    repo.commit({PROPOSAL: ticket(), delta: SPEC.format("Renew")})
    assert advice(repo) == advice(repo) == FREE

    repo.write({delta: SPEC.format("Renew").replace("ADDED", "MODIFIED")})
    assert row(repo)["next"] == "sdd check renew"
    main_spec = SPEC.format("Renew").replace("ADDED Requirements", "Requirements")
    repo.write({"openspec/specs/loans/spec.md": main_spec})
    assert row(repo)["next"] != "sdd check renew"
