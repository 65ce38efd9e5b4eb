"""Slips in a delta that `sdd check` points out before anything is built."""

from conftest import ticket
from linking import confirmed, linked
from spec_texts import requirement, section

FOLDER = "openspec/changes/renew"


def propose(repo, capability, delta, name="renew"):
    folder = f"openspec/changes/{name}"
    repo.write({f"{folder}/proposal.md": ticket(), f"{folder}/specs/{capability}/spec.md": delta})


def findings(repo):
    return repo.sdd("check", "--json").json["findings"]


def test_a_misspelled_capability_gets_the_name_of_the_spec(repo):
    confirmed(repo)
    propose(repo, "laons", section("MODIFIED", requirement("Fine")))
    (finding,) = findings(repo)
    assert finding["fix"].startswith("Did you mean loans? If so, rename the delta's folder.")
